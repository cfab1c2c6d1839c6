"""Variables that are tables, lists, text and a chart; a function on frames; plots; and a model."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from grader import number, question, value
from grader.strategies import reals, rngs, tables

ANY_ORDER = ["row order", "column order"]
TRIPS = tables({"rider": st.sampled_from(["member", "casual"]), "km": reals(0.5, 9.5), "minutes": reals(2, 60)})

rows = pd.read_csv("trips.csv", parse_dates=["day"])
stations = pd.read_csv("stations.csv")[["station", "district"]]

trips = value(rows, points=1)
long_trips = value(rows[rows.minutes > 25], points=1)
longest = value(rows.nlargest(5, "minutes")[["trip", "minutes"]], points=1)
trips_by_station = value(rows.station.value_counts(), points=1, ignore=["row order"])
located = value(rows.merge(stations), points=2, ignore=ANY_ORDER)
mean_minutes = value(located.value.pivot_table("minutes", "district", "rider"), points=2, ignore=ANY_ORDER)
casual_stations = value(list(rows[rows.rider == "casual"].station.unique()), points=1, ignore=["order"])
member_share = number((rows.rider == "member").mean(), points=1, decimals=3)
busiest_district = value(located.value.district.mode()[0], points=1)


@located.mistake("An outer join adds a row for a station that had no trip.")
def outer_join():
    return rows.merge(stations, how="outer")


figure, axes = plt.subplots()
axes.bar(trips_by_station.value.index, trips_by_station.value)
axes.set_ylabel("Trips")
station_chart = value(figure, points=2)


@question(points=2, inputs={"trips": TRIPS}, cases=15, ignore=["row order", "row numbers"])
def distance_by_rider(trips):
    return trips.groupby("rider", as_index=False).km.sum()


@question(points=1, inputs={"trips": TRIPS}, cases=4, plots=True, ignore=["wording"])
def plot_times(trips):
    plt.scatter(trips.km, trips.minutes)
    plt.xlabel("Distance (km)")
    plt.ylabel("Time (minutes)")


@question(points=1, inputs={"trips": TRIPS}, cases=4, plots=True)
def plot_lengths(trips):
    plt.hist(trips.km, bins=range(0, 11, 2))


def made_up_trips(rng):
    features = pd.DataFrame({"km": rng.uniform(0.5, 9, 200).round(1), "casual": rng.integers(0, 2, 200)})
    return features, features.km * (3.4 + 1.8 * features.casual) + 2 + rng.normal(0, 1, 200)


@question(points=3, compare=False)
def fit_minutes(features, minutes):
    return LinearRegression().fit(features, minutes)


@fit_minutes.check(inputs={"rng": rngs()}, cases=2)
def predicts_new_trips(student, rng):
    """On trips that it has not seen, its mean absolute error is under 2.5 minutes."""
    model = student(*made_up_trips(rng))
    features, minutes = made_up_trips(rng)
    error = np.mean(np.abs(np.reshape(model.predict(features), len(minutes)) - minutes))
    assert error < 2.5, f"Its mean absolute error is {error:.1f} minutes."
