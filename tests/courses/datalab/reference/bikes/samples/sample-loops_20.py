from collections import Counter

import numpy as np
import pandas as pd
from matplotlib import pyplot
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

trips = pd.read_csv("trips.csv", parse_dates=["day"]).convert_dtypes()
long_trips = pd.DataFrame([row for _, row in trips.iterrows() if row["minutes"] > 25])
pairs = sorted(zip(trips["trip"], trips["minutes"]), key=lambda pair: -pair[1])
longest = pd.DataFrame(pairs[:5], columns=["trip", "minutes"])
trips_by_station = pd.Series(Counter(trips["station"]))

district_of = dict(pd.read_csv("stations.csv")[["station", "district"]].values)
located = trips.copy()
located["district"] = [district_of[name] for name in trips["station"]]

mean_minutes = pd.DataFrame()
for (district, rider), group in located.groupby(["district", "rider"]):
    mean_minutes.loc[district, rider] = sum(group["minutes"]) / len(group)

casual_stations = sorted({row.station for row in trips.itertuples() if row.rider == "casual"})
member_share = round(list(trips["rider"]).count("member") / len(trips), 3)
busiest_district = Counter(located["district"]).most_common(1)[0][0]

station_chart = pyplot.figure()
pyplot.bar(range(len(trips_by_station)), trips_by_station.values)
pyplot.xticks(range(len(trips_by_station)), trips_by_station.index, rotation=45)
pyplot.ylabel("Trips")
pyplot.show()


def distance_by_rider(trips):
    totals = {}
    for rider, km in zip(trips["rider"], trips["km"]):
        totals[rider] = totals.get(rider, 0) + km
    return pd.DataFrame({"rider": list(totals), "km": list(totals.values())})


def plot_times(trips):
    for rider in set(trips["rider"]):
        some = trips[trips["rider"] == rider]
        pyplot.plot(some["km"], some["minutes"], "o", label=rider)
    pyplot.xlabel("how far")
    pyplot.ylabel("how long")
    pyplot.legend()
    pyplot.show()


def plot_lengths(trips):
    counts, edges = np.histogram(trips["km"], np.arange(0, 12, 2))
    figure, axes = pyplot.subplots()
    axes.bar(edges[:-1], counts, width=2, align="edge")
    figure.savefig("lengths.png")
    pyplot.close(figure)


def fit_minutes(features, minutes):
    return make_pipeline(PolynomialFeatures(2), Ridge()).fit(features, minutes)
