"""Finds cases at the boundaries of a reference's comparisons, which random cases from a wide range never meet.

Hypothesis shrinks towards the simplest case on one side of a comparison. On the way it tries the cases at the boundary,
and it never leaves the author's strategy.
"""

import ast
import numbers
import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from grader.authoring.mutants import Mutator
from grader.cases import drawing
from grader.cases.case import spread
from grader.cases.runner import LocalRunner
from grader.checks.suite import Case, Check
from grader.questions.base import Question

GLANCE_CASES = 100  # which show whether a comparison is made on numbers at all
_ORDERINGS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_SIDES = (operator.lt, operator.eq, operator.gt)


def _watched(node: Any) -> Iterator[ast.AST]:
    """Yields a comparison once for each `<`, `<=`, `>` or `>=` in it, with a call of `__compare__` in that place."""
    if isinstance(node, ast.Compare):
        links = list(zip([node.left, *node.comparators], node.ops, node.comparators, strict=False))
        parts: list[ast.expr] = [ast.Compare(left, [sign], [right]) for left, sign, right in links]
        for index, (left, sign, right) in enumerate(links):
            if name := _ORDERINGS.get(type(sign)):
                call = ast.Call(ast.Name("__compare__", ast.Load()), [ast.Constant(name), left, right], [])
                yield ast.BoolOp(ast.And(), [*parts[:index], call, *parts[index + 1 :]]) if parts[1:] else call


class BoundarySearch:
    """Searches for one check of a question."""

    def __init__(self, question: Question, check: Check, runner: LocalRunner, mutator: Mutator) -> None:
        self.question, self.check, self.runner, self.mutator = question, check, runner, mutator
        self.sides: set[object] = set()  # those of _SIDES that have held at the watched comparison

    def cases(self, strategy: SearchStrategy[Case], drawn: list[Case], seed: str) -> Iterator[Case]:
        """Yields cases around each boundary that the drawn ones lie on both sides of, but never on."""
        for mutant in self.mutator.mutants(self.question, _watched, {"__compare__": self.compare}):
            is_reached = self.sides_met(mutant.answer, spread(drawn, GLANCE_CASES))
            if is_reached and self.sides_met(mutant.answer, drawn) == {operator.lt, operator.gt}:
                for side in (operator.lt, operator.gt):
                    _, tried = drawing.shrink(strategy, partial(self.is_on, side, mutant.answer), seed)
                    yield from tried

    def is_on(self, side: object, answer: Any, case: Case) -> bool:
        return side in self.sides_met(answer, [case])

    def sides_met(self, answer: Any, cases: list[Case]) -> set[object]:
        self.sides = set()
        self.runner.run(answer, self.check, cases)
        return self.sides

    def compare(self, name: str, left: Any, right: Any) -> Any:
        """Makes the watched comparison, and notes how numbers stand in it."""
        result = getattr(operator, name)(left, right)
        # An array of floats is mostly a random sample, whose items no shrinking can steer.
        if isinstance(result, np.ndarray) and all(np.asarray(each).dtype.kind != "f" for each in (left, right)):
            self.sides.update(side for side in _SIDES if side(left, right).any())
        elif isinstance(left, numbers.Real) and isinstance(right, numbers.Real):
            self.sides.update(side for side in _SIDES if side(left, right))
        return result
