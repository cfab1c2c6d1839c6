"""What submissions are judged against: the questions, their cases, and what students have been given."""

import importlib.util
from dataclasses import dataclass
from functools import cached_property, partial

from grader.course.layout import Assignment
from grader.course.lock import Lock, LockedQuestion, current_lock, read_lock
from grader.course.reference import Reference, load_reference
from grader.course.undrawn import load_undrawn
from grader.inside.protocol import Setup
from grader.judge.memory import Memory
from grader.judge.verdict import Examiner
from grader.model.settings import MB, Settings


@dataclass(frozen=True, eq=False)
class Exam:
    settings: Settings
    assignment: str
    examiners: tuple[Examiner, ...]
    setup: Setup
    support: dict[str, bytes]
    memory: Memory
    public: bool = False

    @cached_property
    def missing_libraries(self) -> list[str]:
        return [name for name in self.settings.libraries if importlib.util.find_spec(name) is None]

    def number(self, examiner: Examiner) -> int:
        """How a child's position names this question."""
        return list(self.setup.questions).index(examiner.question.name)

    @cached_property
    def max_score(self) -> float:
        return round(float(sum(examiner.question.points for examiner in self.examiners)), 6)


def fresh_lock(reference: Reference) -> Lock:
    if lock := current_lock(reference.assignment):
        return lock
    from grader.authoring.locking import relock

    return relock(reference, read_lock(reference.assignment))


def hidden_exam(assignment: Assignment) -> Exam:
    lock = current_lock(assignment)
    return exam_of(load_undrawn(assignment) if lock else load_reference(assignment), lock)


def exam_of(reference: Reference, lock: Lock | None = None) -> Exam:
    assignment = reference.assignment
    lock, room = lock or fresh_lock(reference), int(assignment.settings.limits.reply_mb * MB)
    examiners = tuple(
        Examiner(question, lock.questions.get(question.name, LockedQuestion(b"", {})), reference.support, room)
        for question in reference.questions
    )
    memory, opening = Memory(), {}
    # Arguments from a support file need that module, which only a child loads.
    for examiner in examiners if not reference.support else ():
        if not examiner.locked.broken:
            calls = memory.opening(examiner, partial(examiner.score, {}))
            if calls and b"frame" not in calls and b"series" not in calls:  # nor does a warm process hold pandas
                opening[examiner.question.name] = calls
    questions = {question.name: question.exercise for question in reference.questions}
    support = assignment.support()
    setup = assignment.settings.setup(questions, assignment.stubs().values(), support, opening)
    return Exam(assignment.settings, assignment.name, examiners, setup, support, memory)
