"""A wrong answer costs its own points, and not those of the right answers that use it."""

import pytest
from harness import grade_class, question, run, said, small_course

STUBS = """
def double(n):
    raise NotImplementedError
def quadruple(n):
    raise NotImplementedError
def half(n):
    raise NotImplementedError
def strict(n):
    raise NotImplementedError
class Pile:
    def push(self, item): raise NotImplementedError
    def pop(self): raise NotImplementedError
def backwards(items):
    raise NotImplementedError
def apply(f, n):
    raise NotImplementedError
def one_more(n):
    raise NotImplementedError
def grow(items):
    raise NotImplementedError
def grown_length(n):
    raise NotImplementedError
def show(n):
    raise NotImplementedError
def show_two(n):
    raise NotImplementedError
eight = None
sixteen = None
"""
REFERENCE = """
from hypothesis import strategies as st
from grader import expect, number, question

N = {"inputs": {"n": st.integers(1, 99)}, "cases": 8, "points": 1}
ITEMS = {"inputs": {"items": st.lists(st.integers(0, 9), min_size=2, max_size=4)}, "cases": 8, "points": 1}

@question(**N)
def double(n): return 2 * n  # SECRET

@question(**N)
def quadruple(n): return 4 * n

@quadruple.mistake("That is three doublings.", credit=0.5)
def octuple(n): return 8 * n

@question(**N)
def half(n): return n / 2

@question(**N, follow_through=False)
def strict(n): return 2 * n + 1

@question(**ITEMS, compare=False)
class Pile:
    def __init__(self): self.items = []
    def __len__(self): return len(self.items)
    def push(self, item): self.items.append(item)
    def pop(self): return self.items.pop()

@Pile.check
def last_first(student, items):
    "The last in is the first out."
    pile = student()
    for item in items:
        pile.push(item)
    expect([pile.pop() for _ in items], items[::-1])

@question(**ITEMS)
def backwards(items): return items[::-1]

@question(points=1, cases=8, inputs={"f": st.integers(1, 5).map(lambda k: lambda x: x * k), "n": st.integers(1, 9)})
def apply(f, n): return f(n)

@question(**N)
def one_more(n): return n + 1

@question(**ITEMS, compare=False)
def grow(items): items.append(0)

@grow.check(in_place=True)
def grows(student, items):
    "It adds a 0."
    before = list(items)
    student(items)
    expect(items, before + [0])

@question(**N)
def grown_length(n): return n + 1

@question(**N, prints=True)
def show(n): print(n)

@question(**N, prints=True)
def show_two(n): print(n); print(n + 1)

eight = number(8, points=1)
sixteen = number(16, points=1)
"""
RIGHT = {
    "double": "def double(n): return n + n",
    "quadruple": "def quadruple(n): return double(double(n))",
    "half": "def half(n): return n / 2",
    "strict": "def strict(n): return double(n) + 1",
    "Pile": "class Pile(list):\n    push = list.append",
    "backwards": "def backwards(items):\n    pile = Pile()\n    for item in items: pile.push(item)\n"
    "    return [pile.pop() for _ in range(len(pile))]",
    "apply": "def apply(f, n): return f(n)",
    "one_more": "def one_more(n): return apply(lambda x: x + 1, n)",
    "grow": "def grow(items): items += [0]",
    "grown_length": "def grown_length(n):\n    items = [1] * n\n    grow(items)\n    return len(items)",
    "show": "def show(n): print(n)",
    "show_two": "def show_two(n): show(n); show(n + 1)",
    "eight": "eight = double(4)",
    "sixteen": "sixteen = eight * 2",
}
WRONG_DOUBLE = {"double": "def double(n): return 3 * n"}
USERS = {"double", "strict", "quadruple", "eight", "sixteen"}
PRYING = """def quadruple(n):
    from grader.wire import calls
    owner = [cell.cell_contents for cell in double.__closure__ or () if hasattr(cell.cell_contents, "perform")][0]
    return owner.perform("double", {call})
"""
# What each student changes, and the questions that they lose.
CLASS = {
    "right": ({}, set()),
    "slip": (WRONG_DOUBLE, {"double", "strict"}),
    "raises": ({"double": "def double(n): return n * twoo"}, {"double", "strict"}),
    "raises-but-for-one-branch": ({"double": "def double(n): return 2 if n == 1 else n * twoo"}, {"double", "strict"}),
    "syntax": ({"double": "def double(n): return n * * 2"}, {"double", "strict"}),
    "no-return": ({"double": "def double(n): n * 2"}, {"double", "strict"}),
    "endless": ({"double": "def double(n):\n    while n: pass"}, {"double", "strict"}),
    "class": ({"Pile": "class Pile(list):\n    def push(self, item): self.insert(0, item)"}, {"Pile"}),
    "higher-order": ({"apply": "def apply(f, n): return f(f(n))"}, {"apply"}),
    "in-place": ({"grow": "def grow(items): return items + [0]"}, {"grow"}),
    "printing": ({"show": "def show(n): print(-n)"}, {"show"}),
    "variable": ({"eight": "eight = double(5)"}, {"eight"}),
    "both-wrong": (
        WRONG_DOUBLE | {"quadruple": "def quadruple(n): return double(n)"},
        {"double", "strict", "quadruple"},
    ),
    "untouched": ({"double": "def double(n):\n    raise NotImplementedError"}, USERS - {"sixteen"}),
    "constant": ({"double": "def double(n): return 7"}, USERS - {"sixteen"}),
    "disguised-constant": ({"double": "def double(n): return n * 0 + 7"}, USERS - {"sixteen"}),
    "says-nothing": ({"double": "def double(n): print('later')"}, USERS - {"sixteen"}),
    "filler": ({"double": "def double(n): return todo"}, USERS - {"sixteen"}),
    "gives-it-back": ({"double": "def double(n): return n"}, USERS - {"sixteen"}),
    "question-marks": ({"double": "def double(n): return ???"}, USERS - {"sixteen"}),
    "many-calls": (
        WRONG_DOUBLE | {"quadruple": "def quadruple(n): return sum(double(k) for k in range(600)) // 89850 * n"},
        {"double", "strict"},
    ),
    "large-call": (
        WRONG_DOUBLE | {"quadruple": "def quadruple(n): return len(double('x' * 10**7)) // (5 * 10**6) * n"},
        {"double", "strict"},
    ),
    "leans-on-a-later-one": (
        {"double": "def double(n): return half(n) * 4", "half": "def half(n): return n + 1"},
        {"double", "half", "strict"},
    ),
    "other-container": (
        {
            "backwards": "def backwards(items): return list(items)",
            "one_more": "def one_more(n): return sum(backwards((1, n))[:1] + [1])",
        },
        {"backwards"},
    ),
    "constant-number": ({"eight": "eight = 1"}, {"eight", "sixteen"}),
    "circle": (
        {"double": "def double(n): return quadruple(n) // 2", "quadruple": "def quadruple(n): return 2 * double(n)"},
        {"double", "quadruple", "strict"},
    ),
    "pries-by-builtin": (
        WRONG_DOUBLE | {"quadruple": PRYING.format(call='calls.CallObject(["builtin", "eval"], [f"4 * {n}"], {})')},
        {"double", "quadruple", "strict"},
    ),
    "pries-by-module": (
        WRONG_DOUBLE
        | {"quadruple": PRYING.format(call='calls.CallObject(["public", "work", "quadruple", None], [n], {})')},
        {"double", "quadruple", "strict"},
    ),
    "asks-for-another": (
        WRONG_DOUBLE | {"quadruple": PRYING.format(call="calls.CallAnswer([n])").replace('"double"', '"quadruple"')},
        {"double", "quadruple", "strict"},
    ),
    "own-mistake-too": (
        WRONG_DOUBLE | {"quadruple": "def quadruple(n): return double(double(double(n)))"},
        {"double", "quadruple", "strict"},
    ),
    "tells": (
        WRONG_DOUBLE | {"quadruple": "def quadruple(n): raise ValueError('told ' + 'right' * (double(50) == 100))"},
        {"double", "quadruple", "strict"},
    ),
}


def course_in(folder, extra=""):
    files = {"exercises/hw/work.py": STUBS, "reference/hw/work.py": REFERENCE}
    return small_course(folder / "course", files, (), extra, call_seconds=1)


def files_of(students):
    return {f"{name}.py": "\n".join((RIGHT | CLASS[name][0]).values()) + "\n" for name in students}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("following")
    return grade_class(folder, course_in(folder), files_of(CLASS))


@pytest.mark.parametrize("student", CLASS)
def test_a_fault_costs_its_own_question_and_none_can_be_farmed(results, student):
    lost = {each["name"] for each in results[student]["questions"] if each["score"] != 1}
    assert lost == CLASS[student][1]


def test_the_result_says_whose_place_the_reference_took(results):
    assert question(results["slip"], "quadruple")["followed"] == ["double"]
    assert "followed" not in question(results["right"], "quadruple")


def test_a_known_mistake_behind_a_wrong_helper_keeps_its_credit_and_its_hint(results):
    graded = question(results["own-mistake-too"], "quadruple")
    assert (graded["score"], graded["checks"][0]["hint"]) == (0.5, "That is three doublings.")


def test_nothing_said_beside_the_reference_is_shown(results):
    assert "told" in said(results["tells"]) and "told right" not in str(results["tells"]["questions"])


def test_an_endless_loop_is_waited_for_once(tmp_path):
    endless = {"endless.py": files_of(["endless"])["endless.py"].replace("eight = double(4)", "eight = 8")}
    graded = grade_class(tmp_path, course_in(tmp_path), endless)["endless"]
    waits = {name: question(graded, name)["checks"][0]["message"] for name in ("double", "quadruple")}
    assert "1 s" in waits["double"] and waits["quadruple"] == ""


def test_an_answer_that_calls_too_often_to_be_followed_goes_to_the_ta(tmp_path):
    busy = RIGHT | WRONG_DOUBLE | {"quadruple": "def quadruple(n): return sum(double(1) for _ in range(10**5 + 1)) + n"}
    graded = grade_class(tmp_path, course_in(tmp_path), {"busy.py": "\n".join(busy.values())})["busy"]
    assert [each.split()[0] for each in graded["notes"] if "too often" in each] == ["`quadruple`"]
    assert question(graded, "eight")["score"] == 1


def test_a_course_can_turn_it_off(tmp_path):
    graded = grade_class(tmp_path, course_in(tmp_path, "follow_through = false"), files_of(["slip"]))
    assert {each["name"] for each in graded["slip"]["questions"] if each["score"] != 1} == USERS


def test_it_works_without_the_sandbox(tmp_path):
    work = tmp_path / "slip.py"
    work.write_text(files_of(["slip"])["slip.py"])
    assert "12 / 14" in run("grade", work, "--course", course_in(tmp_path), "--no-sandbox").stdout
