"""Tells which tool a source was written for, and reads it."""

from pathlib import Path

from grader.importing.draft import Draft
from grader.importing.files import list_files
from grader.importing.modules import read_modules
from grader.importing.nbgrader import is_nbgrader, read_nbgrader
from grader.importing.nbgrader_config import CONFIG_FILE
from grader.importing.notebook import read_notebook
from grader.importing.otter import read_otter
from grader.importing.otter_blocks import is_otter
from grader.model.errors import UsageError


def read_source(source: Path, course: Path, starter: Path | None = None) -> Draft:
    """Reads an assignment that was written for another tool. Raises UsageError if it is none, or is malformed.

    Args:
        source: A folder, or one notebook.
        course: The folder of the course that it is for, whose own files are no part of the source.
        starter: A folder of starter files, for solution modules.

    Example:
        draft = read_source(Path("source/ps1"), Path("."))
    """
    if not source.is_dir() and source.suffix.lower() != ".ipynb":
        raise UsageError(f"{source} is not a notebook. Give a notebook or a folder; unpack an archive first.")
    folder = source if source.is_dir() else source.parent
    if source.is_dir() and (source / CONFIG_FILE).is_file() and (source / "source").is_dir():
        raise UsageError(f"{source} is a whole nbgrader course. Give one assignment's folder in {source / 'source'}.")
    paths = list_files(folder, course)
    at_top = [path for path in paths if "/" not in path and path.lower().endswith(".ipynb")]
    notebooks = {path: read_notebook(folder / path, path) for path in (at_top if source.is_dir() else [source.name])}
    masters = {path: cells for path, cells in notebooks.items() if is_otter(cells)}
    is_notebooks = bool(masters) or any(map(is_nbgrader, notebooks.values()))
    if is_notebooks and starter:
        raise UsageError("A notebook's own markers say what students start from. Leave out --starter.")
    if masters:
        draft = read_otter(folder, masters, [path for path in paths if path not in masters], source.is_dir())
    elif is_notebooks:
        draft = read_nbgrader(
            folder, notebooks, [path for path in paths if path not in (*notebooks, CONFIG_FILE)], source.is_dir()
        )
    elif source.is_dir():
        draft = read_modules(folder, paths, course, starter)
    else:
        raise UsageError(f"{source} has no nbgrader cell and no `# BEGIN QUESTION`. Give the instructor's notebook.")
    if not draft.exercises:
        raise UsageError(f"Nothing in {source} could be made a question.{draft.listed_notes}")
    return draft
