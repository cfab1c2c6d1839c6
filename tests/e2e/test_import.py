"""`grader import`, on a sample assignment for each tool and the class that worked on that tool's handout."""

import json

import pytest
from harness import grade_class, question, run, unzipped, write
from moving import automatic_score, with_autotests, with_gradescope, with_nbgrader, with_otter

from grader.checker.describe import describe
from grader.course.layout import open_course
from grader.course.modules import deactivate
from grader.handout.release import write_handout
from grader.questions.reference import load_reference
from grader.submission.read import HANDOUT_TESTS

SAMPLES = {
    "nbgrader": with_nbgrader,
    "otter": with_otter,
    "gradescope": with_gradescope,
    "autotests": with_autotests,
}


class Imported:
    """A sample, imported into an empty folder and released, with its class graded."""

    def __init__(self, sample, folder):
        self.sample, self.folder, self.course = sample, folder, folder / "course"
        self.course.mkdir()
        self.said = run("import", write(folder / "source", sample.SOURCE), "--assignment", "hw", cwd=self.course).stdout
        # As `release` does, without verifying it a second time.
        write_handout(describe(load_reference(open_course(self.course).assignment())), folder / "handouts")
        deactivate()
        self.handout = folder / "handouts/hw"
        self.cells = json.loads((self.handout / "hw.ipynb").read_bytes())["cells"][1:]
        self.texts = ["".join(cell["source"]) for cell in self.cells]
        files = {f"{student}/{path}": text for student, work in sample.CLASS.items() for path, text in work.items()}
        self.results = grade_class(folder, self.course, files)

    def filled_in(self, *answers):
        """The new handout's notebook, with each answer in place of the first cell that holds its stub."""
        notebook = json.loads((self.handout / "hw.ipynb").read_bytes())
        for stub, answer in answers:
            next(cell for cell in notebook["cells"][1:] if stub in "".join(cell["source"]))["source"] = answer
        return write(self.folder / "new", {"hw.ipynb": json.dumps(notebook)}) / "hw.ipynb"


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    done = {}
    return lambda tool: done.get(tool) or done.setdefault(tool, Imported(SAMPLES[tool], tmp_path_factory.mktemp(tool)))


@pytest.mark.parametrize("tool", SAMPLES)
def test_the_class_gets_the_real_tools_scores_and_its_cheats_get_nothing(imported, tool):
    sample, results = SAMPLES[tool], imported(tool).results
    assert all(sample.SCORES[student] > 0 for student in sample.CHEATS)
    expected = sample.SCORES | dict.fromkeys(sample.CHEATS, 0)
    assert {student: automatic_score(result) for student, result in results.items()} == expected


def test_putting_a_name_back_does_not_hide_the_failing_call(imported):
    (check,) = question(imported("nbgrader").results["rewrites"], "uses_celsius")["checks"]
    assert check["counterexample"]["code"] == "# The test replaces or removes celsius.\nwarmest([32])"


def test_a_call_that_needs_a_patch_is_shown_with_it(imported):
    checks = question(imported("gradescope").results["text"], "test_purse")["checks"]
    (example,) = [check["counterexample"] for check in checks if check["name"].endswith("test_asks")]
    assert example["code"] == "# The test replaces or removes input.\npurse1 = Purse(50)\nask()"


@pytest.mark.parametrize("tool", SAMPLES)
def test_no_secret_is_handed_out(imported, tool):
    hw = imported(tool)
    public = [path.read_bytes() for path in (hw.course / "exercises").rglob("*") if path.is_file()]
    text = b"\n".join([*public, *unzipped(hw.folder / "handouts/hw.zip").values()]).decode(errors="replace")
    source = "\n".join(hw.sample.SOURCE.values())
    assert all(secret in source for secret in hw.sample.SECRETS)
    assert [secret for secret in hw.sample.SECRETS if secret in text] == []


@pytest.mark.parametrize(
    ("tool", "answers"),
    [
        ("nbgrader", {"why": "It is a straight line.", "chart": "print(count)"}),
        ("otter", {"q5": "They are quick to say."}),
    ],
)
def test_written_answers_are_found_in_the_old_handout_and_its_prompts_are_none(imported, tool, answers):
    results = imported(tool).results
    assert {each["name"]: each["written"] for each in results["essay"]["questions"] if each.get("written")} == answers
    assert results["essay"]["score"] is None
    assert results["right"]["score"] == SAMPLES[tool].SCORES["right"]


def test_the_handout_reads_like_the_notebook(imported):
    hw = imported("nbgrader")
    assert hw.texts[:5] == [
        "# Weather\n\n![A sky](pictures/weather-1-sky.png)",
        "import numpy as np\nfrom numpy.testing import assert_allclose",
        "# One a morning, in Fahrenheit.\nreadings = [int(line) for line in open('readings.txt')]",
        "---\n## Part A\n\nConvert to Celsius: $C = \\frac59 (F - 32)$.",
        "def celsius(fahrenheit):\n    # YOUR CODE HERE\n    raise NotImplementedError()",
    ]
    assert (hw.handout / "pictures/weather-1-sky.png").read_bytes().startswith(b"\x89PNG")
    assert (hw.handout / "readings.txt").read_text() == with_nbgrader.SOURCE["readings.txt"]


def test_work_on_the_new_handout_is_checked_and_graded_at_each_place(imported):
    hw, right = imported("otter"), with_otter.RIGHT
    stubs = ("q1 = ...", "def lengths", "def spread", "words = ...", "Your answer to")
    work = hw.filled_in(*zip(stubs, [*right.values(), "Less to say."], strict=True))
    result = json.loads(run("grade", work, "--json", cwd=hw.course).stdout)
    assert automatic_score(result) == with_otter.SCORES["right"]
    assert question(result, "q5")["written"] == "Less to say."
    run("check", write(hw.handout, {"hw.ipynb": work.read_bytes()}) / "hw.ipynb", cwd=hw.handout)


def test_a_hashed_autotest_does_not_give_its_value_away(imported):
    test = (imported("autotests").handout / "tests/years.py").read_text()
    assert "md5(" in test and "6274" not in test


def test_what_is_left_behind_is_listed(imported):
    said = imported("gradescope").said
    assert all(f"- {name}: it sets up or starts the old grader" in said for name in ("setup.sh", "run_tests.py"))
    assert "hw is sound." in said


def test_a_pytest_project_is_imported_where_it_lies(tmp_path):
    files = {
        "shop/__init__.py": "",
        "shop/cart.py": "from .tax import rate\n\ndef total(prices):\n    return sum(prices) * rate()\n",
        "shop/tax.py": "def rate():\n    return 2\n",
        "starter/shop/tax.py": "def rate():\n    raise NotImplementedError\n",
        "poems.py": 'print("loud")\n\ndef words():\n    """Count.\n\n    >>> words()\n    3\n    """\n'
        '    return len(open("poem.txt").read().split())\n',
        "poem.txt": "a b c",
        "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef prices():\n    return [1, 2]\n",
        "tests/test_cart.py": "from shop.cart import total\n\ndef test_total(prices):\n    assert total(prices) == 6\n",
        "tests/test_poems.py": "import poems\n\ndef test_words():\n    assert poems.words() == 3\n",
    }
    said = run("import", ".", "--assignment", "hw", cwd=write(tmp_path, files)).stdout
    assert "questions: 2, points: 2" in said and "loud" not in said
    run("release", "--out", "out", cwd=tmp_path)
    assert (tmp_path / "out/hw/shop/tax.py").read_text().endswith(files["starter/shop/tax.py"])


def test_it_imports_again_but_never_replaces_an_edit_or_another_assignment(tmp_path):
    files = {
        "one.py": "def one():\n    return 1\n",
        "test_one.py": "import one\n\ndef test():\n    assert one.one() == 1\n",
    }
    source, course = write(tmp_path / "source", files | {"test_old.py": files["test_one.py"]}), tmp_path / "course"
    command = ("import", source, "--assignment", "hw", "--course", course)
    run(*command)
    (source / "test_old.py").unlink()
    run(*command)
    assert [path.name for path in (course / "reference/hw/tests").glob("*.py")] == ["test_one.py"]
    write(course, {"exercises/hw/one.py": "# Mine.\n"})
    write(source, {"one.py": "def one():\n    return 2 - 1\n"})
    assert "exercises/hw/one.py was not written by `import`, or has been changed" in run(*command, status=2).stderr
    assert (course / "exercises/hw/one.py").read_text() == "# Mine.\n"
    assert "2 - 1" not in (course / "reference/hw/one.py").read_text()
    other = write(
        tmp_path / "other", {path.replace("one", "two"): text.replace("one", "two") for path, text in files.items()}
    )
    assert "already has another assignment hw" in run("import", other, *command[2:], status=2).stderr


def test_what_an_assertion_does_to_an_object_reaches_the_later_tests(tmp_path):
    def cell(source, name, **role):
        marks = {"schema_version": 3, "grade_id": name, "grade": False, "solution": False, "locked": False} | role
        return {"cell_type": "code", "source": source, "metadata": {"nbgrader": marks}, "outputs": []}

    answer = "def last(items):\n    ### BEGIN SOLUTION\n    return items[-1]\n    ### END SOLUTION"
    cells = [
        cell(answer, "answer", solution=True),
        cell("pile = [1, 2]\nassert last(pile) == 2", "gives", grade=True, points=1),
        cell("assert len(pile) == 2 and last(pile)", "keeps", grade=True, points=2),
    ]
    source = write(tmp_path / "source", {"ps.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})})
    run("import", source, "--assignment", "hw", "--course", tmp_path / "course")
    files = {"pops/ps.py": "def last(items): return items.pop()", "first/ps.py": "def last(items): return items[0]"}
    files["first/test_answers.py"] = HANDOUT_TESTS.decode()
    results = grade_class(tmp_path, tmp_path / "course", files)
    assert {name: each["score"] for name, each in results.items()} == {"pops": 1, "first": 2}
    assert "test_answers" not in str(results["first"].get("notes"))


def test_tests_that_only_a_pytest_setting_finds_are_never_dropped_silently(tmp_path):
    files = {
        "one.py": "def one():\n    return 1\n",
        "test_one.py": "import one\n\ndef test():\n    assert one.one()\n\ndef check():\n    assert one.one() == 1\n",
        "pytest.ini": "[pytest]\npython_functions = test* check*\n",
    }
    done = run("import", write(tmp_path / "source", files), "--assignment", "hw", "--course", tmp_path / "c", status=1)
    assert "those tests are left out" in done.stdout


def test_a_folder_of_starter_files_gives_the_stubs(tmp_path):
    files = {
        "source/one.py": "def one():\n    return 1\n",
        "source/test_one.py": "import one\n\ndef test():\n    assert one.one() == 1\n",
        "handout/one.py": "def one():\n    pass  # Your turn.\n",
    }
    run("import", "source", "--assignment", "hw", "--starter", "handout", "--course", "c", cwd=write(tmp_path, files))
    assert (tmp_path / "c/exercises/hw/one.py").read_text().endswith(files["handout/one.py"])


def test_a_usual_gradescope_folder_is_released_and_check_says_what_it_did_not_run(tmp_path):
    source = {
        "calc.py": "def add(a, b):\n    return a + b\n",
        "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n",
        "tests/test_public.py": "from calc import add\n\ndef test_add(two):\n    assert add(two, 3) == 5\n",
        "tests/test_files.py": "from gradescope_utils.autograder_utils.files import check_submitted_files\n\n"
        "def test_files():\n    assert not check_submitted_files(['calc.py'])\n",
    }
    course, work = tmp_path / "course", write(tmp_path / "work", {"calc.py": "def add(a, b):\n    return 99\n"})
    said = run("import", write(tmp_path / "source", source), "--assignment", "hw", "--course", course).stdout
    assert "is sound" in said and "`test_files` names nothing that students write" in said
    assert "tests/test_public.py: it may need a secret helper" in said
    assert "test_public (its tests are hidden" in run("check", work, "--course", course).stdout
    (course / "exercises/hw/tests").mkdir()
    for name in ("conftest.py", "test_public.py"):
        (course / "reference/hw/tests" / name).rename(course / "exercises/hw/tests" / name)
    assert "FAILING      test_public" in run("check", work, "--course", course, status=1).stdout
