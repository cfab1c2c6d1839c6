"""Finds each question's answer among the loaded files, or the reason why there is none."""

from typing import NamedTuple

from grader.guest.loader import FailedStatement, Loader
from grader.guest.program import copy_numbers, is_side_file, likely_name
from grader.guest.statements import Role
from grader.guest.stubs import code_fingerprint
from grader.guest.usage import Usage
from grader.wire.messages import Absence, Lack, Loaded, Rebinding, Rivals, StatementFailure

MAX_LISTED = 200  # of each kind of remark
MAX_SOURCE = 5000  # characters of a statement that failed


class Answer(NamedTuple):
    path: str
    value: object


class Answers:
    """Chooses among the answers of a submission that has loaded."""

    def __init__(self, loader: Loader) -> None:
        self.loader, self.selection = loader, loader.selection
        self.questions = self.selection.setup.questions
        self.found: dict[str, Answer] = {}
        self.rivals: list[Rivals] = []
        for name in self.questions:
            self.choose(name)

    def summary(self) -> Loaded:
        """Says what was found, and all that happened on the way that a student or a TA should know."""
        loader, replaced = self.loader, self.loader.definitions.replaced
        reindented = [each for path in loader.modules for each in loader.program.files[path].reindented]
        keys = {name: (answer.path, name) for name, answer in self.found.items()}
        return Loaded(
            absent={name: self.absence(name) for name in self.questions if name not in self.found},
            replaced={name: len(replaced[key]) for name, key in keys.items() if key in replaced},
            failures=[self.describe(failure) for failure in loader.failures[:MAX_LISTED]],
            reindented=[statement.excerpt() for statement in reindented[:MAX_LISTED]],
            rivals=self.rivals,
            rebindings=self.rebindings()[:MAX_LISTED],
        )

    def rebindings(self) -> list[Rebinding]:
        """Lists the statements that surely rebind a built-in or an import. An `import *` only may."""
        selection = self.selection
        return [
            Rebinding(each.statement.excerpt(), each.name, each.questions)
            for path in (() if selection.runs_everything else self.loader.modules)
            for each in selection.rebound_in(path)
            if all(imported.member != "*" for imported in each.statement.imports)
        ]

    def choose(self, name: str) -> None:
        by_path = {path: answers[name] for path, answers in self.loader.answers.items() if name in answers}
        by_path = by_path or self.provided_answers(name)
        if not by_path:
            return
        path = max(by_path, key=lambda path: self.rank(name, path)) if len(by_path) > 1 else next(iter(by_path))
        self.found[name] = Answer(path, chosen := by_path[path])
        others = [other for other, value in by_path.items() if value is not chosen]
        if others := [other for other in others if self.meaning(name, by_path[other]) != self.meaning(name, chosen)]:
            self.rivals.append(Rivals(name, path, others[:5]))

    def provided_answers(self, name: str) -> dict[str, object]:
        """Finds, by path, the handout's finished code for a question, where it calls what the student has written."""
        stubs, scopes = self.loader.definitions.stubs, {path: vars(each) for path, each in self.loader.modules.items()}
        return {
            path: scope[name]
            for path, scope in scopes.items()
            if stubs.calls_own_work(name, scope, self.loader.definitions.is_stub)
        }

    def names_for_examples(self) -> dict[str, object]:
        """Returns the answers, and the helpers and provided code beside them that worked examples mention."""
        wanted = self.loader.definitions.stubs.provided.in_examples.difference(self.questions)
        paths = {answer.path for answer in self.found.values()}
        scopes = [vars(module) for path, module in self.loader.modules.items() if path in paths]
        beside = {name: scope[name] for scope in scopes for name in wanted & scope.keys()}
        return beside | {name: answer.value for name, answer in self.found.items()}

    def rank(self, name: str, path: str) -> tuple[bool, bool, int, int, list[int], str]:
        """Ranks a file that answers `name`; the highest wins.

        Backups and tests rank last. Then it counts to be named after the exercise, to define more answers, to be less
        nested, and to have a higher copy number.
        """
        is_named = likely_name(path) == likely_name(self.questions[name])
        made = (self.loader.definitions.first_of(*pair) for pair in self.loader.answers[path].items())
        own_answers = sum(callable(each.value) and each.statement.path == path for each in made if each)
        return not is_side_file(path), is_named, own_answers, -path.count("/"), copy_numbers(path), path

    def meaning(self, name: str, value: object) -> object:
        """Returns something that is equal for equal answers: the code of a function or class, or else its text."""
        if callable(value) and (definition := self.loader.definitions.first_of(name, value)):
            return code_fingerprint(definition.code)
        try:
            return repr(value)
        except Exception:
            return id(value)

    def describe(self, failure: FailedStatement) -> StatementFailure:
        statement = failure.statement
        return StatementFailure(statement.excerpt(), failure.cause, failure.traceback, self.selection.needs(statement))

    def absence(self, name: str) -> Absence:
        for failure in reversed(self.loader.failures):
            statement = failure.statement
            if not statement.is_import and name in statement.text and name in Usage(statement).binds:
                return Absence(Lack.FAILED_TO_LOAD, "", self.describe(failure), statement.text[:MAX_SOURCE])
        guards = (each for each in self.loader.program.statements if each.role is Role.MAIN_GUARD)
        if any(name in guard.text and name in Usage(guard).binds for guard in guards):
            return Absence(Lack.UNDER_MAIN_GUARD)
        if any(each.is_computed_none for each in self.loader.definitions.made.get(name, ())):
            return Absence(Lack.GAVE_NONE)
        similar = self.similar_name(name)
        if not similar and any(name in vars(module) for module in self.loader.modules.values()):
            return Absence(Lack.NOT_STARTED)
        return Absence(Lack.NOT_FOUND, similar)

    def similar_name(self, name: str) -> str:
        """Returns a name of the student's that may be a misspelling of this one, or ""."""
        names = {key for module in self.loader.modules.values() for key in vars(module) if type(key) is str}
        names.update(key for graph in self.selection.graphs.values() for key in graph.binders)  # skipped ones too
        names = {key for key in names - self.questions.keys() if abs(len(key) - len(name)) <= 4 and key[:2] != "__"}
        if not names:
            return ""
        import difflib

        spellings = {key.lower(): key for key in sorted(names)}
        return next((spellings[key] for key in difflib.get_close_matches(name.lower(), spellings, 1, 0.85)), "")
