"""Starts a course, or an exercise in one."""

import keyword
import re
import secrets
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from grader.course.layout import PUBLIC_CHECKS, SETTINGS, Course, bundled_root
from grader.model.errors import UsageError
from grader.reports.templating import render

_IGNORED = "__pycache__/\n.hypothesis/\n.pytest_cache/\n"
_ATTRIBUTES = "*.lock binary\nreference/*/samples/** -text\n"


def start_course(folder: Path) -> None:
    """Copies the bundled course into a folder, with an id of its own."""
    for name in ("exercises", "reference"):
        if (folder / name).exists():
            raise UsageError(f"{folder / name} already exists. Give a new or empty folder.")
    for name in ("exercises", "reference"):
        litter = shutil.ignore_patterns("__pycache__")
        shutil.copytree(bundled_root() / name, folder / name, ignore=litter, copy_function=shutil.copyfile)
        for path in (folder / name, *(folder / name).rglob("*/")):  # an installed package's folders may be read-only
            path.chmod(path.stat().st_mode | 0o200)
    name = re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower()).strip("-") or "course"
    settings = (folder / SETTINGS).read_text("utf-8")
    (folder / SETTINGS).write_text(re.sub(r"(?m)^id = .*", f'id = "{name}-{secrets.token_hex(3)}"', settings), "utf-8")
    for name, text in ((".gitignore", _IGNORED), (".gitattributes", _ATTRIBUTES)):
        if not (folder / name).exists():
            (folder / name).write_text(text)


def start_exercise(course: Course, name: str) -> tuple[Path, Path]:
    """Writes a stub and a reference for ASSIGNMENT/EXERCISE, and returns their paths."""
    assignment, _, exercise = name.removesuffix(".py").partition("/")
    if not re.fullmatch(r"\w[\w-]*", assignment) or not exercise.isidentifier() or keyword.iskeyword(exercise):
        raise UsageError(
            f"{name!r} is not ASSIGNMENT/EXERCISE, such as week3/discs. An exercise's name is a Python name."
        )
    installed = find_spec(exercise)
    if exercise in (*sys.stdlib_module_names, PUBLIC_CHECKS[:-3], "grader") or (
        installed and "-packages" in str(installed)
    ):
        raise UsageError(
            f"`{exercise}` is the name of a library, which a file of that name would hide. Choose another."
        )
    stub, reference = (course.root / half / assignment / f"{exercise}.py" for half in ("exercises", "reference"))
    for path in (stub, reference):
        if path.exists():
            raise UsageError(f"{path} already exists.")
    for path, template in ((stub, "new_stub.txt"), (reference, "new_reference.txt")):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render(template, exercise=exercise) + "\n", "utf-8")
    return stub, reference
