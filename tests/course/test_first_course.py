"""A first programming course: programs, printing, standard input and files."""

import json
import shutil

import pytest
from harness import ROOT, expected_scores, grade_class, grade_folder, lost, notebook, question, run, write

SAMPLES = "reference/week1/samples"
VERDICT = 'print("pass" if int(input("Score: ")) >= 50 else "fail")\n'


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return shutil.copytree(ROOT / "tests/courses/first", tmp_path_factory.mktemp("first") / "course")


@pytest.fixture(scope="module")
def results(course):
    return grade_folder(course / SAMPLES, course.parent / "out", course)


def first_lost_check(results, name):
    checks = question(results["sample-slips_6.5"], name)["checks"]
    return next(check for check in checks if check["status"] != "passed")


def test_the_course_is_sound(course):
    report = run("verify", "--course", course).stdout
    assert "week1 is sound" in report and "  - " not in report


def test_samples_get_the_scores_in_their_names(course, results):
    assert {student: result["score"] for student, result in results.items()} == expected_scores(course / SAMPLES)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("countdown", "returned_not_printed"),
        ("guess", "read_too_much"),
        ("tally", "endless_reading"),
        ("tip", "numbers_differ"),
        ("log_total", "line_differs"),
        ("without_repeats", "wrong_return_type"),
    ],
)
def test_feedback_names_the_kind_of_slip(results, name, code):
    assert first_lost_check(results, name)["code"] == code


def test_feedback_shows_the_terminal_and_spells_out_what_is_invisible(results):
    example = first_lost_check(results, "ask_age")["counterexample"]
    assert example["transcript"].startswith("Age: ") and "\nnot  a\xa0number\nAge: " in example["transcript"]
    assert example["difference"] == "- Not a number\n+ not··a\\xa0number"
    assert "- ····#" in first_lost_check(results, "stairs")["counterexample"]["difference"]


PROGRAMS = {
    "prompt-on-stderr": ("import sys\nprint('Score?', file=sys.stderr)\n" + VERDICT, 2),
    "printed-prompt": ("print('Enter the score')\n" + VERDICT.replace('"Score: "', ""), 2),
    "own-stream": ("import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\n" + VERDICT, 2),
    "changes-builtins": ("import builtins\n" + VERDICT + "builtins.int = None\n", 2),
    "main-guard": ("if __name__ == '__main__':\n    " + VERDICT, 2),
    "two-line-prompt": (VERDICT.replace("Score: ", "\\nYour score\\n> "), 2),
    "extra-line": (VERDICT + "print('bye')\n", 0),
    "greets-first": ("print('Welcome!')\n" + VERDICT, 0),
    "capitals": (VERDICT.replace("pass", "Pass"), 0),
    "exit-status": (VERDICT + "raise SystemExit(3)\n", 0),
    "crashes-after": (VERDICT + "1 / 0\n", 0),
    "asks-twice": (VERDICT + "if input('Again? ') == 'y':\n    print('No')\n", 0),
    "prints-both": ("input()\nprint('pass')\nprint('fail')\n", 0),
    "prints-for-ever": ("while True:\n    print('pass')\n", 0),
    "only-defines": ("def main():\n    " + VERDICT, 0),
    "syntax-error": (VERDICT + "if\n", 0),
    "forbidden-library": ("import numpy\n" + VERDICT, 0),
}


def test_each_way_to_write_a_program_gets_its_score(course, tmp_path):
    files = {f"{name}/verdict.py": text for name, (text, _) in PROGRAMS.items()}
    stub = (course / "exercises/week1/verdict.py").read_text()
    files |= {
        "in-notebook/work.ipynb": notebook("%%writefile verdict.py\n" + VERDICT),
        "in-notebook/verdict.py": stub,
        "renamed/answer.py": stub + VERDICT,
        "untouched/verdict.py": stub,
    }
    graded = grade_class(tmp_path, course, files)
    expected = {name: score for name, (_, score) in PROGRAMS.items()} | {"in-notebook": 2, "renamed": 2, "untouched": 0}
    assert {name: question(result, "verdict")["score"] for name, result in graded.items()} == expected
    codes = {name: question(result, "verdict")["checks"][0].get("code") for name, result in graded.items()}
    assert (codes["untouched"], codes["prints-for-ever"]) == ("not_started", "endless_output")


def test_students_check_their_programs_against_the_transcripts(course, tmp_path):
    run("release", "--course", course, "--out", tmp_path)
    handout = tmp_path / "week1"
    assert "0 passing, 0 failing, 13 not started" in run("check", cwd=handout, status=1).stdout
    shutil.copytree(course / SAMPLES / "sample-plain_30", handout, dirs_exist_ok=True)
    assert "13 passing" in run("check", cwd=handout).stdout
    write(handout, {"tip.py": "print(float(input()) / int(input()))"})
    assert "- Each pays 23.00" in run("check", "tip", cwd=handout, status=1).stdout
    run("submit", cwd=handout, status=1)
    assert lost(json.loads(run("grade", handout / "submission.zip", "--json", "--course", course).stdout)) == {"tip"}


def test_a_transcript_that_is_not_the_references_is_refused_with_the_right_one(course, tmp_path):
    changed = shutil.copytree(course, tmp_path / "course")
    stub = changed / "exercises/week1/verdict.py"
    stub.write_text(stub.read_text().replace("Score: 72", "Score: 27"))
    said = run("verify", "--course", changed, status=2).stderr
    assert "verdict.py, line 5" in said and "    Score: 27\n    fail" in said


def test_a_stream_that_was_kept_from_loading_leads_to_the_cases_terminal(course, tmp_path):
    kept = """
import logging, sys
from sys import stdout
read, log = sys.stdin.readline, logging.getLogger("age")
log.addHandler(logging.StreamHandler())

def countdown(n):
    for number in range(n, 0, -1):
        print(number, file=stdout if number % 2 else None)
    stdout.write("Go!")

def ask_age(out=sys.stdout):
    while not (answer := read().strip()).isdigit():
        log.warning("again")
        print("Not a number", file=out)
    return int(answer)
"""
    graded = grade_class(tmp_path, course, {"kept/basics.py": kept})["kept"]
    assert lost(graded).isdisjoint({"countdown", "ask_age"})
