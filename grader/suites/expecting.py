"""Keeps the lack of a method or a function from passing for the exception that a test expects."""

import re
import unittest
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pytest

from grader.suites.findings import SuiteCode
from grader.suites.transcript import words_for

if TYPE_CHECKING:
    from grader.suites.student import StudentLine

_WRONG_CALL = re.compile(r"takes no arguments|(positional|keyword|keyword-only) argument")


def guard_expectations(line: "StudentLine") -> None:
    """Makes `assertRaises(Exception)` and `pytest.raises(Exception)` look at what they catch."""

    def guarded(leave: Callable[..., Any]) -> Callable[..., Any]:
        def guard(context: Any, kind: Any, error: Any, traceback: Any) -> Any:
            __tracebackhide__ = True
            if error is not None and _expects_anything(context):
                _refuse_lack(line, error)
            return leave(context, kind, error, traceback)

        return guard

    kinds: list[Any] = [type(expect(Exception)) for expect in (pytest.raises, unittest.TestCase().assertRaises)]
    for kind in kinds:
        kind.__exit__ = guarded(kind.__exit__)


def _expects_anything(context: Any) -> bool:
    names = ("expected", "expected_exceptions", "expected_exception")  # unittest's, pytest's, and pytest's before 8.4
    expected = next((getattr(context, name) for name in names if hasattr(context, name)), ())
    return any(kind in (Exception, BaseException) for kind in (expected if type(expected) is tuple else [expected]))


def _refuse_lack(line: "StudentLine", error: BaseException) -> None:
    """Fails the test if the error only says that something is not there, where the reference raised one of its own."""
    allowance, deed = line.allowance, f"{line.test} expects an error"
    if not _is_lack(line, error):
        allowance.used.add(deed)
    elif not allowance.permits(f"{line.test} expects a lack") and allowance.reference_did(deed):
        allowance.refuse(SuiteCode.NOT_DEFINED.found(exception=words_for(error)))


def _is_lack(line: "StudentLine", error: BaseException) -> bool:
    """Says whether Python raised an error for want of a name, an operator or a parameter, before any answer ran."""
    kind = type(error)
    if not (line.raised and line.raised[0] is error):  # it arose here, as when a mirror's class has no such operator
        return kind in (TypeError, AttributeError, NameError)
    has_run = bool(line.raised[1])
    return not has_run and (
        kind is AttributeError or (kind is TypeError and bool(_WRONG_CALL.search(words_for(error))))
    )
