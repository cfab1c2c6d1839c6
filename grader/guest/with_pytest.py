"""Runs a student's loaded file of tests with pytest itself."""

import os
from types import ModuleType
from typing import Any

from grader.guest.plain_tests import Ended

_UNUSED = "cacheprovider doctest faulthandler junitxml pastebin stepwise unraisableexception threadexception"
_OPTIONS = ["-qq", "--capture=sys", "--tb=no", "--no-header", "--no-summary", "--assert=plain", "--noconftest"]


def run_with_pytest(module: ModuleType, conftests: list[ModuleType]) -> list[Ended]:
    """Returns how each test ended, but for those that were skipped or expected to fail."""
    import tempfile  # only now, since most submissions need none of these, and each would slow every fork
    from pathlib import Path

    import pytest

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    plugin = _Plugin(module)
    with tempfile.TemporaryDirectory(prefix=".tests-", ignore_cleanup_errors=True) as folder:
        # The empty settings stop pytest from looking for others, and the empty file gives it something to collect.
        settings, file = Path(folder, "pytest.ini"), Path(folder, "test_file.py")
        settings.touch()
        file.touch()
        options = [*_OPTIONS, *(f"-pno:{name}" for name in _UNUSED.split()), f"--log-file={folder}/log"]
        pytest.main([*options, "-c", str(settings), f"--basetemp={folder}/tests", str(file)], [plugin, *conftests])
    return plugin.ended


class _Plugin:
    """Hands pytest the module, and notes how each test ends."""

    def __init__(self, module: ModuleType) -> None:
        self.module, self.ended = module, list[Ended]()

    def pytest_pycollect_makemodule(self, module_path: Any, parent: Any) -> object:
        import pytest

        collector = pytest.Module.from_parent(parent, path=module_path)
        vars(collector)["_getobj"] = lambda: self.module  # in place of importing the file
        return collector

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.passed and report.when == "call":
            self.ended.append((self.name_of(report), None))
        elif report.failed and isinstance(report.longrepr, str):  # it passed, against a strict `xfail`
            self.ended.append((self.name_of(report), AssertionError(report.longrepr)))

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        error = call.excinfo.value
        if type(error).__name__ == "FixtureLookupError":
            error = LookupError(f"there is no fixture named {error.argname!r}. Define it in this file")
        self.ended.append((self.name_of(report), error))

    def name_of(self, report: Any) -> str:
        """Returns a test's name with its class's, and without its parameters."""
        return ".".join(report.nodeid.partition("[")[0].split("::")[1:]) or self.module.__name__
