"""Runs a file of a student's own tests, written for pytest or for unittest."""

from contextlib import suppress

from grader.guest.loader import Loader
from grader.guest.plain_tests import Ended, NeedsPytest, run_plain_tests
from grader.guest.script_files import conftests_of
from grader.guest.with_pytest import run_with_pytest
from grader.wire.calls import Raised, describe_exception

MOST_REPORTED = 20


class TestFile:
    """A student's answer that is a file of tests."""

    def __init__(self, loader: Loader, path: str) -> None:
        self.loader, self.path = loader, path

    def __call__(self) -> tuple[int, list[tuple[str, str, str, str]]]:
        """Returns how many tests ran, and the name, exception, message and place of each that failed."""
        loader = self.loader
        ended = self.run_tests()
        # A bare `assert` in the file is a test too.
        count = len(ended) + sum(each.text.startswith("assert") for each in loader.program.files[self.path].statements)
        failures = [
            (f"line {each.statement.line}", each.cause.ancestry[0], each.cause.message, each.traceback)
            for each in loader.failures
            if each.statement.path == self.path and isinstance(each.cause, Raised) and not each.statement.is_import
            if each.cause.ancestry[0] != "SystemExit"  # as `unittest.main()` raises
        ]
        for name, error in ended:
            if isinstance(error, MemoryError):
                raise error
            if error is not None and len(failures) < MOST_REPORTED:
                where = loader.program.locate(error.__traceback__)
                failures.append((name, type(error).__name__, describe_exception(error).message, where))
        return count, failures[:MOST_REPORTED]

    def run_tests(self) -> list[Ended]:
        conftests = [self.loader.load(path) for path in conftests_of(self.path, self.loader.program)]
        module = self.loader.load(self.path)
        if not conftests:
            with suppress(NeedsPytest):
                return run_plain_tests(module)
        return run_with_pytest(module, conftests)
