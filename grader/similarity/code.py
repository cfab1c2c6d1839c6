"""Takes traits from code, in a form that names, layout and the order of independent statements do not change.

A statement's *shape* is its syntax tree with the variables numbered. Each statement gives two traits: its shape, and
its shape in context, with the shapes of the statement that holds it and of those that last set its variables.
"""

import ast
import builtins
from functools import cache
from hashlib import blake2b
from typing import Any

from grader.similarity.traits import PART_SEPARATOR, Kind, Trait, Traits

_BUILT_IN = frozenset(vars(builtins))
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SUITES = ("body", "handlers", "cases", "orelse", "finalbody")
_IGNORED = {"ctx", "annotation", "type_comment", "simple", "conversion", "is_async", "level"}
_ALIASES = {"List": "Tuple", "GeneratorExp": "ListComp"}
_LONGEST_KEPT_STRING = 3  # a longer one is a message, which is easily reworded
_USUAL_SIZE = 8  # of a statement, in nodes
_LARGEST_SIZE = 4 * _USUAL_SIZE  # so that a pasted table of data counts as a few statements

Setters = dict[str, str]  # by variable, the shape of the statement that last set it


class CodeReader:
    """Gathers the traits of one student's statements, which it must be given in order."""

    def __init__(self) -> None:
        self.traits: Traits = {}
        self.shapes: dict[str, str] = {}  # by the key of each trait, the key of its statement's shape
        self.strings: list[ast.Constant] = []  # the last block's, if too long to be part of a shape
        self._imports: dict[str, str] = {}
        self._globals: Setters = {}
        self._block = ""
        self._words: list[str] = []  # these three describe the statement that is being read
        self._variables: dict[str, int] = {}
        self._stored: list[str] = []

    def read(self, block: str, statements: list[ast.stmt]) -> None:
        """Adds the traits of a file or a cell."""
        self._block, self.strings = block, []
        self._suite(statements, block, "", self._globals)

    def _suite(self, statements: list[Any], part: str, holder: str, setters: Setters) -> None:
        for node in statements:
            if isinstance(node, _DEFINITIONS):
                arguments = [] if isinstance(node, ast.ClassDef) else node.args.args
                parameters = {each.arg: str(position) for position, each in enumerate(arguments)}
                self._suite(node.body, f"{part}{PART_SEPARATOR}{node.name}", "", parameters)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._imports |= {each.asname or each.name: each.name.rpartition(".")[2] for each in node.names}
            else:
                shape = self._statement(node, part, holder, setters)
                for name in _SUITES:
                    if inner := getattr(node, name, None):
                        self._suite(inner, part, shape, setters)

    def _statement(self, node: Any, part: str, holder: str, setters: Setters) -> str:
        """Adds the traits of one statement, or of the header of one that holds others. Returns its shape."""
        self._words, self._variables, self._stored = [], {}, []
        if isinstance(node, ast.AnnAssign) and node.value:
            node = ast.copy_location(ast.Assign([node.target], node.value), node)
        self._write(node)
        if isinstance(node, ast.Pass | ast.match_case) or isinstance(getattr(node, "test", None), ast.Constant):
            return holder
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return holder
        shape = _digest(self._words)
        in_context = _digest([shape, holder, *(setters.get(name, "") for name in self._variables)])
        size = min(len(self._words), _LARGEST_SIZE) / _USUAL_SIZE / 2
        trait = Trait(Kind.CODE, part, size, self._block, node.lineno, _last_line(node))
        for key in (shape, in_context):
            self.traits.setdefault(key, trait)
            self.shapes[key] = shape
        for name in self._stored:
            setters[name] = shape
        return shape

    def _write(self, node: Any) -> None:
        """Appends the words of a node's shape."""
        kind: type = type(node)
        if kind is ast.Name:
            self._write_name(node.id, type(node.ctx) is ast.Store)
        elif kind is ast.Constant:
            self._write_constant(node)
        elif kind is ast.Attribute and getattr(node.value, "id", "") == "self":
            self._write_name(f"self.{node.attr}", type(node.ctx) is ast.Store)
        elif kind is ast.Attribute:
            self._words.append(node.attr)
            if getattr(node.value, "id", "") not in self._imports:  # `math.log` is the `log` of any import
                self._write(node.value)
        elif kind is ast.Call and getattr(node.func, "id", "") in _BUILT_IN:  # elsewhere the name may be a variable
            self._words += ("Call", node.func.id)
            for child in (*node.args, *node.keywords):
                self._write(child)
        else:
            name, fields = _outline(kind)
            self._words.append(name)
            for field in fields:
                value = getattr(node, field, None)
                for child in value if type(value) is list else (value,):
                    if isinstance(child, ast.AST):
                        self._write(child)

    def _write_name(self, name: str, is_stored: bool) -> None:
        self._words.append(self._imports.get(name) or f"${self._variables.setdefault(name, len(self._variables))}")
        if is_stored:
            self._stored.append(name)

    def _write_constant(self, node: ast.Constant) -> None:
        value = node.value
        if isinstance(value, str) and len(value) > _LONGEST_KEPT_STRING:
            self.strings.append(node)
            self._words.append("''")
        else:
            self._words.append(hex(value) if type(value) is int else ascii(value))  # a huge int has no `repr`


@cache
def _outline(kind: type[ast.AST]) -> tuple[str, list[str]]:
    """Returns the word for a type of node, and the fields that belong to its shape."""
    left_out = (*_IGNORED, *(() if issubclass(kind, ast.expr) else _SUITES))
    return _ALIASES.get(kind.__name__, kind.__name__), [field for field in kind._fields if field not in left_out]


def _last_line(node: Any) -> int:
    """Returns where a statement ends or, if it holds others, where its header does."""
    if not hasattr(node, "body") and not hasattr(node, "cases"):
        return int(node.end_lineno)
    header = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
    return max((child.end_lineno or 0 for child in header), default=int(node.lineno))


def _digest(words: list[str]) -> str:
    return blake2b(" ".join(words).encode(), digest_size=8).hexdigest()
