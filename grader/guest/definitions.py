"""Keeps the history of each question's name while a submission loads, so that a stub never replaces an answer."""

from collections.abc import Iterable, MutableMapping
from types import CodeType
from typing import Any, NamedTuple

from grader.guest.graph import is_fixed
from grader.guest.statements import Statement
from grader.guest.stubs import Stubs, state_of

_UNBOUND = object()


class Definition(NamedTuple):
    """One value that a statement gave to a question's name."""

    value: object
    statement: Statement
    code: CodeType
    stub_state: object  # if the statement is the handout's, the value's state when it was made; otherwise None

    @property
    def is_computed_none(self) -> bool:
        """Says whether the student's own code gave None, as in `x = x.sort()`. That is no stub."""
        return self.value is None and self.stub_state is None and not is_fixed(self.statement)


class Definitions:
    """Holds every value that a question's name has had. Call `watch` before a statement, and `record` after it."""

    def __init__(self, questions: Iterable[str], stubs: Stubs) -> None:
        self.questions, self.stubs = frozenset(questions), stubs
        self.made: dict[str, list[Definition]] = {}
        self.replaced: dict[tuple[str, str], list[object]] = {}  # earlier answers, by path and question

    def watch(self, statement: Statement, code: CodeType, scope: MutableMapping[str, Any]) -> dict[str, object]:
        """Returns the present values of the questions that a statement is about to mention, for `record`."""
        is_star = statement.is_import and ("*",) in code.co_consts
        names = self.questions if is_star else self.questions.intersection(code.co_names)
        return {name: scope.get(name, _UNBOUND) for name in names}

    def record(
        self, statement: Statement, code: CodeType, scope: MutableMapping[str, Any], before: dict[str, object]
    ) -> None:
        """Notes the answers that a statement has made, and puts back any that it should not have replaced."""
        is_handouts = bool(before) and self.stubs.has_statement(code)
        for name, old in before.items():
            new = scope.get(name, old)
            if new is old:
                continue
            stub_state = state_of(new) if is_handouts else None
            self.made.setdefault(name, []).append(made := Definition(new, statement, code, stub_state))
            if old is _UNBOUND or self.is_stub(name, old):
                continue
            is_stub = self.is_stub(name, new) and not made.is_computed_none
            if is_stub or statement.in_broken_cell:  # Jupyter runs nothing of such a cell
                scope[name] = old
            else:
                self.replaced.setdefault((statement.path, name), []).append(old)

    def is_stub(self, name: str, value: object) -> bool:
        states = (each.stub_state for each in self.made.get(name, ()) if each.value is value)
        return self.stubs.is_placeholder(value) or any(
            state is not None and state == state_of(value) for state in states
        )

    def answers_in(self, scope: MutableMapping[str, Any]) -> dict[str, object]:
        return {name: scope[name] for name in self.questions & scope.keys() if not self.is_stub(name, scope[name])}

    def first_of(self, name: str, value: object) -> Definition | None:
        """Returns the definition that made a value, which other files may since have imported."""
        return next((each for each in self.made.get(name, ()) if each.value is value), None)
