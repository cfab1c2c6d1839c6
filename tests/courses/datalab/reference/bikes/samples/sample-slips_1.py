import matplotlib.pyplot as plt
import pandas as pd
from sklearn.dummy import DummyRegressor

trips = pd.read_csv("trips.csv", parse_dates=["day"])
long_trips = trips[trips["minutes"] > 25].reset_index()
longest = trips.sort_values("minutes").tail()[["trip", "minutes"]]
trips_by_station = trips.groupby("station")["km"].sum()
located = trips.merge(pd.read_csv("stations.csv")[["station", "district"]], how="outer")
mean_minutes = located.pivot_table("minutes", "district", "rider", aggfunc="median")
casual_stations = list(trips[trips["rider"] == "casual"]["station"])
member_share = 100 * (trips["rider"] == "member").mean()
busiest_district = located["district"].max()
station_chart = trips["station"].value_counts().plot.bar()


def distance_by_rider(trips):
    return trips.groupby("rider")[["km"]].sum()


def plot_times(trips):
    trips.plot.scatter("minutes", "km")


def plot_lengths(trips):
    plt.hist(trips["km"], bins=range(0, 11, 2), density=True)


def fit_minutes(features, minutes):
    return DummyRegressor().fit(features, minutes)
