"""Locks one question's checks. Cases are drawn again only where their strategy changed; results always are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import msgspec
from hypothesis.strategies import SearchStrategy

from grader.cases import drawing
from grader.cases.case import case_of, case_size, shortest_first, spread
from grader.cases.corners import Corners
from grader.cases.digests import StrategySources
from grader.cases.lock import Cases, Drawn, LockedCheck, LockedQuestion, stored_reply
from grader.cases.runner import BrokenQuestion, LocalRunner
from grader.checks.failures import first_failure
from grader.checks.line import GUARDED_OPERATORS, operator_of
from grader.checks.suite import Case, Check, CheckSuite, Inputs, Mistake
from grader.checks.trial import Trial
from grader.course.modules import CourseModules
from grader.guest.calls import Interrupted
from grader.model.settings import Settings
from grader.wire.calls import Raised, Reply, Returned, encode_replies, scene_of
from grader.wire.decode import inert_value
from grader.wire.tree import tag_of

SMALL_CASES = 40
NOVEL_RESULTS = 3
MOST_FILES = 20  # whose stale copies are taken out of a student's folder
_encode = msgspec.msgpack.encode


@dataclass(frozen=True)
class LockContext:
    """What locking any question of an assignment needs."""

    settings: Settings
    modules: CourseModules
    sources: StrategySources
    is_edited: bool  # the assignment's files have changed since the last lock


class SuiteLocker:
    def __init__(self, suite: CheckSuite, context: LockContext) -> None:
        self.suite, self.context = suite, context
        self.runner = LocalRunner(suite, context.modules, context.settings.limits)

    @cached_property
    def corners(self) -> Corners:
        return Corners(self.suite, self.context.modules)

    def lock(self, earlier: LockedQuestion | None) -> LockedQuestion:
        """Returns the question's part of the lock. If the reference fails, that part only says why."""
        suite, modules = self.suite, self.context.modules
        drawn = msgspec.msgpack.decode(earlier.drawn, type=dict[str, Drawn]) if earlier else {}
        modules.activate()
        try:
            sources = {_owner(check): check.inputs or suite.inputs for check in suite.checks}
            for owner, inputs in sources.items():
                with modules.in_folder():
                    drawn[owner] = self.draw(owner, inputs, drawn.get(owner))
            checks = {check.name: self.lock_check(check, drawn[_owner(check)]) for check in suite.checks}
            return LockedQuestion(_encode({owner: drawn[owner] for owner in sources}), checks)
        except BrokenQuestion as error:
            broken = str(error)
        except Interrupted:
            broken = f"{suite.place}: the reference or a mistake ran out of time. Fix it, or write seconds=60."
        except Exception as error:
            broken = modules.explain(error, suite.place)
        return LockedQuestion(_encode(drawn), {}, broken)

    def draw(self, owner: str, inputs: Inputs | None, kept: Drawn | None) -> Drawn:
        """Returns a strategy's cases, which are the kept ones unless it has changed."""
        if inputs is None:
            return Drawn("", [] if self.suite.pinned or self.suite.fixed else [{}], [], [])
        digest, data = self.context.sources.digests(inputs)
        seed = f"{self.context.settings.seed}/{self.suite.name}/{owner}"
        strategy = drawing.strategy_of(inputs, self.context.modules.support_names)
        checks = [check for check in self.suite.checks if _owner(check) == owner]
        # With no edit, only data outside the assignment can have changed, and only if its digest was taken.
        is_known_to_hold = kept and not self.context.is_edited and kept.data in ("", data)
        if kept is None or not (is_known_to_hold or (kept.digest, kept.data) == (digest, data)):
            cases = drawing.draw(strategy, inputs.count, seed)
            if len(cases) < inputs.count:  # many were repeats
                cases = drawing.draw(strategy, inputs.count, seed, 4 * drawing.OVERDRAW)
            self.runner.expected(checks[0], cases)
            kept = Drawn(digest, cases, self.simple_cases(strategy, checks[0], seed), [])
        small = list(kept.small)
        for mistake in self.suite.mistakes:
            if mistake.name not in kept.shrunk:
                small += self.counterexamples(mistake, strategy, checks, kept, seed)
        return Drawn(digest, kept.cases, shortest_first(small), [mistake.name for mistake in self.suite.mistakes], data)

    def simple_cases(self, strategy: SearchStrategy[Case], check: Check, seed: str) -> list[Case]:
        """Shrinks ahead of time, towards each of the simplest few results, so that no student waits for it."""
        results: list[list[Reply]] = []
        simplest, tried = [], []

        def result(case: Case) -> list[Reply]:
            return self.runner.run(self.suite.reference, check, [case])[0].replies

        def is_new(case: Case) -> bool:
            return result(case) not in results

        for number in range(NOVEL_RESULTS):
            met, along = drawing.shrink(strategy, is_new, f"{seed}/{number}")
            simplest += shortest_first(met)[:1]
            results += map(result, met[-1:])
            tried += along
        return simplest + shortest_first(tried)[:SMALL_CASES]

    def counterexamples(
        self, mistake: Mistake, strategy: SearchStrategy[Case], checks: Sequence[Check], drawn: Drawn, seed: str
    ) -> list[Case]:
        """Returns the smallest cases that show a mistake, unless the simplest cases already do."""
        for check in checks:
            if self.runner.fails(mistake.answer, check, drawn.small[:5]):
                break
            if self.runner.fails(mistake.answer, check, drawn.cases):
                met, _ = drawing.shrink(strategy, partial(self.shows, mistake, check), seed)
                return shortest_first(met)[:3]
        return []

    def shows(self, mistake: Mistake, check: Check, case: Case) -> bool:
        return self.runner.fails(mistake.answer, check, [case])

    def lock_check(self, check: Check, drawn: Drawn) -> LockedCheck:
        given = [*self.suite.pinned_for(check), *(self.suite.pinned_for(self.suite.checks[0]) if check.corner else ())]
        pinned = [case_of(values, self.context.modules.support_names) for values in given]
        pinned, cases, small = (self.corners.cases_for(check, some) for some in (pinned, drawn.cases, drawn.small))
        if not pinned and not cases:
            advice = "Pin one, or widen `when`." if check.corner else "The corner checks have taken them all."
            raise BrokenQuestion(f"{check.place}: `{check.title}` has no case. {advice}")
        scored = self.with_results(check, pinned + spread(cases, check.count or len(cases)))
        expected, mistakes = scored.replies(), {}
        for mistake in self.suite.mistakes:
            trials = self.runner.run(mistake.answer, check, scored.inputs)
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
