"""The page and the text that are made of a result."""

import html
import re

import pytest
from msgspec.structs import replace

from grader import Picture, box, dots, line
from grader.checks.findings import CheckCode
from grader.judge.findings import AnswerCode, StatementCode
from grader.model.feedback import text
from grader.model.result import CheckResult, CodeExcerpt, Counterexample, Mark, Marking, QuestionResult, Result
from grader.model.rounding import tidy_pair
from grader.reports.feedback import page
from grader.reports.plot import worth_showing

PASSED = CheckResult("value", "Gives the right result.", "passed", 10, "", None)
FAILED = replace(PASSED, status="failed", message="It differs.")
ESSAY = QuestionResult("why", "hw", None, 8, (CheckResult("written", "", "ungraded", 8, "", None),), written="Because.")


def one(score, *checks, name="f", **fields):
    return QuestionResult(name, "hw", score, sum(check.points for check in checks), checks, **fields)


def result_of(*questions, **fields):
    score = sum(question.score or 0 for question in questions)
    return Result(
        **{"student": "s", "course": "c", "assignment": "hw", "score": score, "max_score": 100} | fields,
        questions=questions,
    )


@pytest.fixture(params=["page", "text"])
def read(request):
    """Gives what a student reads of a result, without markup."""
    if request.param == "text":
        return lambda result: text(result).replace("`", "")
    return lambda result: html.unescape(re.sub(r"<[^>]*>", "", page(result).partition("<body>")[2]))


def test_a_total_so_far_has_the_late_penalty_taken_off(read):
    late = Marking(days_late=3, penalty=30)
    said = read(result_of(one(92, replace(PASSED, points=92)), ESSAY, score=None, marking=late))
    assert (
        "62 / 100 so far" in said and "yet to mark why." in said and "3 days late, which costs up to 30 points." in said
    )


def test_an_override_leaves_nothing_waiting_and_no_penalty(read):
    said = read(result_of(one(10, PASSED), ESSAY, score=80, marking=Marking(days_late=3, penalty=30, override=80)))
    assert "Your TA set the score to 80. No late penalty" in said
    assert not any(words in said for words in ("so far", "add up", "costs", "will mark", "yet"))


@pytest.mark.parametrize("status", ["failed", "error", "timeout", "memory", "missing"])
def test_no_heading_says_that_a_lost_answer_is_right(read, status):
    said = read(result_of(one(0, replace(FAILED, status=status))))
    assert "Gives the right result" not in said and "lost 10 points" in said


def test_partial_credit_is_told_unless_a_mark_replaced_it(read):
    assert "lost 3 points" in read(result_of(one(7, replace(FAILED, earned=7))))
    assert "lost" not in read(result_of(one(9, replace(FAILED, earned=7))))


def test_backticks_become_code_and_markup_stays_text():
    assert "Use <code>a &lt; b</code>, not &lt;b&gt;." in page(
        result_of(one(0, replace(FAILED, hint="Use `a < b`, not <b>.")))
    )


@pytest.mark.parametrize(
    ("pair", "shown"),
    [
        (("(0.06999999999999997, '0.06999999999999997')", "0.08"), ("(0.07, '0.06999999999999997')", "0.08")),
        (("3.0000000000000004", "3"), ("3.0000000000000004", "3")),
        (("12345678901234567890", "1234567890123.5"), ("12345678901234567890", "1234567890123.5")),
    ],
)
def test_numbers_are_rounded_unless_that_hides_the_difference(pair, shown):
    assert tidy_pair(*pair) == shown


def test_follow_through_is_told_even_at_full_marks(read):
    users = (one(10, PASSED, name=name, followed=("f",)) for name in "gh")
    partly = one(5, replace(FAILED, earned=5), name="k", followed=("f",), fix_first=("f",))
    said = read(result_of(one(0, FAILED), *users, partly))
    assert "g and h use your f, which is wrong." in said and "a correct f, and got full marks." in said
    assert "a correct f, and scored better." in said and "Fix f first" not in said


def test_only_answers_that_lost_points_are_called_wrong(read):
    chain = one(10, PASSED, name="g", followed=("f",)), one(10, PASSED, name="h", followed=("f", "g"))
    assert "h uses your f, which is wrong." in read(result_of(one(0, FAILED), *chain))
    assert "wrong" not in read(result_of(one(10, FAILED, is_dropped=True), *chain))


def test_a_dropped_question_need_not_be_fixed_first(read):
    user = one(0, FAILED, name="g", fix_first=("f",))
    assert "Fix f first" in read(result_of(one(0, FAILED), user))
    assert "Fix f first" not in read(result_of(one(10, FAILED, is_dropped=True), user))


def test_a_mark_that_lowers_a_followed_answer_is_told_beside_it(read):
    lowered = one(4, PASSED, name="g", followed=("f",))
    said = read(result_of(one(0, FAILED), lowered, marking=Marking(marks=(Mark("g", 4, 10),))))
    assert "and passed every check." in said and "gave this 10 points, and your TA changed that to 4." in said


def test_a_hint_after_follow_through_is_not_passed_off_as_about_the_call(read):
    check = replace(FAILED, earned=9, hint="It overflows.", counterexample=Counterexample("g(1)", "2", "3"))
    assert "may show the other mistake" in read(result_of(one(0, FAILED), one(9, check, name="g", followed=("f",))))
    assert "may show the other mistake" not in read(result_of(one(9, check)))


def test_an_answer_that_reaches_unfinished_code_is_not_called_unanswered(read):
    said = read(result_of(one(0, replace(FAILED, status="missing", code=CheckCode.NOT_FINISHED.key))))
    assert "stopped with an error" in said and "Not answered" not in said


@pytest.mark.parametrize("extra", [one(10, PASSED), one(0, FAILED), one(0, replace(FAILED, status="missing"))])
def test_the_count_of_full_marks_is_of_the_questions_that_make_up_the_maximum(extra):
    others = replace(extra, name="g", is_extra_credit=True), one(0, replace(PASSED, points=0), name="h")
    assert ">1 of 2 questions<" in page(result_of(one(10, PASSED), one(0, FAILED, name="k"), *others))


def test_a_late_penalty_that_takes_everything_is_not_given_as_a_price(read):
    said = read(result_of(one(10, PASSED), score=0, marking=Marking(raw_score=10, days_late=7, penalty=10)))
    assert "7 days late, so by the late rule it earns nothing." in said and "costs" not in said


@pytest.mark.parametrize(("message", "end"), [("Did you mean '=='?", "'=='?"), ("invalid syntax", "syntax.")])
def test_a_sentence_has_one_end_mark(message, end):
    statement = StatementCode.UNPARSABLE.found(line=1, message=message)
    assert str(AnswerCode.FAILED_TO_LOAD.found(statement=statement)).endswith(end)


def test_a_dropped_question_is_not_explained(read):
    said = read(result_of(one(10, FAILED, is_dropped=True)))
    assert "f was dropped, so everyone gets its points." in said and "It differs" not in said


def test_a_question_worth_nothing_still_gets_feedback(read):
    said = read(result_of(one(0, replace(FAILED, points=0))))
    assert "It differs." in said and "not scored" in said and "lost" not in said


@pytest.mark.parametrize("field", ["code", "got", "transcript", "difference", "expected"])
@pytest.mark.parametrize(
    ("course", "own"),
    [
        ("counterexamples", None),
        ("hints", "counterexamples"),
        ("hints", None),
        ("counterexamples", "hints"),
        ("counterexamples", "scores"),
    ],
)
def test_what_came_from_a_hidden_input_follows_the_level_of_feedback(read, field, course, own):
    example = replace(Counterexample("", "", traceback="a.py, line 2\n    pass"), **{field: "SHOWN"})
    check = replace(FAILED, message="QUOTED", counterexample=example)
    result = result_of(
        one(0, check, reveal=own, excerpts=(CodeExcerpt("a.py", 1, "def f():\n    pass"),)), reveal=course
    )
    is_open = (own or course) == "counterexamples"
    assert ["SHOWN" in read(result), "QUOTED" in read(result), "<mark " in page(result)] == [is_open] * 3


def test_only_the_first_explanation_is_unfolded():
    second = replace(FAILED, name="other", message="And this.")
    shown, _, folded = page(result_of(one(0, FAILED, second))).partition("<details>")
    assert "It differs." in shown and "And this." not in shown and "And this." in folded
    assert "lost 10 points" in folded.partition("</summary>")[0]


def test_a_picture_explains_or_is_left_out():
    curve = [(1, 2), (2, 3)]
    assert worth_showing(Picture((line("yours", [(1, 0), (1, 1)]), line("right", [(1, 0), (1, 2)])))) is None
    assert worth_showing(Picture((line("yours", curve), line("right", curve)))) is None
    assert (
        worth_showing(Picture((dots("data", curve), box("yours", (1, 2, 2, 3.001)), box("right", (1, 2, 2, 3)))))
        is None
    )
    assert worth_showing(Picture((dots("label 1", []), box("yours", None)))) is None
    picture = Picture((dots("label 1", []), line("right", curve)))
    drawn = page(result_of(one(0, replace(FAILED, counterexample=Counterexample("f()", "1", picture=picture)))))
    assert "<polyline" in drawn and "label 1" not in drawn
