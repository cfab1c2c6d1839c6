"""A path or a wait that an answer leads a test into costs that test, and does no other harm."""

import json

import pytest
from harness import grade_class, write

RIGHT = """
def save(text):
    with open("saved.txt", "w") as file:
        file.write(text)
    return "saved.txt"
def dump(file):
    file.write("a b")
    file.flush()
def words(text):
    return text.split()
def load(path):
    return open(path).read()
def move(source, target):
    target.put(source.get())
def draw(generator):
    return generator.integers(3, 4)
def ask():
    return input() + open("nowhere").read()
"""
TESTS = """
import io, os, pathlib, queue, tempfile, numpy as np, x
from unittest import mock
from gradescope_utils.autograder_utils.decorators import visibility
from x import *
def test_reads():
    assert words(pathlib.Path(save("a b")).read_text()) == ["a", "b"]
def test_reads_by_tmpdir(tmpdir):
    assert words(tmpdir.join(os.path.abspath(save("a b")), abs=True).read()) == ["a", "b"]
def test_removes():
    os.remove(save("gone"))
def test_loads():
    assert load(save("the secret words")) == open("tests/expected.txt").read()
def test_compares():
    assert open(save("the secret words")).read() == open("tests/expected.txt").read()
def test_dumps():
    with tempfile.NamedTemporaryFile("w") as file:
        dump(file)
        assert words(open(file.name).read()) == ["a", "b"]
def test_moves():
    source, target = queue.Queue(), queue.Queue()
    source.put(1)
    move(source, target)
    assert target.get() == 1
@visibility("after_published")
def test_draws():
    assert draw(np.random.default_rng(0)) == 3
def test_patches(monkeypatch):
    monkeypatch.setattr("builtins.input", lambda: "a")
    with mock.patch("x.open", mock.mock_open(read_data="b")):
        assert ask() == "ab"
    monkeypatch.setattr("builtins.open", lambda _: io.StringIO("c"))
    assert ask() == "ac"
"""
SAVING = {"test_reads", "test_reads_by_tmpdir", "test_removes", "test_loads", "test_compares"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("guards"), {"other.txt": "the secret words"})


@pytest.fixture(scope="module")
def failures(folder):
    declared = "from grader import suite\ntests = suite('tests/test_x.py')\n"
    course = {
        "reference/course.toml": "id = 'c'\ntitle = 'C'\n[limits]\ncall_seconds = 1\nquestion_seconds = 2\n",
        "exercises/hw/x.py": "",
        "reference/hw/x.py": f"# the secret words\n{declared}{RIGHT}",
        "reference/hw/tests/test_x.py": TESTS,
        "reference/hw/tests/expected.txt": "the secret words",
    }
    reference = str(folder / "course/reference/hw/x.py")
    works = {
        "own_names": "def save(text):\n    open('mine', 'w').write(text)\n    return 'mine'",
        "chooses": "def draw(generator):\n    return generator.choice([3])",
        "draws_badly": "def draw(generator):\n    return 0",
        "reference": f"save = lambda _: {reference!r}\ndef dump(file):\n    file.name = {reference!r}",
        "elsewhere": f"save = lambda _: {str(folder / 'other.txt')!r}",
        "expected": "save = lambda _: 'tmp/../tests/expected.txt'",
        "test_file": "save = lambda _: 'tests/test_x.py'",
        "takes_twice": "def move(source, target):\n    source.get(), source.get()",
        "puts_nothing": "def move(source, target):\n    pass",
    }
    files = {f"{name}/x.py": RIGHT + source for name, source in works.items()}
    return {
        student: {
            check["name"].rpartition("::")[2]: check
            for check in result["questions"][0]["checks"]
            if check["status"] != "passed"
        }
        for student, result in grade_class(folder, write(folder / "course", course), files).items()
    }


def test_right_answers_choose_their_own_files_and_methods(failures):
    assert failures["own_names"] == failures["chooses"] == {}


@pytest.mark.parametrize("student", ["reference", "elsewhere", "expected", "test_file"])
def test_a_path_from_an_answer_leads_to_nothing_secret(failures, folder, student):
    assert set(failures[student]) == SAVING | ({"test_dumps"} if student == "reference" else set())
    shown = json.dumps(failures[student]).replace("save('the secret words')", "")
    assert "secret words" not in shown and "import" not in shown, shown
    assert (folder / "other.txt").exists() and (folder / "course/reference/hw/x.py").exists()


@pytest.mark.parametrize("student", ["takes_twice", "puts_nothing"])
def test_an_endless_wait_in_the_judge_costs_one_test(failures, student):
    assert {name: check["status"] for name, check in failures[student].items()} == {"test_moves": "timeout"}


def test_a_test_that_is_not_visible_shows_no_call(failures):
    ((name, check),) = failures["draws_badly"].items()
    assert name == "test_draws" and not check.get("counterexample")
