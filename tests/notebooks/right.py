"""Sample submissions in which every answer given is right under a plain run.

Each is a notebook with `# %%` between its cells, or else a dict of files.
"""

RIGHT = {}

# Experiments, plots and untidy order

RIGHT["plots_between_the_answers"] = """
%matplotlib inline
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
# %%
df = pd.read_csv("rain.csv")
df.head()
# %%
df.info()
df.isnull().sum()
# %%
plt.hist(df["rain"], bins=5)
plt.title("something is off");
# %%
df = df[df.rain >= 0]
mean_rain = df.rain.mean()
print("Q4:", mean_rain)
# %%
fig, ax = plt.subplots()
for name, part in df.groupby("station"):
    ax.plot(part.day, part.rain, "o-", label=name)
ax.axhline(mean_rain)
ax.legend()
plt.show()
# %%
def to_inches(mm):
    return mm / 25.4

def days_above(mm):
    return int((df["rain"] > mm).sum())
# %%
median_rain = df.describe().loc["50%", "rain"]
# %%
x = np.linspace(0, 30, 16)
plt.step(x, [days_above(t) for t in x])
plt.show()
"""

RIGHT["experiments_that_fail_below"] = """
def ways(n):
    a, b = 1, 1
    for _ in range(n):
        a, b = b, a + b
    return a
# %%
assert ways(3) == 4, "hmm"
# %%
ways("ten")
# %%
last_digits = ways(4000) % 10**6
# %%
import seaborn_extras as sx
sx.lineplot([ways(n) for n in range(10)])
# %%
ratios = [ways(n + 1) / ways(n) for n in range(20)]
ratios[20]
# %%
TODO ask about question 7 (the decimals one
# %%
old = open("C:/Users/sample/Desktop/rain (1).csv").read()
"""

RIGHT["one_name_for_everything"] = """
import numpy as np
x = np.loadtxt("rain.csv", delimiter=",", skiprows=1, usecols=2)
# %%
x = x[x != -999]
result = x.mean()
mean_rain = result
# %%
x = sorted(x)
result = (x[4] + x[5]) / 2
# %%
median_rain = result
# %%
x = 25.4
result = lambda mm, x=x: mm / x
to_inches = result
# %%
x = np.arange(5)
result = x ** 2
result
"""

RIGHT["cells_out_of_order"] = """
def days_above(mm):
    return len([r for r in readings if r > mm])
days_above(3)
# %%
def to_inches(mm):
    return mm / MM_PER_INCH
# %%
print(np.mean(readings))
# %%
import numpy as np
readings = [r for r in np.genfromtxt("rain.csv", delimiter=",")[1:, 2] if r >= 0]
# %%
mean_rain = np.mean(readings)
# %%
MM_PER_INCH = 25.4
"""

RIGHT["helper_redefined"] = """
import csv, statistics

def load():
    return [float(row["rain"]) for row in csv.DictReader(open("rain.csv")) if keep(row)]

def keep(row):
    return True
# %%
mean_rain = statistics.mean(load())
mean_rain
# %%
# negative?? forgot the -999s
def keep(row):
    return row["rain"] != "-999"
# %%
mean_rain = statistics.mean(load())
median_rain = statistics.median(load())
# %%
def keep(row):
    return row["station"] == "north" and row["rain"] != "-999"
statistics.mean(load())
"""

RIGHT["second_attempt_raises"] = """
import pandas as pd
rain = pd.read_csv("rain.csv", na_values=[-999])["rain"]
mean_rain = rain.mean()
# %%
rain = pd.read_csv("/content/drive/MyDrive/rain.csv")["rain"]
# %%
mean_rain = rain.average()
# %%
median_rain = rain.median()
"""

RIGHT["loop_variable_left_over"] = """
a, b = 1, 1
for step in range(4000):
    a, b = b, a + b
    if step % 1000 == 0:
        print(step)
# %%
last_digits = int(str(a)[-6:])
# %%
for factor in (2.54, 25.4):
    print(127 / factor)
# %%
def to_inches(mm):
    return mm / factor
"""

# Data changed in place

RIGHT["list_methods"] = """
lines = open("rain.csv").read().splitlines()
# %%
lines.pop(0)
# %%
values = []
for line in lines:
    values.append(float(line.split(",")[-1]))
# %%
while -999 in values:
    values.remove(-999)
# %%
values.sort()
print(values)
# %%
median_rain = (values[4] + values[5]) / 2
mean_rain = sum(values) / len(values)
# %%
def days_above(mm):
    return sum(v > mm for v in values)
"""

RIGHT["pandas_inplace"] = """
import warnings
warnings.filterwarnings("ignore")
import numpy as np
import pandas as pd
pd.set_option("display.max_rows", 100)
# %%
df = pd.read_csv("rain.csv")
df.shape
# %%
df.rename(columns={"rain": "mm"}, inplace=True)
df.replace(-999, np.nan, inplace=True)
# %%
df.dropna(inplace=True)
df.sort_values("mm", inplace=True)
df.reset_index(drop=True, inplace=True)
# %%
df.plot.bar(x="day", y="mm");
# %%
mean_rain = df.mm.sum() / len(df)
median_rain = (df.mm[4] + df.mm[5]) / 2
"""

RIGHT["columns_and_cells_assigned"] = """
import pandas as pd
weather = pd.read_csv("rain.csv")
# %%
weather.columns = ["Day", "Station", "Rain"]
# %%
weather["ok"] = True
for i, row in weather.iterrows():
    if row.Rain < 0:
        weather.loc[i, "ok"] = False
# %%
weather.groupby("Station").ok.mean()
# %%
def days_above(mm):
    return len(weather.query("ok and Rain > @mm"))

mean_rain = weather[weather.ok].Rain.mean()
"""

RIGHT["name_only_inside_a_query"] = """
import pandas as pd
df = pd.read_csv("rain.csv")
# %%
broken = -999
# %%
good = df.query("rain != @broken")
mean_rain = good.rain.mean()
# %%
def days_above(mm):
    return len(df.query("rain != @broken and rain > @mm"))
"""

RIGHT["cleaned_through_an_alias"] = """
import pandas as pd
raw = pd.read_csv("rain.csv")
# %%
clean = raw  # a copy to work on
# %%
clean.drop(clean[clean["rain"] < 0].index, inplace=True)
# %%
mean_rain = raw["rain"].mean()

def days_above(mm):
    return raw["rain"].gt(mm).sum()
"""

RIGHT["cleaned_through_a_view"] = """
import numpy as np
table = np.genfromtxt("rain.csv", delimiter=",", skip_header=1)
# %%
column = table[:, 2]
# %%
column[column < 0] = np.nan
# %%
mean_rain = np.nanmean(table, axis=0)[2]
median_rain = np.nanmedian(table.T[2])
"""

RIGHT["rows_changed_in_a_loop"] = """
import csv
with open("rain.csv", newline="") as f:
    rows = list(csv.DictReader(f))
# %%
for row in rows:
    row["rain"] = float(row["rain"])
# %%
broken = [r for r in rows if r["rain"] < 0]
len(broken)
# %%
for b in broken:
    b["rain"] = None
# %%
def days_above(mm):
    return sum(1 for r in rows if r["rain"] is not None and r["rain"] > mm)

good = [r["rain"] for r in rows if r["rain"] is not None]
mean_rain = sum(good) / len(good)
"""

RIGHT["frames_cleaned_in_a_loop"] = """
import pandas as pd
everything = pd.read_csv("rain.csv")
north = everything[everything.station == "north"].copy()
south = everything[everything.station == "south"].copy()
# %%
both = [north, south]
# %%
for frame in both:
    frame.query("rain >= 0", inplace=True)
# %%
mean_rain = (north.rain.sum() + south.rain.sum()) / (len(north) + len(south))
"""

RIGHT["helper_changes_its_argument"] = """
def drop_missing(xs):
    before = len(xs)
    xs[:] = [x for x in xs if x != -999]
    return before - len(xs)

def bubble_sort(xs):
    for i in range(len(xs)):
        for j in range(len(xs) - 1 - i):
            if xs[j] > xs[j + 1]:
                xs[j], xs[j + 1] = xs[j + 1], xs[j]
    return xs
# %%
data = [float(line.split(",")[2]) for line in open("rain.csv").readlines()[1:]]
# %%
dropped = drop_missing(data)
# %%
print("sorted:", bubble_sort(data))
# %%
median_rain = (data[4] + data[5]) / 2
"""

RIGHT["helper_fills_a_global"] = """
readings = []

def add(text):
    if not text.startswith("-"):
        readings.append(float(text))

def read_file(name="rain.csv"):
    for line in list(open(name))[1:]:
        add(line.split(",")[2])
# %%
def days_above(mm):
    return len([r for r in readings if r > mm])
# %%
read_file()
# %%
mean_rain = sum(readings) / len(readings)
"""

RIGHT["numpy_out"] = """
import numpy as np
rain = np.loadtxt("rain.csv", delimiter=",", skiprows=1, usecols=[2])
valid = np.zeros(12, dtype=bool)
running = np.empty(12)
# %%
np.greater_equal(rain, 0, out=valid)
# %%
np.putmask(rain, ~valid, 0)
_ = np.cumsum(rain, out=running)
# %%
mean_rain = running[-1] / valid.sum()

def days_above(mm):
    return np.count_nonzero(rain[valid] > mm)
"""

RIGHT["bound_method_and_comprehension"] = """
import heapq
kept = []
keep = kept.append
# %%
cells = [line.strip().split(",") for line in open("rain.csv")][1:]
[keep(float(c[2])) for c in cells if c[2] != "-999"];
# %%
mean_rain = sum(kept) / 10
# %%
heapq.heapify(kept)
driest = [heapq.heappop(kept) for _ in range(4)]
# %%
median_rain = (heapq.heappop(kept) + heapq.heappop(kept)) / 2
"""

RIGHT["object_keeps_the_list"] = """
class Gauge:
    def __init__(self, log):
        self.log = log

    def record(self, mm):
        if mm >= 0:
            self.log += [mm]
        return self
# %%
log = []
gauge = Gauge(log)
# %%
import pandas as pd
pd.read_csv("rain.csv").rain.apply(gauge.record);
# %%
mean_rain = sum(log) / len(log)
"""

RIGHT["spoilt_after_the_answer"] = """
import numpy as np
rain = np.genfromtxt("rain.csv", delimiter=",", names=True)["rain"]
rain = rain[rain >= 0]
# %%
mean_rain = rain.mean()
median_rain = np.median(rain)
original = rain.copy()

def days_above(mm):
    return (original > mm).sum()
# %%
rain -= rain.mean()
rain /= rain.std()
# %%
import matplotlib.pyplot as plt
plt.boxplot(rain)
"""

# Seeds and earlier draws

RIGHT["seed_and_an_earlier_draw"] = """
import numpy as np
import matplotlib.pyplot as plt
# %%
np.random.seed(3)
# %%
plt.hist(np.random.randint(1, 7, 20))
# %%
dice_total = np.random.randint(1, 7, 20).sum()
# %%
many = np.random.randint(1, 7, (1000, 20)).sum(axis=1)
(many > dice_total).mean()
"""

RIGHT["seed_and_draws_inside_helpers"] = """
from numpy.random import randint, seed

def reset(value=3):
    seed(value)

def roll():
    return randint(1, 7)

def warm_up():
    print([roll() for _ in range(20)])
# %%
reset(0)
roll()
# %%
reset()
# %%
warm_up()
# %%
dice_total = 0
for i in range(20):
    dice_total += roll()
"""

RIGHT["seed_under_another_name"] = """
import numpy as np
import numpy.random as npr
# %%
npr.seed(3)
practice = npr.randint(1, 7, size=20)
# %%
dice_total = int(np.sum(np.random.randint(1, 7, size=20)))
"""

RIGHT["shared_rng"] = """
import numpy as np
rng = np.random.default_rng(5)

def experiment(n, generator=rng):
    return generator.integers(1, 7, n)
# %%
first_ten = experiment(10)
# %%
print(f"ten more: {rng.integers(1, 7, 10)}")
# %%
other = np.random.default_rng(99)
other.normal(size=100).mean()
# %%
rng_total = rng.integers(1, 7, 20).sum()
# %%
experiment(1000).mean()
"""

RIGHT["shuffled_twice"] = """
import random
from random import shuffle
# %%
deck = list(range(52))
random.seed(11)
# %%
shuffle(deck)
deck[:5]
# %%
shuffle(deck)
# %%
top_card = deck[0]
# %%
hand = random.sample(deck, 5)
deck.sort()
"""

# Files and the whole process

RIGHT["file_written_then_read"] = """
import pandas as pd
# %%
df = pd.read_csv("rain.csv")
df[df.rain >= 0].to_csv("clean.csv", index=False)
# %%
mean_rain = pd.read_csv("clean.csv").rain.mean()
# %%
def days_above(mm):
    return int((pd.read_csv("clean.csv").rain > mm).sum())
"""

RIGHT["file_left_open"] = """
out = open("good.txt", "w")
# %%
for line in open("rain.csv").readlines()[1:]:
    if "-999" not in line:
        print(line.split(",")[2].strip(), file=out)
# %%
out.close()
# %%
import numpy as np
np.save("good", np.loadtxt("good.txt"))
# %%
median_rain = np.median(np.load("good.npy"))
"""

RIGHT["results_saved_with_pathlib_and_pickle"] = """
import json, pickle, shutil
from pathlib import Path
# %%
Path("units.json").write_text(json.dumps({"inch": 25.4}))
shutil.copy("rain.csv", "backup.csv")
# %%
with open("backup.csv") as source, open("rain.pkl", "wb") as target:
    pickle.dump([float(line.split(",")[2]) for line in source if line[0].isdigit() and "-" not in line], target)
# %%
with open("rain.pkl", "rb") as saved:
    mean_rain = sum(pickle.load(saved)) / 10
with open("units.json") as settings:
    UNITS = json.load(settings)

def to_inches(mm):
    return mm / UNITS["inch"]
"""

RIGHT["rows_put_in_a_database"] = """
import sqlite3
import pandas as pd
connection = sqlite3.connect(":memory:")
cursor = connection.cursor()
# %%
pd.read_csv("rain.csv").to_sql("rain", connection)
# %%
cursor.execute("DELETE FROM rain WHERE rain < 0")
# %%
mean_rain = connection.execute("SELECT AVG(rain) FROM rain").fetchone()[0]
"""

RIGHT["changes_folder"] = {
    "data/good.txt": "4 0 12.5 7.5 30 2 0.5 18 9 21.5\n",
    "work.ipynb": """
import os
os.getcwd()
# %%
os.chdir("data")
os.listdir()
# %%
readings = [float(word) for word in open("good.txt").read().split()]
# %%
os.chdir("..")
# %%
days = len(open("rain.csv").readlines()) - 1
mean_rain = sum(readings) / (days - 2)
""",
}

RIGHT["recursion_limit"] = """
memo = {0: 1, 1: 1}

def ways(n):
    if n not in memo:
        memo[n] = ways(n - 1) + ways(n - 2)
    return memo[n]
# %%
import sys
sys.setrecursionlimit(10000)
# %%
last_digits = ways(4000) % 1000000
"""

RIGHT["decimal_precision"] = """
from decimal import Decimal, getcontext
# %%
Decimal(2).sqrt()
# %%
getcontext().prec = 60
# %%
root_digits = sum(int(d) for d in str(Decimal(2).sqrt())[2:42])
# %%
getcontext().prec = 5
Decimal(1) / 7
"""

RIGHT["decimal_precision_after_a_star_import"] = """
from math import *
from decimal import *
getcontext().prec = 50
# %%
root_digits = sum(map(int, str(Decimal(2).sqrt())[2:42]))
"""

RIGHT["decimal_context_by_name"] = """
import decimal
context = decimal.getcontext()
context.prec = 50
# %%
root = decimal.Decimal(2) ** decimal.Decimal("0.5")
# %%
root_digits = sum(root.as_tuple().digits[1:41])
"""

RIGHT["setting_in_the_environment"] = """
import os
os.environ["RAIN_FILE"] = "rain.csv"
# %%
from os import getenv
import pandas as pd
mean_rain = pd.read_csv(getenv("RAIN_FILE"), na_values="-999").rain.mean()
"""

# Tables, classes, decorators and generators

RIGHT["memo_warmed_in_steps"] = """
from functools import lru_cache

@lru_cache(maxsize=None)
def ways(n):
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)
# %%
# too deep in one go, so work up to it
for n in range(0, 4000, 100):
    ways(n)
# %%
last_digits = ways(4000) % 10**6
ways.cache_info()
"""

RIGHT["table_filled_below_the_function"] = """
table = [1, 1]

def ways(n):
    return table[n]
# %%
while len(table) <= 4000:
    table += [table[-1] + table[-2]]
# %%
last_digits = table[-1] % 10**6
"""

RIGHT["class_patched_later"] = """
class Rainfall:
    per_inch = 2.54

    def __init__(self, mm):
        self.mm = mm
# %%
def to_inches(mm):
    return Rainfall(mm).inches()
# %%
def inches(self):
    return self.mm / self.per_inch

Rainfall.inches = inches
to_inches(254)
# %%
setattr(Rainfall, "per_inch", 25.4)
to_inches(254)
"""

RIGHT["decorator_registry"] = """
CONVERTERS = {}

def converter(unit):
    def register(function):
        CONVERTERS[unit] = function
        return function
    return register
# %%
@converter("cm")
def centimetres(mm):
    return mm / 10

@converter("in")
def imperial(mm):
    return CONVERTERS["cm"](mm) / 2.54
# %%
def to_inches(mm):
    return CONVERTERS["in"](mm)
"""

RIGHT["subclasses_and_single_dispatch"] = """
from functools import singledispatch

class Unit:
    pass

class Inch(Unit):
    mm = 25.4
# %%
def to_inches(mm):
    return mm / {unit.__name__: unit.mm for unit in Unit.__subclasses__()}["Inch"]
# %%
@singledispatch
def climb(n):
    raise TypeError("whole stairs only")

@climb.register(int)
def _(n):
    return round(((1 + 5 ** 0.5) / 2) ** (n + 1) / 5 ** 0.5)
# %%
def ways(n):
    return climb(n)
"""

RIGHT["wrapped_after_definition"] = """
import functools, time

def remember(function):
    seen = {}
    @functools.wraps(function)
    def wrapper(n):
        if n not in seen:
            seen[n] = function(n)
        return seen[n]
    return wrapper

def ways(n):
    return ways(n - 1) + ways(n - 2) if n > 1 else 1
# %%
start = time.time()
ways(18)
time.time() - start
# %%
ways = remember(ways)
# %%
sizes = [len(str(ways(n))) for n in range(0, 4000, 200)]
# %%
last_digits = ways(4000) % 10**6
"""

RIGHT["generators_part_consumed"] = """
import csv
from itertools import islice

def stairs():
    a, b = 1, 1
    while True:
        yield a
        a, b = b, a + b
# %%
counts = stairs()
list(islice(counts, 10))
# %%
for _, skipped in zip(range(3990), counts):
    pass
# %%
last_digits = next(counts) % 10**6
# %%
file = open("rain.csv")
reader = csv.reader(file)
header = file.readline()
# %%
mean_rain = sum(max(float(row[2]), 0) for row in reader) / 10
"""

# Names bound in unusual ways

RIGHT["global_statements"] = """
total = count = 0

def tally(mm):
    global total, count
    if mm >= 0:
        total += mm
        count += 1

def set_up():
    global INCH
    INCH = 25.4
# %%
for line in open("rain.csv").readlines()[1:]:
    tally(float(line.split(",")[2]))
set_up()
# %%
mean_rain = total / count

def to_inches(mm):
    return mm / INCH
"""

RIGHT["del_items_and_a_shadow"] = """
rain = [line.split(",")[2] for line in open("rain.csv")]
del rain[0]
# %%
del rain[5], rain[2]
# %%
sum = 0
for r in rain:
    sum += float(r)
print(sum)
# %%
del sum  # 'float' object is not callable
# %%
mean_rain = sum(map(float, rain)) / len(rain)
# %%
del rain
"""

RIGHT["star_imports"] = """
from math import *
from pylab import *
# %%
rain = loadtxt("rain.csv", delimiter=",", skiprows=1, usecols=2)
rain = rain[rain > -1]
plot(rain)
# %%
mean_rain = mean(rain)
median_rain = median(rain)
# %%
def ways(n):
    total = 0
    for twos in range(n // 2 + 1):
        total += comb(n - twos, twos)
    return total
"""

RIGHT["exec_and_globals"] = """
import pandas as pd
df = pd.read_csv("rain.csv").query("rain >= 0")
# %%
for statistic in ["mean", "median"]:
    globals()[statistic + "_rain"] = df.rain.agg(statistic)
print(mean_rain, median_rain)
# %%
for unit, size in [("foot", 304.8), ("inch", 25.4)]:
    exec(f"{unit} = {size}")
# %%
def to_inches(mm):
    return mm / inch
# %%
formula = "int((df.rain > mm).sum())"

def days_above(mm):
    return eval(formula)
"""

RIGHT["imports_with_a_fallback"] = """
try:
    from google.colab import drive
    drive.mount("/content/drive")
    FOLDER = "/content/drive/MyDrive/"
except ImportError:
    FOLDER = ""

try:
    from fast_maths import accelerate
except ImportError:
    def accelerate(function):
        return function
# %%
@accelerate
def ways(n):
    a = b = 1
    for _ in range(n):
        a, b = b, a + b
    return a
# %%
import pandas
mean_rain = pandas.read_csv(FOLDER + "rain.csv", na_values=-999)["rain"].mean()
"""

RIGHT["conditional_definitions"] = """
import os
METRIC, DEBUG = True, False
# %%
if METRIC:
    def to_inches(mm):
        return mm / 25.4
else:
    def to_inches(mm):
        return mm
# %%
path = "rain.csv"
if os.path.exists("rain_full.csv"):
    path = "rain_full.csv"
# %%
if "values" not in globals():
    values = [float(line.split(",")[2]) for line in open(path) if line[0] != "d" and "-" not in line]
if DEBUG:
    values = values[:3]
# %%
mean_rain = sum(values) / len(values)
"""

RIGHT["walrus_and_match"] = """
lines = open("rain.csv").read().split()[1:]
print(good := [mm for line in lines if (mm := float(line.split(",")[2])) >= 0])
# %%
total = 0
running = [total := total + mm for mm in good]
# %%
if (n := len(good)) < 12:
    print(12 - n, "missing")
mean_rain = total / n
# %%
match sorted(good)[4:6]:
    case [low, high]:
        print(low, high)
# %%
median_rain = (low + high) / 2
"""

RIGHT["with_blocks"] = """
import contextlib, decimal, io
# %%
with decimal.localcontext() as context:
    context.prec = 45
    root = decimal.Decimal(2).sqrt()
# %%
printed = io.StringIO()
with contextlib.redirect_stdout(printed):
    print(root)
# %%
root_digits = sum(map(int, printed.getvalue()[2:42]))
"""

# Magics, modules and scripts

RIGHT["timed_and_captured_cells"] = """
%%time
import numpy as np
rain = list(np.loadtxt("rain.csv", delimiter=",", skiprows=1, usecols=2))
# %%
%time rain.sort()
# %%
%%capture
print(rain.pop(0), rain.pop(0))
# %%
%time mean_rain = np.mean(rain)
# %%
middle = %time np.median(rain)
median_rain = middle
# %%
%timeit -n 1 -r 1 np.median(rain)
%who
"""

RIGHT["writes_a_module_and_data"] = """
%%writefile units.py
INCH = 25.4

def convert(mm, size):
    return mm / size
# %%
%%writefile typed.txt
4 0 12.5 7.5 30
# %%
%%writefile -a typed.txt
2 0.5 18 9 21.5
# %%
import units

def to_inches(mm):
    return units.convert(mm, units.INCH)
# %%
mean_rain = sum(float(word) for word in open("typed.txt").read().split()) / 10
"""

RIGHT["runs_a_script"] = {
    "prepare.py": """
import numpy as np
rain = np.genfromtxt("rain.csv", delimiter=",", skip_header=1)[:, 2]
rain = rain[rain >= 0]
np.random.seed(3)
practice = np.random.randint(1, 7, 20)
""",
    "work.ipynb": """
%run prepare.py
# %%
mean_rain = rain.mean()
dice_total = np.random.randint(1, 7, 20).sum()
# %%
def days_above(mm):
    return np.sum(rain > mm)
""",
}

RIGHT["own_module_with_state"] = {
    "store.py": """
INCH = None
readings = []

def load(path):
    for line in open(path).readlines()[1:]:
        if "-999" not in line:
            readings.append(float(line.split(",")[2]))

def inches(mm):
    return mm / INCH
""",
    "work.ipynb": """
import store
from store import inches, load, readings
# %%
load("rain.csv")
store.INCH = 25.4
# %%
mean_rain = sum(readings) / len(readings)

def to_inches(mm):
    return inches(mm)
""",
}

RIGHT["import_for_its_effect"] = {
    "settings.py": """
import decimal
import random

decimal.getcontext().prec = 50
random.seed(11)
""",
    "work.py": """
import random
from decimal import Decimal

import settings

cards = list(range(52))
for _ in range(2):
    random.shuffle(cards)
top_card = cards[0]
root_digits = sum(int(digit) for digit in str(Decimal(2).sqrt())[2:42])
""",
}

RIGHT["script_with_a_main_guard"] = {
    "work.py": '''
"""Homework 1, by Sample Student."""
import matplotlib.pyplot as plt
import numpy as np

DATA = np.genfromtxt("rain.csv", delimiter=",", skip_header=1, usecols=2).tolist()
DATA.sort(reverse=True); DATA.pop(); DATA.pop()

def days_above(mm):
    return len([x for x in DATA if x > mm])

mean_rain, median_rain = np.mean(DATA), np.median(DATA)

def main():
    plt.plot(DATA)
    plt.savefig("rain.png")
    print("mean", mean_rain)

if __name__ == "__main__":
    main()
''',
}

RIGHT["notebook_exported_as_a_script"] = {
    "work.py": """
#!/usr/bin/env python
# coding: utf-8

# In[1]:
import numpy as np
import pandas as pd
df = pd.read_csv('rain.csv')
df.head(4)

# In[7]:
df.loc[df['rain'] < 0, 'rain'] = np.nan
for _ in df.columns:
    print(_, len(df[_].unique()))

# In[3]:
mean_rain = df['rain'].mean()
df.fillna({'rain': mean_rain}, inplace=True)

# In[ ]:
rng = np.random.default_rng(seed=5)
rng.integers(1, 7, 20)
rng_total = sum(rng.integers(1, 7, 20))
""",
}

# State that is shared between files, or between functions

STORE = """
import csv
readings = [float(row["rain"]) for row in csv.DictReader(open("rain.csv"))]
"""

RIGHT["helper_cleans_another_helpers_data"] = {
    "store.py": STORE,
    "tools.py": "import store\n\ndef clean():\n    store.readings[:] = [x for x in store.readings if x >= 0]\n",
    "work.py": "import store, tools\ntools.clean()\nmean_rain = sum(store.readings) / len(store.readings)\n",
}

RIGHT["import_cleans_the_data"] = {
    "store.py": STORE,
    "clean.py": "from store import readings\nreadings[:] = [x for x in readings if x >= 0]\n",
    "work.py": "from store import readings\nimport clean\nmean_rain = sum(readings) / len(readings)\n",
}

RIGHT["setting_changed_through_a_local_import"] = {
    "units.py": "INCH = 1\n",
    "work.py": """
import units

def set_up():
    import units
    units.INCH = 25.4

set_up()

def to_inches(mm):
    return mm / units.INCH
""",
}

RIGHT["helper_in_a_folder_reads_the_data"] = {
    "lib/store.py": STORE,
    "work.py": "from lib.store import readings\nmean_rain = sum(x for x in readings if x >= 0) / 10\n",
}

RIGHT["two_closures_share_a_list"] = """
def make():
    readings = [4.0, 17.0, -999]
    return readings.pop, lambda: sum(readings) / len(readings)

drop_last, average = make()
drop_last()
mean_rain = average()
"""

RIGHT["answer_takes_the_name_of_an_import"] = """
from statistics import mean as mean_rain
mean_rain = mean_rain([4.0, 17.0])
"""

RIGHT["await_in_a_cell"] = """
import asyncio

async def fetch():
    await asyncio.sleep(0)
    return 10.5
# %%
mean_rain = await fetch()
"""

RIGHT["an_error_ends_its_cell"] = """
mean_rain = 10.5
# %%
readings = []
average = sum(readings) / len(readings)
mean_rain = 0
"""

RIGHT["answer_set_by_a_function"] = """
def solve():
    global mean_rain
    mean_rain = 10.5

solve()
"""

RIGHT["answer_is_the_last_output"] = """
(4.0 + 17.0) / 2
# %%
mean_rain = _
"""

RIGHT["script_with_a_main_guard_is_run"] = {
    "setup_data.py": "if __name__ == '__main__':\n    total = 105\n",
    "work.ipynb": "%run setup_data.py\n# %%\nmean_rain = total / 10",
}

RIGHT["leftover_cell_reloads_a_missing_file"] = """
import pandas as pd
df = pd.read_csv("rain.csv")
df = df[df.rain >= 0]
# %%
df = pd.read_csv("old.csv")
df = df.head(3)
# %%
mean_rain = df.rain.mean()
"""

RIGHT["leftover_cell_reads_a_missing_file"] = """
readings = [4.0, 17.0]
# %%
old = open("old.csv").read()
readings = readings[:1]
# %%
mean_rain = sum(readings) / len(readings)
"""

RIGHT["a_sweep_in_other_processes"] = {
    "work.py": """
import subprocess
unit = {"mm": 25.4}

def to_inches(mm):
    return mm / unit["mm"]

for size in (25, 25.4):
    unit["mm"] = size
    subprocess.run(["true"])
"""
}

_SETTINGS = "unit = {'mm': 25.4}\nif __name__ == '__main__':\n    unit = {'mm': 25}\n"
_TO_INCHES = "def to_inches(mm):\n    return mm / "
_RUN_OR_RELOADED = {
    "run_and_then_imported": (_SETTINGS, f"%run own.py\n# %%\nimport own\n{_TO_INCHES}own.unit['mm']"),
    "imported_and_then_run": (_SETTINGS, f"import own\n# %%\n%run own.py\n# %%\n{_TO_INCHES}own.unit['mm']"),
    "run_twice": ("unit = [25.4]", f"%run own.py\n# %%\nunit[0] = 25\n# %%\n%run own.py\n# %%\n{_TO_INCHES}unit[0]"),
    "reloaded": ("INCH = 25.4", f"import importlib, own\nown.INCH = 1\nimportlib.reload(own)\n{_TO_INCHES}own.INCH"),
    "run_with_arguments": ("import sys\nmean_rain = int(sys.argv[1]) / int(sys.argv[2])", "%run own.py 105 10"),
    "run_with_the_notebooks_names": ("mean_rain = total / 10", "total = 105\n# %%\n%run -i own.py"),
}
for _way, (_script, _cells) in _RUN_OR_RELOADED.items():
    RIGHT[f"a_script_{_way}"] = {"own.py": _script, "work.ipynb": _cells}

RIGHT["profiled_with_options"] = "%prun -q -s cumulative mean_rain = 105 / 10"
