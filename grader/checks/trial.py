"""A trial is one check on one case, with the calls that it made and the replies that it got."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from grader.checks.observation import Observation, with_inputs
from grader.checks.suite import Case, Check
from grader.wire.calls import MOST_PRINTED, Call, Pick, Reply, Returned, Scene
from grader.wire.decode import inert_value
from grader.wire.tree import Handle, Tree, handle_in, part_of, tag_of

VALUE_OF_RUN = 3  # its place among the items of a run's tree


class Allowance(NamedTuple):
    """What a check lets an answer do, going by what the reference does."""

    operators: Collection[str] | None = None  # those that the check may apply to a student's objects; None: any
    most_printed: int = MOST_PRINTED
    absent: tuple[str, ...] = ()  # the files that the reference makes


@dataclass(eq=False, slots=True)
class Trial:
    check: Check
    case: Case
    allowance: Allowance = Allowance()
    large_result: Reply | None = None  # the right reply to a comparison, if its results are too large to copy freely
    calls: list[Call] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)
    error: BaseException | None = None  # what ended a property
    returned: Any = None  # by the check's own function
    passed_a_list_back: bool = False  # where the answer had returned another kind of sequence

    @property
    def own_replies(self) -> list[Reply]:
        """Returns the replies of the question's own answer, without those of the others that the check uses."""
        if not self.check.uses:
            return self.replies
        pairs = zip(self.calls, self.replies, strict=False)
        own = [(call, reply) for call, reply in pairs if type(call) is not Pick and not getattr(call, "answer", "")]
        return [_without_handle(reply) if getattr(call, "keeps", False) else reply for call, reply in own]


def _without_handle(reply: Reply) -> Reply:
    """Returns the reply to a call whose result was kept, with the value alone in place of the pair (handle, value)."""
    if not isinstance(reply, Returned):
        return reply
    tree = reply.value
    if isinstance(tree, list) and tag_of(tree) == "run":
        at = 1 + VALUE_OF_RUN  # after the tag
        return Returned(Tree([*tree[:at], part_of(part_of(tree, VALUE_OF_RUN), 1), *tree[at + 1 :]]))
    return Returned(part_of(tree, 1))


def object_in(reply: Reply) -> Handle | None:
    """Returns the handle in a reply that is one of the student's objects."""
    return handle_in(reply.value) if isinstance(reply, Returned) else None


def scene_for(trial: Trial, observation: Observation) -> Scene | None:
    """Returns the scene in which a trial's first call runs, or None if the question needs none."""
    if not observation.needs_scene:
        return None
    given = {name: inert_value(trial.case[name]) for name in observation.inputs if name in trial.case}
    _, most_printed, absent = trial.allowance
    return with_inputs(replace(observation.blank_scene(), most_printed=most_printed, absent=list(absent)), given)
