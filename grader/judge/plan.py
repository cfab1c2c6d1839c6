"""Makes the plan that submissions are graded by: each question's judge, and what students have been given."""

import importlib.util
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from grader.checks.rounds import GROUP_BYTES
from grader.judge.cache import CachedDialogue, VerdictCache
from grader.judge.lender import Lender
from grader.model.settings import Settings
from grader.questions.base import QuestionJudge
from grader.questions.reference import Reference
from grader.questions.rules import rules_of
from grader.wire.messages import Setup, make_setup


@dataclass(frozen=True, eq=False)
class GradingPlan:
    """All that is the same for every submission to one assignment."""

    settings: Settings
    assignment: str
    judges: tuple[QuestionJudge, ...]
    setup: Setup
    support: dict[str, bytes]
    cache: VerdictCache = field(default_factory=VerdictCache)
    is_public: bool = False  # its checks are the public ones, so everything may be shown
    hides_scored_cases: bool = False  # students may resubmit after reading their feedback
    lender: Lender | None = None  # without one, nothing stands in for a student's answer

    @cached_property
    def missing_libraries(self) -> list[str]:
        return [name for name in self.settings.libraries if importlib.util.find_spec(name) is None]

    @cached_property
    def max_score(self) -> float:
        counted = (judge.question for judge in self.judges if not judge.question.options.extra_credit)
        return round(float(sum(question.points for question in counted)), 6)

    @cached_property
    def own_seconds(self) -> dict[str, float]:
        """Returns the time limits of the questions that have their own."""
        return {judge.question.name: judge.question.seconds for judge in self.judges if judge.question.seconds}

    def shows_cases(self, judge: QuestionJudge) -> bool:
        return self.is_public or (judge.question.options.feedback or self.settings.feedback) == "counterexamples"


def hidden_plan(reference: Reference, hides_scored_cases: bool = False) -> GradingPlan:
    """Returns the plan that grades by the hidden checks, having brought the lock up to date."""
    assignment, questions, lock = reference.assignment, reference.questions, reference.lock
    settings, support = assignment.settings, assignment.support()
    judges = tuple(
        each.make_judge(lock.questions.get(each.name), reference.modules, settings.limits) for each in questions
    )
    setup, cache = make_setup(settings, questions, assignment.stubs(), support), VerdictCache()
    drawn = {each.name for each in questions if each.check_suite and each.check_suite.observation.plots}
    setup = replace(setup, rules=rules_of(reference), figures=setup.variables & drawn)
    # A child has its opening calls in memory from the start, where its top-level code could find and report them. And
    # arguments from a support file need that module, which only a child loads.
    if settings.feedback == "counterexamples" and not hides_scored_cases and not setup.support:
        setup = replace(setup, opening_calls=_opening_calls(judges, cache))
    return GradingPlan(settings, assignment.name, judges, setup, support, cache, False, hides_scored_cases)


def _opening_calls(judges: tuple[QuestionJudge, ...], cache: VerdictCache) -> dict[str, bytes]:
    """Returns each question's first calls, which are the same for everyone and can be made ready before the fork."""
    opening = {}
    for judge in judges:
        if judge.broken or judge.question.target or judge.question.options.feedback not in (None, "counterexamples"):
            continue
        with closing(CachedDialogue(cache, judge, judge.score)) as dialogue:
            first = dialogue.round
        needs_pandas = first and (b"frame" in first.calls or b"series" in first.calls)  # which the warm process lacks
        if first and not first.may_call_back and not needs_pandas and len(first.calls) <= GROUP_BYTES:
            opening[judge.question.name] = first.calls
    return opening
