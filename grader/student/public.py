"""The public half of an assignment: all that a checker needs, and the whole of what a handout is made from."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from grader.inside.protocol import Setup
from grader.model.errors import UsageError
from grader.model.settings import Settings

FILE = "public_checks.data"
PACKED = "submission.zip"


class Example(Struct, frozen=True):
    source: str
    expected: bytes = b""  # a tree; empty for a statement
    raises: str = ""


class PublicQuestion(Struct, frozen=True):
    name: str
    exercise: str
    kind: Literal["code", "number", "choice", "written"]
    options: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()
    seconds: float | None = None
    tolerance: tuple[float, float] = (0, 0)  # relative and absolute


class Public(Struct, frozen=True):
    settings: Settings  # without the seed
    assignment: str
    questions: tuple[PublicQuestion, ...]
    stubs: dict[str, str]
    support: dict[str, bytes]
    checks: bytes  # the source of public_checks.py

    def setup(self) -> Setup:
        questions = {question.name: question.exercise for question in self.questions}
        return self.settings.setup(questions, self.stubs.values(), self.support, {})

    def select(self, names: tuple[str, ...]) -> tuple[PublicQuestion, ...]:
        """The questions with these names or in these exercises; all, if there is no name."""
        known = [name for question in self.questions for name in (question.name, question.exercise)]
        for name in names:
            if name not in known:
                import difflib

                near = "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(name, known, 1))
                raise UsageError(f"There is no file, exercise or question named {name}.{near}")
        return tuple(q for q in self.questions if not names or q.name in names or q.exercise in names)


def read_public(path: Path) -> Public:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=Public)
    except msgspec.DecodeError:
        raise UsageError(f"{path} is damaged, or belongs to another checker. Download the handout again.") from None


def handout_folder(start: Path) -> Path | None:
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / FILE).is_file()), None)
