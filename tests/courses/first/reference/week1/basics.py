from hypothesis import strategies as st

from grader import question, run
from grader.strategies import lines, sizes, words

NUMBERS = st.lists(sizes(0, 9), max_size=6)


@question(points=4, inputs={"n": st.integers(0, 9)}, prints=True)
def countdown(n):
    for number in range(n, 0, -1):
        print(number)
    print("Go!")


@countdown.check
def goes_last(student, n):
    """The last line is Go!"""
    assert run(student, n).lines[-1:] == run(countdown, n).lines[-1:]


@question(points=2, stdin=lines(st.lists(words(), max_size=2), sizes(0, 99)), prints=True, cases=20)
def ask_age():
    while not (answer := input("Age: ")).isdigit():
        print("Not a number")
    return int(answer)


@question(points=1, inputs={"word": st.sampled_from(["a", "app", "level", "noon", "no", "rhythm", "the", "he"])})
def is_known(word):
    with open("known.txt") as file:
        return word in file.read().split()


@question(points=2, inputs={"numbers": NUMBERS}, files=st.sampled_from([{}, {"totals.txt": "4\n"}]), cases=20)
def log_total(numbers):
    with open("totals.txt", "a") as file:
        print(sum(numbers), file=file)


@question(points=1, inputs={"items": NUMBERS}, returns=list, cases=20)
def without_repeats(items):
    return list(dict.fromkeys(items))
