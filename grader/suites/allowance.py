"""Holds a student's code to what the reference's does with the same tests.

When the lock is made, the tests run on the reference, and each risky thing that happens is noted as a *deed*, such as
"objects from area()". A student's run may do those and no others. So where the reference gave a number, an object that
would judge itself is never asked, and is never sent the expected value.

Locks store the deeds, so their wording must never change.
"""

import ast
import hashlib
import os
import sys
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any, NoReturn

from grader.model.findings import Finding
from grader.suites.findings import SuiteCode

# A test's own function, called with a student's arguments, may not do these.
_OUTWARD = ("os.", "shutil.", "subprocess.", "socket.", "ctypes.", "glob.", "sqlite3.", "urllib.")
# Any test may do these, but a student's code may have chosen the paths. Each is given with how many it takes.
_ON_PATHS = dict.fromkeys(("open", "os.remove", "os.rmdir", "os.truncate", "os.chmod", "shutil.rmtree"), 1)
_ON_PATHS |= {"os.listdir": 1, "os.scandir": 1, "os.mkdir": 1, "os.rename": 2, "os.link": 2, "os.symlink": 2}
_READING_SOURCE = ("importlib", "linecache", "_pytest", "hypothesis", "grader")
_INERT_SYNTAX = (ast.Expression, ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict, ast.Load, ast.Call, ast.keyword)
_ARITHMETIC_SYNTAX = (ast.UnaryOp, ast.unaryop, ast.BinOp, ast.operator)
_PathTest = Callable[[str], bool]


class Refused(BaseException):
    """Ends a test that can no longer pass. It is no Exception, so that `assertRaises(Exception)` lets it by."""


class Allowance:
    """Notes one run's deeds. `allowed` has those of the reference's run, or is None to allow everything."""

    def __init__(self, allowed: Collection[str] | None) -> None:
        self.allowed = allowed
        self.used: set[str] = set()
        self.refusal: Finding | None = None  # which fails the present test, whatever catches the exception
        self.callbacks_running = 0

    def permits(self, deed: str) -> bool:
        """Notes that a deed was tried, and says whether it is allowed."""
        self.used.add(deed)
        return self.allowed is None or deed in self.allowed

    def reference_did(self, deed: str) -> bool:
        return deed in (self.allowed or ())

    def refuse(self, finding: Finding) -> NoReturn:
        """Fails the present test, and raises Refused to end it."""
        self.refusal = self.refusal or finding
        raise Refused

    def guard_process(self, may_open: _PathTest, may_touch: _PathTest, is_authored: _PathTest, names: set[str]) -> None:
        """Stops tests that would run a student's text or pickle, or open a file that a student names.

        `may_open` is asked during a callback, and `may_touch` at other times. `is_authored` says whether a file is the
        course's, and `names` may be used by text that a test evaluates.
        """

        def is_safe(event: str, args: tuple[Any, ...]) -> bool:
            if event == "pickle.find_class":
                return self.permits(f"unpickles {args[0]}.{args[1]}")
            caller = sys._getframe(2).f_code.co_filename
            if event == "compile":
                if args[1] != "<string>" or not isinstance(args[0], str | bytes) or not is_authored(caller):
                    return True
                source = args[0].encode() if isinstance(args[0], str) else args[0]
                return _is_inert(source, names) or self.permits(f"runs {hashlib.sha256(source).hexdigest()[:16]}")
            if caller.startswith("<frozen importlib"):
                return True
            if event == "open":
                return isinstance(args[0], int) or may_open(os.path.realpath(os.fsdecode(args[0])))
            return self.permits(f"calls {event} {args[:1]!r}")

        def hook(event: str, args: tuple[Any, ...]) -> None:
            is_outward = self.callbacks_running and (event == "open" or event.startswith(_OUTWARD))
            if (is_outward or event in ("compile", "pickle.find_class")) and not is_safe(event, args):
                self.refuse(SuiteCode.UNSAFE.found())
            if event in _ON_PATHS and not is_outward and _is_tests_doing(sys._getframe(1), is_authored):
                paths = (each for each in args[: _ON_PATHS[event]] if isinstance(each, str | bytes | os.PathLike))
                if not all(may_touch(os.path.realpath(os.fsdecode(path))) for path in paths):
                    self.refuse(SuiteCode.UNSAFE.found())

        sys.addaudithook(hook)


def _is_tests_doing(frame: FrameType | None, is_authored: _PathTest) -> bool:
    """Says whether a test asked for what is going on, and not the import system or whatever runs the tests."""
    while frame and not (is_authored(file := frame.f_code.co_filename) or file.startswith("<doctest ")):
        module = str(frame.f_globals.get("__name__"))
        if module.partition(".")[0] in _READING_SOURCE and not module.startswith("_pytest._py."):  # `tmpdir`
            return False
        frame = frame.f_back
    return frame is not None


def _is_inert(source: bytes, names: set[str]) -> bool:
    """Says whether some text only builds a value, as `eval(repr(point))` does."""
    try:
        nodes = list(ast.walk(ast.parse(source.strip(), mode="eval")))
    except (SyntaxError, ValueError):
        return False
    return all(
        node.id in names if isinstance(node, ast.Name) else isinstance(node, _INERT_SYNTAX + _ARITHMETIC_SYNTAX)
        for node in nodes
    )
