"""Findings are what the grader noticed, kept as data. They become sentences only when they are shown.

Each package lists the things that it can notice in a subclass of `Code`. Behaviour may depend on a finding's code and
data, and never on its wording.

    class FileCode(Code):
        EMPTY_FILE = Audience.BOTH, "{file} is empty."

    finding = FileCode.EMPTY_FILE.found(file="hw.py")
    str(finding)  # "hw.py is empty."
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum

from grader.model.result import FindingRecord

_FIELD_AND_STOP = re.compile(r"\{(\w+)\}\.(?= |$)")


class Audience(Enum):
    """Says who is told of a finding: a student in their feedback, or a TA under "Needs a look"."""

    STUDENT = "student"
    TA = "ta"
    BOTH = "both"


class Code(Enum):
    """A kind of finding. Each member's value is its audience and its sentence, with `{fields}` for the data."""

    def __init__(self, audience: Audience, template: str) -> None:
        self.audience, self.template = audience, template

    @property
    def key(self) -> str:
        """Returns the name under which results store this code."""
        return self.name.lower()

    def found(self, **data: object) -> "Finding":
        """Makes a finding of this kind, with a value for each field of its sentence."""
        return Finding(self, data)


@dataclass(frozen=True)
class Finding:
    """One thing that the grader noticed. `str` words it. A value in its data may be another finding."""

    code: Code
    data: Mapping[str, object]

    def __str__(self) -> str:
        return _FIELD_AND_STOP.sub(self._with_one_end_mark, self.code.template).format(**self.data)

    def _with_one_end_mark(self, field: re.Match[str]) -> str:
        """Drops the full stop after a value that ends its own sentence, as Python's messages may."""
        return field[0][:-1] if str(self.data[field[1]]).endswith((".", "?", "!")) else field[0]

    def record(self) -> FindingRecord:
        """Returns the finding as a result stores it."""
        data = {name: str(value) for name, value in self.data.items()}
        return FindingRecord(self.code.key, self.code.audience.value, data)


def sentences_for(reader: Audience, findings: Iterable[Finding]) -> tuple[str, ...]:
    """Words the findings that are meant for this reader, leaving out repeats."""
    return tuple(dict.fromkeys(str(each) for each in findings if each.code.audience in (reader, Audience.BOTH)))
