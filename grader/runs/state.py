"""Reads what an output folder remembers between runs."""

from pathlib import Path

import msgspec

from grader.model.errors import UsageError
from grader.model.result import FORMAT
from grader.runs.points import PointsByQuestion

STATE = ".state.json"


class LastExport(msgspec.Struct, frozen=True):
    """Says how the last grade file was filled in, so that publishing can do that again."""

    name: str  # of the folder's own copy of the export
    column: str | None
    overwrite: bool
    zero_missing: bool


class OutputState(msgspec.Struct, frozen=True, kw_only=True):
    """Holds the content of .state.json. Old folders must stay readable, so only add fields, with defaults."""

    format: int = FORMAT
    assignment: str
    outline: PointsByQuestion = PointsByQuestion()
    late_rule: dict[str, str] = {}  # the options as they were typed
    gradebooks: tuple[str, ...] = ()  # names of the grade files written here
    written: dict[str, dict[str, tuple[float, ...]]] = {}  # column, then row: scores that may have been uploaded
    feedback: dict[str, str] = {}  # digest of each file in the last feedback zip
    feedback_changed: tuple[str, ...] = ()  # the names of those that have changed since the last upload
    tables: dict[str, str] = {}  # the paths given with --times and --extensions
    title: str = ""  # of the report
    is_grading: bool = False  # results are being replaced, so they may not all be there
    last_export: LastExport | None = None
    actions_published: int = 0  # how many actions the marking app had saved when the class's files were written
    stubs: dict[str, str] = {}  # by exercise, the text that students started from


def read_state(root: Path, assignment: str | None) -> OutputState | None:
    """Returns the folder's state, or None if it has none.

    Raises UsageError if the state is damaged, comes from a later release or belongs to another assignment.
    """
    try:
        state = msgspec.json.decode((root / STATE).read_bytes(), type=OutputState)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{root / STATE} is damaged ({error}). Give a new --out and copy marks.csv there.") from None
    if state.format > FORMAT:
        raise UsageError(f"{root} was written by a later release of the grader. Use that release.")
    if assignment not in (None, state.assignment):
        raise UsageError(
            f"{root} holds results for the assignment {state.assignment!r}, not {assignment!r}. "
            f"Give --assignment {state.assignment}, or another --out."
        )
    return state
