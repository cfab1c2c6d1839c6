"""The small course, answers to it, and ways to look into any course from outside."""

import importlib
import shutil
import sys
import zlib
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import msgspec

from harness.files import format_3, write

ROOT = Path(__file__).resolve().parents[2]
STUB, REFERENCE = "exercises/hw/work.py", "reference/hw/work.py"

# Three questions worth 1, 2 and 4, so that a score says which were right.
SMALL = {
    STUB: '''
def first(n):
    """
    >>> first(1)
    2
    """
    raise NotImplementedError


def second(n):
    """
    >>> second(2)
    6
    """
    raise NotImplementedError


# A number.
third = None
''',
    REFERENCE: """
from hypothesis import strategies as st
from grader import number, question

@question(points=1, inputs={"n": st.integers(0, 99)}, cases=5)
def first(n):
    return n + 1

@question(points=2, inputs={"n": st.integers(0, 99)}, cases=5)
def second(n):
    return n * 3

third = number(424242, points=4)
""",
}
FIRST, SECOND, THIRD = "def first(n):\n    return n + 1\n", "def second(n):\n    return n * 3\n", "third = 424242\n"
RIGHT = FIRST + SECOND + THIRD
FORMAT_3 = format_3(RIGHT * 5)

# With their scores in `course_out_of_20`.
MISTAKEN = RIGHT.replace("n + 1", "n - 1")  # 8, and a hint
TRIPLED = RIGHT.replace("n + 1", "3 * n + 1")  # 8, and no known mistake
ONLY_FIRST = FIRST + "def second(n):\n    return n\nthird = 1\n"  # 12
HINT = "Count up, not down."

SPIN = """import time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


def small_course(root, changed=None, libraries=("numpy",), extra="", **limits):
    settings = f'id = "small"\ntitle = "Small"\nlibraries = {list(libraries)}\n{extra}\n[limits]\n'
    settings += "".join(f"{name} = {value}\n" for name, value in limits.items())
    return write(root, SMALL | {"reference/course.toml": settings} | (changed or {}))


def course_out_of_20(root, libraries=()):
    """The small course with points that suit percentages, a known mistake, and a second assignment to mark by hand."""
    reference = SMALL[REFERENCE].replace("points=1", "points=12").replace("points=2", "points=3")
    reference = reference.replace("points=4", "points=5") + f"@first.mistake({HINT!r})\ndef down(n): return n - 1\n"
    changed = {
        REFERENCE: reference,
        "exercises/essay/prose.py": "answer = None\nwhy = None\n",
        "reference/essay/prose.py": (
            "from grader import number, written\nanswer = number(4242, points=8)\nwhy = written(points=2)\n"
        ),
    }
    return small_course(root, changed, libraries, extra='default_assignment = "hw"')


def pac_course(root, extra="", **limits):
    """A copy of the bundled assignment, whose lock stays fresh."""
    for half in ("exercises", "reference"):
        shutil.copytree(ROOT / half / "pac", root / half / "pac", ignore=shutil.ignore_patterns("samples"))
    settings = (ROOT / "reference/course.toml").read_text() + extra + "\n[limits]\n"
    return write(root, {"reference/course.toml": settings + "".join(f"{k} = {v}\n" for k, v in limits.items())})


def with_second(body, above=""):
    """A right submission whose `second` does this first."""
    indented = "".join(f"    {line}\n" for line in body.strip("\n").splitlines())
    return f"{above}\n{FIRST}def second(n):\n{indented}    return n * 3\n{THIRD}"


def read_lock(course, assignment="hw"):
    """The lock as plain data."""
    return msgspec.msgpack.decode(zlib.decompress((course / "reference" / assignment / "cases.lock").read_bytes()))


def expected_scores(samples: Path) -> dict[str, float | None]:
    """Student -> the score in the sample's name."""
    students = [path.name if path.is_dir() else path.stem for path in samples.glob("sample-*")]
    return {name: None if name.endswith("_blank") else float(name.rpartition("_")[2]) for name in students}


def import_reference(assignment: str) -> SimpleNamespace:
    """Every name that the assignment's reference defines. Its modules do not stay importable."""
    folder = ROOT / "reference" / assignment
    modules = sorted(path.stem for path in folder.glob("*.py"))
    with mock.patch.object(sys, "path", [str(folder), *sys.path]):
        try:
            return SimpleNamespace(**{k: v for name in modules for k, v in vars(importlib.import_module(name)).items()})
        finally:
            for name in modules:
                sys.modules.pop(name, None)
