"""Importing an assignment's reference files, and collecting their questions."""

import importlib
import importlib.util
import sys
import traceback
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from grader.course.api import Code, CourseError, Question
from grader.course.layout import Assignment
from grader.model.errors import UsageError


@dataclass(frozen=True, eq=False)
class Reference:
    assignment: Assignment
    questions: tuple[Question, ...]
    support: dict[str, ModuleType]
    secret: dict[str, ModuleType]


class _FromSource(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Cached bytecode misses an edit that keeps a file's size and second."""
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _Finder:
    """Makes one assignment's files importable by their plain names."""

    files: dict[str, Path] = {}
    public = Path()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.files:
            return None
        path = str(self.files[name])
        return importlib.util.spec_from_file_location(name, path, loader=_FromSource(name, path))

    def serve(self, files: dict[str, Path], public: Path) -> None:
        for name in self.files:
            sys.modules.pop(name, None)
        self.files, self.public = {}, public
        for name, path in files.items():
            if name in sys.modules or name in sys.stdlib_module_names:
                raise UsageError(f"{path}: `{name}` is the name of a library. Rename the file.")
        self.files = files
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)


_finder = _Finder()


def public_file(name: str) -> Path:
    """A data file in the assignment's folder under exercises/."""
    return _finder.public / name


def public_modules() -> set[str]:
    return {name for name, path in _finder.files.items() if path.parent == _finder.public}


def import_files(files: dict[str, Path], public: Path) -> dict[str, ModuleType]:
    _finder.serve(files, public)
    modules = {}
    for name, path in files.items():
        try:
            modules[name] = importlib.import_module(name)
        except (Exception, SystemExit) as error:
            raise UsageError(explain(error, path)) from None
    return modules


def load_reference(assignment: Assignment) -> Reference:
    support, exercises = assignment.support_modules(), assignment.exercises()
    secret = {
        path.stem: path for folder in (assignment.secret.parent, assignment.secret) for path in folder.glob("*.py")
    }
    secret.pop("conftest", None)
    modules = import_files(support | secret, assignment.public)
    questions: dict[str, Question] = {}
    for exercise in sorted(secret, key=lambda name: (vars(modules[name]).get("ORDER", sys.maxsize), name)):
        for name, value in vars(modules[exercise]).items():
            if isinstance(value, Question) and not value.name and value.place.file == str(secret[exercise]):
                value.name, value.exercise = name, exercise
                _admit(value, questions, assignment, exercises)
    if not questions:
        raise UsageError(f"{assignment.secret} has no question. Start one with: grader new {assignment.name}/NAME")
    return Reference(
        assignment, tuple(questions.values()), *({name: modules[name] for name in names} for names in (support, secret))
    )


def _admit(question: Question, questions: dict[str, Question], assignment: Assignment, exercises: list[str]) -> None:
    name = question.name
    if question.exercise not in exercises:
        raise UsageError(f"{question.place}: `{name}` has no stub. Write {assignment.public / question.exercise}.py.")
    if name in questions:
        raise UsageError(f"{question.place}: `{name}` is also defined at {questions[name].place}. Rename one.")
    if isinstance(question, Code) and not question.checks:
        raise UsageError(f"{question.place}: with compare=False, `{name}` needs a check: @{name}.check")
    questions[name] = question


def explain(error: BaseException, fallback: object) -> str:
    """An exception in a course's code, at the last line of the course that it passed through."""
    ours = {str(path) for path in _finder.files.values()}
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    text = str(error) if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
        text = f"SyntaxError: {error.msg}"
    where = next((f"{file}, line {line}" for file, line in reversed(places) if file in ours), fallback)
    return f"{where}: {text}"
