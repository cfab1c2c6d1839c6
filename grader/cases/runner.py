"""Runs a question's checks on the course's own code, in this process: the reference, a mistake or a mutant."""

import contextlib
import io
import traceback
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from types import TracebackType
from typing import Any

from grader.cases.case import BULKY_BYTES, are_bulky, case_literal
from grader.checks.cpu import cpu_limit
from grader.checks.dialogue import hold_here
from grader.checks.exceptions import counts_as
from grader.checks.failures import disagreement, first_failure
from grader.checks.line import ResultTooLarge
from grader.checks.rounds import in_groups, run_trials
from grader.checks.scripts import reply_text, script
from grader.checks.suite import Case, Check, CheckSuite
from grader.checks.trial import Trial
from grader.course.modules import CourseModules
from grader.model.settings import MB, Limits
from grader.wire.calls import Raised, Reply, TooLarge, WrongType
from grader.wire.tree import byte_size


class BrokenQuestion(Exception):
    """The reference fails its own question. The message has the file, the line and what to write."""


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Hides what the course's code prints or warns of."""
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield


class LocalRunner:
    """Runs one question's checks on trusted code, under the question's time limit."""

    def __init__(self, suite: CheckSuite, modules: CourseModules, limits: Limits) -> None:
        self.suite, self.modules, self.limits = suite, modules, limits
        self.seconds, self.byte_budget = suite.seconds or limits.question_seconds, int(limits.reply_mb * MB)

    def run(self, answer: Any, check: Check, cases: Sequence[Case]) -> list[Trial]:
        """Runs one check on an answer, and returns a trial for each case."""
        trials = [Trial(check, case) for case in cases]
        with quietly(), cpu_limit(self.seconds):
            self.fill_in(trials, answer, check, self.byte_budget)
        return trials

    def each_trial(
        self, answer: Any, check: Check, cases: Sequence[Case], expected: Sequence[object]
    ) -> Iterator[Trial]:
        """Yields the trials of `run`. If the expected results are bulky, each case runs only when it is asked for."""
        for some in ([case] for case in cases) if are_bulky(expected) else [cases]:
            yield from self.run(answer, check, some)

    def run_gradually(self, answer: Any, check: Check, cases: Sequence[Case]) -> list[Trial]:
        """Does as `run` does, under the same limits, in rounds that grow for as long as the results are small."""
        trials = [Trial(check, case) for case in cases]
        with quietly(), cpu_limit(self.seconds):
            for group in in_groups(trials):
                waiting, count, byte_budget = iter(group), 1, self.byte_budget
                while some := list(islice(waiting, count)):
                    self.fill_in(some, answer, check, byte_budget)
                    byte_budget -= (size := byte_size([trial.replies for trial in some]))
                    count = 1 if size > BULKY_BYTES else 4 * count
        return trials

    def fill_in(self, trials: list[Trial], answer: Any, check: Check, byte_budget: int) -> None:
        dialogue = run_trials(self.suite, trials, self.modules)
        hold_here(dialogue, answer, self.modules, byte_budget, _last_line, lambda: dict(check.uses))

    def reference_trials(self, check: Check, cases: Sequence[Case]) -> list[Trial]:
        """Runs one check on the reference. Raises BrokenQuestion if the reference fails it."""
        trials = (self.run if check.function else self.run_gradually)(self.suite.reference, check, cases)
        for trial in trials:
            if problem := self.problem(trial):
                call = script(self.suite.name, trial.calls, trial.replies).splitlines()
                if self.suite.observation.inputs:
                    raise BrokenQuestion(f"{problem} The case: {case_literal(trial.case)[:400]}")
                raise BrokenQuestion(f"{problem}{' The call: ' + call[-1][:400] if call else ''}")
        return trials

    def expected(self, check: Check, cases: Sequence[Case]) -> list[Reply]:
        """Returns the replies that a comparison asks for, and nothing for a property."""
        trials = self.reference_trials(check, cases)
        return [] if check.function else [self.asked_for(trial.replies[0]) for trial in trials]

    def fails(self, answer: Any, check: Check, cases: Sequence[Case]) -> bool:
        expected = self.expected(check, cases)
        return first_failure(self.suite, self.each_trial(answer, check, cases, expected), expected) is not None

    def asked_for(self, reply: Reply) -> Reply:
        """Widens the reference's exception to the class in `raises`, which is all that a student must match."""
        if not isinstance(reply, Raised):
            return reply
        names = [kind.__name__ for kind in self.suite.raises if counts_as(reply, kind.__name__)]
        return Raised([*names, reply.ancestry[0]][:1], reply.message)

    def problem(self, trial: Trial) -> str:
        """Says what is wrong with one of the reference's trials, or returns ""."""
        suite, check = self.suite, trial.check
        if trial.passed_a_list_back and not check.uses:
            fix = "Convert it first, as in student(np.asarray(result)) or student(tuple(result))."
            return f"{check.place}: `{check.name}` passes a result back, but in a check every sequence is a list. {fix}"
        if isinstance(trial.error, ResultTooLarge) or (not check.function and trial.replies == [TooLarge()]):
            return (
                f"{check.place}: the reference's results for `{check.name}` take more than {self.limits.reply_mb:g} MB "
                "over all its cases, or one contains itself. Raise `reply_mb` under [limits] in course.toml, or draw "
                "fewer or smaller cases."
            )
        if check.function:
            failure = trial.error and self.modules.explain(trial.error, check.place)
            return f"{failure} (the reference fails `{check.name}`)." if failure else ""
        reply = trial.replies[0]
        if isinstance(reply, WrongType):
            return (
                f"{suite.place}: the reference returns `{reply.type_name}`, which `returns` or `take` does not allow."
            )
        if isinstance(reply, Raised):
            if any(kind.__name__ in reply.ancestry for kind in suite.raises):
                return ""
            fix = f"Narrow `inputs`, or write raises={reply.ancestry[0]} if students must raise it."
            return f"{reply.traceback or suite.place}: the reference raised {reply_text(reply)}. {fix}"
        if finding := disagreement(suite, reply, reply):
            fix = "Return plain data without NaN, or write compare=False and add checks."
            return f"{suite.place}: nothing can agree with the reference's result. {finding} {fix}"
        return ""


def _last_line(trace: TracebackType | None) -> str:
    frames = [frame for frame in traceback.extract_tb(trace)[1:] if "site-packages" not in frame.filename]
    return f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else ""
