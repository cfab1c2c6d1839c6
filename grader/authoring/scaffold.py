"""Starts a course, or an exercise in one."""

import keyword
import re
import secrets
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from grader.course.layout import PUBLIC_CHECKS_MODULE, SETTINGS, Course, bundled_root
from grader.model.errors import UsageError
from grader.reports.templating import render

_HALVES = ("exercises", "reference")
_IGNORED = "__pycache__/\n.hypothesis/\n.pytest_cache/\n"
_ATTRIBUTES = "*.lock binary\nreference/*/samples/** -text\n"


def start_course(folder: Path, empty: bool = False) -> None:
    """Makes a course with an id of its own: a copy of the bundled one, or else one with no assignment."""
    for name in _HALVES:
        if (folder / name).exists():
            raise UsageError(f"{folder / name} already exists. Give a new or empty folder.")
    name = re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower()).strip("-") or "course"
    id_line = f'id = "{name}-{secrets.token_hex(3)}"'
    if empty:
        for half in _HALVES:
            (folder / half).mkdir(parents=True)
        settings = f'{id_line}\ntitle = "{name}"\nlibraries = ["numpy", "matplotlib"]  # what students may import\n'
    else:
        _copy_bundled(folder)
        settings = re.sub(r"(?m)^id = .*", id_line, (folder / SETTINGS).read_text("utf-8"))
    (folder / SETTINGS).write_text(settings, "utf-8")
    for name, text in ((".gitignore", _IGNORED), (".gitattributes", _ATTRIBUTES)):
        if not (folder / name).exists():
            (folder / name).write_text(text)


def _copy_bundled(folder: Path) -> None:
    for name in _HALVES:
        litter = shutil.ignore_patterns("__pycache__")
        shutil.copytree(bundled_root() / name, folder / name, ignore=litter, copy_function=shutil.copyfile)
        for path in (folder / name, *(folder / name).rglob("*/")):  # an installed package's folders may be read-only
            path.chmod(path.stat().st_mode | 0o200)


def is_assignment_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w-]*", name))


def is_library_name(name: str) -> bool:
    """Says whether an exercise of this name would hide a library, or one of the grader's own files."""
    return name in (*sys.stdlib_module_names, PUBLIC_CHECKS_MODULE, "grader") or "-packages" in str(find_spec(name))


def start_exercise(course: Course, name: str, kind: str) -> tuple[Path, Path]:
    """Writes a stub and a reference of one kind for ASSIGNMENT/EXERCISE, and returns their paths."""
    assignment, _, exercise = name.removesuffix(".py").partition("/")
    if not is_assignment_name(assignment) or not exercise.isidentifier() or keyword.iskeyword(exercise):
        raise UsageError(
            f"{name!r} is not ASSIGNMENT/EXERCISE, such as week3/discs. An exercise's name is a Python name."
        )
    if is_library_name(exercise):
        raise UsageError(
            f"`{exercise}` is the name of a library, which a file of that name would hide. Choose another."
        )
    subject = exercise.removeprefix("test_")
    exercise = f"test_{subject}" if kind == "tests" else exercise
    stub, reference = (course.root / half / assignment / f"{exercise}.py" for half in _HALVES)
    for path in (stub, reference):
        if path.exists():
            raise UsageError(f"{path} already exists.")
    if kind == "plot" and "matplotlib" not in course.settings.libraries:
        raise UsageError(f'A plot needs Matplotlib. Add "matplotlib" to `libraries` in {course.root / SETTINGS}.')
    if kind == "tests":  # which need something to test
        start_exercise(course, f"{assignment}/{subject}", "function")
    title = exercise.replace("_", " ").capitalize()
    both = render(f"new_{kind}.txt", exercise=exercise, title=title, subject=subject, example=f"{exercise}_example")
    for path, text in zip((stub, reference), both.split("\n--- reference\n"), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n", "utf-8")
    return stub, reference
