"""Judges an answer by a suite of checks: its score, its known mistakes and its smallest counterexample."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from itertools import zip_longest

import msgspec
from msgspec.structs import replace

from grader.cases.case import are_bulky, case_key, case_size
from grader.cases.lock import Cases, LockedQuestion, reply_from_stored
from grader.checks.behaviour import are_alike, behaviour_digest, is_constant, is_constant_but_for_corners
from grader.checks.dialogue import Dialogue, Round, hold_here
from grader.checks.failures import Failure, all_failures, first_failure
from grader.checks.observed_evidence import evidence_of
from grader.checks.rounds import run_trials
from grader.checks.suite import Case, Check, CheckSuite, Mistake
from grader.checks.trial import Allowance, Trial, object_in
from grader.course.modules import CourseModules
from grader.model.findings import Audience, Code, Finding
from grader.model.result import CheckResult, Picture, QuestionResult
from grader.model.settings import Limits
from grader.questions.base import Question, QuestionCode, QuestionJudge, Verdict, concealed, failed
from grader.questions.credit import with_credit
from grader.wire.calls import Observe, Reply, Returned, encode_calls
from grader.wire.decode import decode_replies, inert_value
from grader.wire.tree import Tree, byte_size

# A right result may take this many times the space of the reference's: one byte of an array can be a list of its own.
CONTAINER_FACTOR = 32
PRINTING_FACTOR = 8  # an answer that prints this many times more than the reference is taken to be in a loop
MOST_IMAGE_BYTES = 2**19
TrialsByCheck = dict[Check, list[Trial]]


class CheckedCode(Code):
    CONSTANT = Audience.STUDENT, "Your answer gives the same value for every input, so this check earns nothing."
    CONSTANT_OR_ERROR = (
        Audience.STUDENT,
        "Your answer either gives one fixed value or stops with an error, so this check earns nothing.",
    )
    CONSTANT_BUT_FOR_CORNERS = (
        Audience.STUDENT,
        "Apart from special cases, your answer gives the same value for every input, so this check earns nothing.",
    )
    CHECK_IS_BROKEN = Audience.TA, "The check fails on the reference. {reason}"


class CheckedJudge(QuestionJudge):
    uncaught_mistake_advice = "Add a pinned case that shows it."

    def __init__(
        self, question: Question, suite: CheckSuite, locked: LockedQuestion, modules: CourseModules, limits: Limits
    ) -> None:
        super().__init__(question, modules, limits)
        self.suite, self.locked, self.broken = suite, locked.checks, locked.broken
        self.reference_trials: dict[tuple[Check, bytes], Trial] = {}
        self.is_only_read &= all(check.function is None for check in suite.checks)
        self.has_images = suite.observation.plots and suite.reference is not None
        self.case_count = sum(len(check.scored.inputs) for check in self.locked.values())
        sizes = (each.reply_bytes or sum(map(byte_size, each.scored.expected)) for each in self.locked.values())
        self.byte_budget = max(self.byte_budget, CONTAINER_FACTOR * sum(sizes))

    @cached_property
    def expected(self) -> dict[Check, list[Reply]]:
        return {check: self.locked[check.name].scored.replies() for check in self.suite.checks}

    @cached_property
    def large_results(self) -> dict[Check, list[Reply]]:
        return {check: replies for check, replies in self.expected.items() if are_bulky(replies)}

    def blank_checks(self) -> list[CheckResult]:
        weights = sum(check.weight for check in self.suite.checks)
        shares = (
            (check, round(float(self.question.points * check.weight / weights), 6)) for check in self.suite.checks
        )
        return [CheckResult(check.name, check.title, "passed", points, "", None) for check, points in shares]

    def score(self, stops: Sequence[Failure] = (), one_at_a_time: bool = False) -> Dialogue[Verdict]:
        stopped = {stop.trial.check: stop for stop in stops}
        if first := stopped.get(self.suite.checks[0]):  # the other checks would only wait for the same again
            return Verdict(self.unanswered(first.status, *evidence_of(self.suite, first)))
        cases = {check: self.locked[check.name].scored.inputs for check in self.suite.checks if check not in stopped}
        trials = yield from self.run(cases, one_at_a_time, self.large_results)
        found = {check: first_failure(self.suite, trials[check], self.expected[check]) for check in cases}
        failures = {check: failure for check, failure in found.items() if failure}
        if fault := next(filter(None, map(self.fault_behind, failures.values())), None):
            return Verdict(self.unanswered("ungraded", QuestionCode.NOT_CHECKED.found()), fault=fault)
        everyone = [trial for some in trials.values() for trial in some]
        constant = bool(failures) and is_constant(everyone)
        returns_nothing = constant and any(trial.replies[:1] == [Returned(Tree(None))] for trial in everyone)
        has_raised = any(failure.raised for failure in failures.values())
        unearned = None
        if constant:
            unearned = CheckedCode.CONSTANT_OR_ERROR if has_raised else CheckedCode.CONSTANT
        elif self.suite.checks[0] in failures and is_constant_but_for_corners(trials):
            unearned = CheckedCode.CONSTANT_BUT_FOR_CORNERS
        results = self.check_results(trials, failures, stopped, unearned)
        for trial in everyone:
            trial.error = None  # a verdict is remembered, and a traceback holds on to every trial
        is_stateful = any(object_in(reply) for failure in failures.values() for reply in failure.trial.replies)
        return Verdict(
            self.summed(results),
            {check.name: failure for check, failure in failures.items()},
            is_stateful=is_stateful,
            is_constant=constant and not has_raised,  # a slip may stop all but one branch of a real attempt
            returns_nothing=returns_nothing,
        )

    def run(
        self,
        cases: Mapping[Check, Sequence[Case]],
        one_at_a_time: bool = False,
        large_results: Mapping[Check, list[Reply]] = {},
    ) -> Dialogue[TrialsByCheck]:
        trials = {}
        for check, some in cases.items():
            allowance = self.allowance_for(check)
            trials[check] = [
                Trial(check, case, allowance, result)
                for case, result in zip_longest(some, large_results.get(check, ()))
            ]
        everyone = [trial for some in trials.values() for trial in some]
        yield from run_trials(self.suite, everyone, self.modules, one_at_a_time)
        return trials

    def allowance_for(self, check: Check) -> Allowance:
        """Returns what an answer may do in a check. The students' checker has no lock to go by."""
        if self.suite.reference is None:
            return Allowance(self.operators_for(check))
        printed = PRINTING_FACTOR * max(locked.most_printed for locked in self.locked.values())
        absent = tuple(sorted({name for locked in self.locked.values() for name in locked.written}))
        return Allowance(self.operators_for(check), max(printed, int(self.limits.output_kb * 1024)), absent)

    def operators_for(self, check: Check) -> list[str] | None:
        """Returns what a check may do with a student's objects. A picture may do whatever some check does."""
        if check in self.suite.checks:
            return self.locked[check.name].operators
        return [name for locked in self.locked.values() for name in locked.operators or ()]

    def check_results(
        self,
        trials: TrialsByCheck,
        failures: dict[Check, Failure],
        stopped: dict[Check, Failure],
        unearned: Code | None,
    ) -> list[CheckResult]:
        """Returns each check's result, with the hint of a known mistake where the replies match one.

        `unearned` is the reason, if there is one, why the checks that pass earn nothing.
        """
        mistakes = [each for each in self.suite.mistakes if self.fits(each, trials, {*failures, *stopped})]
        results: list[CheckResult] = []
        for check, result in zip(self.suite.checks, self.blank_checks(), strict=True):
            if failure := failures.get(check):
                result = replace(self.illustrated(result, failure), behaviour=behaviour_digest(trials[check]))
                if mistake := next((each for each in mistakes if self.replies_match(each, check, trials[check])), None):
                    result = replace(result, mistake=mistake.name, hint=mistake.hint)
                if check.partial and not unearned:
                    wrong = sum(1 for _ in all_failures(self.suite, trials[check], self.expected[check]))
                    result = replace(result, earned=round(result.points * (1 - wrong / len(trials[check])), 6))
            elif check in stopped:
                result = self.illustrated(result, stopped[check])
            elif unearned:
                result = failed(result, "failed", unearned.found())
            if check.corner and result.status != "passed" and results[0].status == "passed":
                result = replace(result, hint=result.hint or check.corner.hint)
            results.append(result)
        shares = (self.share_kept(each, trials, {*failures, *stopped}) for each in mistakes)
        return with_credit(results, max(shares, default=0))

    def share_kept(self, mistake: Mistake, trials: TrialsByCheck, lost: set[Check]) -> float:
        """Returns a mistake's credit, less the corners and further comparisons that a second slip has lost.

        If the main check or a property went otherwise than for the mistake, the answer is wrong in its own way.
        """
        others = [each for each in lost if each not in trials or not self.replies_match(mistake, each, trials[each])]
        if not all(each.corner or (each.function is None and each is not self.suite.checks[0]) for each in others):
            return 0
        weights = sum(check.weight for check in self.suite.checks)
        return mistake.credit * (1 - sum(check.weight for check in others) / weights)

    def illustrated(self, result: CheckResult, failure: Failure) -> CheckResult:
        """Returns a check's result with a failure's reason and counterexample."""
        is_whole = failure.status not in ("timeout", "memory")
        shown = evidence_of(self.suite, failure, self.on_reference(failure.trial) if is_whole else None)
        return failed(result, failure.status, *shown)

    def on_reference(self, trial: Trial) -> Trial | None:
        """Returns a property's trial of the same case on the reference. Each is run once."""
        if trial.check.function is None or self.suite.reference is None:
            return None
        if (key := (trial.check, case_key(trial.case))) not in self.reference_trials:
            dialogue = self.run({trial.check: [trial.case]})
            (own,) = hold_here(
                dialogue, self.suite.reference, self.modules, self.byte_budget, answers=lambda: dict(trial.check.uses)
            )[trial.check]
            if own.error:  # the machine may be at fault, and recover
                return own
            self.reference_trials[key] = own
        return self.reference_trials[key]

    def fault_behind(self, failure: Failure) -> Finding | None:
        """Returns the course's fault, if a property that failed also fails on the reference."""
        trial = self.on_reference(failure.trial)
        reason = self.modules.explain(trial.error, trial.check.place) if trial and trial.error else ""
        return CheckedCode.CHECK_IS_BROKEN.found(reason=reason) if reason else None

    def fits(self, mistake: Mistake, trials: TrialsByCheck, lost: set[Check]) -> bool:
        """Says whether a mistake fails only checks that the student lost, and replies alike on the first of them."""
        fails = [check for check in self.suite.checks if mistake.name in self.locked[check.name].mistakes]
        is_possible = bool(fails) and fails[0] in trials and lost.issuperset(fails)
        return is_possible and self.replies_match(mistake, fails[0], trials[fails[0]])

    def replies_match(self, mistake: Mistake, check: Check, trials: list[Trial]) -> bool:
        """Says whether an answer replied as a known mistake does, on every case of a check that the mistake fails."""
        stored = self.locked[check.name].mistakes.get(mistake.name)
        if stored is None:
            return False
        pairs = zip(trials, msgspec.msgpack.decode(stored), strict=True)
        return all(
            are_alike(self.suite, trial.own_replies, list(map(reply_from_stored, some))) for trial, some in pairs
        )

    def explain(self, verdict: Verdict, unscored_only: bool) -> Dialogue[QuestionResult]:
        """Looks for a smaller failing case of each check, and draws one."""
        failures = {
            check: verdict.failures[check.name] for check in self.suite.checks if check.name in verdict.failures
        }
        spares = {check: self.spare_cases(failure, unscored_only) for check, failure in failures.items()}
        trials = yield from self.run({check: [case for case, _ in pairs] for check, pairs in spares.items()})
        start = concealed(verdict.result) if unscored_only else verdict.result
        results, has_picture = {result.name: result for result in start.checks}, False
        for check, failure in failures.items():
            smaller = first_failure(self.suite, trials[check], [reply for _, reply in spares[check] if reply])
            shown = smaller if smaller and smaller.status == failure.status else None if unscored_only else failure
            if shown is None:
                continue
            result = results[check.name] = self.illustrated(results[check.name], shown)
            if not has_picture and shown.status == "failed" and (picture := (yield from self.picture(shown.trial))):
                assert result.counterexample
                results[check.name] = replace(result, counterexample=replace(result.counterexample, picture=picture))
                has_picture = True
        return replace(verdict.result, checks=tuple(results.values()))

    def spare_cases(self, failure: Failure, unscored_only: bool) -> list[tuple[Case, Reply | None]]:
        """Returns the cases to try for a better counterexample, each with the reply that a comparison asks for."""
        small = msgspec.msgpack.decode(self.locked[failure.trial.check.name].small, type=Cases)
        replies: Sequence[Reply | None] = small.replies() or [None] * len(small.inputs)
        pairs = list(zip(small.inputs, replies, strict=True))
        if unscored_only:
            scored = {case_key(case) for locked in self.locked.values() for case in locked.scored.inputs}
            return [pair for pair in pairs if case_key(pair[0]) not in scored]
        size = case_size(failure.trial.case)
        return pairs[: sum(other < size for other in small.sizes)]

    def picture(self, failing: Trial) -> Dialogue[Picture | None]:
        draw = self.suite.draw
        if draw is None or not failing.case.keys() <= inspect.signature(draw).parameters.keys():
            return None
        check = Check("picture", "", self.suite.place, function=draw)
        (trial,) = (yield from self.run({check: [failing.case]}))[check]
        drawn = trial.returned
        return replace(drawn, layers=tuple(drawn.layers)) if isinstance(drawn, Picture) else None

    def images(self) -> Dialogue[tuple[bytes, ...]]:
        """Asks for a picture of what the answer draws in its first call of a case of middling size."""
        check = self.suite.checks[0]
        cases = self.locked[check.name].scored.inputs
        with closing(self.run({check: cases[len(cases) // 2 :][:1]})) as dialogue:
            call = next(dialogue).trials[0].calls[-1]
        if not isinstance(call, Observe) or not call.scene:
            return ()
        asked = replace(call, scene=replace(call.scene, is_for_picture=True))
        (reply,) = decode_replies((yield Round(encode_calls([asked]), 1, is_first=True)), 1)
        image = getattr(inert_value(reply.value), "value", None) if isinstance(reply, Returned) else None
        return (
            (image,) if type(image) is bytes and image.startswith(b"\x89PNG") and len(image) <= MOST_IMAGE_BYTES else ()
        )

    def audit(self) -> Iterator[str]:
        from grader.cases.audit import suite_problems
        from grader.cases.runner import LocalRunner

        return suite_problems(LocalRunner(self.suite, self.modules, self.limits), self.locked)
