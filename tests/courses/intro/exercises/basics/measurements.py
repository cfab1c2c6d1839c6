"""# Arrays, tables and dice

NumPy works on a whole array at once, and pandas on a whole table.
"""

import numpy as np
import pandas as pd


def running_mean(values):
    """Return, for each position of a float array, the mean of the values up to and including it.

    A small part of the marks is for an array of 2000 values.

    >>> running_mean(np.array([1.0, 2.0, 6.0]))
    [1.0, 1.5, 3.0]
    """
    raise NotImplementedError


def team_totals(games):
    """Return a frame with the columns `team` and `goals`: one row for each team, with its goals added up.

    `games` has the same two columns and at least one row. Put the teams in alphabetical order, and number the rows
    from 0.

    >>> import pandas as pd
    >>> team_totals(pd.DataFrame({"team": ["red", "blue", "red"], "goals": [1, 2, 3]}))
    pd.DataFrame({"team": ["blue", "red"], "goals": [2, 4]})
    """
    raise NotImplementedError


def chance_of_top_face(sides, dice, trials, rng):
    """Roll `dice` dice with `sides` sides, `trials` times. Return the share of rolls in which some die shows `sides`.

    Draw your randomness from the NumPy generator `rng`. `sides` and `dice` are 1 to 6, and `trials` is at most 5000.

    >>> chance_of_top_face(1, 2, 10, np.random.default_rng(0))
    1.0
    """
    raise NotImplementedError
