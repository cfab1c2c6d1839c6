"""Judging the answers that are variables: numbers, choices and texts. The right answer is never shown."""

import re
from typing import Any

import msgspec

from grader.course.api import Value, decimals_of
from grader.judge.compare import kind_of, normal
from grader.judge.describe import reply_text
from grader.judge.expectations import build
from grader.judge.proxy import is_value
from grader.judge.rounds import Request, Talk, decode_replies
from grader.model.result import CheckResult, Counterexample, QuestionResult, Status

TITLES = {"number": "Is the right number.", "choice": "Is the right choice.", "written": "Marked by hand."}
PUBLIC_TITLE = "Is there, and has the right type."
MAX_TEXT = 20_000
_READ = Request(msgspec.msgpack.encode([["value"]]), 0, [])


def judge_value(question: Value) -> Talk[QuestionResult]:
    """A question whose `answer` is None is public: any value of the right type passes."""
    (reply,) = decode_replies((yield _READ), 1)
    got, shown = normal(build(reply)) if is_value(reply) else None, reply_text(reply)
    public = question.answer is None
    problem = _type_problem(question, got)
    if question.kind == "written" and not public:
        text = (got.strip() if isinstance(got, str) else shown)[:MAX_TEXT].encode(errors="replace").decode()
        check = CheckResult("written", TITLES["written"], "ungraded" if text else "missing", question.points, "", None)
        return QuestionResult(
            question.name, question.exercise, None if text else 0.0, question.points, (check,), written=text
        )
    passed = not problem and (public or _meets(question, got, question.answer))
    status: Status = "passed" if passed else "failed"
    check = CheckResult("value", PUBLIC_TITLE if public else TITLES[question.kind], status, question.points, "", None)
    if not passed:
        mistake = (
            None if problem else next((m for m in question.mistakes if _meets(question, got, m.answer, True)), None)
        )
        check = msgspec.structs.replace(
            check,
            message=problem or f"This is not the right {question.kind}.",
            mistake=mistake and mistake.name,
            hint=mistake.hint if mistake else "",
            counterexample=Counterexample("", shown),
            behaviour=f"{got:.4g}" if type(got) is float else shown[:40],
        )
    return QuestionResult(question.name, question.exercise, question.points * passed, question.points, (check,))


def _type_problem(question: Value, got: Any) -> str:
    if question.kind == "number":
        return "" if type(got) in (int, float, bool) else f"Wrong type: expected a number, got {kind_of(got)}."
    if question.kind == "written":
        return "" if isinstance(got, str) and got.strip() else "Write your answer as a string."
    known = _picked(question, got) is not None
    return "" if known else f"Answer with a string, from the options {', '.join(question.options)}."


def _picked(question: Value, got: Any) -> set[str] | None:
    """`"B"`, `"(b)"`, `"a, c"`, `"ac"` and `["a", "c"]` all say what they seem to."""
    caseless = len({option.casefold() for option in question.options}) == len(question.options)
    fold = str.casefold if caseless else str
    options = set(map(fold, question.options))
    words = [got] if isinstance(got, str | int) else got if type(got) in (list, set) else []
    texts = [fold(str(word)).strip() for word in words if isinstance(word, str) or word in range(1000)]
    parts = re.findall(r"\w+", " ".join(texts))
    readings = (set(texts), set(parts) - ({"and"} - options), set("".join(parts)))
    return next((reading for reading in readings if reading and reading <= options), None)


def _meets(question: Value, got: Any, target: Any, as_written: bool = False) -> bool:
    if question.kind == "choice":
        return _picked(question, got) == _picked(question, target if isinstance(target, str) else list(target))
    margin = question.margin
    if as_written and isinstance(target, float):  # the mistake 175.28 is also made by 175.2811
        margin = margin or 0.5 * 10.0 ** -decimals_of(target)
    slack = margin * 1e-9  # 0.0475 is not quite a float
    return bool(target - margin - slack <= got <= target + margin + slack) if margin else bool(got == target)
