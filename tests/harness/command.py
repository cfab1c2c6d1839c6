"""Running the real command, and reading what it writes."""

import csv
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.courses import course_out_of_20
from harness.files import write
from harness.replay import replay_command

GRADER = (sys.executable, "-m", "grader")


def run(*arguments, status=0, command=GRADER, **keywords):
    words = [*map(str, (*command, *arguments))]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", **keywords)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
    if status == 0:
        replay_command(words, keywords.get("cwd") or ".", done.stdout)
    return done


def results_in(out):
    return {path.stem: json.loads(path.read_bytes()) for path in (out / "results").glob("*.json")}


def grade_folder(work, out, course, *options, **keywords):
    """The results of a class, by student."""
    run("batch", work, "--out", out, "--course", course, *options, **keywords)
    return results_in(out)


def grade_class(folder, course, files, *options, **keywords):
    return grade_folder(write(folder / "class", files), folder / "out", course, *options, **keywords)


def grade_source(folder, course, source, *options, **keywords):
    path = write(folder, {"student.py": source}) / "student.py"
    return json.loads(run("grade", path, "--json", "--course", course, *options, **keywords).stdout)


def said(result):
    """Every sentence that a result holds."""
    checks = [check for question in result["questions"] for check in question["checks"]]
    return " ".join([*result["notes"], *result["attention"], *(check["message"] for check in checks)])


def question(result, name):
    return next(question for question in result["questions"] if question["name"] == name)


def lost(result):
    """The questions without full marks."""
    return {question["name"] for question in result["questions"] if question["score"] != question["max_score"]}


@dataclass
class Classroom:
    """A course, a class and an output folder, for tests that run the command on them again and again."""

    root: Path

    def __post_init__(self):
        self.course, self.work, self.out = (
            course_out_of_20(self.root / "course"),
            self.root / "class",
            self.root / "out",
        )

    def command(self, *arguments):
        return [*GRADER, *map(str, arguments), "--course", str(self.course)]

    def run(self, *arguments, **keywords):
        done = run(command=self.command(*arguments), cwd=self.root, **keywords)
        return done.stdout + done.stderr

    def batch(self, *options, work=None, **keywords):
        return self.run("batch", work or self.work, "--out", self.out, *options, **keywords)

    def rows(self):
        with open(self.out / "scores.csv", encoding="utf-8", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def scores(self):
        return {student: row["score"] for student, row in self.rows().items()}

    def result(self, student):
        return json.loads((self.out / "results" / f"{student}.json").read_bytes())

    def snapshot(self):
        files = (path for path in self.out.rglob("*") if path.is_file() and path.name != ".lock")
        return {path: (path.stat().st_ino, path.read_bytes()) for path in files}
