"""Running the real command on courses and classes that a test makes."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
from classroom import write

ROOT = Path(__file__).resolve().parents[1]
GRADER = (sys.executable, "-m", "grader")

# Three questions worth 1, 2 and 4, so that a score says which were right.
SMALL = {
    "exercises/hw/work.py": '''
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
    "reference/hw/work.py": """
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


def small_course(root, changed=None, libraries=("numpy",), extra="", **limits):
    settings = f'id = "small"\ntitle = "Small"\nlibraries = {list(libraries)}\n{extra}\n[limits]\n'
    settings += "".join(f"{name} = {value}\n" for name, value in limits.items())
    return write(root, SMALL | {"reference/course.toml": settings} | (changed or {}))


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


def run(*arguments, status=0, command=GRADER, **keywords):
    done = subprocess.run([*map(str, (*command, *arguments))], capture_output=True, encoding="utf-8", **keywords)
    assert done.returncode == status and "Traceback (most" not in done.stderr, done.stdout + done.stderr
    return done


def results_in(out):
    return {path.stem: json.loads(path.read_bytes()) for path in (out / "results").glob("*.json")}


def grade_class(folder, course, files, *options, **keywords):
    run("batch", write(folder / "class", files), "--out", folder / "out", "--course", course, *options, **keywords)
    return results_in(folder / "out")


def grade_source(folder, course, source, *options, **keywords):
    path = write(folder, {"student.py": source}) / "student.py"
    return json.loads(run("grade", path, "--json", "--course", course, *options, **keywords).stdout)


def said(result):
    """Every sentence that a result holds."""
    checks = [check for question in result["questions"] for check in question["checks"]]
    return " ".join([*result["notes"], *result["attention"], *(check["message"] for check in checks)])


def question(result, name):
    return next(question for question in result["questions"] if question["name"] == name)


def zip_bytes(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def notebook(*cells, **changes):
    """A cell is its code, or a dict."""
    made = [
        cell if isinstance(cell, dict) else {"cell_type": "code", "metadata": {}, "outputs": [], "source": cell}
        for cell in cells
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": made} | changes, indent=1)


def altered_grader(folder, *edits):
    """Keywords for `run` that use a copy of the package with each (file, old, new) edit made."""
    shutil.copytree(ROOT / "grader", folder / "altered/grader", ignore=shutil.ignore_patterns("__pycache__"))
    for file, old, new in edits:
        path = folder / "altered/grader" / file
        assert old in path.read_text(), f"{file} no longer has {old}"
        path.write_text(path.read_text().replace(old, new))
    return {"cwd": folder / "altered"}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def is_root():
    return os.geteuid() == 0


def working_in(folder, ancestor):
    """Those of a process's descendants whose working folder this is, the eldest first."""
    found = []
    for process in psutil.Process(ancestor.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * (process.cwd() == str(folder))
    return found
