import math

from grader import suite


def squares(n):
    return [i**2 for i in range(1, n + 1)]


def sum_of_squares(n):
    return sum(squares(n))


data = squares(2)
first = suite("tests/first.py", points=2, variables=True, after="first_data")
data.append(math.inf)
uses = suite("tests/uses.py", variables=True)
functions = suite("tests/functions.py", variables=True)
cases = suite("tests/cases.py", variables=True, all_or_nothing=True)
