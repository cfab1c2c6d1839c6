"""Sample notebooks with the habits of real students. Each comes with the answers that are wrong under a plain run."""

HABITS = {}

HABITS["colab_preamble"] = (
    [],
    """
%%capture install_log
try:
    from google.colab import drive
    drive.mount("/content/drive")
    IN_COLAB = True
except ImportError:
    IN_COLAB = False
# %%
if IN_COLAB:
    %cd /content/drive/MyDrive/hw1
import warnings; warnings.filterwarnings("ignore")
import pandas as pd
pd.options.mode.chained_assignment = None
PATH = "data/rain.csv" if IN_COLAB else "rain.csv"
# %%
df = pd.read_csv(PATH).replace(-999, float("nan"))
display(df.head())
mean_rain, median_rain = df.rain.agg(["mean", "median"])
""",
)

HABITS["timed_with_a_side_effect"] = (
    ["dice_total"],
    """
import numpy as np
np.random.seed(3)
first = np.random.randint(1, 7, 20)
# %%
%timeit -n 3 -r 1 np.random.randint(1, 7, 20)
# %%
dice_total = np.random.randint(1, 7, 20).sum()
""",
)

HABITS["memo_warmed_by_timeit"] = (
    [],
    """
from functools import lru_cache
@lru_cache(None)
def ways(n):
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)
# %%
%%timeit -n 1 -r 1
for n in range(0, 4000, 100):
    ways(n)
# %%
last_digits = ways(4000) % 1_000_000
""",
)

HABITS["outputs_reused"] = (
    [],
    """
import pandas as pd
pd.read_csv("rain.csv", na_values=-999).rain
# %%
_.describe()
# %%
print("from the table above")
mean_rain = _["mean"]
median_rain = _["50%"]
""",
)

HABITS["dataclass_and_pickle"] = (
    [],
    """
import csv, pickle
from dataclasses import dataclass, field

@dataclass(order=True)
class Reading:
    mm: float
    station: str = field(compare=False)
# %%
with open("rain.csv") as f:
    data = [Reading(float(r["rain"]), r["station"]) for r in csv.DictReader(f)]
data = list(filter(lambda r: r.mm >= 0, data))
pickle.dump(data, open("data.pkl", "wb"))
# %%
data = pickle.load(open("data.pkl", "rb"))
data.sort()
median_rain = (data[4].mm + data[5].mm) / 2
def days_above(mm):
    return len([r for r in data if r.mm > mm])
""",
)

HABITS["header_skipped_in_a_look"] = (
    [],
    """
f = open("rain.csv")
# %%
print(f.readline())
# %%
values = []
for line in f:
    *_, mm = line.strip().split(",")
    if mm != "-999":
        values += [float(mm)]
f.close()
# %%
import statistics as st
mean_rain: float = st.fmean(values)
""",
)

HABITS["a_look_uses_up_the_reader"] = (
    ["mean_rain"],
    """
import csv
with open("rain.csv") as f:
    lines = f.readlines()
rows, skipped = csv.reader(lines[1:]), 0
# %%
for row in rows:
    print(row)
    break
# %%
values = [float(row[2]) for row in rows if row[2] != "-999"]
mean_rain = sum(values) / len(values)
""",
)

HABITS["a_look_uses_up_itertuples"] = (
    ["mean_rain"],
    """
import pandas as pd
rows = pd.read_csv("rain.csv").query("rain >= 0").itertuples()
# %%
print(len(list(rows)))
# %%
mean_rain = sum(row.rain for row in rows) / 10
""",
)

HABITS["filled_for_a_plot"] = (
    ["median_rain"],
    """
import pandas as pd
df = pd.read_csv("rain.csv", na_values=[-999])
mean_rain = df.rain.mean()
# %%
def fill(frame, value):
    frame["rain"] = frame["rain"].fillna(value)
    return frame

fill(df, 100).plot(x="day", y="rain");
# %%
median_rain = df.rain.median()
""",
)

HABITS["a_plot_draws_jitter"] = (
    ["rng_total", "top_card"],
    """
import random, numpy as np, matplotlib.pyplot as plt
SEED = 5
rng = np.random.default_rng(SEED)
def roll(n, rng=rng):
    return rng.integers(1, 7, n)
first = roll(20)
random.seed(11)
deck = [*range(52)]
# %%
def show(values):
    plt.scatter([random.random() for _ in values], values + rng.normal(0, 0.1, len(values)))
show(first)
# %%
rng_total = int(roll(20).sum())
for _ in range(2): random.shuffle(deck)
top_card = deck[0]
""",
)

HABITS["pylab_draws"] = (
    ["dice_total"],
    """
%pylab inline
# %%
seed(3)
first = randint(1, 7, 20)
# %%
plot(randn(10))
# %%
dice_total = sum(randint(1, 7, 20))
mean_rain = mean([x for x in loadtxt("rain.csv", delimiter=",", skiprows=1, usecols=2) if x >= 0])
""",
)

HABITS["loop_variable_replaces_a_helper"] = (
    ["to_inches"],
    """
def inch():
    return 25.4
def to_inches(mm):
    return mm / inch()
# %%
for mm, inch in zip([254, 127], [10, 5]):
    print(mm, inch)
# %%
def ways(n, memo={0: 1, 1: 1}):
    if n not in memo:
        memo[n] = ways(n - 1) + ways(n - 2)
    return memo[n]
[ways(n) for n in range(0, 4001, 200)];
last_digits = int(str(ways(4000))[-6:])
""",
)

HABITS["asks_for_help_and_input"] = (
    [],
    """
import math
math.isqrt?
# %%
help(math.isqrt)
%who
%lsmagic
# %%
root = math.isqrt(2 * 10**80)
root_digits = sum(int(d) for d in str(root)[1:])
# %%
name = input("Your name: ")
print("Submitted by", name)
""",
)

HABITS["checked_by_asserts_that_pop"] = (
    ["days_above"],
    """
from collections import deque
readings = deque(float(line.split(",")[2]) for line in list(open("rain.csv"))[1:] if "-999" not in line)
def days_above(mm):
    return sum(1 for r in readings if r > mm)
# %%
assert readings.popleft() == 4.0, "first reading"
print("ok")
""",
)

HABITS["settings_in_a_namespace"] = (
    ["to_inches"],
    """
from types import SimpleNamespace
from unittest import mock
cfg = SimpleNamespace(inch=25.4, missing=-999)
def to_inches(mm):
    return mm / cfg.inch
# %%
with mock.patch.object(cfg, "inch", 1):
    print(to_inches(3))
# %%
vars(cfg).update(inch=2.54)
""",
)

HABITS["filled_by_threads"] = (
    ["median_rain"],
    """
from concurrent.futures import ThreadPoolExecutor
import statistics
readings = []
def parse(line):
    if "-999" not in line:
        readings.append(float(line.split(",")[2]))
with ThreadPoolExecutor(2) as pool:
    list(pool.map(parse, open("rain.csv").readlines()[1:]))
mean_rain = statistics.mean(readings)
# %%
import threading
worker = threading.Thread(target=readings.append, args=(99,))
worker.start(); worker.join()
# %%
median_rain = statistics.median(readings)
""",
)

HABITS["rescaled_by_an_operator"] = (
    ["mean_rain"],
    """
import numpy as np
rain = np.genfromtxt("rain.csv", delimiter=",", skip_header=1)[:, -1]
rain = rain[rain > -1]
median_rain = np.percentile(rain, 50)
# %%
np.divide(rain, 25.4, rain)
# %%
mean_rain = rain.mean()
""",
)

HABITS["guarded_cell_run_once"] = (
    ["mean_rain"],
    """
readings = [4, 17]
already_cleaned = False
# %%
try:
    already_cleaned
except NameError:
    readings.append(10.5)
else:
    print("nothing to do")
# %%
if "already_cleaned" in dir():
    readings.append(0)
mean_rain = sum(readings) / len(readings)
""",
)
