"""Loads an assignment's reference files, collects their questions, and keeps their lock up to date."""

import sys
from contextvars import ContextVar
from dataclasses import dataclass
from types import ModuleType
from typing import TypeVar

from grader.cases.lock import FORMAT, Lock, context_digest, current_lock, read_lock, write_lock
from grader.course.layout import Assignment
from grader.course.modules import CourseError, CourseModules, Place, top_level_place
from grader.model.errors import UsageError
from grader.model.packages import module_name
from grader.questions.base import Question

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


def load_reference(assignment: Assignment) -> Reference:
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
    reference = Reference(assignment, tuple(questions.values()), modules, tuple(at for _, at in waiting.values()))
    for question in reference.questions:
        try:
            question.join(reference)
        except CourseError as error:
            raise UsageError(f"{question.place}: {error}") from None
    return reference


def up_to_date_lock(reference: Reference) -> Lock:
    """Returns the lock, having updated it if need be."""
    assignment = reference.assignment
    if lock := current_lock(assignment):
        return lock
    from grader.cases.digests import StrategySources
    from grader.cases.locking import LockContext

    old, digest = read_lock(assignment) or Lock(FORMAT, "", {}), assignment.files_digest()
    print(f"Updating the lock of {assignment.name}.", file=sys.stderr)
    context = LockContext(assignment.settings, reference.modules, StrategySources(assignment), old.digest != digest)
    parts = {
        question.name: question.lock(context, old.questions.get(question.name)) for question in reference.questions
    }
    lock = Lock(FORMAT, digest, {name: part for name, part in parts.items() if part}, context_digest(assignment))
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
