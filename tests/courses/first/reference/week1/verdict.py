from hypothesis import strategies as st

from grader import program


@program(points=2, stdin=st.integers(0, 100).map("{}\n".format), cases=20, pinned=[{"stdin": "49"}, {"stdin": "50"}])
def verdict():
    print("pass" if int(input("Score: ")) >= 50 else "fail")


@verdict.mistake("Exactly 50 is a pass.", credit=0.75)
def strict():
    print("pass" if int(input("Score: ")) > 50 else "fail")
