"""Gets the values that a draft's tests see in its solution, by running them as a suite would be run.

The solution runs in the sandbox, and each value is written just as a test will later see a student's.
"""

from contextlib import closing, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.course.layout import open_course
from grader.course.modules import deactivate
from grader.importing.draft import Draft
from grader.importing.writing import write_assignment
from grader.questions.reference import Locker

_RECORDER = """\
def record_values(key, kind, by_kind):
    import json

    name = str(kind).removeprefix("<class '").removesuffix("'>")
    name = name if name in by_kind else "default"
    line = json.dumps({{"key": key, "kind": name, "values": list(map(str, by_kind[name]()))}})
    with open({file!r}, "a") as file:
        return file.write(line + "\\n")
"""


class Recorded(Struct):
    """The kind of an expression's value, and the text of each thing that is checked of that kind."""

    key: str
    kind: str
    values: list[str]


def recorder(file: Path) -> str:
    """Returns the definition of `record_values`, which a test calls to add to this file."""
    return _RECORDER.format(file=str(file))


def recorded_values(draft: Draft, file: Path) -> tuple[dict[str, Recorded], dict[str, str]]:
    """Runs the tests that record, in a course beside the file.

    Returns the first values recorded under each key; and by cell id, why a test did not run to its end.
    """
    write_assignment(draft, file.parent / "course", "draft")
    assignment = open_course(file.parent / "course").assignment()
    tests, failures = draft.public | draft.secret, {}
    try:
        with closing(Locker.loaded(assignment)) as locker:
            for question in locker.questions.values():
                if question.target and b"record_values(" in tests[f"tests/{question.name}.py"]:
                    locked = locker.lock(question.name)
                    failures[question.target.after] = _reason(locked.broken if locked else "")
    finally:
        deactivate()
    records: list[Recorded] = []
    with suppress(FileNotFoundError):
        records = msgspec.json.Decoder(Recorded).decode_lines(file.read_bytes())
    return {each.key: each for each in reversed(records)}, failures


def _reason(broken: str) -> str:
    """Returns the error from a report that names the question, then the test's line, and then the error."""
    return broken.split("\n")[:3][-1].rpartition("`: ")[2].strip(" .")
