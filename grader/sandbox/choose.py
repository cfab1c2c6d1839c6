"""The best sandbox that this machine allows, or a clear refusal."""

import sys
from pathlib import Path
from typing import Literal

from grader.course.layout import Assignment
from grader.inside.protocol import Setup
from grader.model.errors import UsageError
from grader.sandbox.process import Sandbox

Mode = Literal["required", "preferred", "off"]
_ADVICE = (
    "Grade on Linux 5.13 or later: WSL 2 or a Linux container will do. "
    "For code that you trust, --no-sandbox runs with separate processes and time limits only."
)


class Opening:
    """Made early, so that the warm process imports its libraries while the judge loads the course."""

    def __init__(self, assignment: Assignment, secrets: tuple[Path, ...], mode: Mode) -> None:
        self.mode = mode
        self.sandbox: Sandbox | None = None
        if mode != "off" and sys.platform == "linux":
            from grader.sandbox.forked import ForkingSandbox
            from grader.sandbox.grants import course_secrets

            self.sandbox = ForkingSandbox([*course_secrets(assignment.root), *secrets], assignment.settings.limits)

    def finish(self, setup: Setup) -> Sandbox:
        reason = "this system is not Linux"
        if self.sandbox:
            from grader.sandbox.forked import CannotConfine

            try:
                self.sandbox.configure(setup)
                return self.sandbox
            except CannotConfine as error:
                self.close()
                reason = str(error)
        if self.mode == "required":
            raise UsageError(f"Student code cannot be confined here: {reason}. {_ADVICE}")
        from grader.sandbox.plain import PlainSandbox

        self.sandbox = PlainSandbox()
        self.sandbox.configure(setup)
        return self.sandbox

    def close(self) -> None:
        sandbox, self.sandbox = self.sandbox, None
        if sandbox:
            sandbox.close()
