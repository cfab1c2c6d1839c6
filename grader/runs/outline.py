"""An assignment's questions and points, which the input tables are checked against before grading."""

from msgspec import Struct, field

from grader.course.layout import Assignment


class Outline(Struct, frozen=True):
    course_digest: str = ""
    worth: dict[str, float] = field(default_factory=dict)
    written: tuple[str, ...] = ()


def outline(assignment: Assignment, course_digest: str, remembered: Outline) -> Outline:
    if remembered.course_digest == course_digest:
        return remembered  # loading the course would be most of the cost of a run with nothing to grade
    from grader.course.api import Value
    from grader.course.undrawn import load_undrawn

    questions = load_undrawn(assignment).questions
    written = tuple(each.name for each in questions if isinstance(each, Value) and each.kind == "written")
    return Outline(course_digest, {each.name: float(each.points) for each in questions}, written)
