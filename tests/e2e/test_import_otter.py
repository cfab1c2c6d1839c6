"""otter's settings for files and seeds, from `grader import` to the scores."""

import random

import numpy as np
import pytest
from harness import grade_class, run, unzipped, write
from moving.cells import PICTURE, code, raw, saved, text

from grader.checker.describe import describe
from grader.course.layout import open_course
from grader.questions.reference import load_reference


def master(settings, solution, *tests, given=()):
    """A notebook of one question. Its tests are hidden, and worth 1, 2, 4 and so on."""
    question = raw(f"# BEGIN QUESTION\nname: q\npoints: {[2**at for at in range(len(tests))]}")
    answer = raw("# BEGIN SOLUTION"), code(solution), raw("# END SOLUTION")
    checks = raw("# BEGIN TESTS"), *(code(f"# HIDDEN\n{test}") for test in tests), raw("# END TESTS")
    return saved(raw(f"# ASSIGNMENT CONFIG\n{settings}"), *given, question, *answer, *checks, raw("# END QUESTION"))


def scores(folder, source, files):
    run("import", write(folder / "source", source), "--assignment", "hw", "--course", folder / "course")
    return {name: result["score"] for name, result in grade_class(folder, folder / "course", files).items()}


def test_students_write_their_files_and_only_tests_read_the_autograders(tmp_path):
    reads = "def size(path):\n    return len(open(path).read())"
    notebook = master(
        "student_files: [shapes.py]\nautograder_files: [secret, checks.py]",
        f"{reads} # SOLUTION",
        "import shapes\nassert shapes.area(3) == 9",
        "assert size('secret/words.txt') == len(open('secret/' + 'words.txt').read())",
        "import checks\nassert checks.is_right(size)",
    )
    source = {
        "hw.ipynb": notebook,
        "shapes.py": "def area(side):\n    return side**2\n",
        "secret/words.txt": "walrus",
        "checks.py": "def is_right(size):\n    return size('secret/words.txt') == 6\n",
    }
    files = {
        "right/hw.ipynb": saved(code(reads)),
        "right/shapes.py": "def area(side): return side * side",
        "doubles/hw.ipynb": saved(code(reads)),
        "doubles/shapes.py": "def area(side): return side * 2",
        "peeks/hw.ipynb": saved(code("n = len(open('tests/secret/words.txt').read())\nsize = lambda path: n")),
    }
    assert scores(tmp_path, source, files) == {"right": 7, "doubles": 6, "peeks": 0}
    run("release", "--out", tmp_path / "handouts", cwd=tmp_path / "course")
    handout = unzipped(tmp_path / "handouts/hw.zip")
    assert any(path.endswith("/shapes.py") for path in handout)
    assert not any(secret in data for data in handout.values() for secret in (b"walrus", b"side**2", b"is_right"))


def test_each_cell_and_each_test_starts_with_the_graders_seed(tmp_path):
    python, numpy = random.Random(7).random(), np.random.RandomState(7).rand()
    first = "import random\nimport numpy as np\nunused = random.random(), np.random.rand()"
    answer = "x = random.random()\ny = np.random.rand()\ndraw = lambda: random.random()"
    notebook = master(
        "generate: {seed: 7}",
        f"random.seed(7) # SEED\n# BEGIN SOLUTION\n{answer}\n# END SOLUTION",
        f"assert (x, y) == {python, numpy}",
        f"assert draw() == {python}",
        f"assert np.random.rand() == y == {numpy}",
        given=[code(first)],
    )
    files = {
        "right/hw.ipynb": saved(code(first), code("random.seed(1)"), code(answer)),
        "script/hw.py": f"{first}\n\n# %%\n{answer}\n",
        "early/hw.ipynb": saved(code(first), code(f"random.random()\n{answer}")),
    }
    assert scores(tmp_path, {"hw.ipynb": notebook}, files) == {"right": 7, "script": 7, "early": 6}


def test_a_seed_variable_has_a_secret_value_while_grading(tmp_path):
    draws = "x = random.Random(rng_seed).random()"
    notebook = master(
        "seed: {variable: rng_seed, autograder_value: 4242, student_value: 90}",
        f"{draws} # SOLUTION",
        f"assert x == {random.Random(4242).random()}",
        given=[code("import random\nrng_seed = 4242")],
    )
    given = code("import random\nrng_seed = 90")
    files = {
        "right/hw.ipynb": saved(given, code(draws)),
        "fixed/hw.ipynb": saved(given, code(draws.replace("rng_seed", "90"))),
    }
    assert scores(tmp_path, {"hw.ipynb": notebook}, files) == {"right": 1, "fixed": 0}
    public = describe(load_reference(open_course(tmp_path / "course").assignment()))
    assert "rng_seed = 90" in public.stubs["hw"] and "4242" not in repr(public)


@pytest.mark.parametrize("as_doctests", [True, False])
def test_a_public_tests_hint_is_shown_and_the_other_messages_are_listed(tmp_path, as_doctests):
    def case(settings):
        test = "assert x == 2" if as_doctests else "def test(x):\n    assert x == 2"
        return f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n{test}'

    public = case("hidden: false\nfailure_message: Count again.\nsuccess_message: Good.")
    hidden = case("hidden: true\nfailure_message: It is two.")
    source = {"hw.ipynb": master(f"tests: {{ok_format: {as_doctests}}}", "x = 2 # SOLUTION", public, hidden)}
    said = run("import", write(tmp_path / "source", source), "--assignment", "hw", "--course", tmp_path / "c").stdout
    assert "cell 7: the setting `success_message`" in said and "cell 8: the setting `failure_message`" in said
    results = grade_class(tmp_path, tmp_path / "c", {"right/hw.py": "x = 2", "wrong/hw.py": "x = 3"})
    assert "Count again." in str(results["wrong"]) and "Count again." not in str(results["right"])
    assert "It is two." not in str(results)


def test_a_notebook_is_imported_again_and_verify_says_what_its_tests_let_through(tmp_path):
    picture = text("![A sky](attachment:sky.png)", attachments={"sky.png": {"image/png": PICTURE}})

    def imported(*tests):
        notebook = master("", "def double(n):\n    return 2 * n # SOLUTION", *tests, given=[picture])
        source = write(tmp_path / "source", {"hw.ipynb": notebook}) / "hw.ipynb"
        return run("import", source, "--assignment", "hw", "--course", tmp_path / "course").stdout

    warning = "`double` with `2 + n` for `2 * n` passes every test"
    assert warning in imported("assert double(2) == 4")
    said = imported("assert double(2) == 4", "assert double(5) == 10")
    assert warning not in said and "points: 3" in said
    assert (tmp_path / "course/exercises/hw/pictures/hw-1-sky.png").read_bytes().startswith(b"\x89PNG")


def test_a_check_whose_result_is_printed_or_kept_marks_its_place(tmp_path):
    checks = {"printed": 'print(grader.check("q"))', "kept": "result = grader.check('q')", "elsewhere": "print('q')"}
    files = {f"{name}.ipynb": saved(code(f"n = 7\n{check}"), code("n = 0")) for name, check in checks.items()}
    source = {"hw.ipynb": master("", "n = 7 # SOLUTION", "assert n == 7")}
    assert scores(tmp_path, source, files) == {"printed": 1, "kept": 1, "elsewhere": 0}
