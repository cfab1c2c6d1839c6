"""A trial is one check on one case, with the calls that it made and the replies that it got."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from grader.checks.suite import Case, Check
from grader.wire.calls import Call, Reply, Returned
from grader.wire.tree import Handle, handle_in


@dataclass(eq=False, slots=True)
class Trial:
    check: Check
    case: Case
    operators: Collection[str] | None = None  # those that the check may apply to a student's objects; None: any
    calls: list[Call] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    error: BaseException | None = None  # what ended a property
    returned: Any = None  # by the check's own function
    passed_a_list_back: bool = False  # where the answer had returned another kind of sequence


def object_in(reply: Reply) -> Handle | None:
    """Returns the handle in a reply that is one of the student's objects."""
    return handle_in(reply.value) if isinstance(reply, Returned) else None
