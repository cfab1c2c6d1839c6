from hypothesis import strategies as st

from grader import program


@program(points=8, stdin=st.integers(0, 100).map("{}\n".format), cases=10)
def square():
    number = int(input("Number: "))
    print(f"{number}² → {number * number}")
