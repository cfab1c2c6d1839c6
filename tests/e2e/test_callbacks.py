"""A check lends a function or an object of its own, and student code calls it back."""

import ast

import pytest
from harness import REFERENCE, STUB, grade_class, lost, question, run, said, small_course, write

SECRET = "only-the-judge-knows"
HINT = "Apply it to its own result."

ANSWERS = {
    "twice": "def twice(f, n):\n    return f(f(n))\n",
    "total": "def total(f, n):\n    return sum(f(i) for i in range(n))\n",
    "pay": "def pay(account, n):\n    account.deposit(n, note='pay')\n    return account.balance()\n",
    "memoize": """def memoize(f):
    known = {}
    def remembering(n):
        if n not in known:
            known[n] = f(n)
        return known[n]
    return remembering
""",
    "with_adder": "def with_adder(f, n):\n    return f(lambda m: m + n)\n",
    "attempt": """def attempt(f, n):
    try:
        return f(n)
    except KeyError as error:
        raise ValueError("missing", *error.args)
""",
    "relay": """def relay(f, n):
    back = f((n, 1.0), [True], {n}, {"k": (n,)})
    return [type(each).__name__ for each in (back, *back)]
""",
    "plain": "def plain(n):\n    return n + 1\n",
}
TWICE_CHECKS = f"""\
@twice.check(cases=5)
def applies_a_lambda(student, n):
    "Applies a function twice."
    expect(student(lambda m: 2 * m + 1, n), 4 * n + 3)

@twice.mistake({HINT!r})
def once(f, n):
    return f(n)
"""
CHECKS = f"""
SECRET = {SECRET!r}

{TWICE_CHECKS}
@total.check(cases=3)
def calls_once_each(student, n):
    "Calls the function once on each number."
    seen = []
    def square(m):
        seen.append(m)
        return m * m
    expect(student(square, n), sum(m * m for m in range(n)))
    expect(sorted(seen), list(range(n)))

@total.check(cases=1, inputs={{"n": st.just(2000)}})
def takes_thousands(student, n):
    "Adds up thousands."
    expect(student(lambda m: 2 * m, n), n * (n - 1))

class Account:
    def __init__(self):
        self.entries, self.pin = [], SECRET
    def deposit(self, amount, note=""):
        self.entries.append((amount, note))
    def balance(self):
        return sum(amount for amount, _ in self.entries)
    def _audit(self):
        return SECRET
    def frame(self):
        return sys._getframe()
    def module(self):
        return sys

@pay.check(cases=3)
def deposits(student, n):
    "Makes one deposit."
    account = Account()
    expect(student(account, n), n)
    assert account.entries == [(n, "pay")], "The deposit is wrong."

@memoize.check(cases=3)
def remembers(student, n):
    "Computes each value once."
    seen = []
    remembering = student(lambda m: seen.append(m) or -m)
    expect([remembering(n), remembering(n + 1), remembering(n)], [-n, -n - 1, -n])
    assert seen == [n, n + 1], "A value was computed twice."

@with_adder.check(cases=3)
def hands_over_an_adder(student, n):
    "Gives the function an adder."
    expect(student(lambda add: add(add(1)), n), 2 * n + 1)

@attempt.check(cases=3)
def translates(student, n):
    "Turns a KeyError into a ValueError."
    def fail(m):
        raise KeyError(m, "key")
    try:
        student(fail, n)
    except ValueError as error:
        assert error.args == ("missing", n, "key"), "The arguments are wrong."
    else:
        raise AssertionError("Nothing was raised.")

@attempt.check(cases=3)
def lets_others_through(student, n):
    "Lets other exceptions through."
    with raises(ZeroDivisionError):
        student(lambda m: m / 0, n)

@relay.check(cases=3)
def keeps_types(student, n):
    "Passes a tuple, a list, a set and a dict."
    def look(*given):
        assert repr(given) == repr(((n, 1.0), [True], {{n}}, {{"k": (n,)}})), "The types are wrong."
        return (), [], frozenset(), {{}}, 1.0, True
    expect(student(look, n), ["tuple", "tuple", "list", "frozenset", "dict", "float", "bool"])
"""
HEADER = """
import sys
from hypothesis import strategies as st
from grader import expect, question, raises
NUMBERS = {"n": st.integers(2, 30)}
"""

RIGHT_IN_OTHER_WAYS = {
    "threads": """
from concurrent.futures import ThreadPoolExecutor
def total(f, n):
    with ThreadPoolExecutor(4) as pool:
        return sum(pool.map(f, range(n)))
""",
    "lru_cache": "import functools\ndef memoize(f):\n    return functools.lru_cache(f)\n",
    "wraps": """
import functools
def memoize(f):
    known = {}
    @functools.wraps(f)
    def remembering(n):
        return known[n] if n in known else known.setdefault(n, f(n))
    return remembering
""",
}
# By student: the one question that is lost, its answer, and part of the message.
WRONG = {
    "once": ("twice", "def twice(f, n): return f(n)", "is not right"),
    "thrice": ("twice", "def twice(f, n): return f(f(f(n)))", "is not right"),
    "uncalled": ("twice", "def twice(f, n): return f", "Wrong type"),
    "miscalled": ("twice", "def twice(f, n): return f(n, n)", "TypeError"),
    "repeats": ("total", "def total(f, n): return sum(f(i) and f(i) for i in range(n))", "but expected `[0, 1]`"),
    "no_note": ("pay", "def pay(account, n): return account.deposit(n) or n", "The deposit is wrong."),
    "forgets": ("memoize", "def memoize(f): return lambda n: f(n)", "computed twice"),
    "subtracts": ("with_adder", "def with_adder(f, n): return f(lambda m: m - n)", "is not right"),
    "adder_raises": ("with_adder", "def with_adder(f, n): return f(lambda m: m / 0)", "ZeroDivisionError"),
    "drops_args": ("attempt", ANSWERS["attempt"].replace(", *error.args", ""), "The arguments are wrong."),
    "swallows": ("attempt", ANSWERS["attempt"].replace("KeyError", "Exception"), "ValueError"),
    "list_for_tuple": ("relay", ANSWERS["relay"].replace("(n, 1.0)", "[n, 1.0]"), "The types are wrong."),
    "hides_assertion": (
        "relay",
        "def relay(f, n):\n    try: f()\n    except AssertionError: pass\n"
        "    return 'tuple tuple list frozenset dict float bool'.split()",
        "The types are wrong.",
    ),
}

# Each answer raises what it got, so that the feedback shows it. `forge` sends what the stand-in itself would refuse.
PRYING = """
def forge(lent, method, *args, number=None):
    import inspect
    held = inspect.getclosurevars(lent).nonlocals if inspect.isfunction(lent) else {{}}
    real, caller = (held["lent"], held["self"]) if held else (lent._lent, lent._caller)
    named = type(real)(real.number if number is None else number, real.type_name)
    return caller.call_back(named, method, args, {{}})

def {name}(lent, n):
    try:
        got = {expression}
    except Exception as error:
        raise RuntimeError(f"refused with {{type(error).__name__}}: {{error}}")
    raise RuntimeError(f"reached {{got!r}}")
"""
REFUSED = {
    "globals": ("twice", "lent.__globals__['question']", "KeyError"),
    "private": ("pay", "lent._audit()", "AttributeError"),
    "data": ("pay", "lent.pin()", "AttributeError"),
    "frame": ("pay", "lent.frame()", "TypeError"),
    "module": ("pay", "lent.module()", "TypeError"),
    "forged_globals": ("twice", "forge(lent, '__globals__')", "AttributeError"),
    "forged_getattribute": ("twice", "forge(lent, '__getattribute__', '__globals__')", "AttributeError"),
    "forged_private": ("pay", "forge(lent, '_audit')", "AttributeError"),
    "forged_path": ("pay", "forge(lent, 'balance.__globals__')", "AttributeError"),
    "forged_number": ("pay", "forge(lent, '', number=10**6)", "IndexError"),
}


def callback_course(root, **limits):
    reference = HEADER
    for name, answer in ANSWERS.items():
        reference += f"@question(points=1, inputs=NUMBERS, cases=5, compare={name == 'plain'})\n{answer}"
    stubs = "".join(f"{answer.splitlines()[0]}\n    raise NotImplementedError\n" for answer in ANSWERS.values())
    return small_course(root, {STUB: stubs, REFERENCE: reference + CHECKS}, **limits)


def submission(changed=""):
    """Right answers to the questions that `changed` does not define, and then that code."""
    defined = {node.name for node in ast.parse(changed).body if isinstance(node, ast.FunctionDef)}
    return "".join(answer for name, answer in ANSWERS.items() if name not in defined) + changed


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("callbacks")
    changes = {"right": "", **RIGHT_IN_OTHER_WAYS, **{student: code for student, (_, code, _) in WRONG.items()}}
    for student, (name, expression, _) in REFUSED.items():
        changes[student] = PRYING.format(name=name, expression=expression)
    changes["forged_public"] = PRYING.format(name="pay", expression="forge(lent, 'balance')")
    files = {f"{student}.py": submission(code) for student, code in changes.items()}
    return grade_class(folder, callback_course(folder / "course", call_seconds=20), files)


@pytest.mark.parametrize("student", ["right", *RIGHT_IN_OTHER_WAYS])
def test_right_answers_get_full_marks(results, student):
    assert results[student]["score"] == len(ANSWERS), said(results[student])


@pytest.mark.parametrize("student", WRONG)
def test_a_wrong_answer_loses_its_own_question_and_is_told_why(results, student):
    name, _, message = WRONG[student]
    assert lost(results[student]) == {name}
    assert message in said(results[student])


def test_only_the_known_mistake_gets_its_hint(results):
    hints = {student: question(results[student], "twice")["checks"][0].get("hint") for student in ("once", "thrice")}
    assert hints == {"once": HINT, "thrice": None}


def test_a_forged_message_is_served_if_it_asks_for_a_public_method(results):
    assert "reached 0" in said(results["forged_public"])


@pytest.mark.parametrize("student", REFUSED)
def test_nothing_but_public_methods_can_be_reached(results, student):
    name, _, exception = REFUSED[student]
    assert f"refused with {exception}" in said(results[student])
    assert lost(results[student]) == {name} and SECRET not in str(results[student])


LAMBDA_STUB = "def twice(f, n):\n    raise NotImplementedError\ndef plain(n):\n    raise NotImplementedError\n"
LAMBDA_REFERENCE = f"""{HEADER}
@question(points=1, inputs=NUMBERS, compare=False)
{ANSWERS["twice"]}
{TWICE_CHECKS}
@question(points=2, inputs=NUMBERS, cases=5)
{ANSWERS["plain"]}
"""
PUBLIC_CHECKS = """
from grader import expect

def twice__doubles(student):
    "Doubling twice gives four times as much."
    expect(student(lambda n: 2 * n, 3), 12)

def plain__one(student):
    "One comes after zero."
    expect(student(0), 1)
"""


def lambda_course(root, **limits):
    files = {STUB: LAMBDA_STUB, REFERENCE: LAMBDA_REFERENCE, "exercises/hw/public_checks.py": PUBLIC_CHECKS}
    return small_course(root, files, **limits)


def test_an_endless_loop_of_callbacks_is_stopped_and_costs_only_its_question(tmp_path):
    files = {"endless.py": "def twice(f, n):\n    while True: f(n)\n" + ANSWERS["plain"]}
    result = grade_class(tmp_path, lambda_course(tmp_path / "course", call_seconds=0.3), files)["endless"]
    assert result["score"] == 2
    assert question(result, "twice")["checks"][0]["status"] == "timeout"


def test_a_course_that_lends_a_lambda_is_sound(tmp_path):
    assert "hw is sound" in run("verify", "--course", lambda_course(tmp_path)).stdout


def test_a_public_check_lends_a_lambda_in_the_handout(tmp_path):
    run("release", "--out", tmp_path / "out", "--course", lambda_course(tmp_path / "course"))
    handout = write(tmp_path / "out/hw", {"work.py": ANSWERS["twice"] + ANSWERS["plain"]})
    run("check", cwd=handout)
    write(handout, {"work.py": "def twice(f, n): return f(n)\n" + ANSWERS["plain"]})
    assert "Doubling twice gives four times as much." in run("check", cwd=handout, status=1).stdout
