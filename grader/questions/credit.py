"""Gives an answer back some of the points of the checks that it failed."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.model.result import CheckResult


def with_credit(checks: Sequence[CheckResult], share: float) -> list[CheckResult]:
    """Returns the results with at least this share of their points kept. Each failed check gets back its part."""
    points, cost = sum(check.points for check in checks), sum(check.cost for check in checks)
    forgiven = 1 - (1 - share) * points / cost if cost else 0
    if forgiven <= 0:
        return list(checks)
    return [replace(check, earned=round(check.earned + check.cost * forgiven, 9)) for check in checks]
