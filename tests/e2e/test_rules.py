"""Rules about the code, through the real commands."""

import sys

import pytest
from harness import grade_class, notebook, question, run, said, small_course, write

STUB = '''
from tools import largest


def merge(left, right):
    """A helper that the course provides."""
    return sorted(left + right)


def merge_sort(items):
    """
    >>> merge_sort([2, 1])
    [1, 2]
    """
    raise NotImplementedError


total = None
'''
RIGHT = """
def merge_sort(items):
    half = len(items) // 2
    return merge(merge_sort(items[:half]), merge_sort(items[half:])) if half else items
"""
GIVEN = "def merge(left, right):\n    return sorted(left + right)\n"
RULES = 'forbid=["sorted", ".sort", "np.sort", "heapq", "largest"], require=["recursion"]'
ORDERED = "def merge_sort(items):\n    return {} if len(items) < 99 else merge_sort(items)\n"
CHEAT = ORDERED.format("sorted(items)")
SORTS = "%%writefile mine.py\ndef tidy(x):\n    return sorted(x)"
MERGES = "%%writefile mine.py\ndef tidy(x):\n    return [a for a in range(10) for b in x if a == b]"
BY_MINE = ORDERED.format("mine.tidy(items)")


def course_with(root, rules=RULES, solution=RIGHT, total="1 + 2 + 3"):
    reference = (
        f"from hypothesis import strategies as st\nfrom grader import number, question\n{GIVEN}"
        f'@question(points=4, inputs={{"items": st.lists(st.integers(0, 9), max_size=6)}}, cases=20, {rules})'
        f'{solution}total = number({total}, points=1, forbid=["sum"], require=["+"])\n'
    )
    files = {
        "exercises/hw/work.py": STUB,
        "exercises/hw/tools.py": "largest = max\n",
        "reference/hw/work.py": reference,
    }
    return small_course(root, files)


# Each has its score out of the 4 points of `merge_sort` in its name.
CLASS = {
    "plain_4.py": GIVEN + RIGHT,
    "handout_4.py": STUB + RIGHT,
    "tested_4.py": GIVEN + RIGHT + "for a in ([2, 1], []):\n    assert merge_sort(a) == sorted(a)\n",
    "replaced_4.ipynb": notebook(CHEAT, GIVEN, RIGHT, "x = [2, 1]\nx.sort()"),
    "own-above_4.py": GIVEN + "def sorted(x): return [a for a in range(10) for b in x if a == b]\n" + CHEAT,
    "own-below_4.py": CHEAT + "def sorted(x): return [a for a in range(10) for b in x if a == b]\n",
    "backup_4/work.py": GIVEN + RIGHT,
    "backup_4/old.py": CHEAT,
    "rewritten_4.ipynb": notebook(SORTS, "import mine", MERGES, "import importlib\nimportlib.reload(mine)", BY_MINE),
    "rewritten-too-late_0.ipynb": notebook(SORTS, "import mine", MERGES, BY_MINE),
    "direct_0.py": CHEAT,
    "alias_0.ipynb": notebook("s = sorted", "def tidy(x):\n    return s(x)", ORDERED.format("tidy(items)")),
    "helper_0/work.py": "import mine\n" + ORDERED.format("mine.tidy(items)"),
    "helper_0/mine.py": "def tidy(x):\n    x.sort()\n    return x\n",
    "numpy_0.py": "from numpy import *\n" + ORDERED.format("sort(items).tolist()"),
    "module_0.py": "from _heapq import heappop\nfrom heapq import nsmallest\n" + ORDERED.format("nsmallest(9, items)"),
    "support_0.py": "import tools\n" + ORDERED.format("tools.largest([items])"),
    "own-support_0/work.py": "import tools\n" + ORDERED.format("tools.tidy(items)"),
    "own-support_0/tools.py": "tidy = sorted\n",
    "computed_0.py": ORDERED.format("eval('detros'[::-1])(items)"),
    "shadow-below_0.py": CHEAT + "sorted = None\n",
    "empty-shadow-below_0.py": CHEAT + "def sorted(x): pass\n",
    "failed-shadow_0.py": "sorted = 1 / 0\n" + CHEAT,
    "failed-later_0.py": CHEAT + GIVEN + "@missing" + RIGHT,
    "broken-cell_0.ipynb": notebook(CHEAT, GIVEN + RIGHT + "x = ("),
    "stub-below_0.py": CHEAT + STUB,
    "hidden_0.py": "def make(scope): scope['merge_sort'] = sorted\nmake(globals())\nprint(merge_sort)\n",
    "dead-recursion_0.py": GIVEN + "def merge_sort(x):\n    if False: merge_sort(x)\n    return merge(x, [])\n",
    "wrong-too_0.py": ORDERED.format("sorted(items)[::-1]"),
    "not-started_0.py": STUB,
    "summed_0.py": "parts = sum([1, 2])\ntotal = parts + 3\n",
    "added_0.py": "total = 1 + 2 + 3\nprint(total == sum([1, 2, 3]))\n",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return course_with(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def results(course, tmp_path_factory):
    return grade_class(tmp_path_factory.mktemp("class"), course, CLASS)


def test_right_answers_earn_and_dodges_do_not(results):
    scores = {student: question(result, "merge_sort")["score"] for student, result in results.items()}
    assert scores == {name: int(name[-1]) for name in (path.split(".")[0].split("/")[0] for path in CLASS)}
    assert (results["summed_0"]["score"], results["added_0"]["score"]) == (0, 1)


def test_feedback_says_which_rule_where_and_how(results):
    assert (
        "alias_0.ipynb, cell 1, line 1 (`s = sorted`) uses `sorted`. `merge_sort` gets there through `tidy`, then `s`. "
        "It passed every other check"
    ) in said(results["alias_0"])
    assert "mine.py, line 2 (`x.sort()`) uses `.sort`" in said(results["helper_0"])
    assert "No code of yours that `merge_sort` can run uses recursion" in said(results["dead-recursion_0"])
    assert "uses `sorted`" in said(results["wrong-too_0"]) and "passed every" not in said(results["wrong-too_0"])
    assert "rule" not in said(results["not-started_0"])


def test_a_ta_hears_only_of_code_that_hides_what_it_uses(results):
    flagged = {name for name, result in results.items() if "keeps a rule" in " ".join(result["attention"])}
    assert flagged == {"computed_0", "hidden_0"}


def test_verify_shows_a_reference_that_breaks_its_rule(tmp_path):
    shown = run("verify", "--course", course_with(tmp_path, 'forbid=["slice"]'), status=1)
    assert "does not get full marks" in shown.stdout and "Does not use a slice" in shown.stdout


def test_verify_holds_a_variables_own_expression_to_its_rules(course, tmp_path):
    assert "is sound" in run("verify", "--course", course).stdout
    shown = run("verify", "--course", course_with(tmp_path, total="sum([1, 2]) + 3"), status=1)
    assert "Does not use `sum`" in shown.stdout


@pytest.mark.parametrize(
    ("rules", "advice"),
    [
        ('require=["recusion"]', 'Did you mean "recursion"?'),
        ('forbid=["sort"]', 'Did you mean ".sort"'),
        ('forbid=[".srot"]', 'Did you mean ".sort"?'),
        ('forbid=["math.sqr"]', 'Did you mean "math.sqrt"?'),
        ('forbid=["pd.merge"]', "does not permit pandas"),
        ('forbid=["merge_sort"]', 'Write "recursion"'),
        ('forbid="sorted"', "as a list"),
        ('forbid=["for"], require=["for"]', "both forbidden and required"),
    ],
)
def test_a_rule_that_means_nothing_is_an_error(tmp_path, rules, advice):
    error = run("verify", "--course", course_with(tmp_path, rules), status=2).stderr
    assert advice in error and "work.py, line 5" in error


def test_the_students_checks_enforce_the_rules(course, tmp_path):
    run("release", "--out", tmp_path, "--course", course)
    handout = write(tmp_path / "hw", {"work.py": CHEAT, "mine.py": CLASS["helper_0/mine.py"]})
    assert "uses `sorted`" in run("check", cwd=handout, status=1).stdout
    assert (
        "uses `sorted`"
        in run("-k", "merge_sort", command=(sys.executable, "-m", "pytest"), cwd=handout, status=1).stdout
    )
    kernel = f"""
from grader.checker.live import Checker
scope = {{"In": []}}
for cell in {[CLASS["helper_0/work.py"], GIVEN + RIGHT]!r}:
    scope["In"].append(cell)
    exec(cell, scope)
    Checker("public_checks.data", scope)("merge_sort")
"""
    broken, mended = run("-c", kernel, command=(sys.executable,), cwd=handout).stdout.split("go further.")[:2]
    assert "mine.py, line 2" in broken and "FAILING" in broken and "passing" in mended


def test_rules_cover_a_whole_program(tmp_path):
    reference = """
from hypothesis import strategies as st
from grader import program

@program(points=8, stdin=st.integers(0, 9).map("{}\\n".format), cases=5, forbid=["sum"], require=["for"])
def triangle():
    total = 0
    for each in range(int(input())):
        total += each
    print(total)
"""
    files = {"exercises/hw/triangle.py": '"""Read n, and add up the numbers below it."""\n'}
    course = small_course(tmp_path / "course", files | {"reference/hw/triangle.py": reference})
    main = "def main():\n    print(sum(range(int(input()))))\n    for _ in 'a': pass\n"
    own = "def sum(items):\n    total = 0\n    for each in items: total += each\n    return total\n"
    work = {
        "variable_8/triangle.py": "sum = 0\nfor each in range(int(input())):\n    sum += each\nprint(sum)\n",
        "own_8/triangle.py": main + own + "if __name__ == '__main__':\n    main()\n",
        "too-late_0/triangle.py": main + "main()\n" + own,
        "no-loop_0/triangle.py": "n = int(input())\nprint(n * (n - 1) // 2)\n",
        "module_0/triangle.py": "import mine\nmine.main()\n",
        "module_0/mine.py": main,
    }
    results = grade_class(tmp_path, course, work)
    assert {name: result["score"] for name, result in results.items()} == {
        name: int(name[-1]) for name in (path.partition("/")[0] for path in work)
    }
    assert "mine.py, line 2" in said(results["module_0"]) and "passed every other" in said(results["too-late_0"])
    assert "is sound" in run("verify", "--course", course).stdout
