"""Looks for ways in which a question's checks and cases could misjudge an answer."""

import ast
import hashlib
import inspect
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping

from grader.cases.lock import LockedCheck, stored_reply
from grader.cases.runner import LocalRunner
from grader.checks.compare import leaves, normal
from grader.checks.scripts import script
from grader.checks.suite import Check
from grader.checks.trial import object_in
from grader.wire.decode import inert_value
from grader.wire.tree import Tree

TRIVIAL_SHARE = 0.9


def suite_problems(runner: LocalRunner, locked: Mapping[str, LockedCheck]) -> Iterator[str]:
    """Yields a sentence, starting with a place, for each fault of one question's checks and cases."""
    yield from _unsteady(runner, locked)
    yield from _trivial(runner, locked)
    for check in runner.suite.checks:
        if _hopes_to_see_a_change(check):
            yield f"{check.place}: `{check.name}` cannot see changes to the arguments. Add in_place=True."


def _unsteady(runner: LocalRunner, locked: Mapping[str, LockedCheck]) -> Iterator[str]:
    """Yields the first call on which the reference gives two different results."""
    suite = runner.suite
    for check in suite.checks:
        scored = locked[check.name].scored
        first, second = (runner.each_trial(suite.reference, check, scored.inputs, scored.expected) for _ in range(2))
        for one, other in zip(first, second, strict=True):
            if one.replies != other.replies:
                call = script(suite.name, one.calls, []).splitlines()[-1][:300]
                yield f"{suite.place}: {call} gives two different results. Take randomness from an rngs() input."
                return


def _trivial(runner: LocalRunner, locked: Mapping[str, LockedCheck]) -> Iterator[str]:
    """Yields a problem if one result covers nearly all the cases of the first check."""
    suite, check = runner.suite, runner.suite.checks[0]
    if suite.inputs or check.inputs:
        scored = locked[check.name].scored
        trials, count = runner.each_trial(suite.reference, check, scored.inputs, scored.expected), len(scored.inputs)
        results = ([stored_reply(reply) for reply in trial.replies if not object_in(reply)] for trial in trials)
        commonest = max(Counter(map(_roughly, results)).values())
        if count > 1 and commonest > TRIVIAL_SHARE * count:
            yield (
                f"{suite.place}: {commonest} of the {count} cases of `{suite.name}` have the same result. "
                "Change `inputs` so that the results vary."
            )


def _roughly(stored: object) -> str:
    """Spells out a stored reply, so that values which the comparator cannot tell from 0 are alike."""
    if isinstance(stored, list) and stored[:1] == ["run"]:  # whose tree holds the input too
        return _roughly(list(leaves(normal(inert_value(Tree(stored))))))
    if isinstance(stored, bytes):  # which may be a large array's
        return hashlib.sha256(stored).hexdigest()
    if isinstance(stored, list):
        return ",".join(map(_roughly, stored))
    return f"{round(stored, 9) + 0.0:.6g}" if isinstance(stored, float) else repr(stored)


def _hopes_to_see_a_change(check: Check) -> bool:
    """Says whether a check without `in_place` passes only variables to `student`, drops the result, and goes on."""
    if not check.function or check.in_place:
        return False
    definition = ast.parse(textwrap.dedent(inspect.getsource(check.function))).body[0]
    for statement in getattr(definition, "body", [])[:-1]:
        match statement:
            case ast.Expr(ast.Call(ast.Name("student"), args)):
                if not any(isinstance(part, ast.Call | ast.Lambda) for arg in args for part in ast.walk(arg)):
                    return True
    return False
