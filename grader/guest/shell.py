"""Stands in for IPython's shell. `magics.py` turns each magic that takes effect here into a call of one method."""

import builtins
import io
import os
import posixpath
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from grader.guest.magics import WRITE_THEIR_BODY, Magic

Expand = Callable[[], str] | None  # gives a magic's line with the values of its `$name` and `{expression}` parts
# What `from IPython.display import *` binds, as far as courses use it.
_DISPLAY_NAMES = """
    Audio Code HTML IFrame Image JSON Javascript Latex Markdown Math SVG Video YouTubeVideo
    clear_output display display_html display_latex display_markdown update_display
"""


@dataclass
class CapturedOutput:
    """What `%%capture NAME` binds."""

    stdout: str
    stderr: str
    outputs: list[object]  # the rich ones, which there is no screen for

    def __str__(self) -> str:
        return self.stdout

    def show(self) -> None:
        sys.stdout.write(self.stdout)
        sys.stderr.write(self.stderr)

    __call__ = show


class TimeitResult:
    """What `%timeit -o` gives, here for a single run."""

    loops = repeat = 1
    stdev = compile_time = 0.0

    def __init__(self, seconds: float) -> None:
        self.average = self.best = self.worst = seconds
        self.timings, self.all_runs = [seconds], [seconds]


class Shell:
    """What `get_ipython()` gives student code. A method that does what one in `os` does has its name, for `effects`."""

    def __init__(self) -> None:
        self.top = ""  # the submission's folder
        self.previous_folder = "."
        self.pushed_folders: list[str] = []
        self.captures: list[dict[str, tuple[Any, io.StringIO]]] = []  # each stream that is replaced, and its buffer

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in WRITE_THEIR_BODY:
            magic = Magic(name, line, body)
            os.makedirs(posixpath.dirname(magic.file_name) or ".", exist_ok=True)
            with open(magic.file_name, "a" if magic.appends else "w", encoding="utf-8") as file:
                file.write(body)

    def start_capture(self, options: str) -> None:
        names = [name for name in ("stdout", "stderr") if f"--no-{name}" not in options.split()]
        self.captures.append({name: (getattr(sys, name), io.StringIO()) for name in names})
        for name, (_, buffer) in self.captures[-1].items():
            setattr(sys, name, buffer)

    def end_capture(self) -> CapturedOutput:
        texts = {"stdout": "", "stderr": ""}
        for name, (stream, buffer) in self.captures.pop().items():
            setattr(sys, name, stream)
            texts[name] = buffer.getvalue()
        return CapturedOutput(**texts, outputs=[])

    def time_once(self, code: Callable[[], object]) -> TimeitResult:
        began = time.perf_counter()
        code()
        return TimeitResult(max(time.perf_counter() - began, 1e-9))  # students divide one time by another

    def chdir(self, name: str, line: str, expand: Expand = None) -> None:
        """Does `%cd`, `%pushd` or `%popd`. A folder that is not in the submission is one on the student's machine."""
        here, folder = os.getcwd(), _path_in(_expanded(line, expand))
        if name == "pushd":
            self.pushed_folders.append(here)
        if name == "popd":
            folder = self.pushed_folders.pop() if self.pushed_folders else here
        folder = os.path.realpath(self.previous_folder if folder == "-" else folder)
        if f"{folder}{os.sep}".startswith(os.path.realpath(self.top) + os.sep) and os.path.isdir(folder):
            os.chdir(folder)
            self.previous_folder = here

    def getcwd(self, name: str, line: str) -> str:
        return os.getcwd()

    def makedirs(self, name: str, line: str, expand: Expand = None) -> None:
        with suppress(OSError):  # the shell would print it, and go on
            os.makedirs(_path_in(_expanded(line, expand)), exist_ok=True)

    def putenv(self, name: str, line: str, expand: Expand = None) -> str | None:
        """Does `%env`, which sets a variable if it is given a value, and otherwise returns it."""
        variable, *value = re.split(r"\s*=\s*|\s+", _expanded(line, expand).strip(), maxsplit=1)
        if value:
            os.environ[variable] = value[0]
        return None if value else os.environ.get(variable)

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **keywords: None


class Screen:
    """Stands in for the package IPython, and for all that is in it. It takes any call, and shows only plain text."""

    __all__ = _DISPLAY_NAMES.split()

    def __init__(self, name: str = "IPython") -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return (lambda: SHELL) if name == "get_ipython" else Screen(name)

    def __call__(self, *values: object, **options: object) -> "Screen | None":
        if self.__name__ == "display":
            print(*values)
        return None if self.__name__ == "display" and not options.get("display_id") else self

    def __repr__(self) -> str:
        return f"<IPython.core.display.{self.__name__} object>"


SHELL = Shell()


def add_builtins() -> None:
    """Adds what a notebook or a script would have found among the built-ins."""
    vars(builtins).update(display=Screen("display"), exit=sys.exit, quit=sys.exit, get_ipython=lambda: SHELL)


def _expanded(line: str, expand: Expand) -> str:
    try:
        return expand() if expand else line
    except Exception:  # IPython then leaves the line as it is
        return line


def _path_in(line: str) -> str:
    """Returns the path on a magic's line, without its options and quotes."""
    return re.sub(r"\A(?:-[qp] +)+", "", line.strip()).strip("'\"").replace("\\ ", " ")
