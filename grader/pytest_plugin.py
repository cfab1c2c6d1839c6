"""Lets pytest collect a course's reference files. Every pytest run loads this, so it imports nothing until needed."""

from pathlib import Path

import pytest


def _in_assignment(path: Path) -> bool:
    return any(folder.name == "reference" and (folder / "course.toml").is_file() for folder in path.parents[1:])


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    return True if collection_path.name in ("samples", "tests") and _in_assignment(collection_path) else None


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    if not _in_assignment(module_path):
        return None
    from grader.authoring.live import ReferenceFile

    return ReferenceFile.from_parent(parent, path=module_path)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    """Collects a reference file that pytest meets in a folder. One that is named comes through the hook above."""
    wanted = file_path.suffix == ".py" and not parent.session.isinitpath(file_path)
    return pytest_pycollect_makemodule(file_path, parent) if wanted else None
