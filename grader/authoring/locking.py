"""Bringing a lock up to date. Cases are drawn again only where their strategy changed; results always are."""

import contextlib
import io
import sys
import traceback
import warnings
from collections.abc import Iterator
from typing import Any

import msgspec

from grader.authoring import drawing
from grader.authoring.digests import Strategies
from grader.course.api import Check, Code, CourseError, Inputs, Mistake
from grader.course.lock import FORMAT, Cases, Drawn, Lock, LockedCheck, LockedQuestion, write_lock
from grader.course.reference import Reference, explain
from grader.inside.calls import Interrupted
from grader.inside.codec import Tree
from grader.judge import describe
from grader.judge.outcome import disagreement, first_failure
from grader.judge.proxy import OPERATORS, Case, Trial, is_raised
from grader.judge.rounds import converse_here, cpu_limit, local_caller, play
from grader.model.settings import MB

SMALL_CASES = 40
NOVEL_RESULTS = 3
_encode = msgspec.msgpack.encode


def relock(reference: Reference, old: Lock | None) -> Lock:
    assignment = reference.assignment
    print(f"Updating the lock of {assignment.name}, since its files have changed.", file=sys.stderr)
    digest, strategies, questions = assignment.files_digest(), Strategies(assignment), {}
    for question in reference.questions:
        if isinstance(question, Code):
            before = old and old.questions.get(question.name)
            kept = msgspec.msgpack.decode(before.drawn, type=dict[str, Drawn]) if before else {}
            questions[question.name] = Locker(reference, question).lock(strategies, kept)
    lock = Lock(FORMAT, digest, questions)
    write_lock(assignment, lock)
    return lock


def size(case: Case) -> int:
    return sum(len(describe.code(tree)) for tree in case.values())


def shortest_first(cases: list[Case]) -> list[Case]:
    return sorted({drawing.key(case): case for case in cases}.values(), key=size)


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield


class Locker:
    """Runs the course's own code, in this process."""

    def __init__(self, reference: Reference, question: Code) -> None:
        self.question, self.support, self.settings = question, reference.support, reference.assignment.settings

    def run(self, answer: Any, check: Check, cases: list[Case]) -> list[Trial]:
        trials, limits = [Trial(check, case) for case in cases], self.settings.limits
        with quietly(), cpu_limit(self.question.seconds or limits.question_seconds):
            talk = play(self.question, trials, self.support)
            converse_here(talk, local_caller(answer, self.support, _last_line), int(limits.reply_mb * MB))
        return trials

    def expected(self, check: Check, cases: list[Case]) -> list[Tree]:
        """The reference's replies to a comparison; nothing for a property. CourseError if it fails either."""
        trials = self.run(self.question.answer, check, cases)
        for trial in trials:
            if problem := self.problem(trial):
                call = describe.script(self.question.name, trial.calls, trial.replies, []).splitlines()
                raise CourseError(f"{problem}{' The call: ' + call[-1][:400] if call else ''}")
        return [] if check.function else [trial.replies[0] for trial in trials]

    def problem(self, trial: Trial) -> str:
        question, check = self.question, trial.check
        if trial.retyped:
            fix = "Convert it first, as in student(np.asarray(result)) or student(tuple(result))."
            return f"{check.place}: `{check.name}` passes a result back, but in a check every sequence is a list. {fix}"
        if check.function:
            return f"{explain(trial.error, check.place)} (the reference fails `{check.name}`)." if trial.error else ""
        reply = trial.replies[0]
        if is_raised(reply):
            if any(kind.__name__ in reply[1] for kind in question.raises):
                reply[1], reply[3] = [next(k.__name__ for k in question.raises if k.__name__ in reply[1])], ""
                return ""
            fix = f"Narrow `inputs`, or write raises={reply[1][0]} if students must raise it."
            return f"{reply[3] or question.place}: the reference raised {describe.reply_text(reply)}. {fix}"
        if message := disagreement(question, reply, reply):
            fix = "Return plain data without NaN, or write compare=False and add checks."
            return f"{question.place}: nothing can agree with the reference's result. {message} {fix}"
        return ""

    def fails(self, answer: Any, check: Check, cases: list[Case]) -> bool:
        expected = self.expected(check, cases)
        return first_failure(self.question, self.run(answer, check, cases), expected) is not None

    def owner(self, check: Check) -> str:
        return check.name if check.inputs else ""

    def lock(self, strategies: Strategies, kept: dict[str, Drawn]) -> LockedQuestion:
        question, drawn = self.question, dict(kept)
        try:
            sources = {self.owner(check): check.inputs or question.inputs for check in question.checks}
            for owner, inputs in sources.items():
                drawn[owner] = self.draw(owner, inputs, strategies, kept.get(owner))
            checks = {check.name: self.lock_check(check, drawn[self.owner(check)]) for check in question.checks}
            return LockedQuestion(_encode({owner: drawn[owner] for owner in sources}), checks)
        except CourseError as error:
            broken = str(error) if ", line " in str(error) else f"{question.place}: {error}"
        except Interrupted:
            broken = f"{question.place}: the reference or a mistake ran out of time. Fix it, or write seconds=60."
        except Exception as error:
            broken = explain(error, question.place)
        return LockedQuestion(_encode(drawn), {}, broken)

    def draw(self, owner: str, inputs: Inputs | None, strategies: Strategies, kept: Drawn | None) -> Drawn:
        if inputs is None:
            return Drawn("", [] if self.question.pinned else [{}], [], [])
        digest, seed = strategies.digest(inputs), f"{self.settings.seed}/{self.question.name}/{owner}"
        strategy = drawing.strategy_of(inputs, self.support)
        checks = [check for check in self.question.checks if self.owner(check) == owner]
        if kept is None or kept.digest != digest:
            cases = drawing.draw(strategy, inputs.count, seed)
            if len(cases) < inputs.count:  # many were repeats
                cases = drawing.draw(strategy, inputs.count, seed, 4 * drawing.OVERDRAW)
            self.expected(checks[0], cases)
            kept = Drawn(digest, cases, self.simple_cases(strategy, checks[0], seed), [])
        small = list(kept.small)
        for mistake in self.question.mistakes:
            if mistake.name not in kept.shrunk:
                small += self.counterexamples(mistake, strategy, checks, kept, seed)
        return Drawn(digest, kept.cases, shortest_first(small), [mistake.name for mistake in self.question.mistakes])

    def simple_cases(self, strategy: Any, check: Check, seed: str) -> list[Case]:
        """Shrinks ahead of time, towards each of the simplest few results, so that no student waits for it."""
        results: list[Any] = []
        simplest, tried = [], []

        def result(case: Case) -> Any:
            return self.run(self.question.answer, check, [case])[0].replies

        def is_new(case: Case) -> bool:
            return result(case) not in results

        for number in range(NOVEL_RESULTS):
            met, along = drawing.shrink(strategy, is_new, f"{seed}/{number}")
            simplest += shortest_first(met)[:1]
            results += map(result, met[-1:])
            tried += along
        return simplest + shortest_first(tried)[:SMALL_CASES]

    def counterexamples(
        self, mistake: Mistake, strategy: Any, checks: list[Check], drawn: Drawn, seed: str
    ) -> list[Case]:
        for check in checks:
            if self.fails(mistake.answer, check, drawn.small[:5]):
                break
            if self.fails(mistake.answer, check, drawn.cases):
                met, _ = drawing.shrink(strategy, lambda case, c=check: self.fails(mistake.answer, c, [case]), seed)  # type: ignore[misc]
                return shortest_first(met)[:3]
        return []

    def lock_check(self, check: Check, drawn: Drawn) -> LockedCheck:
        pinned = [drawing.case_of(values, self.support) for values in self.question.pinned_for(check)]
        scored = self.cases(check, pinned + drawing.spread(drawn.cases, check.count or len(drawn.cases)))
        mistakes = {}
        for mistake in self.question.mistakes:
            trials = self.run(mistake.answer, check, scored.inputs)
            if first_failure(self.question, trials, scored.expected):
                mistakes[mistake.name] = _encode([list(map(_portable, trial.replies)) for trial in trials])
        made = self.run(self.question.answer, check, scored.inputs + drawn.small) if check.function else []
        operators = sorted(OPERATORS & {call[0] for trial in made for call in trial.calls})
        return LockedCheck(scored, _encode(self.cases(check, drawn.small)), mistakes, operators)

    def cases(self, check: Check, cases: list[Case]) -> Cases:
        ordered = shortest_first(cases)
        return Cases(ordered, [size(case) for case in ordered], self.expected(check, ordered))


def _last_line(trace: Any) -> str:
    frames = [frame for frame in traceback.extract_tb(trace)[1:] if "site-packages" not in frame.filename]
    return f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else ""


def _portable(reply: Tree) -> Tree:
    """Without the path of the machine that drew it."""
    return [*reply[:2], "", ""] if is_raised(reply) else reply
