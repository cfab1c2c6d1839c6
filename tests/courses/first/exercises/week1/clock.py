"""# Meal times

Write `to_minutes`. Then ask for a time, and print `breakfast` from 7:00 to 8:00, `lunch` from 12:00 to 13:00, and
otherwise `wait`.

    $ python clock.py
    Time: 7:30
    breakfast
"""


def to_minutes(time):
    """Return a time such as "7:30" as the minutes since midnight.

    >>> to_minutes("7:30")
    450
    """
    raise NotImplementedError
