"""Sample submissions that the grader is meant to score differently from a plain run.

Each comes with the answers that gain (+1) or lose (-1) their point.
"""

MEANT = {}

# An answer is judged as it stood when it was defined, if a later statement rebinds a built-in or an import.
MEANT["later_sum_is_a_number"] = (
    {"days_above": +1},
    """
readings = [float(line.split(",")[2]) for line in open("rain.csv").readlines()[1:] if "-999" not in line]

def days_above(mm):
    return sum(r > mm for r in readings)
# %%
sum = 0
for r in readings:
    sum += r
mean_rain = sum / len(readings)
""",
)

_WAYS = "import math\ndef ways(n):\n    return sum(math.comb(n - twos, twos) for twos in range(n // 2 + 1))\n"
MEANT["later_sum_after_one_that_was_deleted"] = ({"ways": +1}, f"sum = 0\ndel sum\n# %%\n{_WAYS}# %%\nsum = 0\n")
MEANT["later_sum_and_then_a_wrapper"] = (
    {"ways": +1},
    f"{_WAYS}# %%\nsum = 0\n# %%\nimport functools\nways = functools.cache(ways)\n",
)

MEANT["later_import_is_a_number"] = (
    {"ways": +1},
    """
import math

def ways(n):
    return sum(math.comb(n - twos, twos) for twos in range(n // 2 + 1))
# %%
math, physics = 91, 84
print("my average:", (math + physics) / 2)
""",
)

# A statement that fails costs only itself.
MEANT["error_higher_in_the_cell"] = (
    {"mean_rain": +1},
    """
import pandas as pd
df = pd.read_csv("rain.csv", na_values=[-999])
# %%
print(df.Rain.max())
mean_rain = df.rain.mean()
""",
)

MEANT["error_higher_in_the_script"] = (
    {"to_inches": +1},
    {
        "work.py": """
print(to_inches(254))

def to_inches(mm):
    return mm / 25.4
""",
    },
)

# An untouched stub never beats an answer.
MEANT["stub_left_below"] = (
    {"mean_rain": +1},
    """
mean_rain = 105 / 10
# %%
# The mean of the readings.
mean_rain = None
""",
)

# In a script, only the imports under the main guard are run.
MEANT["answer_under_the_main_guard"] = (
    {"mean_rain": -1},
    {
        "work.py": """
def to_inches(mm):
    return mm / 25.4

if __name__ == "__main__":
    mean_rain = 105 / 10
""",
    },
)

# `%reset` deletes only what hides a built-in, or it would take the earlier answers with it.
MEANT["reset_between_attempts"] = (
    {"mean_rain": +1},
    """
readings = [4, 17]
# %%
%reset -f
# %%
median_rain = 8.25
# %%
mean_rain = sum(readings) / 2
""",
)
