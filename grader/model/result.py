"""The one record of a graded submission. Every output is a pure function of it."""

from typing import Literal

from msgspec import Struct

FORMAT = 1

Status = Literal["passed", "failed", "error", "timeout", "memory", "missing", "ungraded"]
Reveal = Literal["scores", "hints", "counterexamples"]


class Layer(Struct, frozen=True):
    """One labelled part of a picture. Make it with `dots`, `line` or `box`."""

    kind: Literal["dots", "line", "box"]
    label: str
    points: tuple[tuple[float, float], ...]  # a box has two opposite corners


class Picture(Struct, frozen=True):
    """A drawing of a failing case, which a question's `picture` function returns.

    Args:
        layers: What to draw, each made with `dots`, `line` or `box`.
        x_label: The name of the horizontal axis.
        y_label: The name of the vertical axis.

    Example:
        Picture((line("right", [(0, 0), (1, 1)]), dots("yours", [(1, 2)])), "x", "f(x)")
    """

    layers: tuple[Layer, ...]
    x_label: str = ""
    y_label: str = ""


class Counterexample(Struct, frozen=True):
    """A case on which an answer fails, as the student is shown it."""

    code: str  # ready to paste and run; empty for a question without inputs
    got: str
    expected: str = ""  # the reference's result for the last line; empty if it is not the only right one, or is secret
    traceback: str = ""
    picture: Picture | None = None
    transcript: str = ""  # the terminal as the student would see it, with what was typed
    difference: str = ""  # a line each: "- " is expected but missing, "+ " is the student's only, "  " is in both


class CodeExcerpt(Struct, frozen=True):
    """Some of the student's own code."""

    label: str  # the file, or such as "hw.ipynb, cell 3"
    line: int  # of its start, within that file or cell
    text: str


class CheckResult(Struct, frozen=True, omit_defaults=True):
    """How an answer did on one check."""

    name: str
    title: str
    status: Status
    points: float  # what the check is worth, earned or not
    message: str
    mistake: str | None
    hint: str = ""
    counterexample: Counterexample | None = None
    behaviour: str = ""  # equal for students whose wrong replies agree
    code: str = ""  # names the finding that `message` words
    earned: float = 0  # the part of `points` that is kept although it failed

    @property
    def cost(self) -> float:
        """Returns the points that this check lost."""
        return 0 if self.status == "passed" else round(self.points - self.earned, 6)


class QuestionResult(Struct, frozen=True, omit_defaults=True):
    """How an answer did on all the checks of its question."""

    name: str
    exercise: str
    score: float | None  # None: ungraded, or a written answer that nobody has marked
    max_score: float
    checks: tuple[CheckResult, ...]
    fix_first: tuple[str, ...] = ()  # failing questions that this answer calls
    written: str | None = None  # the text to mark ("" if there is none); None on other questions
    output: str = ""  # the student's prints, in public checks only
    excerpts: tuple[CodeExcerpt, ...] = ()  # the answer's code, where it lost points or is marked by hand
    images: tuple[bytes, ...] = ()  # PNG files of the student's plots, for the TA
    reveal: Reveal | None = None  # None: the result's own
    followed: tuple[str, ...] = ()  # the wrong answers whose place the reference took, for a better score
    is_extra_credit: bool = False  # its `max_score` is no part of the result's
    is_dropped: bool = False  # everyone gets its points

    @property
    def has_full_marks(self) -> bool:
        """Says whether nothing was lost. A question that is worth 0 must pass its checks."""
        return self.score == self.max_score and (self.max_score > 0 or all(c.status == "passed" for c in self.checks))

    @property
    def is_answered(self) -> bool:
        return any(check.status != "missing" for check in self.checks)

    @property
    def is_required(self) -> bool:
        """Says whether leaving it out would cost points."""
        return self.max_score > 0 and not self.is_extra_credit and not self.is_dropped


class Digests(Struct, frozen=True):
    """The contents that a result came from: while they stay the same, so does the result."""

    submission: str = ""
    course: str = ""
    grader: str = ""


class Mark(Struct, frozen=True):
    """A TA's score for one question. If it counts, the question's own `score` holds it too."""

    question: str
    score: float
    automatic: float | None  # what the question had without it
    entered_over: float | None = None  # the automatic score that the TA saw; None in a result of the first release
    counts: bool = True  # false if a regrade has overtaken it, or the work has no verdict
    out_of: float | None = None  # the question's points when the mark was made, if they are known


class RubricLine(Struct, frozen=True):
    """A rubric item that an answer was given."""

    text: str
    points: float


class Remarks(Struct, frozen=True):
    """What a TA tells a student about one answer."""

    rubric: tuple[RubricLine, ...] = ()
    comment: str = ""


class ReviewItem(Struct, frozen=True):
    """One thing that a TA should look at."""

    code: str
    text: str
    key: str  # changes with the work and with the item's data
    is_settled: bool


class Pin(Struct, frozen=True):
    """A value that came apart from the work, such as its time, and the work that it was first given for."""

    value: str
    submission: str  # a digest


class Marking(Struct, frozen=True):
    """What a class run adds to the checks' verdict: score = override, or else raw_score - penalty + bonus."""

    raw_score: float | None = None  # the sum over the questions
    submitted: str = ""  # ISO 8601, where the platform gives a time
    late: bool = False
    days_late: float | None = None  # None: unknown, so no penalty
    penalty: float = 0
    override: float | None = None
    comment: str = ""  # from the TA to the student
    marks: tuple[Mark, ...] = ()
    marked_submission: str = ""  # digest of the work that the marks and the override were entered for
    notes: tuple[str, ...] = ()  # those of the result's notes that the class run added
    attention: tuple[str, ...] = ()  # likewise
    bonus: float = 0
    section: str = ""
    items: tuple[ReviewItem, ...] | None = None  # None in a result of the first release
    checked: str = ""  # the TA's text in that column of marks.csv
    checked_keys: tuple[str, ...] = ()  # of the items that it settles
    overridden_score: float | None = None  # the automatic total that the TA saw when they entered the override
    verdict_attention: tuple[str, ...] = ()  # all of the verdict's own `attention`, settled or not
    pins: dict[str, Pin] | None = None  # by column of marks.csv or source of a time; None in an older result
    remarks: dict[str, Remarks] = {}  # by question
    from_app: tuple[str, ...] = ()  # the titles in marks.csv of the entries that came from the marking app instead
    conflicts: tuple[str, ...] = ()  # decisions that disagree, which keep the score blank


class FindingRecord(Struct, frozen=True):
    """One finding as data. The result's `notes` and `attention` word the same findings."""

    code: str
    audience: str
    data: dict[str, str]


class GradedAttempt(Struct, frozen=True):
    """One version of a student's work, as an output folder keeps it."""

    verdict: "Result | None"  # without marks; None for the attempt that counts, which the enclosing result holds
    text: dict[str, str]  # the code that was graded, by file or notebook cell


class Result(Struct, frozen=True, kw_only=True):
    """All that is known of one graded submission. docs/results.md describes each field."""

    format: int = FORMAT
    student: str
    name: str = ""  # as the platform shows it
    course: str
    assignment: str
    score: float | None  # None: blank until someone acts
    max_score: float
    notes: tuple[str, ...] = ()  # what was skipped, repaired or chosen, for the student
    attention: tuple[str, ...] = ()  # why a TA should look
    findings: tuple[FindingRecord, ...] = ()
    fault: str = ""  # the grader's own fault that left work ungraded
    questions: tuple[QuestionResult, ...] = ()
    reveal: Reveal = "counterexamples"
    protections: tuple[str, ...] = ()
    digests: Digests = Digests()
    marking: Marking | None = None  # None outside a class run
    attempts: tuple[GradedAttempt, ...] = ()  # oldest first; empty outside a class run


def total(questions: tuple[QuestionResult, ...]) -> float | None:
    """Adds up the questions' scores. The total is None while any of them is."""
    scores = [question.score for question in questions if question.score is not None]
    return round(sum(scores), 6) if len(scores) == len(questions) else None


def sum_so_far(result: Result) -> float:
    """Adds up a result's questions, counting one that has no score yet as 0."""
    return round(sum((question.score or 0.0 for question in result.questions), 0.0), 6)


def graded_text(result: Result) -> dict[str, str]:
    """Returns the text of the attempt that counts, by file or notebook cell."""
    return next((each.text for each in result.attempts if each.verdict is None), {})
