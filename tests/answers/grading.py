"""Grading a class of composed answers through the real command, and importing a reference to test it."""

import importlib
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from harness import ROOT, results_in, run


def grade_folder(submissions: Path, out: Path, assignment: str, course: Path = ROOT) -> dict[str, dict]:
    """Student -> result."""
    run("batch", submissions, "--out", out, "--course", course, "--assignment", assignment)
    return results_in(out)


def grade_sources(sources: dict[str, str], folder: Path, assignment: str) -> dict[str, dict]:
    (folder / "class").mkdir()
    for student, source in sources.items():
        (folder / "class" / f"{student}.py").write_text(source, "utf-8")
    return grade_folder(folder / "class", folder / "out", assignment)


def lost(result: dict) -> set[str]:
    """The questions without full marks."""
    return {question["name"] for question in result["questions"] if question["score"] != question["max_score"]}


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
