"""Turns IPython's magics into plain Python. Those that answers can feel take effect, and the rest do nothing.

By the time that code gets here, IPython's own transformer has made each magic a call on `get_ipython()`.
"""

import ast
import builtins
import posixpath
import re
import textwrap
from typing import Any, NamedTuple

from grader.guest.recovery import UNPARSABLE
from grader.guest.trees import walk

RUN_THEIR_BODY = ("time", "capture", "prun")
WRITE_THEIR_BODY = ("writefile", "file")
_OPTIONS = re.compile(r"\A(?:-[lsTD] *\S+ +|-[qr] +)+")  # of `%prun`
_TIMING_OPTIONS = re.compile(r"\A(?:(?:-[nrp] *\d+|-[tcqo]+)(?: +|\Z))+")
# The method of `Shell` that does each of these.
SHELL_METHODS = {
    **dict.fromkeys(("cd", "pushd", "popd"), "chdir"),
    **dict.fromkeys(("env", "set_env"), "putenv"),
    "pwd": "getcwd",
    "mkdir": "makedirs",
}
_VARIABLE = re.compile(r"(\$?\{[^{}]+\}|\$[^\W\d][\w.]*\b)")
_PYLAB = """import numpy, numpy as np, matplotlib, matplotlib.pyplot as plt
from matplotlib import mlab, pylab, pyplot
def figsize(width, height): matplotlib.rcParams["figure.figsize"] = [width, height]
"""
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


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


def uncovering_code(magic: Magic, above: list[ast.stmt | None]) -> str:
    """Returns the code for `%reset` or `%xdel`, which deletes the variables above it that hide a built-in.

    Deleting any others would take the earlier answers with them.
    """
    hiding: set[str] = set()
    for node in walk(each for each in above if each and not isinstance(each, _DEFINITIONS)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id in vars(builtins):
            hiding.add(node.id)
    words = [word for word in magic.line.split() if word[0] != "-"]  # to `%reset`, they name its caches of output
    deleted = hiding.intersection(words) if magic.name == "xdel" else set() if words else hiding
    return "".join(f"{name} = None\ndel {name}\n" for name in sorted(deleted))  # it may be unbound by now


def magic_in(node: ast.AST) -> Magic | None:
    """Returns the magic that an expression, or a statement of one expression, stands for."""
    match node.value if isinstance(node, ast.Expr) else node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), "run_line_magic" | "run_cell_magic"), args):
            texts = [arg.value for arg in args if isinstance(arg, ast.Constant) and isinstance(arg.value, str)]
            return Magic(*texts) if len(texts) == len(args) and len(args) in (2, 3) else None
    return None


def without_percent(cell: str) -> Magic | None:
    """Returns the magic that a cell such as `cd data` stands for. IPython reads a single line so if it is no Python."""
    name, _, line = cell.strip().partition(" ")
    return Magic(name, line) if name in (*SHELL_METHODS, "run") and "\n" not in line else None


def pylab_code(magic: Magic) -> str:
    """Returns the imports that `%pylab` stands for."""
    return _PYLAB + ("" if "--no-import-all" in magic.line else "from pylab import *\nfrom numpy import *\n")


def timed_code(magic: Magic) -> str:
    """Returns code that runs once what `%timeit` runs many times. As there, the names that it binds are its own."""
    code = f"{_TIMING_OPTIONS.sub('', magic.line.strip())}\n{magic.body or ''}"
    try:
        ast.parse(code)
    except UNPARSABLE:
        return ""
    return f"def _timed():\n{textwrap.indent(code, '    ')}\n    pass\n_timed()"


def timing_call(magic: Magic) -> str:
    """Returns the expression for `%timeit -o` whose value is used. Only an expression can be timed in one."""
    code = f"({_TIMING_OPTIONS.sub('', magic.line.strip())}\n)"
    try:
        ast.parse(code)
    except UNPARSABLE:
        code = "None"
    return f"get_ipython().time_once(lambda: {code})"


def captured_name(line: str) -> str:
    """Returns the variable that `%%capture` binds, given the rest of its line; or ""."""
    return next((word for word in line.split() if word.isidentifier()), "")


def shell_call(magic: Magic) -> str:
    """Returns the call that does one of `SHELL_METHODS`, written so that the analysis sees the variables in it."""
    arguments = [repr(magic.name), repr(magic.line)]
    parts = _VARIABLE.split(magic.line)  # texts and expressions by turns
    if len(parts) > 1 and magic.name != "pwd":
        values = (f"format({part.strip('${}')})" if index % 2 else repr(part) for index, part in enumerate(parts))
        arguments.append(f"lambda: {' + '.join(values)}")
    return f"get_ipython().{SHELL_METHODS[magic.name]}({', '.join(arguments)})"


class LineMagics(ast.NodeTransformer):
    """Replaces each `%time code`, `%cd` and the like inside a statement by plain code, which the analysis can read."""

    def visit(self, node: ast.AST) -> Any:
        magic = magic_in(node)
        if not magic or magic.name not in ("time", "timeit", *SHELL_METHODS) or magic.body is not None:
            return self.generic_visit(node)
        if magic.name == "timeit":
            code = timed_code(magic) if isinstance(node, ast.Expr) else timing_call(magic)
        else:
            code = (magic.line.strip() or "None") if magic.name == "time" else shell_call(magic)
        try:
            tree = ast.parse(code, mode="exec" if isinstance(node, ast.Expr) else "eval")
        except UNPARSABLE:
            return node
        for part in ast.walk(tree):
            ast.copy_location(part, node)
        return getattr(tree, "body", None) or node
