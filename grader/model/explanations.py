"""Chooses what to say of each question, showing no more than the course reveals. Pages and text both lay this out."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader.model.result import CheckResult, CodeExcerpt, Counterexample, QuestionResult, Remarks, Result, Reveal
from grader.model.rounding import tidy_example
from grader.model.text import counted, listed, points, signed

_HEADINGS = {
    "failed": "A check did not pass",
    "error": "Your code stopped with an error",
    "timeout": "Your code took too long",
    "memory": "Your code ran out of memory",
    "missing": "Not answered",
    "ungraded": "Not graded yet",
}
_OWN_CHECKS = ("value", "written")  # their titles say no more than that the answer should be right
_NOT_SHOWN = "The details are not shown for this question."
_ABOUT_A_VARIABLE = ("not_right", "not_an_option", "wrong_type")  # the messages that do not quote its value
_HINT_AFTER_FOLLOWING = (
    "The hint is about what was still wrong then. "
    "The call below ran all your own code, so it may show the other mistake."
)
_TOO_SLOW = "Look for a loop that never ends, or that does far more work than it needs to."
_NO_REMARKS = Remarks()
_AT_A_GLANCE = 40  # characters of two values whose difference needs no pointing out


class Explanation(Struct, frozen=True):
    """One thing to learn from: a failing check, with the others that failed for the same reason."""

    heading: str
    titles: list[str]  # of the checks, where they add to the heading
    cost: str
    hint: str
    message: str
    example: Counterexample | None


class QuestionFeedback(Struct, frozen=True):
    """All that a student is told of one question."""

    question: QuestionResult
    remarks: list[str]  # about the question as a whole
    explanations: list[Explanation]  # the most useful first
    excerpts: Sequence[CodeExcerpt]
    further_cost: str = ""  # of all the explanations after the first

    @property
    def traceback(self) -> str:
        """Returns the first explanation's traceback, whose lines are marked in the excerpts."""
        return next((each.example.traceback for each in self.explanations[:1] if each.example), "")


def feedback_on(result: Result, question: QuestionResult) -> QuestionFeedback:
    """Returns what to say of one question, at its own level of feedback or else the course's."""
    if question.is_dropped:
        return QuestionFeedback(question, [dropped_remark([question])], [], ())
    remarks = [followed_remark(result, [question])] if question.followed else []
    remarks += [*_marks_over_checks(result, question), *remarks_by_ta(result, question.name)]
    reveal = question.reveal or result.reveal
    if reveal == "scores" or question.has_full_marks:
        return QuestionFeedback(question, remarks, [], ())
    if causes := [name for name in _still_wrong(result, question.fix_first) if name not in question.followed]:
        remarks.append(f"Fix {_names(causes)} first: this answer uses {'it' if len(causes) == 1 else 'them'}.")
    if question.score is None and question.written is not None:
        is_settled = result.score is not None
        remarks.append("Your TA set your total without marking this." if is_settled else "Your TA will mark this.")
    groups = _grouped(question)
    explanations = _without_repeated_hints([_explanation(question, checks, reveal) for checks in groups])
    if question.followed and any(each.hint and each.example for each in explanations):
        remarks.append(_HINT_AFTER_FOLLOWING)
    further_cost = _cost(question, [check for checks in groups[1:] for check in checks])
    return QuestionFeedback(question, remarks, explanations, question.excerpts, further_cost)


def remarks_by_ta(result: Result, name: str) -> list[str]:
    """Returns the rubric items and the comment that a TA gave one answer. They are shown at every level of feedback."""
    remarks = result.marking and result.marking.remarks.get(name) or _NO_REMARKS
    lines = [f"{signed(line.points)}: {line.text}" for line in remarks.rubric]
    return [*lines, f"From your TA: {remarks.comment}"] if remarks.comment else lines


def lost(result: Result) -> list[QuestionResult]:
    """Returns the questions that need explaining, or that a TA remarked on. An untried extra needs no explaining."""
    remarked = result.marking.remarks if result.marking else {}
    return [
        question
        for question in result.questions
        if not question.is_dropped
        if question.name in remarked
        or not question.has_full_marks
        and (question.is_answered or not question.is_extra_credit)
    ]


def reprieves(result: Result) -> list[str]:
    """Says why questions have full marks that their answers would not earn as they stand."""
    by_cause = defaultdict(list)
    for question in result.questions:
        if question.followed and question.has_full_marks and not question.is_dropped:
            by_cause[question.followed].append(question)
    dropped = [question for question in result.questions if question.is_dropped]
    return [followed_remark(result, each) for each in by_cause.values()] + (
        [dropped_remark(dropped)] if dropped else []
    )


def followed_remark(result: Result, questions: Sequence[QuestionResult]) -> str:
    """Explains follow-through, for answers that use the same wrong ones."""
    first, is_one = questions[0], len(questions) == 1
    users = f"{_names([question.name for question in questions])} {'uses' if is_one else 'use'}"
    again = f"{'it was' if is_one else 'they were'} graded again with"
    has_passed = all(check.status == "passed" for check in first.checks)
    outcome = "scored better" if not has_passed else "got full marks" if first.has_full_marks else "passed every check"
    if not (causes := _still_wrong(result, first.followed)):
        return f"{users} your {_names(first.followed)}, so {again} the course's own, and {outcome}."
    right = f"a correct `{causes[0]}`" if len(causes) == 1 else "correct ones"
    return (
        f"{users} your {_names(causes)}, which {'is' if len(causes) == 1 else 'are'} wrong. "
        f"One mistake should not cost you twice, so {again} {right}, and {outcome}."
    )


def _still_wrong(result: Result, names: Sequence[str]) -> list[str]:
    """Leaves out the answers that lost nothing in the end, by follow-through, a TA's mark or being dropped."""
    spared = {question.name for question in result.questions if question.has_full_marks or question.is_dropped}
    return [name for name in names if name not in spared]


def _marks_over_checks(result: Result, question: QuestionResult) -> list[str]:
    """Says so if a TA's mark took the place of another score from the checks."""
    return [
        f"The checks gave this {counted(mark.automatic, 'point')}, and your TA changed that to {points(mark.score)}."
        for mark in (result.marking.marks if result.marking else ())
        if mark.question == question.name and mark.counts and question.written is None
        if mark.automatic is not None and mark.automatic != mark.score
    ]


def dropped_remark(questions: Sequence[QuestionResult]) -> str:
    """Says that these questions were dropped."""
    verb, whose = ("was", "its") if len(questions) == 1 else ("were", "their")
    return f"{_names([question.name for question in questions])} {verb} dropped, so everyone gets {whose} points."


def score_words(question: QuestionResult) -> str:
    """Words one question's score, as in "2 / 5"."""
    if not question.max_score:
        return "not scored"
    return f"{points(question.score) or '?'} / {points(question.max_score)}{' extra' * question.is_extra_credit}"


def _names(names: Sequence[str]) -> str:
    return listed([f"`{name}`" for name in names])


def _grouped(question: QuestionResult) -> list[list[CheckResult]]:
    """Groups the failing checks by reason. A named mistake comes before a bare counterexample."""
    failing = [check for check in question.checks if check.status != "passed" and not _is_for_a_ta(question, check)]
    groups: list[list[CheckResult]] = []
    for check in sorted(failing, key=lambda check: not check.hint):
        if group := next((group for group in groups if _repeats(check, group[0])), None):
            group.append(check)
        else:
            groups.append([check])
    return groups


def _repeats(check: CheckResult, earlier: CheckResult) -> bool:
    """Says whether a check has nothing to show that an earlier one does not."""
    is_same_case = check.counterexample in (None, earlier.counterexample) or check.status == "error"
    return check.message == earlier.message and check.hint in ("", earlier.hint) and is_same_case


def _is_for_a_ta(question: QuestionResult, check: CheckResult) -> bool:
    """Says whether to keep a failing check from the student: it only awaits a mark, or a mark has superseded it."""
    was_found_elsewhere = question.written is not None and check.status == "missing" and bool(question.score)
    is_waiting = question.written is not None and not check.message
    return was_found_elsewhere or (check.status == "ungraded" and (is_waiting or question.score is not None))


def _explanation(question: QuestionResult, checks: Sequence[CheckResult], reveal: Reveal) -> Explanation:
    first = checks[0]
    message, example = first.message, first.counterexample and tidy_example(first.counterexample)
    # Whatever comes from code that has seen an input can quote it: a message, and even a variable's value.
    if reveal == "hints" and example and example != Counterexample("", "", traceback=example.traceback):
        is_safe = example == Counterexample("", example.got) and first.code in _ABOUT_A_VARIABLE
        message, example = message if is_safe else _NOT_SHOWN, None
    if example and example.got and _only_repeats(first, example):
        message = ""
    if example and message and not example.expected and example.code.endswith(f"  # {example.got}"):
        example = replace(example, got="")
    heading = "Wrong answer" if first.status == "failed" and first.name == "value" else _HEADINGS[first.status]
    if first.code == "not_finished":  # an answer that was written, or it would not have been called
        heading = _HEADINGS["error"]
    is_about_all = first.status != "failed" and len(checks) == len(question.checks)
    titles = [] if is_about_all else [check.title for check in checks if check.name not in _OWN_CHECKS]
    hint = first.hint or (_TOO_SLOW if first.status == "timeout" else "")
    return Explanation(heading, titles, _cost(question, checks), hint, message, example)


def _only_repeats(check: CheckResult, example: Counterexample) -> bool:
    """Says whether a check's message adds nothing to its heading and the values shown."""
    is_plain = bool(example.expected) and len(example.got + example.expected) <= _AT_A_GLANCE
    return check.code in ("raised", "not_right") or (check.code == "wrong_value" and is_plain)


def _cost(question: QuestionResult, checks: Sequence[CheckResult]) -> str:
    """Words what some checks cost, unless the score was not theirs to decide."""
    cost = sum(check.cost for check in checks)
    by_checks = question.max_score - sum(check.cost for check in question.checks)
    if not cost or question.score is None or abs(question.score - by_checks) > 0.001:
        return ""
    if question.is_extra_credit:
        return f"missed {counted(cost, 'extra point')}"
    return f"lost {counted(cost, 'point')}"


def _without_repeated_hints(explanations: Sequence[Explanation]) -> list[Explanation]:
    hints = [each.hint for each in explanations]
    return [replace(each, hint="") if each.hint in hints[:index] else each for index, each in enumerate(explanations)]
