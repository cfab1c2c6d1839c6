"""Turns IPython's magics into plain Python. Those that define things take effect, and the rest do nothing.

By the time that code gets here, IPython's own transformer has made each magic a call on `get_ipython()`.
"""

import ast
import builtins
import os
import posixpath
import re
import sys
from typing import Any, NamedTuple

from grader.guest.recovery import UNPARSABLE

RUN_THEIR_BODY = ("time", "capture", "prun")
WRITE_THEIR_BODY = ("writefile", "file")
_OPTIONS = re.compile(r"\A(?:-[lsTD] *\S+ +|-[qr] +)+")  # of `%prun`
PYLAB = "import numpy as np\nfrom pylab import *\n"


class Magic(NamedTuple):
    name: str
    line: str
    body: str | None = None  # None for a line magic

    @property
    def code(self) -> str:
        """Returns the code that the magic runs: its cell, or else its line without the options."""
        return _OPTIONS.sub("", self.line.strip()) if self.body is None else self.body

    @property
    def file_name(self) -> str:
        """Returns the file that `%run` or `%%writefile` names, as a path inside the submission."""
        quoted = self.line.split('"')[1:2] or self.line.split("'")[1:2]
        name = next(iter(quoted or [word for word in self.line.split() if word[0] != "-"]), "")
        return posixpath.basename(name) if name.startswith("/") else name

    @property
    def arguments(self) -> list[str]:
        """Returns the command line of a script that `%run` runs, starting with its own name."""
        return [self.file_name, *self.line.partition(self.file_name)[2].lstrip("'\"").split()]

    @property
    def shares_names(self) -> bool:
        """Says whether a script that `%run` runs sees the notebook's variables."""
        return "-i" in self.line.partition(self.file_name)[0].split() or self.file_name.endswith(".ipynb")

    @property
    def appends(self) -> bool:
        return self.line.split()[:1] in (["-a"], ["--append"])


def magic_in(node: ast.AST) -> Magic | None:
    """Returns the magic that an expression, or a statement of one expression, stands for."""
    match node.value if isinstance(node, ast.Expr) else node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), "run_line_magic" | "run_cell_magic"), args):
            texts = [arg.value for arg in args if isinstance(arg, ast.Constant) and isinstance(arg.value, str)]
            return Magic(*texts) if len(texts) == len(args) and len(args) in (2, 3) else None
    return None


class TimedCode(ast.NodeTransformer):
    """Replaces each `%time code` inside a statement by its code, so that the analysis sees what it uses."""

    def visit(self, node: ast.AST) -> Any:
        magic = magic_in(node)
        if not magic or magic.name != "time" or magic.body is not None:
            return self.generic_visit(node)
        try:
            tree = ast.parse(magic.line.strip() or "None", mode="exec" if isinstance(node, ast.Expr) else "eval")
        except UNPARSABLE:
            return node
        for part in ast.walk(tree):
            ast.copy_location(part, node)
        return getattr(tree, "body", None) or node


class Shell:
    """What `get_ipython()` gives student code."""

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in WRITE_THEIR_BODY:
            magic = Magic(name, line, body)
            os.makedirs(posixpath.dirname(magic.file_name) or ".", exist_ok=True)
            with open(magic.file_name, "a" if magic.appends else "w", encoding="utf-8") as file:
                file.write(body)

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **keywords: None


def add_builtins() -> None:
    """Adds what a notebook or a script would have found among the built-ins."""
    vars(builtins).update(display=lambda *values, **_: print(*values), exit=sys.exit, quit=sys.exit, get_ipython=Shell)
