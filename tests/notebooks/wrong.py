"""Sample submissions in which a statement that looks idle makes an answer wrong under a plain run.

Each comes with the answers that it spoils. Any other answer that it gives is right.
"""

SPOILT = {}

READ = """
import numpy as np
readings = [float(line.split(",")[2]) for line in open("rain.csv").readlines()[1:] if "-999" not in line]
# %%"""

SPOILT["outlier_removed_for_a_plot"] = (
    ["mean_rain"],
    READ
    + """
median_rain = np.median(readings)
# %%
import matplotlib.pyplot as plt
readings.remove(max(readings))
plt.plot(readings)
# %%
mean_rain = np.mean(readings)
""",
)

SPOILT["changed_below_the_function"] = (
    ["days_above"],
    READ
    + """
def days_above(mm):
    return sum(r > mm for r in readings)

mean_rain = np.mean(readings)
# %%
# what if it had rained on day 13?
readings.append(35)
days_above(10)
""",
)

SPOILT["changed_through_an_alias"] = (
    ["mean_rain"],
    READ
    + """
in_cm = readings
for i in range(len(in_cm)):
    in_cm[i] /= 10
# %%
mean_rain = np.mean(readings)
""",
)

SPOILT["helper_empties_its_argument"] = (
    ["median_rain"],
    READ
    + """
def wettest(values, k):
    values.sort()
    return [values.pop() for _ in range(k)]

mean_rain = np.mean(readings)
# %%
print(wettest(readings, 3))
# %%
median_rain = np.median(readings)
""",
)

SPOILT["helper_changes_a_global"] = (
    ["to_inches"],
    """
size = 25.4

def to_inches(mm):
    return mm / size

def try_feet():
    global size
    size = 304.8
    print(to_inches(1000))
# %%
try_feet()
""",
)

SPOILT["filled_in_place"] = (
    ["mean_rain", "days_above"],
    """
import pandas as pd
df = pd.read_csv("rain.csv", na_values=[-999])
median_rain = df.rain.median()
# %%
df.fillna(0, inplace=True)
df.isna().sum()
# %%
mean_rain = df.rain.mean()

def days_above(mm):
    return (df.rain > mm).sum()
""",
)

SPOILT["clipped_with_out"] = (
    ["mean_rain"],
    READ
    + """
rain = np.array(readings)
# %%
for_the_plot = np.clip(rain, 0, 20, out=rain)
# %%
mean_rain = rain.mean()
median_rain = np.median(rain)
""",
)

SPOILT["rows_rounded_in_a_loop"] = (
    ["mean_rain"],
    READ
    + """
rows = [{"mm": r} for r in readings]
# %%
for row in rows:
    row["mm"] = int(row["mm"])
    print("#" * row["mm"])
# %%
mean_rain = np.mean([entry["mm"] for entry in rows])
""",
)

SPOILT["one_draw_too_many"] = (
    ["dice_total", "rng_total"],
    """
import numpy as np
np.random.seed(3)
rng = np.random.default_rng(5)
first = np.random.randint(1, 7, 20), rng.integers(1, 7, 20)
# %%
np.random.rand(5)
# %%
noise = rng.normal(size=5)
# %%
dice_total = np.random.randint(1, 7, 20).sum()
rng_total = rng.integers(1, 7, 20).sum()
""",
)

SPOILT["generator_peeked_at"] = (
    ["mean_rain"],
    READ
    + """
stream = (r for r in readings)
# %%
next(stream)
# %%
mean_rain = sum(stream) / 10
""",
)

SPOILT["file_appended_to_twice"] = (
    ["mean_rain"],
    READ
    + """
np.savetxt("clean.txt", readings)
# %%
with open("clean.txt", "a") as f:
    f.write("99\\n")
# %%
mean_rain = np.loadtxt("clean.txt").mean()
""",
)

SPOILT["precision_lowered"] = (
    ["root_digits"],
    """
from decimal import *
getcontext().prec = 50
# %%
getcontext().prec = 10
print(Decimal(22) / 7)
# %%
root_digits = sum(map(int, str(Decimal(2).sqrt())[2:42]))
""",
)

SPOILT["precision_lowered_by_another_name"] = (
    ["root_digits"],
    """
from decimal import Context, Decimal, localcontext
localcontext(Context(prec=10)).__enter__()
# %%
root_digits = sum(map(int, str(Decimal(2).sqrt())[2:42]))
""",
)

SPOILT["memo_left_from_a_wrong_version"] = (
    ["ways"],
    """
memo = {}

def climb(n):
    if n not in memo:
        memo[n] = n if n < 2 else climb(n - 1) + climb(n - 2)
    return memo[n]
# %%
climb(5)
# %%
def ways(n):
    if n not in memo:
        memo[n] = 1 if n < 2 else ways(n - 1) + ways(n - 2)
    return memo[n]
""",
)

SPOILT["constant_reused_below"] = (
    ["to_inches"],
    """
k = 25.4

def to_inches(mm):
    return mm / k

def ways(n):
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)
# %%
for k in range(1, 6):
    print(k, ways(k))
""",
)

SPOILT["helper_drops_a_reading_of_another_helper"] = (
    ["mean_rain"],
    {
        "store.py": "readings = [4.0, 17.0]\n",
        "tools.py": "from store import readings\n\ndef drop():\n    readings.pop()\n",
        "work.py": "import store\nfrom tools import drop\ndrop()\nmean_rain = sum(store.readings) / 2\n",
    },
)

SPOILT["import_changes_a_setting"] = (
    ["to_inches"],
    {
        "units.py": "INCH = 25.4\n",
        "centimetres.py": "import units\nunits.INCH = 2.54\n",
        "work.py": "import units, centimetres\n\ndef to_inches(mm):\n    return mm / units.INCH\n",
    },
)

SPOILT["closure_drops_a_reading"] = (
    ["mean_rain"],
    """
def make():
    readings = [4.0, 17.0]
    return readings.pop, lambda: sum(readings) / len(readings)

drop_last, average = make()
drop_last()
mean_rain = average()
""",
)

# Each of these changes `rows` by another name, after which the mean is no longer 10.5.
_OTHER_NAMES = {
    "a_comprehension": "wet = [row for row in rows if row[0] > 5]\nfor row in wet:\n    row[0] = 0",
    "a_sorted_copy": "ranked = sorted(rows)\nranked[0][0] = 0",
    "a_shallow_copy": "spare = rows.copy()\nspare[0][0] = 0",
    "a_joined_list": "more = rows + [[1.0]]\nmore[0][0] = 0",
    "the_largest_row": "max(rows)[0] = 0",
    "a_returned_argument": "def prepare(x):\n    same = x\n    return same\n\nclean = prepare(rows)\nclean.pop()",
    "a_mapped_function": "def fix(row):\n    row[0] = 0\n\nfixed = list(map(fix, rows))",
    "a_mapped_lambda": "fixed = list(map(lambda row: row.insert(0, 0), rows))",
    "a_default_argument": "def drop(table=rows):\n    table.pop()\n\ndrop()",
    "a_returned_global": "def data():\n    return rows\n\ndata().pop()",
    "two_helpers": "def a(x):\n    return x\n\ndef b(y):\n    return a(y)\n\nclean = b(rows)\nclean.pop()",
    "an_object": "class Box:\n    def __init__(self, x):\n        self.x = x\n\nbox = Box(rows)\nbox.x.pop()",
    "a_setter": "class Box:\n    def put(self, x):\n        self.x = x\n\nbox = Box()\nbox.put(rows)\nbox.x.pop()",
}
for _way, _change in _OTHER_NAMES.items():
    SPOILT[f"changed_through_{_way}"] = (
        ["mean_rain"],
        f"rows = [[4.0], [17.0]]\n# %%\n{_change}\n# %%\nmean_rain = sum(row[0] for row in rows) / len(rows)",
    )

SPOILT["answer_replaced_by_what_print_returns"] = (["mean_rain"], "mean_rain = 10.5\nmean_rain = print(mean_rain)")

SPOILT["wrong_after_a_failed_reload"] = (
    ["mean_rain"],
    "readings = [4.0, 18.0]\n# %%\nreadings = open('old.csv').read()\n# %%\nmean_rain = sum(readings) / 2",
)

# Each of these changes the length of an inch through code that runs later than it is called, or through a function.
_INCH = "unit = {'mm': 25.4}\ndef to_inches(mm):\n    return mm / unit['mm']\n"
_SWEEP = "def sweep():\n    for size in (25, 26):\n        unit['mm'] = size + 0\n        yield to_inches(1)\n"
_ON_FUNCTION = "def unit():\n    return unit.mm\nunit.mm = 25.4\ndef to_inches(mm):\n    return mm / unit()\n"
_LATER = {
    "a_stored_generator": f"{_INCH}{_SWEEP}runs = sweep()\nfor each in runs:\n    print(each)",
    "a_generator_passed_on": f"{_INCH}{_SWEEP}def start():\n    return sweep()\nruns = start()\nprint(list(runs))",
    "a_closure": f"{_INCH}def make():\n    def go():\n        unit.update(mm=25)\n    return go\ngo = make()\ngo()",
    "a_functions_attribute": f"{_ON_FUNCTION}for each in [unit]:\n    each.mm = 25",
    "setattr_on_a_function": f"{_ON_FUNCTION}setattr(unit, 'mm', 25)",
}
SPOILT |= {f"changed_by_{way}": (["to_inches"], source) for way, source in _LATER.items()}

SPOILT["precision_lowered_through_a_variable"] = (
    ["to_inches"],
    """
from decimal import Decimal, getcontext
def to_inches(mm):
    return float(Decimal(mm) / Decimal("25.4"))
context = getcontext()
context.prec = 1
""",
)

SPOILT["keys_added_by_printing_a_defaultdict"] = (
    ["mean_rain"],
    """
from collections import defaultdict
rain = defaultdict(float, north=4, south=17)
print(rain["east"])
mean_rain = sum(rain.values()) / len(rain)
""",
)

_UNIT = "class Unit:\n    mm = 25.4\n    @classmethod\n    def use(cls, mm):\n        cls.mm = mm\n"
_BY_UNIT = "def to_inches(mm):\n    return mm / "
_CACHED = "import functools\nclass Unit:\n    @functools.cached_property\n    def mm(self):\n        return self.size\n"
_SHARED = {
    "a_class_method": f"{_UNIT}{_BY_UNIT}Unit.mm\nunit = Unit()\nunit.use(25)",
    "an_instances_type": f"{_UNIT}{_BY_UNIT}Unit.mm\nunit = Unit()\ntype(unit).mm = 25",
    "a_returned_default": f"def unit(mm=[25.4]):\n    return mm\n{_BY_UNIT}unit()[0]\nmine = unit()\nmine[0] = 25",
    "a_cached_property": f"{_CACHED}unit = Unit()\nunit.size = 25\nprint(unit.mm)\nunit.size = 25.4\n{_BY_UNIT}unit.mm",
}
SPOILT |= {f"changed_by_{way}": (["to_inches"], source) for way, source in _SHARED.items()}
