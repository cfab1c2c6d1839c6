import sys
from collections import Counter

from hypothesis import strategies as st

from grader import program
from grader.strategies import lines


@program(points=2, stdin=lines(st.lists(st.sampled_from(["pear", "fig", "jam"]))), cases=20, ignore=["case", "spacing"])
def tally():
    for item, count in sorted(Counter(line.strip() for line in sys.stdin).items()):
        print(count, item)
