from hypothesis import strategies as st

from grader import number, question


@question(points=1, inputs={"n": st.integers(0, 99)}, cases=5)
def first(n):
    return n + 1


@question(points=2, inputs={"n": st.integers(0, 99)}, cases=5)
def second(n):
    return n * 3


third = number(424242, points=4)
