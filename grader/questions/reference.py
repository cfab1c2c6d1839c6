"""Loads an assignment's reference files, collects their questions, and keeps their lock up to date."""

import sys
from contextlib import closing
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, partial
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

from grader.cases.lock import FORMAT, Lock, LockedQuestion, context_digest, current_lock, read_lock, write_lock
from grader.course.layout import Assignment
from grader.course.modules import CourseError, CourseModules, Place, top_level_place
from grader.model.errors import UsageError
from grader.model.packages import module_name
from grader.questions.base import Question

if TYPE_CHECKING:
    from grader.cases.source_graph import SourceGraph
    from grader.suites.reading import SuiteReader

Q = TypeVar("Q", bound=Question)
# While a reference loads: each question that it has made, with the top-level line that made it.
_declared: ContextVar[list[tuple[Question, Place]]] = ContextVar("declared")


@dataclass(frozen=True, eq=False)
class Reference:
    """An assignment's secret half, loaded."""

    assignment: Assignment
    questions: tuple[Question, ...]
    modules: CourseModules
    unnamed: tuple[Place, ...]  # where a question was made, but left without a name of its own
    jobs: int | None = None  # how many questions to work on at once; by default, up to one for each core

    @cached_property
    def lock(self) -> Lock:
        """Returns the lock, having updated it if need be."""
        return current_lock(self.assignment) or _updated_lock(self)

    @cached_property
    def source_graph(self) -> "SourceGraph":
        from grader.cases.source_graph import SourceGraph

        return SourceGraph(self.modules.files)

    @cached_property
    def suite_reader(self) -> "SuiteReader":
        from grader.suites.reading import SuiteReader

        return SuiteReader(self.assignment, {each.name for each in self.questions if each.kind == "suites"})

    @property
    def tested(self) -> dict[str, set[str]]:
        """Returns the names that test suites use, by exercise."""
        found: dict[str, set[str]] = {}
        for target in filter(None, (question.target for question in self.questions)):
            for exercise, names in target.names.items():
                found.setdefault(exercise, set()).update(names)
        return found

    @property
    def secret_modules(self) -> dict[str, ModuleType]:
        modules = self.modules
        return {name: modules.loaded[name] for name in modules.files if name not in modules.support}


def declare(question: Q) -> Q:
    """Tells the reference that is loading of a new question. Each kind's public function calls this."""
    _declared.get([]).append((question, top_level_place()))
    return question


def declared_question(value: object) -> Question | None:
    """Returns the question that a reference which is loading has bound to this value, if it is one."""
    return next((question for question, _ in _declared.get([]) if question.declared_as is value), None)


def load_reference(assignment: Assignment, jobs: int | None = None) -> Reference:
    """Runs the reference files. Raises UsageError, with the file and the line, if they are wrong."""
    secret, exercises = assignment.secret_modules(), set(map(module_name, assignment.exercises()))
    modules = CourseModules(assignment.support_modules() | secret, assignment.public, exercises)
    declared: list[tuple[Question, Place]] = []
    token = _declared.set(declared)
    try:
        modules.load()
    finally:
        _declared.reset(token)
    waiting = {id(question.declared_as): (question, origin) for question, origin in declared}
    questions: dict[str, Question] = {}
    for exercise in sorted(secret, key=lambda name: (vars(modules.loaded[name]).get("ORDER", sys.maxsize), name)):
        for name, value in vars(modules.loaded[exercise]).items():
            # Another file may have imported it, but it belongs to the one that made it.
            if id(value) in waiting and waiting[id(value)][1].file == str(secret[exercise]):
                _admit(waiting.pop(id(value))[0], name, exercise.replace(".", "/"), questions, assignment)
    if not questions:
        raise UsageError(f"{assignment.secret} has no question. Start one with: grader new {assignment.name}/NAME")
    unnamed = tuple(place for _, place in waiting.values())
    reference = Reference(assignment, tuple(questions.values()), modules, unnamed, jobs)
    for question in reference.questions:
        try:
            question.join(reference)
        except CourseError as error:
            raise UsageError(f"{question.place}: {error}") from None
    return reference


class Locker:
    """Locks any one of an assignment's questions."""

    def __init__(self, reference: Reference) -> None:
        from grader.cases.digests import StrategySources
        from grader.cases.locking import LockContext

        assignment = reference.assignment
        self.old, self.digest = read_lock(assignment) or Lock(FORMAT, "", {}), assignment.files_digest()
        self.questions = {question.name: question for question in reference.questions}
        sources = StrategySources(assignment, reference.source_graph)
        self.context = LockContext(assignment.settings, reference.modules, sources, self.old.digest != self.digest)

    @classmethod
    def loaded(cls, assignment: Assignment) -> "Locker":
        return cls(load_reference(assignment))

    def lock(self, name: str) -> LockedQuestion | None:
        return self.questions[name].lock(self.context, self.old.questions.get(name))

    def close(self) -> None:
        self.context.opened.close()


def _updated_lock(reference: Reference) -> Lock:
    from grader.cases.workers import for_each

    assignment, locker = reference.assignment, Locker(reference)
    print(f"Updating the lock of {assignment.name}.", file=sys.stderr)
    with closing(locker):
        parts = for_each(
            Locker.lock, locker, partial(Locker.loaded, assignment), list(locker.questions), reference.jobs
        )
    lock = Lock(FORMAT, locker.digest, {name: part for name, part in parts.items() if part}, context_digest(assignment))
    write_lock(assignment, lock)
    return lock


def _admit(
    question: Question, name: str, exercise: str, questions: dict[str, Question], assignment: Assignment
) -> None:
    if not all((folder / f"{exercise}.py").is_file() for folder in (assignment.public, assignment.secret)):
        raise UsageError(f"{question.place}: `{name}` has no stub. Write {assignment.public / exercise}.py.")
    if name in questions:
        raise UsageError(f"{question.place}: `{name}` is also defined at {questions[name].place}. Rename one.")
    try:
        question.finish_loading(name, exercise)
    except CourseError as error:
        raise UsageError(f"{question.place}: {error}") from None
    questions[name] = question
