"""Lets a test set things up with calls whose failure is another test's business."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from grader.suites.allowance import Refused

if TYPE_CHECKING:
    from grader.suites.student import StudentLine

lines: list["StudentLine"] = []  # holds the present run's


@contextmanager
def unscored() -> Iterator[None]:
    """Makes a block of a suite's test run only for what it changes.

    If the student's code is missing, raises an error, hangs or crashes in the block, the test goes on after it.

    Example:
        with unscored():
            deposit(5)
        assert balance() >= 0
    """
    (line,) = lines
    before = line.is_unscored, line.allowance.refusal, line.raised, line.missing_name
    line.is_unscored = True
    try:
        with suppress(Exception, Refused):
            yield
    finally:
        line.is_unscored, line.allowance.refusal, line.raised, line.missing_name = before
