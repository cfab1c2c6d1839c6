from hypothesis import strategies as st

from grader import program
from grader.strategies import lines, sizes

WRONG = st.lists(st.sampled_from(["tall", "", "0", "9", "-1", "2.5"]), max_size=3)


@program(points=3, stdin=lines(WRONG, sizes(1, 8)), cases=30)
def stairs():
    while not ((answer := input("Height: ")).isdigit() and 1 <= int(answer) <= 8):
        pass
    for step in range(1, int(answer) + 1):
        print(("#" * step).rjust(int(answer)))
