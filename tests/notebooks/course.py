"""A small first course in data: three functions, seven numbers and a public data file, at a point a question."""

LIBRARIES = ("numpy", "pandas", "matplotlib")

RAIN = """\
day,station,rain
1,north,4.0
2,south,0.0
3,north,-999
4,south,12.5
5,north,7.5
6,south,-999
7,north,30.0
8,south,2.0
9,north,0.5
10,south,18.0
11,north,9.0
12,south,21.5
"""

EXERCISE = '''
def to_inches(mm):
    """An inch is 25.4 mm."""
    raise NotImplementedError


def days_above(mm):
    """How many readings in rain.csv are above `mm`? In that file, -999 is not a reading."""
    raise NotImplementedError


def ways(n):
    """In how many ways can you climb `n` stairs, one or two at a time?"""
    raise NotImplementedError


# The mean of the readings.
mean_rain = None

# Their median.
median_rain = None

# The last six digits of ways(4000).
last_digits = None

# After np.random.seed(3), roll 20 dice with randint, and then 20 more. What do the second 20 add up to?
dice_total = None

# The same, with the integers of np.random.default_rng(5).
rng_total = None

# After random.seed(11), shuffle the cards 0 to 51 twice. Which is first?
top_card = None

# The sum of the first 40 decimals of the square root of 2.
root_digits = None
'''

# The right result for each argument that is tried.
FUNCTIONS = {
    "to_inches": {0: 0.0, 127: 5.0, 254: 10.0, 635: 25.0},
    "days_above": {-1000: 10, -1: 10, 0: 9, 3: 7, 10: 4, 25: 1, 40: 0},
    "ways": {0: 1, 1: 1, 2: 2, 5: 8, 12: 233, 20: 10946},
}
NUMBERS = {
    "mean_rain": 10.5,
    "median_rain": 8.25,
    "last_digits": 801501,
    "dice_total": 59,
    "rng_total": 70,
    "top_card": 10,
    "root_digits": 186,
}

REFERENCE = f"""
from hypothesis import strategies as st
from grader import number, question

RIGHT = {FUNCTIONS}

def on_table(name, parameter):
    pinned = [{{parameter: argument}} for argument in RIGHT[name]]
    return question(points=1, inputs={{parameter: st.sampled_from(list(RIGHT[name]))}}, pinned=pinned, cases=4)

@on_table("to_inches", "mm")
def to_inches(mm):
    return RIGHT["to_inches"][mm]

@on_table("days_above", "mm")
def days_above(mm):
    return RIGHT["days_above"][mm]

@on_table("ways", "n")
def ways(n):
    return RIGHT["ways"][n]

""" + "".join(f"{name} = number({right}, points=1, tolerance=1e-6)\n" for name, right in NUMBERS.items())

FILES = {"exercises/hw/work.py": EXERCISE, "exercises/hw/rain.csv": RAIN, "reference/hw/work.py": REFERENCE}


def cells(*texts):
    """A sample notebook, with `# %%` between its cells."""
    return "\n# %%\n".join(texts)
