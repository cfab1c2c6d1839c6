"""Locks one question's checks. Cases are drawn again only where their strategy changed; results always are."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import msgspec
from hypothesis.strategies import SearchStrategy
from msgspec.structs import replace

from grader.cases import drawing
from grader.cases.case import BULKY_BYTES, case_of, case_size, shortest_first, spread
from grader.cases.corners import Corners
from grader.cases.digests import StrategySources
from grader.cases.large import LargeValues
from grader.cases.lock import Cases, Drawn, LockedCheck, LockedQuestion, stored_reply
from grader.cases.runner import BrokenQuestion, LocalRunner
from grader.cases.workers import PerProcess
from grader.checks.failures import first_failure
from grader.checks.line import GUARDED_OPERATORS, operator_of
from grader.checks.suite import Case, Check, CheckSuite, Inputs, Mistake
from grader.checks.trial import Trial
from grader.course.modules import CourseModules
from grader.guest.calls import Interrupted
from grader.model.settings import Settings
from grader.wire.calls import Raised, Reply, Returned, encode_replies, scene_of
from grader.wire.decode import inert_value
from grader.wire.tree import byte_size, tag_of

SMALL_CASES = 40
NOVEL_RESULTS = 3
MOST_FILES = 20  # of those that the reference writes; a student's copies of these are hidden from a case
Weigh = Callable[[Case], int]
_encode = msgspec.msgpack.encode


@dataclass(frozen=True)
class LockContext:
    """What locking any question of an assignment needs."""

    settings: Settings
    modules: CourseModules
    sources: StrategySources
    is_edited: bool  # the assignment's files have changed since the last lock
    opened: PerProcess = field(default_factory=PerProcess)  # what the questions share, such as a sandbox


class SuiteLocker:
    """Draws one question's cases, and records what the reference and the known mistakes make of them."""

    def __init__(self, suite: CheckSuite, context: LockContext) -> None:
        self.suite, self.context = suite, context
        self.runner = LocalRunner(suite, context.modules, context.settings.limits)
        self.large = LargeValues()

    @cached_property
    def corners(self) -> Corners:
        return Corners(self.suite, self.context.modules)

    def lock(self, earlier: LockedQuestion | None) -> LockedQuestion:
        """Returns the question's part of the lock. If the reference fails, that part only says why."""
        suite, modules = self.suite, self.context.modules
        drawn = LargeValues(earlier.large).decode(earlier.drawn, dict[str, Drawn]) if earlier and earlier.drawn else {}
        modules.activate()
        try:
            sources = {_owner(check): check.inputs or suite.inputs for check in suite.checks}
            for owner, inputs in sources.items():
                with modules.in_folder():
                    found = self.draw(owner, inputs, drawn.get(owner))
                drawn[owner] = replace(found, cases=list(map(self.shared, found.cases)))
            checks = {check.name: self.lock_check(check, drawn[_owner(check)]) for check in suite.checks}
            return LockedQuestion(
                self.stored({owner: drawn[owner] for owner in sources}), checks, large=self.large.trees
            )
        except BrokenQuestion as error:
            broken = str(error)
        except Interrupted:
            broken = f"{suite.place}: the reference or a mistake ran out of time. Fix it, or write seconds=60."
        except Exception as error:
            broken = modules.explain(error, suite.place)
        return LockedQuestion(self.stored(drawn), {}, broken, large=self.large.trees)

    def shared(self, case: Case) -> Case:
        return {name: self.large.shared(tree) for name, tree in case.items()}

    def stored(self, drawn: dict[str, Drawn]) -> bytes:
        def named(case: Case) -> Case:
            return {name: self.large.named(tree) for name, tree in self.shared(case).items()}

        return _encode({owner: replace(each, cases=list(map(named, each.cases))) for owner, each in drawn.items()})

    def draw(self, owner: str, inputs: Inputs | None, kept: Drawn | None) -> Drawn:
        """Returns a strategy's cases, which are the kept ones unless it has changed."""
        if inputs is None:
            return Drawn("", [] if self.suite.pinned or self.suite.fixed else [{}], [], [])
        sources, mistakes = self.context.sources, self.suite.mistakes
        digest, data = sources.digests(inputs)
        # With no edit, only data outside the assignment can have changed, and only if its digest was taken.
        is_known_to_hold = kept and not self.context.is_edited and kept.data in ("", data)
        if kept and not is_known_to_hold and (kept.digest, kept.data) != (digest, data):
            kept = kept if (kept.digest, kept.data) in sources.older_digests(inputs) else None
        if kept is None or any(mistake.name not in kept.shrunk for mistake in mistakes):
            with drawing.favouring(sources.graph.code_of([self.suite.place, inputs.place, inputs.origin])):
                kept = self.completed(owner, inputs, kept)
        return Drawn(digest, kept.cases, kept.small, [mistake.name for mistake in mistakes], data)

    def completed(self, owner: str, inputs: Inputs, kept: Drawn | None) -> Drawn:
        """Draws what is lacking: the cases if none are kept, and the counterexamples of any new mistake."""
        seed = f"{self.context.settings.seed}/{self.suite.name}/{owner}"
        strategy = drawing.strategy_of(inputs, self.context.modules.support_names)
        checks = [check for check in self.suite.checks if _owner(check) == owner]
        cases = kept.cases if kept else drawing.draw(strategy, inputs.count, seed)
        if not kept and len(cases) < inputs.count:  # many were repeats
            del cases
            cases = drawing.draw(strategy, inputs.count, seed, 4 * drawing.OVERDRAW)
        weigh = self.weigher(checks[0], cases)
        kept = kept or Drawn("", cases, self.simple_cases(strategy, checks[0], seed, weigh), [])
        small = list(kept.small)
        for mistake in self.suite.mistakes:
            if mistake.name not in kept.shrunk:
                small += self.counterexamples(mistake, strategy, checks, kept, seed, weigh)
        return replace(kept, small=shortest_first(small))

    def weigher(self, check: Check, cases: list[Case]) -> Weigh:
        """Returns a function that gives a case's bytes, with its results' if one of these cases has a bulky result."""

        def with_results(case: Case) -> int:
            return byte_size(case) + byte_size(self.runner.run(self.suite.reference, check, [case])[0].replies)

        trials = self.runner.reference_trials(check, cases)
        return with_results if any(byte_size(trial.replies) > BULKY_BYTES for trial in trials) else byte_size

    def simple_cases(self, strategy: SearchStrategy[Case], check: Check, seed: str, weigh: Weigh) -> list[Case]:
        """Shrinks ahead of time, towards each of the simplest few results, so that no student waits for it."""
        results: list[list[Reply]] = []
        simplest, tried = [], []

        def result(case: Case) -> list[Reply]:
            return self.runner.run(self.suite.reference, check, [case])[0].replies

        def is_new(case: Case) -> bool:
            return result(case) not in results

        for number in range(NOVEL_RESULTS):
            met, along = drawing.shrink(strategy, is_new, f"{seed}/{number}", weigh)
            simplest += shortest_first(met)[:1]
            results += map(result, met[-1:])
            tried += along
        return simplest + shortest_first(tried)[:SMALL_CASES]

    def counterexamples(
        self,
        mistake: Mistake,
        strategy: SearchStrategy[Case],
        checks: Sequence[Check],
        drawn: Drawn,
        seed: str,
        weigh: Weigh,
    ) -> list[Case]:
        """Returns the smallest cases that show a mistake, unless the simplest cases already do."""
        for check in checks:
            if self.runner.fails(mistake.answer, check, drawn.small[:5]):
                break
            if self.runner.fails(mistake.answer, check, drawn.cases):
                met, _ = drawing.shrink(strategy, partial(self.shows, mistake, check), seed, weigh)
                return shortest_first(met)[:3]
        return []

    def shows(self, mistake: Mistake, check: Check, case: Case) -> bool:
        return self.runner.fails(mistake.answer, check, [case])

    def lock_check(self, check: Check, drawn: Drawn) -> LockedCheck:
        given = [*self.suite.pinned_for(check), *(self.suite.pinned_for(self.suite.checks[0]) if check.corner else ())]
        pinned = [self.shared(case_of(values, self.context.modules.support_names)) for values in given]
        pinned, cases, small = (self.corners.cases_for(check, some) for some in (pinned, drawn.cases, drawn.small))
        if not pinned and not cases:
            advice = "Pin one, or widen `when`." if check.corner else "The corner checks have taken them all."
            raise BrokenQuestion(f"{check.place}: `{check.title}` has no case. {advice}")
        scored = self.with_results(check, pinned + spread(cases, check.count or len(cases)))
        scored = replace(scored, expected=list(map(self.large.shared, scored.expected)))
        expected, mistakes = scored.replies(), {}
        for mistake in self.suite.mistakes:
            trials = list(self.runner.each_trial(mistake.answer, check, scored.inputs, expected))
            if first_failure(self.suite, trials, expected):
                mistakes[mistake.name] = _encode([list(map(_portable, trial.own_replies)) for trial in trials])
        groups = (scored.inputs, small) if check.function or self.suite.observation.needs_scene else ()
        made = [trial for cases in groups for trial in self.runner.run(self.suite.reference, check, cases)]
        operators = sorted(GUARDED_OPERATORS & {operator_of(call) for trial in made for call in trial.calls})
        reply_bytes = sum(len(encode_replies(trial.replies)) for trial in made[: len(scored.inputs)])
        spare = _encode(self.with_results(check, small))
        return LockedCheck(scored, spare, mistakes, operators, reply_bytes, *self.effects_of(made))

    def effects_of(self, trials: list[Trial]) -> tuple[int, list[str]]:
        """Returns the most that the reference printed in one run, and the files that its runs made or were given."""
        replies = (reply for trial in trials for reply in trial.replies)
        runs = [
            inert_value(each.value) for each in replies if isinstance(each, Returned) and tag_of(each.value) == "run"
        ]
        scenes = (scene for trial in trials for call in trial.calls if (scene := scene_of(call)))
        names = Counter(
            [*(name for run in runs for name in run.files), *(name for each in scenes for name in each.files or ())]
        )
        own = [name for name, _ in names.most_common(MOST_FILES) if not (self.context.modules.public / name).exists()]
        return max((len(run.output.encode()) for run in runs), default=0), sorted(own)

    def with_results(self, check: Check, cases: list[Case]) -> Cases:
        ordered = shortest_first(cases)
        return Cases(
            ordered, list(map(case_size, ordered)), list(map(stored_reply, self.runner.expected(check, ordered)))
        )


def _owner(check: Check) -> str:
    """Returns the name under which a check's strategy is kept: its own, or "" for the question's."""
    return check.name if check.inputs else ""


def _portable(reply: Reply) -> object:
    """Stores a reply without an exception's message, which may hold a path of the machine that drew it."""
    return stored_reply(Raised(reply.ancestry) if isinstance(reply, Raised) else reply)
