"""From the replies to one question to its score, its named mistakes and its smallest counterexample."""

import inspect
import math
import zlib
from dataclasses import dataclass
from types import ModuleType

import msgspec
from msgspec.structs import replace

from grader.course.api import Check, Code, Mistake, Question, Value
from grader.course.lock import Cases, LockedQuestion
from grader.course.reference import explain
from grader.inside.codec import Tree
from grader.judge.compare import normal
from grader.judge.expectations import build, leaves
from grader.judge.outcome import Failure, disagreement, first_failure
from grader.judge.proxy import Trial, is_handle, is_raised, is_value
from grader.judge.rounds import Talk, converse_here, local_caller, play
from grader.judge.values import PUBLIC_TITLE, TITLES, judge_value
from grader.model.result import CheckResult, Picture, QuestionResult, Status

CONSTANT = "Your answer gives the same value for every input, so this check earns nothing."


@dataclass(frozen=True, eq=False)
class Verdict:
    result: QuestionResult
    failures: dict[str, tuple[Failure, int]]  # by check, with the size of the case, where a smaller one may exist
    fault: str = ""
    stateful: bool = False  # a failing case used an object of the student's


@dataclass(frozen=True, eq=False)
class Examiner:
    question: Question
    locked: LockedQuestion
    support: dict[str, ModuleType]
    room: int  # for replies

    @property
    def checks(self) -> list[Check]:
        return self.question.checks if isinstance(self.question, Code) else []

    def blank(self, check: Check, status: Status, message: str = "") -> CheckResult:
        worth = self.question.points * check.weight / sum(other.weight for other in self.checks)
        return CheckResult(check.name, check.title, status, round(worth, 6), message, None)

    def summed(self, checks: list[CheckResult]) -> QuestionResult:
        question, lost = self.question, sum(check.points for check in checks if check.status != "passed")
        earned = round(question.points - lost, 6) if any(check.status == "passed" for check in checks) else 0
        score = None if any(check.status == "ungraded" for check in checks) else float(earned)
        return QuestionResult(question.name, question.exercise, score, float(question.points), tuple(checks))

    def unanswered(self, status: Status, message: str, **details: object) -> QuestionResult:
        """Every check ends the same way, with the details on the first."""
        question = self.question
        checks = [self.blank(check, status, message) for check in self.checks]
        marked = isinstance(question, Value) and question.kind == "written" and question.answer is not None
        if isinstance(question, Value):
            title = PUBLIC_TITLE if question.answer is None else TITLES[question.kind]
            checks = [CheckResult("written" if marked else "value", title, status, question.points, message, None)]
        checks[0] = replace(checks[0], **details)
        return replace(self.summed(checks), written="" if marked else None)

    def score(self, lost: dict[str, CheckResult], apart: bool = False) -> Talk[Verdict]:
        """`lost` holds the checks that ended an earlier child; they are not run again."""
        question = self.question
        if isinstance(question, Value):
            return Verdict((yield from judge_value(question)), {})
        assert isinstance(question, Code)
        scored = {check: self.locked.checks[check.name].scored for check in self.checks if check.name not in lost}
        trials = yield from self.trials({check: cases.inputs for check, cases in scored.items()}, apart)
        found = {check: first_failure(question, trials[check], cases.expected) for check, cases in scored.items()}
        failures = {check: failure for check, failure in found.items() if failure}
        if fault := next(filter(None, map(self.fault_of, failures.values())), ""):
            return Verdict(self.unanswered("ungraded", "The grader could not check this."), {}, fault)
        constant = failures and _is_constant([trial for some in trials.values() for trial in some])
        fitting = [m for m in question.mistakes if self.fits(m, trials, {*lost, *(check.name for check in failures)})]
        results = []
        for check in self.checks:
            if failure := failures.get(check):
                result = replace(self.blank(check, failure.status), behaviour=_behaviour(trials[check]))
                if mistake := next((m for m in fitting if self.gave(m, check, trials[check])), None):
                    result = replace(result, mistake=mistake.name, hint=mistake.hint)
                results.append(self.illustrated(result, failure))
            else:
                unearned = self.blank(check, "failed", CONSTANT) if constant else None
                results.append(lost.get(check.name) or unearned or self.blank(check, "passed"))
        sizes = {c.name: (f, scored[c].sizes[trials[c].index(f.trial)]) for c, f in failures.items()}
        for failure in failures.values():
            failure.trial.error = None  # a verdict is remembered, and a traceback holds on to every trial
        stateful = any(is_handle(reply) for failure in failures.values() for reply in failure.trial.replies)
        return Verdict(self.summed(results), sizes, stateful=stateful)

    def trials(self, cases: dict[Check, list[dict[str, Tree]]], apart: bool = False) -> Talk[dict[Check, list[Trial]]]:
        assert isinstance(self.question, Code)
        trials = {}
        for check, some in cases.items():
            operators = self.operators(check)
            trials[check] = [Trial(check, case, operators=operators) for case in some]
        yield from play(self.question, [trial for some in trials.values() for trial in some], self.support, apart)
        return trials

    def operators(self, check: Check) -> list[str] | None:
        """A picture, which is no check of the lock's, may do with an object whatever some check does."""
        if check in self.checks:
            return self.locked.checks[check.name].operators
        return [name for locked in self.locked.checks.values() for name in locked.operators or ()]

    def illustrated(self, result: CheckResult, failure: Failure) -> CheckResult:
        assert isinstance(self.question, Code)
        return replace(result, message=failure.message, counterexample=failure.counterexample(self.question))

    def fault_of(self, failure: Failure) -> str:
        """A property that fails on the reference too, here and now, is broken."""
        check = failure.trial.check
        if check.function is None or self.question.answer is None:
            return ""
        talk = self.trials({check: [failure.trial.case]})
        (trial,) = converse_here(talk, local_caller(self.question.answer, self.support), self.room)[check]
        return f"The check fails on the reference. {explain(trial.error, check.place)}" if trial.error else ""

    def fits(self, mistake: Mistake, trials: dict[Check, list[Trial]], failed: set[str]) -> bool:
        """It fails no check that the student passed, and gave the student's replies on the first that it fails."""
        fails = [check for check in self.checks if mistake.name in self.locked.checks[check.name].mistakes]
        possible = fails and fails[0] in trials and all(check.name in failed for check in fails)
        return bool(possible) and self.gave(mistake, fails[0], trials[fails[0]])

    def gave(self, mistake: Mistake, check: Check, trials: list[Trial]) -> bool:
        stored = self.locked.checks[check.name].mistakes.get(mistake.name)
        if stored is None:
            return False
        pairs = zip(trials, msgspec.msgpack.decode(stored), strict=True)
        return all(self.alike(trial.replies, replies) for trial, replies in pairs)

    def alike(self, ours: list[Tree], theirs: list[Tree]) -> bool:
        assert isinstance(self.question, Code)
        question = self.question
        return len(ours) == len(theirs) and all(
            one == other or _same_slip(one, other) or not disagreement(question, one, other)
            for one, other in zip(ours, theirs, strict=True)
        )

    def explain(self, verdict: Verdict) -> Talk[QuestionResult]:
        """Looks for smaller failing cases, and draws one. Statuses and the score stay as they are."""
        question = self.question
        assert isinstance(question, Code)
        failures = {check: verdict.failures[check.name] for check in self.checks if check.name in verdict.failures}
        small = {check: msgspec.msgpack.decode(self.locked.checks[check.name].small, type=Cases) for check in failures}
        shorter = {c: small[c].inputs[: sum(size < failures[c][1] for size in small[c].sizes)] for c in failures}
        trials = yield from self.trials(shorter)
        results, drawn = {result.name: result for result in verdict.result.checks}, False
        for check, (failure, _) in failures.items():
            smaller = first_failure(question, trials[check], small[check].expected)
            failure = smaller if smaller and smaller.status == failure.status else failure
            result = results[check.name] = self.illustrated(results[check.name], failure)
            if not drawn and failure.status == "failed" and (picture := (yield from self.picture(failure.trial))):
                assert result.counterexample
                results[check.name] = replace(result, counterexample=replace(result.counterexample, picture=picture))
                drawn = True
        return replace(verdict.result, checks=tuple(results.values()))

    def picture(self, failed: Trial) -> Talk[Picture | None]:
        assert isinstance(self.question, Code)
        draw = self.question.draw
        if draw is None or not failed.case.keys() <= inspect.signature(draw).parameters.keys():
            return None
        check = Check("picture", "", 1, draw, None, None, (), self.question.place)
        (trial,) = (yield from self.trials({check: [failed.case]}))[check]
        drawn = trial.returned
        return replace(drawn, layers=tuple(drawn.layers)) if isinstance(drawn, Picture) else None


def _same_slip(one: Tree, other: Tree) -> bool:
    """Objects cannot be told apart; and where `math` raises, NumPy gives NaN or infinity."""
    undefined = [type(reply) is float and not math.isfinite(reply) for reply in (one, other)]
    if any(undefined):
        return all(undefined) or is_raised(one) or is_raised(other)
    return is_handle(one) and is_handle(other)


def _is_constant(trials: list[Trial]) -> bool:
    """Always one value, or values made of one number however long they are."""
    replies = [reply for trial in trials for reply in trial.replies if is_value(reply) and not is_handle(reply)]
    parts = (leaf for reply in replies for leaf in leaves(normal(build(reply))))
    first = next(parts, None)
    return bool(replies) and (all(reply == replies[0] for reply in replies) or all(leaf == first for leaf in parts))


def _behaviour(trials: list[Trial]) -> str:
    """Equal for replies that agree to five digits, whatever their containers."""
    words = []
    for reply in (reply for trial in trials for reply in trial.replies):
        if is_value(reply):
            values = leaves(normal(build(reply), whole=True))
            words += [
                f"{leaf:.5g}" if type(leaf) is float else f"{leaf:x}" if type(leaf) is int else str(leaf)
                for leaf in values
            ]
        else:
            words.append(reply[1][0] if is_raised(reply) else reply[0])
    return f"{zlib.crc32(' '.join(words).encode(errors='replace')):08x}"
