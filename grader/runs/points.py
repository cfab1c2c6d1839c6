"""Says what an assignment's questions are worth, which the input tables are checked against before grading."""

from typing import TYPE_CHECKING

from msgspec import Struct, field

if TYPE_CHECKING:
    from grader.runs.task import GradingTask


class Statement(Struct, frozen=True):
    """Holds what a TA reads beside the answers to one question. Both texts are Markdown."""

    text: str
    guide: str  # secret: it must never reach a student
    kind: str


class PointsByQuestion(Struct, frozen=True):
    """Holds each question's points and statement.

    An output folder remembers this, since loading the course would be most of a run that has nothing to grade.
    """

    course_digest: str = ""
    worth: dict[str, float] = field(default_factory=dict)
    written: tuple[str, ...] = ()  # the questions that are marked by hand
    extra_credit: tuple[str, ...] = ()
    statements: dict[str, Statement] = field(default_factory=dict)

    @property
    def full_marks(self) -> float:
        return sum(worth for name, worth in self.worth.items() if name not in self.extra_credit)


def points_by_question(task: "GradingTask", remembered: PointsByQuestion) -> PointsByQuestion:
    """Returns the remembered points if the course is unchanged, and otherwise loads the course for them."""
    if remembered.course_digest == task.digests.course and remembered.statements:
        return remembered
    from grader.runs.statements import statements_of

    questions = task.reference.questions
    written = tuple(question.name for question in questions if question.is_marked_by_hand)
    extra = tuple(question.name for question in questions if question.options.extra_credit)
    worth = {question.name: question.points for question in questions}
    return PointsByQuestion(task.digests.course, worth, written, extra, statements_of(task.reference))
