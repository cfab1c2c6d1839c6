"""Decides whether what an answer raised is the exception that was asked for."""

from grader.wire.calls import Raised

# Code raises these when it is unfinished or broken. They count only where they are asked for by name, so that endless
# recursion does not pass for a RuntimeError.
ACCIDENTS = frozenset({"NotImplementedError", "RecursionError", "NameError", "ImportError", "SyntaxError"})
_REPLY = "_raised_by_student"


def counts_as(raised: Raised, name: str) -> bool:
    """Says whether an exception is of the class with this name, or of a subclass that is no accident."""
    return name in raised.ancestry and ACCIDENTS.isdisjoint(raised.ancestry[: raised.ancestry.index(name)])


def mark_as_students(error: Exception, raised: Raised) -> Exception:
    """Notes on an exception in the judge that it stands for one that the answer raised."""
    vars(error)[_REPLY] = raised
    return error


def students_exception(error: BaseException) -> Raised | None:
    """Returns the answer's exception that this one stands for, or None if the check's own code raised it."""
    raised: Raised | None = vars(error).get(_REPLY)
    return raised
