"""Takes the points of an answer that breaks a rule about its code, and words the reason."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.model.findings import Audience, Code, Finding
from grader.model.result import CheckResult, QuestionResult
from grader.model.rules import Breach, Rule, unseen
from grader.sandbox.stops import Stopped

if TYPE_CHECKING:
    from grader.judge.run import SubmissionRun

_PHRASES = {
    "recursion": "recursion",
    "loop": "a loop or comprehension",
    "for": "a `for` loop",
    "while": "a `while` loop",
    "comprehension": "a comprehension",
    "import": "an import of your own",
    "slice": "a slice",
    "class": "a class of your own",
    "f-string": "an f-string",
}


class RuleCode(Code):
    """How an answer breaks a rule. The `{how}` of the first two is one of the findings below them."""

    BROKEN_RULE = Audience.STUDENT, "{how} A broken rule costs all of the question's points."
    RIGHT_BUT_FOR_RULE = Audience.STUDENT, "{how} It passed every other check, but a broken rule costs all its points."
    USES_FORBIDDEN = Audience.STUDENT, "{label}, line {line} (`{code}`) uses {thing}.{route}"
    MAY_USE_FORBIDDEN = (
        Audience.STUDENT,
        "{label}, line {line} (`{code}`) builds code from text, which could hide {thing}. Write it out.{route}",
    )
    REACHED_THROUGH = Audience.STUDENT, " `{name}` gets there through {names}."
    LACKS_REQUIRED = Audience.STUDENT, "No code of yours that `{name}` can run uses {thing}."
    CODE_NOT_SEEN = Audience.STUDENT, "The code of `{name}` is too hidden or too large to check. Define it plainly."
    RULE_UNCLEAR = Audience.TA, "`{name}` lost its points because its code hides whether it keeps a rule."


def apply_rules(run: "SubmissionRun") -> None:
    """Changes the results of a finished run for the rules that its answers break."""
    reports = [run.session.breaches]
    # A definition that failed has left an earlier one in its place. Only the child says which failed, and
    # it could lie, so this second report can add breaches but never clear one.
    if failed := [failure.statement.number for failure in run.loaded.failures]:
        with suppress(Stopped):
            reports.append(run.session.breaches_without(failed))
    for judge, result in run.results.items():
        name = judge.question.name
        if name not in run.plan.setup.rules or (name in run.loaded.absent and judge not in run.improved):
            continue
        run.had_right_answer.discard(judge)  # a replaced definition is not held to the rules
        breaches, chosen = list[Breach](), run.loaded.answer_files.get(name)
        for by_path in (report.get(name, {}) for report in reports):
            if by_path:
                paths = [chosen] if chosen and chosen in by_path else list(by_path)
                breaches = breaches or [each for path in paths for each in by_path[path]]
        if not reports[0].get(name):
            breaches = unseen(run.plan.setup.rules[name])
        run.results[judge] = with_breaches(result, breaches)
        if result.score and any(each.is_unclear for each in breaches):
            run.findings.append(RuleCode.RULE_UNCLEAR.found(name=name))


def with_breaches(result: QuestionResult, breaches: Sequence[Breach]) -> QuestionResult:
    """Returns a result with a failed check for each broken rule. The first costs what the answer had earned."""
    if not breaches or result.score is None:
        return result
    checks: list[CheckResult] = []
    for rule, breach in {each.rule: each for each in breaches}.items():
        finding = how = _finding(result.name, breach)
        if not checks:
            finding = (RuleCode.RIGHT_BUT_FOR_RULE if result.has_full_marks else RuleCode.BROKEN_RULE).found(how=how)
        name = f"{'require' if rule.is_required else 'forbid'} {_written(rule)}"
        title = f"{'Uses' if rule.is_required else 'Does not use'} {_thing(rule)}."
        cost = 0 if checks else result.score
        checks.append(CheckResult(name, title, "failed", cost, str(finding), None, behaviour=name, code=how.code.key))
    return replace(result, score=0.0, checks=(*checks, *result.checks))


def _finding(name: str, breach: Breach) -> Finding:
    label, line, code, thing = breach.label, breach.line, breach.code, _thing(breach.rule)
    if not label:
        if breach.is_unclear:
            return RuleCode.CODE_NOT_SEEN.found(name=name)
        return RuleCode.LACKS_REQUIRED.found(name=name, thing=thing)
    names = ", then ".join(f"`{each}`" for each in breach.route if each != name)
    route = RuleCode.REACHED_THROUGH.found(name=name, names=names) if names else ""
    how = RuleCode.MAY_USE_FORBIDDEN if breach.is_unclear else RuleCode.USES_FORBIDDEN
    return how.found(label=label, line=line, code=code, thing=thing, route=route)


def _written(rule: Rule) -> str:
    return f".{rule.name}" if rule.kind == "method" else rule.name.removeprefix("builtins.")


def _thing(rule: Rule) -> str:
    return (_PHRASES.get(rule.name) if rule.kind == "construct" else None) or f"`{_written(rule)}`"
