from hypothesis import strategies as st

from grader import program, question
from grader.strategies import lines

TIMES = st.builds("{}:{:02}".format, st.sampled_from([6, 7, 8, 11, 12, 13]), st.sampled_from([0, 1, 30, 59]))


@question(points=2, inputs={"time": TIMES}, cases=20)
def to_minutes(time):
    hours, minutes = time.split(":")
    return 60 * int(hours) + int(minutes)


@program(points=2, stdin=lines(TIMES), cases=24)
def clock():
    minutes = to_minutes(input("Time: "))
    print("breakfast" if 420 <= minutes <= 480 else "lunch" if 720 <= minutes <= 780 else "wait")


clock.corner("Is right on the hour.", when=lambda stdin: stdin.endswith(":00\n"))
