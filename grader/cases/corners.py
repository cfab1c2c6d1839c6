"""Shares a question's cases out between its corner checks and its other checks."""

import inspect
from collections.abc import Iterable

from grader.cases.case import case_key, case_of
from grader.checks.suite import Case, Check, CheckSuite
from grader.course.modules import CourseError, CourseModules
from grader.wire.decode import Decoder, Opaque


class Corners:
    """Knows which corner check, if any, each case belongs to."""

    def __init__(self, suite: CheckSuite, modules: CourseModules) -> None:
        self.checks = [check for check in suite.checks if check.corner]
        self.decode = Decoder(Opaque, modules.support.__getitem__).decode
        self.listed = {
            case_key(case_of(values, modules.support_names)): check
            for check in self.checks
            for values in suite.pinned_for(check)
        }

    def cases_for(self, check: Check, cases: Iterable[Case]) -> list[Case]:
        """Returns those of some cases that a check takes."""
        wanted = check if check.corner else None
        return [case for case in cases if self.owner(case) is wanted] if self.checks else list(cases)

    def owner(self, case: Case) -> Check | None:
        return self.listed.get(case_key(case)) or next((each for each in self.checks if self.picks(each, case)), None)

    def picks(self, check: Check, case: Case) -> bool:
        assert check.corner
        if check.corner.when is None:
            return False
        names = inspect.signature(check.corner.when).parameters.keys()
        if not names:
            raise CourseError("`when` takes the inputs that it needs, by their names: when=lambda items: not items")
        return names <= case.keys() and bool(check.corner.when(**{name: self.decode(case[name]) for name in names}))
