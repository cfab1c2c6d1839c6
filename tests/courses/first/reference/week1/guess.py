import random

from hypothesis import strategies as st

from grader import program
from grader.strategies import lines, sizes


@program(points=3, stdin=lines(st.permutations(range(1, 11))), seed=sizes(0, 999), cases=20)
def guess():
    secret = random.randint(1, 10)
    while (tried := int(input("Guess: "))) != secret:
        print("Higher" if tried < secret else "Lower")
    print("Right")
