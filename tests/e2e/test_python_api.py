"""`grader.grade`, called from a program of one's own."""

import json
import os
import sys

import msgspec
import pytest
from harness import ONLY_FIRST, RIGHT, grade_source, run, small_course, with_a_faked_call, with_second, write

import grader

REFERENCE = """
from hypothesis import strategies as st
from grader import expect, public_file, question
import tools

@question(points=1, inputs={"n": st.integers(1, 99)}, cases=5)
def scale(n):
    return tools.FACTOR * n + int(public_file("offset.txt").read_text())

@scale.check(cases=3)
def uses_its_own_files(student, n):
    "Scales and shifts."
    import tools
    expect(student(n), tools.FACTOR * n + int(public_file("offset.txt").read_text()))
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return small_course(tmp_path_factory.mktemp("course"))


def submitted(folder, source):
    return write(folder, {"student.py": source}) / "student.py"


def test_the_result_is_that_of_the_command(tmp_path, course):
    result = grader.grade(str(submitted(tmp_path, ONLY_FIRST)), course=str(course), assignment="hw")
    assert isinstance(result, grader.Result) and result.protections
    assert result.score == 1
    assert [question.name for question in result.questions if not question.score] == ["second", "third"]
    ours, commands = json.loads(msgspec.json.encode(result)), grade_source(tmp_path, course, ONLY_FIRST)
    del ours["digests"]["grader"], commands["digests"]["grader"]
    assert ours == commands


def test_the_graders_digest_ignores_a_file_that_is_only_named_like_a_library(tmp_path, course, monkeypatch):
    work = submitted(tmp_path, RIGHT)
    before = grader.grade(work, course=course).digests
    monkeypatch.syspath_prepend(write(tmp_path / "bin", {"numpy-config": ""}))
    assert grader.grade(work, course=course).digests == before


def test_the_course_is_by_default_the_nearest_above_the_working_folder(tmp_path, course, monkeypatch):
    monkeypatch.chdir(course / "exercises")
    result = grader.grade(submitted(tmp_path, RIGHT))
    assert (result.course, result.assignment, result.score) == ("small", "hw", 7)


@pytest.mark.parametrize(("sandbox", "score"), [(True, 5), (False, 7)])
def test_only_without_the_sandbox_can_code_reach_other_files(tmp_path, course, sandbox, score):
    note = write(tmp_path, {"note.txt": "mine"}) / "note.txt"
    work = submitted(tmp_path / "work", with_second(f"open({str(note)!r}).close()"))
    result = grader.grade(work, course=course, sandbox=sandbox)
    assert (result.score, bool(result.protections)) == (score, sandbox)


def test_unreadable_work_has_no_score(tmp_path, course):
    result = grader.grade(write(tmp_path, {"work.zip": b"PK\3\4 broken"}) / "work.zip", course=course)
    assert result.score is None and result.notes and not result.fault


@pytest.mark.parametrize("wrong", ["path", "course", "assignment"])
def test_a_wrong_argument_is_a_usage_error_that_names_it(tmp_path, course, wrong):
    arguments = {"path": submitted(tmp_path, RIGHT), "course": course, "assignment": "hw"} | {wrong: "nowhere"}
    with pytest.raises(grader.UsageError, match="nowhere"):
        grader.grade(**arguments)


def test_a_broken_reference_is_a_usage_error_and_leaves_no_module_behind(tmp_path):
    course = small_course(tmp_path / "course", {"exercises/hw/tools.py": "", "reference/hw/work.py": "\n1 / 0"})
    with pytest.raises(grader.UsageError, match="work.py, line 2: ZeroDivisionError"):
        grader.grade(submitted(tmp_path, RIGHT), course=course)
    assert not {"tools", "work"} & sys.modules.keys()


def test_a_machine_that_cannot_confine_code_is_a_usage_error(tmp_path, course):
    script = "import grader, sys\ntry: grader.grade(sys.argv[1], course=sys.argv[2])\n"
    script += "except grader.UsageError as error: print(error)"
    python = with_a_faked_call("'landlock_create_ruleset'", 38, command=(sys.executable, "-c", script))
    assert "Landlock" in run(submitted(tmp_path, RIGHT), course, command=python, env=os.environ | {"PATH": ""}).stdout


def test_assignments_with_files_of_the_same_names_are_graded_alternately(tmp_path):
    files, work = {}, {}
    for name, factor, offset in (("one", 2, 10), ("two", 3, 500)):
        files[f"exercises/{name}/work.py"] = "def scale(n): pass"
        files[f"exercises/{name}/tools.py"] = f"FACTOR = {factor}"
        files[f"exercises/{name}/offset.txt"] = str(offset)
        files[f"reference/{name}/work.py"] = REFERENCE
        work[name] = submitted(tmp_path / name, f"def scale(n): return {factor} * n + {offset}")
    general = "import tools\ndef scale(n): return tools.FACTOR * n + int(open('offset.txt').read())"
    work["general"] = submitted(tmp_path / "general", general)
    course, finders = small_course(tmp_path / "course", files), list(sys.meta_path)
    for student in work:
        for assignment in ("one", "two"):
            result = grader.grade(work[student], course=course, assignment=assignment)
            assert result.score == (student in (assignment, "general")), (student, assignment)
    assert not {"tools", "work"} & sys.modules.keys()
    assert not [finder for finder in sys.meta_path if finder not in finders and "grader" in type(finder).__module__]
