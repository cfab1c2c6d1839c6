"""Defines what the marking app stores. Old folders must stay readable, so only add fields, with defaults."""

from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from grader.course.layout import digest
from grader.model.result import QuestionResult, Result

FORMAT = 1

Kind = Literal["mark", "column", "settled", "item", "marker"]


class Key(NamedTuple):
    """Names one thing that TAs decide.

    | kind    | owner                   | subject                  | its value is                            |
    | mark    | a student               | a question               | an `AnswerMark`                         |
    | column  | a student               | a column of marks.csv    | text, as it would be typed there        |
    | settled | a student               | the key of a review item | that item's text                        |
    | item    | a question              | an id                    | a `RubricItem`                          |
    | marker  | "question" or "section" | its name                 | the name of the TA who has taken it     |
    """

    kind: Kind
    owner: str
    subject: str


class AnswerMark(Struct, frozen=True, tag="mark", omit_defaults=True):
    """Holds what a TA gave one answer. With no item and no adjustment, it is only a comment."""

    items: tuple[str, ...] = ()  # the ids of rubric items
    adjustment: float | None = None
    comment: str = ""
    group: str = ""  # the key of the group of alike answers that it was given to
    own_comment: str = ""  # in a group's mark, whose `comment` is the hint: what was written for this answer alone

    @property
    def gives_score(self) -> bool:
        return bool(self.items) or self.adjustment is not None

    @property
    def whole_comment(self) -> str:
        return "\n".join(filter(None, [self.comment, self.own_comment]))


class RubricItem(Struct, frozen=True, tag="item", omit_defaults=True):
    """Holds a reason to give or take points, which many answers to one question can share."""

    text: str
    points: float
    is_removed: bool = False  # it is no longer offered, unless some answer has it


Value = AnswerMark | RubricItem | str | None  # None takes a decision back


class Seen(Struct, frozen=True, omit_defaults=True):
    """Holds what the TA's page showed when they made an entry."""

    work: str = ""  # a digest
    automatic: float = 0  # the score by the checks
    in_table: str = ""  # what marks.csv had for the same thing
    out_of: float | None = None  # the question's points


class Entry(Struct, frozen=True, omit_defaults=True):
    """Gives a key a value, in place of the values that the TA saw."""

    key: Key
    value: Value
    replaces: tuple[str, ...] = ()  # the ids of the actions that gave those values
    seen: Seen = Seen()


class Action(Struct, frozen=True, kw_only=True):
    """Holds the entries that one TA saved at once. It is one file, and never changes."""

    format: int = FORMAT
    id: str  # ids sort by time
    assignment: str
    by: str
    time: datetime
    entries: tuple[Entry, ...]
    browser: str = ""  # a TA undoes only what was done in their own browser
    undoes: str = ""  # the id of an action


class Version(NamedTuple):
    """An entry, with the action that made it."""

    entry: Entry
    action: Action


def is_hint_outdated(then: Seen, now: Seen) -> bool:
    """Says whether a group's hint no longer fits an answer, since both its work and its automatic score changed."""
    return then.work != now.work and then.automatic != now.automatic


def answer_digest(verdict: Result, question: QuestionResult) -> str:
    """Returns a digest of the work that a question's mark is for. For a written answer, other changes do not count."""
    return verdict.digests.submission if question.written is None else digest(question.written)
