import pandas as pd
from sklearn.ensemble import RandomForestRegressor

trips = pd.read_csv("trips.csv")
trips["day"] = pd.to_datetime(trips["day"])
long_trips = trips.query("minutes > 25").reset_index(drop=True)
longest = trips.sort_values("minutes", ascending=False).head().loc[:, ["trip", "minutes"]]
trips_by_station = trips.groupby("station").size()
stations = pd.read_csv("stations.csv", dtype={"district": "category"})
located = stations.drop(columns="docks").merge(trips, on="station")
mean_minutes = located.groupby(["district", "rider"], observed=True)["minutes"].mean().unstack()
casual_stations = trips.loc[trips["rider"] == "casual", "station"].unique()
member_share = f"{trips['rider'].value_counts(normalize=True)['member']:.3f}"
busiest_district = located["district"].value_counts().idxmax()
station_chart = trips_by_station.plot.bar(ylabel="trips", title="Where trips start", color="green")


def distance_by_rider(trips):
    return trips.groupby("rider")["km"].sum().sort_values().reset_index()


def plot_times(trips):
    return trips.plot.scatter("km", "minutes")


def plot_lengths(trips):
    trips["km"].hist(bins=[0, 2, 4, 6, 8, 10])


def fit_minutes(features, minutes):
    return RandomForestRegressor(10, random_state=0).fit(features, minutes)
