"""Runs trials against an answer that lives in another process, with one message a round.

Each check runs on all its cases at once. A case pauses at its next call, the paused calls go out together, and the
cases go on with their replies.
"""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

from greenlet import GreenletExit, getcurrent, greenlet

from grader.checks.cpu import cpu_limit
from grader.checks.dialogue import Dialogue, Round
from grader.checks.line import Line
from grader.checks.proxy import Proxy, Student
from grader.checks.suite import Case, CheckSuite
from grader.checks.trial import Trial, scene_for
from grader.course.modules import CourseModules
from grader.guest.calls import Interrupted
from grader.wire.calls import CallAnswer, CalledBack, ReadAnswer, encode_calls, unwrapped
from grader.wire.decode import Decoder, Malformed, Opaque, decode_replies
from grader.wire.tree import byte_size

CHECK_SECONDS = 10  # of the judge's own time, for one round of one question
GROUP_BYTES = 2**22  # of inputs and results that travel together; both sides make several copies of a message


class _PropertyRun:
    """One trial of a property, running in a greenlet of its own."""

    def __init__(self, trial: Trial, suite: CheckSuite, modules: CourseModules, lent: list[object]) -> None:
        self.trial, self.line = trial, Line(trial, suite.observation, modules, lent, Proxy)
        self.greenlet = greenlet(self.run)
        self.greenlet.line = self.line  # for `run`
        self.is_finished = False

    def run(self) -> None:
        trial, decoder = self.trial, Decoder(Opaque, self.line.modules.support.__getitem__)
        assert trial.check.function
        try:
            inputs = {name: decoder.decode(tree) for name, tree in trial.case.items()}
            others = [Student(self.line, name) for name in trial.check.uses]
            trial.returned = trial.check.function(self.subject(), *others, **inputs)
        except (KeyboardInterrupt, Interrupted, GreenletExit):
            raise
        except BaseException as error:
            if type(error).__name__ != "UnsatisfiedAssumption":  # Hypothesis's `assume` passes over a case
                trial.error = error
        self.is_finished = True

    def subject(self) -> Any:
        """Returns what the check takes as `student`: a variable's value, or else what stands for the answer."""
        line = self.line
        if not line.observation.is_variable:
            return Student(line)
        if not line.scene:
            return line.act(ReadAnswer())
        done = line.run(lambda: line.act(ReadAnswer()), line.scene)
        return done.plots[0] if len(done.plots) == 1 else done.plots or done.value

    def abandon(self) -> None:
        """Unwinds a check that will get no reply. A paused greenlet is never collected as garbage."""
        if self.greenlet:
            self.greenlet.parent = getcurrent()
            self.greenlet.throw()


def run_trials(
    suite: CheckSuite, trials: Sequence[Trial], modules: CourseModules, one_at_a_time: bool = False
) -> Dialogue[None]:
    """Fills in the trials. A comparison only makes its one call; a property ends with its error, if it has one.

    With `one_at_a_time`, each case ends before the next begins, at the price of a round for every call.
    """
    if compared := [trial for trial in trials if trial.check.function is None]:
        _begin_comparisons(suite, compared)
    lent: list[object] = []
    runs = {trial: _PropertyRun(trial, suite, modules, lent) for trial in trials if trial.check.function}
    seconds, is_first = CHECK_SECONDS + (suite.seconds or 0), True
    try:
        for waiting in ([trial] for trial in trials) if one_at_a_time else in_groups(trials):
            batch = waiting
            while True:
                _resume([runs[trial] for trial in batch if trial in runs], modules, seconds)
                waiting = [trial for trial in waiting if len(trial.calls) > len(trial.replies) and not trial.error]
                if not waiting:
                    break
                # A call that may call back has the child to itself until it returns.
                lender = next((runs[t] for t in waiting if t in runs and runs[t].line.has_lent), None) if lent else None
                batch = [lender.trial] if lender else waiting
                yield from _exchange(batch, is_first, lender.line if lender else None)
                is_first = False
    finally:
        for run in runs.values():
            run.abandon()


def in_groups(trials: Sequence[Trial]) -> Iterator[list[Trial]]:
    """Yields the trials all together, unless their inputs or results are large."""
    group, size = list[Trial](), 0
    for trial in trials:
        group.append(trial)
        if (size := size + byte_size(trial.case) + byte_size(trial.large_result)) > GROUP_BYTES:
            yield group
            group, size = [], 0
    yield group


def _resume(runs: list[_PropertyRun], modules: CourseModules, seconds: float) -> None:
    """Runs each property until its next call or its end. If that takes too long, those that are unfinished fail."""
    if not runs:
        return
    modules.activate()
    try:
        with cpu_limit(seconds), modules.in_folder():
            for run in runs:
                run.greenlet.switch()
    except Interrupted as error:
        for run in runs:
            if not run.is_finished:
                run.trial.error = error


def _exchange(trials: list[Trial], is_first: bool, lender: Line | None) -> Dialogue[None]:
    """Sends these trials' latest calls as one round, and gives each its reply."""
    senders, places = _without_repeats(trials)
    calls = encode_calls([trial.calls[-1] for trial in senders])
    data = yield Round(calls, len(senders), is_first, bool(lender), bool(lender and lender.callbacks_running), senders)
    replies = decode_replies(data, len(senders))
    if not lender and any(type(reply) is CalledBack for reply in replies):
        raise Malformed("a callback, where nothing was lent")
    for trial, place in zip(trials, places, strict=True):
        reply, known = replies[place], trial.large_result
        trial.replies.append(known if known and known == reply else reply)  # so that one copy is held


def _without_repeats(trials: list[Trial]) -> tuple[list[Trial], list[int]]:
    """Returns the trials whose calls must be sent, and each trial's place among them.

    If a check makes the same call as a comparison, it runs once and both use the result. A variable is read once.
    """
    if len(trials) == 1:
        return trials, [0]
    senders: list[Trial] = []
    places, compared = [], dict[bytes, int]()
    for trial in trials:
        call = encode_calls(trial.calls[-1:])
        places.append(compared.get(call, len(senders)))
        if call not in compared:
            if trial.check.function is None or type(unwrapped(trial.calls[-1])) is ReadAnswer:
                compared[call] = len(senders)
            senders.append(trial)
    return senders, places


def _begin_comparisons(suite: CheckSuite, trials: list[Trial]) -> None:
    """Gives each trial of a comparison its one call."""
    observation = suite.observation
    signature = inspect.Signature() if observation.is_variable else inspect.signature(suite.reference)
    positional = [each.name for each in signature.parameters.values() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    for trial in trials:
        arguments = suite.arguments_in(trial.case) if observation.inputs else trial.case
        call = ReadAnswer() if observation.is_variable else _comparison_call(signature, positional, arguments)
        trial.calls.append(observation.wrap(call, scene_for(trial, observation)))


def _comparison_call(signature: inspect.Signature, positional: list[str], case: Case) -> CallAnswer:
    """Passes the inputs by position where it can, so that a student may rename a parameter."""
    if case.keys() == set(positional):
        return CallAnswer([case[name] for name in positional])
    bound = signature.bind(**case)
    return CallAnswer(list(bound.args), bound.kwargs)
