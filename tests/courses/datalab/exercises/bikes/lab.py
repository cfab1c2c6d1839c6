"""# Hired bicycles

`trips.csv` has one row for each trip in a made-up town, and `stations.csv` one for each station.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

# Read `trips.csv` into a data frame, with `day` as dates.
trips = None

# The rows of `trips` that took more than 25 minutes, in their order.
long_trips = None

# The columns `trip` and `minutes` of the five trips that took longest, the longest first.
longest = None

# A series of the number of trips from each station that had any, labelled by station, in any order.
trips_by_station = None

# `trips` with the `district` of each trip's station as a further column. Rows and columns may be in any order.
located = None

# A frame of mean minutes, with a row labelled for each district and a column for each kind of rider, in any order.
mean_minutes = None

# A list of the stations from which a casual rider set out, each once, in any order.
casual_stations = None

# What share of the trips did members make? Give a number from 0 to 1, to three decimals.
member_share = None

# The name of the district with the most trips.
busiest_district = None

# The figure or axes of a bar chart with an upright bar for each station in `trips_by_station`.
# Label the y axis "Trips".
station_chart = None


def distance_by_rider(trips):
    """Return a frame with the columns `rider` and `km`: each rider in `trips` once, with their total, in any order.

    >>> import pandas as pd
    >>> distance_by_rider(pd.DataFrame({"rider": ["member", "member"], "km": [1.5, 2.0]}))
    pd.DataFrame({"rider": ["member"], "km": [3.5]})
    """
    raise NotImplementedError


def plot_times(trips):
    """Draw a scatter plot of `minutes` (up) against `km` (across), and label both axes in your own words."""
    raise NotImplementedError


def plot_lengths(trips):
    """Draw a histogram of the counts of `km`, with the bins 0 to 2, 2 to 4 and so on up to 10."""
    raise NotImplementedError


def fit_minutes(features, minutes):
    """Return a fitted scikit-learn model that predicts `minutes` from `features`.

    `features` is a frame of 200 trips, with the columns `km` and `casual` (0 or 1). On new trips, the model's mean
    absolute error must be under 2.5 minutes.
    """
    raise NotImplementedError
