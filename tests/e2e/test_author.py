"""The instructor's commands."""

import ast
import re
import shutil
import sys

import pytest
from harness import (
    FIRST,
    REFERENCE,
    RIGHT,
    ROOT,
    SECOND,
    SMALL,
    STUB,
    grade_class,
    grade_source,
    question,
    run,
    small_course,
    write,
)


def edited(folder, file, old, new):
    assert old in SMALL[file]
    return small_course(folder, {file: SMALL[file].replace(old, new, 1)})


def test_from_nothing_to_a_released_problem(tmp_path):
    run("init", "mine", cwd=tmp_path)
    course = tmp_path / "mine"
    assert re.search(r'id = "mine-\w+"', (course / "reference/course.toml").read_text())
    assert "already exists" in run("init", course, status=2).stderr
    run("new", "week3/discs", cwd=course / "exercises")
    assert "already exists" in run("new", "week3/discs", cwd=course, status=2).stderr
    assert "week3 is sound" in run("verify", "--assignment", "week3", cwd=course).stdout
    run("release", "--assignment", "week3", "--out", tmp_path / "handouts", cwd=course)
    stub = tmp_path / "handouts/week3/discs.py"
    stub.write_text(stub.read_text().replace("raise NotImplementedError", "return x**2"))
    assert "2 / 2" in run("grade", stub.parent, "--assignment", "week3", cwd=course).stdout
    assert "--course" in run("grade", stub.parent, cwd=tmp_path).stdout


def test_an_empty_course_takes_a_sound_exercise_of_each_kind(tmp_path):
    run("init", "--empty", tmp_path)
    assert "grader new" in run("verify", cwd=tmp_path, status=2).stderr
    kinds = [path.stem.removeprefix("new_") for path in ROOT.glob("grader/reports/templates/new_*")]
    for kind in kinds:
        run("new", f"week/my_{kind}", "--kind", kind, cwd=tmp_path)
    said = run("verify", cwd=tmp_path).stdout
    assert f"week is sound.\n  questions: {len(kinds) + 1}," in said and "Warning" not in said and "pac" not in said


@pytest.mark.parametrize("name", ["discs", "a/b/c", "../x", "week/random", "week/numpy", "week/2d", "week/class"])
def test_new_refuses_a_name_that_would_not_work(tmp_path, name):
    run("new", name, "--course", small_course(tmp_path), status=2)
    assert [path.name for path in (tmp_path / "exercises").iterdir()] == ["hw"]


def test_new_does_not_write_into_the_bundled_course(tmp_path):
    assert "grader init" in run("new", "week/discs", cwd=tmp_path, status=2).stderr


MISTAKE = '\n@first.mistake("Hint.")\ndef {}(n):\n    return {}\n'
UNSOUND = {
    "library": (REFERENCE, "return n + 1", "import click\n    return n + 1", "does not get full marks as a submission"),
    "stub earns": (STUB, "third = None", "third = 424242", "the stub gives the answer away"),
    "stub computes": (STUB, "third = None", "third = None\nglobals().update(third=424242)", "`third` earns points"),
    "stub fails": (STUB, "third = None", "import absent\nthird = absent.value", "do not load cleanly"),
    "no stub": (STUB, "def second", "def other", "there is no stub for `second`"),
    "no question": (STUB, "third = None", "third = None\nfourth = None", "`fourth` has no question"),
    "signature": (STUB, "first(n)", "first(n, k=1)", "the stub is `first(n, k=...)`, but the reference is `first(n)`"),
    "example": (STUB, "    6\n", "    7\n", "`second` does not get full marks on the public checks"),
    "uncaught mistake": (
        REFERENCE,
        "third =",
        MISTAKE.format("same", "1 + n") + "third =",
        "`same` of `first` gets full",
    ),
    "twin mistakes": (
        REFERENCE,
        "third =",
        MISTAKE.format("a", "n") + MISTAKE.format("b", "n + 0") + "third =",
        "the hint of `a`",
    ),
    "unsteady": (REFERENCE, "n + 1", "n + __import__('random').random()", "two different results"),
    "trivial": (REFERENCE, "n + 1", "2 + n // 100", "have the same result"),
    "raises": (REFERENCE, "n + 1", "1 // n", "line 7: the reference raised ZeroDivisionError"),
    "nan": (REFERENCE, "n + 1", "float('nan')", "nothing can agree"),
    "object input": (REFERENCE, "st.integers(0, 99)", "st.just(object())", "public support file"),
}


@pytest.mark.parametrize("name", UNSOUND)
def test_verify_says_what_is_unsound(tmp_path, name):
    *edit, words = UNSOUND[name]
    assert words in run("verify", "--course", edited(tmp_path, *edit), status=1).stdout


@pytest.mark.parametrize(
    "solution", ["return n * 3", "return n + n + n", "if n >= 0:\n        return n * 3\n    raise NotImplementedError"]
)
def test_a_solution_left_in_a_stub_is_never_released(tmp_path, solution):
    course = edited(
        tmp_path / "course", STUB, '6\n    """\n    raise NotImplementedError', f'6\n    """\n    {solution}'
    )
    report = run("verify", "--course", course, status=1).stdout
    (problem,) = re.findall(r"(?m)^  - .*", report)
    assert "the stub of `second` holds a whole solution" in problem
    assert "`second`" in run("release", "--out", tmp_path / "out", "--course", course, status=1).stdout
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("helper", ["reference/quiz.py", "reference/hw/quiz.py"])
def test_a_question_made_by_a_shared_helper_is_graded(tmp_path, helper):
    files = {
        helper: "from grader import number\ndef worth_four(value):\n    return number(value, points=4)\n",
        REFERENCE: "from quiz import worth_four"
        + SMALL[REFERENCE].replace("number(424242, points=4)", "worth_four(424242)"),
    }
    results = grade_class(
        tmp_path, small_course(tmp_path / "course", files), {"all.py": RIGHT, "two.py": FIRST + SECOND}
    )
    assert [(results[name]["score"], results[name]["max_score"]) for name in ("all", "two")] == [(7, 7), (3, 7)]


def test_verify_grades_the_samples_and_release_refuses_an_unsound_course(tmp_path):
    course = small_course(tmp_path / "course", {"reference/hw/samples/good_7.py": RIGHT})
    run("verify", "--course", course)
    write(course, {"reference/hw/samples/hopeful_6.5.py": RIGHT, "reference/hw/samples/unnamed.py": RIGHT})
    said = run("release", "--out", tmp_path / "out", "--course", course, status=1).stdout
    assert "gets 7, not the 6.5" in said and "It gets _7" in said and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (REFERENCE, "def first(n):", "def first(n)", "work.py, line 6: SyntaxError"),
        (REFERENCE, '{"n": st.integers(0, 99)}', '{"n": 3}', "line 5: `n` needs a strategy"),
        (REFERENCE, '{"n": st', '{"m": st', ": `first` is called with (m)"),
        (REFERENCE, "points=1, ", "", "line 5: Write a positive number, such as points=2"),
        (REFERENCE, "points=1, ", "points=1, compare=False, ", "needs a check: @first.check"),
        (
            REFERENCE,
            "third =",
            "@first.check\ndef odd(student, n): pass\nthird =",
            ": Give the check `odd` a title",
        ),
        *(
            (
                REFERENCE,
                "third =",
                f"from grader import value\nfourth = value(1, points=1, seconds={seconds})\nthird =",
                "line 14: Write a positive number, such as seconds=2",
            )
            for seconds in ("0", "'5'", "float('inf')")
        ),
        (STUB, "def first(n):", "def first(n)", "exercises/hw/work.py, line 2"),
        (STUB, "    2\n", "    two words\n", "work.py, line 4: this worked example cannot be read"),
    ],
)
def test_an_error_in_a_course_names_the_file_the_line_and_what_to_write(tmp_path, file, old, new, words):
    assert words in run("verify", "--course", edited(tmp_path, file, old, new), status=2).stderr


@pytest.mark.parametrize(
    "line",
    [
        "libraries = 3",
        "libraries = ['NumPy']",
        "libraries = ['scikit-learn']",
        "[limits]\nmemory = 1",
        "title = 'again",
        "feedback = 'all'",
    ],
)
def test_a_wrong_setting_is_named(tmp_path, line):
    course = write(small_course(tmp_path), {"reference/course.toml": f"id = 'x'\ntitle = 'X'\n{line}\n"})
    assert "course.toml: " in run("verify", "--course", course, status=2).stderr


def test_a_surviving_mutant_comes_with_a_case_that_kills_it(tmp_path):
    course = edited(tmp_path, REFERENCE, "return n + 1", "return n + 1 if n < 57 else 2 * n")
    said = run("verify", "--course", course, status=1).stdout
    assert "`n <= 57` for `n < 57` is wrong, but gets full marks" in said
    pinned = [ast.literal_eval(case) for case in re.findall(r"of the question: (.*)", said)]
    assert {"n": 57} in pinned
    (course / REFERENCE).write_text(
        (course / REFERENCE).read_text().replace("points=1,", f"points=1, pinned={pinned},")
    )
    run("verify", "--course", course)


@pytest.mark.parametrize(
    ("inputs", "condition", "slip"),
    [
        ("st.integers(0, 10**9)", "3 * n < 7 * 300_003", "3 * n <= 7 * 300003"),
        ("st.integers(0, 10**9)", "3 * n <= 7 * 300_003", "3 * n < 7 * 300003"),
        ("st.integers(-(10**6), 10**6)", "-(37**3) <= n < 41**3", "-37 ** 3 <= n <= 41 ** 3"),
        ("st.floats(0, 10**6)", "n / 4 >= 111**2", "n / 4 > 111 ** 2"),
    ],
)
def test_a_slip_at_a_boundary_is_found_in_a_wide_range(tmp_path, inputs, condition, slip):
    text = SMALL[REFERENCE].replace("st.integers(0, 99)", inputs, 1)
    text = text.replace("return n + 1", f"return n + 1 if {condition} else 2 * n")
    said = run("verify", "--course", small_course(tmp_path, {REFERENCE: text}), status=1).stdout
    case = ast.literal_eval(re.search(rf"with `{re.escape(slip)}` for .* of the question: (.*)", said)[1])
    assert eval(condition, dict(case)) != eval(slip, dict(case))


def test_a_boundary_outside_the_range_is_no_problem(tmp_path):
    text = SMALL[REFERENCE].replace("st.integers(0, 99)", "st.integers(0, 10**6).map(lambda n: 2 * n)", 1)
    text = text.replace("return n + 1", "return n + 1 if n < ODD else 2 * n") + "ODD = 70_001\n"
    text = text.replace("points=1,", 'points=1, pinned=[{"n": 70_000}, {"n": 70_002}],')
    assert "hw is sound" in run("verify", "--course", small_course(tmp_path, {REFERENCE: text})).stdout


def test_a_knife_edge_is_warned_of(tmp_path):
    changed = SMALL[REFERENCE].replace("return n + 1", "return math.ceil(n / 10 * 20)")
    course = small_course(tmp_path, {REFERENCE: "import math" + changed.replace("cases=5", "cases=100")})
    assert re.search(r'Warning: .* on {"n": \d+}, `first` depends on how', run("verify", "--course", course).stdout)


def test_a_property_that_a_constant_satisfies_pays_nothing_to_one(tmp_path):
    check = '@first.check(weight=3)\ndef positive(student, n):\n    "Is positive."\n    assert student(n) > 0\n'
    course = small_course(tmp_path / "course", {REFERENCE: SMALL[REFERENCE] + check})
    assert grade_source(tmp_path, course, "def first(n): return n + 2")["score"] == 0.5
    assert grade_source(tmp_path, course, "def first(n): return 1")["score"] == 0


def test_assume_passes_over_a_case(tmp_path):
    check = '@first.check\ndef divides(student, n):\n    "Divides."\n    assume(n)\n    assert student(n) / n > 1\n'
    course = small_course(tmp_path / "course", {REFERENCE: "from hypothesis import assume" + SMALL[REFERENCE] + check})
    assert [grade_source(tmp_path, course, RIGHT)["score"] for _ in ("drawing", "locked")] == [7, 7]


def test_the_counterexample_is_smaller_than_the_scored_cases_need_be(tmp_path):
    course = edited(tmp_path / "course", REFERENCE, "st.integers(0, 99)", "st.integers(0, 10**12)")
    result = grade_source(tmp_path, course, "def first(n): return 1 if n == 0 else -n")
    assert question(result, "first")["checks"][0]["counterexample"] == {
        "code": "first(1)",
        "got": "-1",
        "expected": "2",
        "traceback": "",
        "picture": None,
        "transcript": "",
        "difference": "",
    }


def test_pytest_runs_the_checks_live(tmp_path):
    pytest_in = {"command": (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"), "cwd": tmp_path}
    shutil.copytree(ROOT / "tests/courses/intro", tmp_path, dirs_exist_ok=True)
    check = '@first.check\ndef small(student, n):\n    "Is small."\n    assert student(n) < 40\n'
    write(tmp_path, SMALL | {REFERENCE: SMALL[REFERENCE] + check, "reference/hw/samples/test_me.py": "1 / 0"})
    said = run("reference/", status=1, **pytest_in).stdout
    assert "'n': 39" in said and int(re.search(r"1 failed, (\d+) passed", said)[1]) > 12
    assert "1 passed" in run(REFERENCE, "-k", "second", **pytest_in).stdout


@pytest.mark.parametrize(
    "page", sorted(path.name for path in ROOT.glob("docs/*.md") if "```python\n# " in path.read_text("utf-8"))
)
def test_the_examples_in_the_guide_make_a_sound_course(tmp_path, page):
    """A Python block whose first line names a file is appended to that file."""
    libraries = ["numpy", "pandas", "matplotlib", "sklearn", "pytest"]
    files = {"reference/course.toml": f"id = 'guide'\ntitle = 'Guide'\nlibraries = {libraries}\n"}
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    for block in blocks:
        _, *parts = re.split(r"^# ((?:exercises|reference)/\S+)\n", block, flags=re.M)
        assert parts, block
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            files[name] = files.get(name, "") + text + "\n"
    said = run("verify", "--course", write(tmp_path, files)).stdout
    assert "is sound" in said and "Warning" not in said
