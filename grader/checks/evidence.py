"""Makes what a student is shown of a failing case, so that every word of it is true.

"Expected" is always the reference's own result for the call shown. A property compares whatever its author chose, such
as two of the student's results, so what it expected is put into words instead.
"""

import inspect
from itertools import takewhile

from grader.checks.failures import Compared, Failure, disagreement
from grader.checks.findings import CheckCode
from grader.checks.scripts import call_texts, clipped, reply_text, script
from grader.checks.suite import CheckSuite
from grader.checks.trial import Trial
from grader.checks.values_shown import ShownValues, values_shown
from grader.model.findings import Audience, Code, Finding
from grader.model.result import Counterexample
from grader.wire import calls as wire
from grader.wire.calls import CalledBack, Reply, Returned
from grader.wire.tree import tag_of

MAX_QUOTED = 70  # characters of a call or a value in a sentence
_CALLS = (wire.CallAnswer, wire.CallObject)
_ABOUT_TYPE = (CheckCode.NO_RETURN, CheckCode.OBJECT_FOR_DATA)


class EvidenceCode(Code):
    SHOULD_AGREE = Audience.STUDENT, "Two things should have agreed:\n1. {one}\n2. {other}"
    OWN_RESULT = Audience.STUDENT, "Your `{call}`, which gave `{value}`."
    FROM_RESULTS = Audience.STUDENT, "A value worked out from what your code did: `{value}`."
    NOT_AS_EXPECTED = Audience.STUDENT, "Your `{call}` gave `{got}`, but the check expected `{expected}`."
    WORKED_OUT = Audience.STUDENT, "From what your code did, the check got `{got}`, but expected `{expected}`."
    WITH_TRUTH = Audience.STUDENT, "{problem} It should be {truth}."


def evidence(suite: CheckSuite, failure: Failure, on_reference: Trial | None = None) -> tuple[Finding, Counterexample]:
    """Returns the reason for a failure, and its case. `on_reference` is a property's run on that case's reference."""
    trial = failure.trial
    is_finished = bool(trial.replies) and len(trial.replies) == len(trial.calls)
    right = _reference_replies(suite, trial, on_reference) if on_reference else {}
    finding, wanted = _reason(suite, failure, right) if is_finished else (failure.finding, None)
    shown = ShownValues(reply_text(trial.replies[-1]) if is_finished else "", "")
    if wanted:
        shown = values_shown(trial.replies[-1], wanted, suite.rel, suite.abs)
    remarks = {
        index: values_shown(trial.replies[index], reply, suite.rel, suite.abs).tidied()
        for index, reply in right.items()
        if index < len(trial.calls) - 1 and _has_one_answer(suite) and _differ(suite, trial.replies[index], reply)
    }
    if _would_give_away(suite, trial):
        finding, shown, remarks = failure.finding, shown._replace(expected=""), {}
    comments = {at: f"{each.got}, but should be {each.expected}" for at, each in remarks.items() if not each.part}
    parameters = list(inspect.signature(suite.reference).parameters) if inspect.isfunction(suite.reference) else []
    code = script(suite.name, trial.calls, trial.replies, parameters, comments, shown.part)
    return finding, Counterexample(code, shown.got, shown.expected, failure.traceback)


def _would_give_away(suite: CheckSuite, trial: Trial) -> bool:
    """Says whether a hidden check gave the answer no input, so that the right result is the answer itself."""
    has_input = any(call.args or call.keywords for call in trial.calls if isinstance(call, _CALLS))
    is_compared_on_input = trial.check.function is None and bool(trial.case)  # which may be typed, or in a file
    return suite.reference is not None and not has_input and not is_compared_on_input


def _finished_calls(suite: CheckSuite, trial: Trial) -> dict[int, str]:
    """Returns the text of each of the check's own calls, by the index of the reply that ends it.

    Callbacks, and the calls made during them, come between the two.
    """
    texts, running = call_texts(suite.name, trial.calls, trial.replies), []
    finished = {}
    for index, (call, reply) in enumerate(zip(trial.calls, trial.replies, strict=False)):
        if not isinstance(call, wire.Resume):
            running.append(texts[index])
        if not isinstance(reply, CalledBack):
            text = running.pop()
            if not running:
                finished[index] = text
    return finished


def _has_one_answer(suite: CheckSuite) -> bool:
    return any(check.function is None for check in suite.checks)


def _is_object(reply: Reply) -> bool:
    return isinstance(reply, Returned) and tag_of(reply.value) in ("handle", "lent")


def _differ(suite: CheckSuite, one: Reply, other: Reply) -> bool:
    if _is_object(one) and _is_object(other):  # nothing more is known of either
        return False
    return one != other and disagreement(suite, one, other) is not None


def _reference_replies(suite: CheckSuite, trial: Trial, on_reference: Trial) -> dict[int, Reply]:
    """Returns the reference's plain results, by the index of the student's, while both runs make the same calls.

    The reference is never run on arguments that came from a student.
    """
    pairs = zip(_finished_calls(suite, trial).items(), _finished_calls(suite, on_reference).items(), strict=False)
    alike = takewhile(lambda pair: pair[0][1] == pair[1][1], pairs)
    replies = {ours: on_reference.replies[theirs] for (ours, _), (theirs, _) in alike}
    return {index: reply for index, reply in replies.items() if not _is_object(reply)}


def _reason(suite: CheckSuite, failure: Failure, right: dict[int, Reply]) -> tuple[Finding, Reply | None]:
    """Returns why a trial failed, and the right reply to its last call if that is known and differs."""
    trial, finding, compared = failure.trial, failure.finding, failure.compared
    got, wanted = trial.replies[-1], right.get(len(trial.replies) - 1)
    if failure.wanted:
        return finding, failure.wanted
    if wanted and not _differ(suite, got, wanted):
        wanted = None
    if compared and not _differ(suite, got, compared.got):
        if wanted and not _differ(suite, wanted, compared.expected):
            return finding, wanted
        if suite.reference is None and (len(trial.calls) == 1 or isinstance(trial.calls[-1], wire.RunExample)):
            return finding, compared.expected
    if compared and finding.code not in _ABOUT_TYPE:
        finding = _should_agree(suite, trial, compared, right)
    elif failure.truth:
        finding = EvidenceCode.WITH_TRUTH.found(problem=finding, truth=failure.truth)
    return finding, wanted if _has_one_answer(suite) else None


def _should_agree(suite: CheckSuite, trial: Trial, compared: Compared, right: dict[int, Reply]) -> Finding:
    """Names the two things that a property compared, as the student's own results where they are."""
    calls = _finished_calls(suite, trial)
    first, second = (
        max((index for index in calls if not _differ(suite, trial.replies[index], value)), default=-1)
        for value in compared
    )
    if first in right and second in right and _differ(suite, right[first], right[second]):
        second = -1  # it equals that result only by chance
    if second < 0 and first in right and _differ(suite, right[first], compared.expected):
        first = -1  # likewise, since the reference's result there is not what the check wanted
    values = values_shown(*compared, suite.rel, suite.abs).tidied()
    got, expected = clipped(values.got, MAX_QUOTED), clipped(values.expected, MAX_QUOTED)
    one, other = (clipped(calls[index], MAX_QUOTED) + values.part if index >= 0 else "" for index in (first, second))
    if other:
        return EvidenceCode.SHOULD_AGREE.found(
            one=EvidenceCode.OWN_RESULT.found(call=one, value=got)
            if one
            else EvidenceCode.FROM_RESULTS.found(value=got),
            other=EvidenceCode.OWN_RESULT.found(call=other, value=expected),
        )
    if one:
        return EvidenceCode.NOT_AS_EXPECTED.found(call=one, got=got, expected=expected)
    return EvidenceCode.WORKED_OUT.found(got=got, expected=expected)
