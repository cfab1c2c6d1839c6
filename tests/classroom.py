"""A three-question course, some answers to it, and the real command, for the tests of the TA's side."""

import csv
import json
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

COURSE = {
    "reference/course.toml": 'id = "tiny"\ntitle = "Tiny"\nlibraries = []\ndefault_assignment = "hw"\n',
    "exercises/hw/sums.py": '''
def double(n):
    """
    >>> double(1)
    2
    """
    raise NotImplementedError


answer = None
''',
    "reference/hw/sums.py": """
from hypothesis import strategies as st
from grader import number, question

@question(points=12, inputs={"n": st.integers(0, 99)}, cases=10)
def double(n):
    return 2 * n

@double.mistake("Doubling multiplies.")
def added(n):
    return n + 2

answer = number(4242, points=8)
""",
    "exercises/essay/prose.py": "answer = None\nwhy = None\n",
    "reference/essay/prose.py": """
from grader import number, written

answer = number(4242, points=8)
why = written(points=2)
""",
}
RIGHT = "def double(n):\n    return 2 * n\nanswer = 4242\n"  # 20
NO_ANSWER = "def double(n):\n    return n + n\nanswer = 1\n"  # 12
MISTAKEN = "def double(n):\n    return n + 2\nanswer = 4242\n"  # 8
TRIPLED = "def double(n):\n    return 3 * n\nanswer = 4242\n"  # 8, and no known mistake


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@dataclass
class Classroom:
    root: Path

    def __post_init__(self):
        self.course, self.work, self.out = write(self.root / "course", COURSE), self.root / "class", self.root / "out"

    def command(self, *arguments):
        return [sys.executable, "-m", "grader", *map(str, arguments), "--course", str(self.course)]

    def run(self, *arguments, status=0, **keywords):
        done = subprocess.run(self.command(*arguments), capture_output=True, text=True, cwd=self.root, **keywords)
        said = done.stdout + done.stderr
        assert done.returncode == status and "Traceback" not in done.stderr, said
        return said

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
