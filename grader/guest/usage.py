"""Reads from one statement's syntax which names it binds, reads and assigns to, and what it calls."""

import ast
import re
import symtable
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.guest.recovery import UNPARSABLE, guess_bound_names
from grader.guest.statements import Statement
from grader.guest.trees import walk

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_RUN_LATER = (*FUNCTIONS, ast.Lambda, ast.GeneratorExp)
_PARTS = (ast.Attribute, ast.Subscript)
# These can reach any variable. The words in the strings around them are the best guess at which.
INTROSPECTIVE = frozenset({"dir", "eval", "exec", "globals", "locals", "timeit", "vars"})
_STORING_METHODS = frozenset({"append", "extend", "insert", "add", "update", "setdefault"})


class CallSite(NamedTuple):
    """One call in the source."""

    path: tuple[str, ...]  # `np.random.seed(0)` gives ("np", "random", "seed"); it starts with "" if not at a name
    arguments: dict[int | str, set[str]]  # the variables in each argument, by position or keyword
    receiver: set[str]  # the variables whose method it calls
    node: ast.Call

    @property
    def result(self) -> str:
        """Returns the name that stands for the call's result, as if that were a local variable."""
        return _result_of(self.node)


class Access:
    """What some code does to names, local ones included."""

    def __init__(self, nodes: Iterable[ast.AST] = ()) -> None:
        self.reads: set[str] = set()
        self.attributes: set[str] = set()
        self.assigns: set[str] = set()  # `a[0] = 1`, `a.x = 1` and `a += 1` all assign to a
        self.calls: list[CallSite] = []
        self.aliases: list[tuple[str, str]] = []  # the first may hold, or be a part of, the second
        self.returns: set[str] = set()
        self.defines_code = False
        self.yields = False
        self.texts: list[str] = []
        for node in walk(nodes):
            self.note(node)

    def note(self, node: ast.AST) -> None:
        if type(node) is ast.Name:
            if type(node.ctx) is not ast.Store:
                self.reads.add(node.id)
        elif type(node) is ast.Constant:
            self.texts += [node.value] if isinstance(node.value, str) else []
        elif type(node) is ast.Call:
            self.note_call(node)
        elif isinstance(node, _PARTS):
            self.attributes.add(getattr(node, "attr", ""))
            if type(node.ctx) is not ast.Load:
                self.assigns |= {_path(node)[0], *_objects_in(node)}
        elif type(node) is ast.BinOp:  # the commonest of the nodes that do nothing to a name
            return
        elif isinstance(node, ast.AugAssign):
            self.reads.add(name := _path(node.target)[0])
            self.assigns.add(name)
        elif isinstance(node, ast.Assign):
            self.note_aliases(node.targets, node.value)
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
            self.note_aliases([node.target], node.value)
        elif isinstance(node, ast.For | ast.comprehension):
            self.note_aliases([node.target], node.iter)
        elif isinstance(node, ast.withitem) and node.optional_vars:
            self.note_aliases([node.optional_vars], node.context_expr)
        elif isinstance(node, ast.Return | ast.Yield | ast.YieldFrom):
            self.returns |= _objects_in(node.value) if node.value else set()
            self.yields |= not isinstance(node, ast.Return)
        elif isinstance(node, _RUN_LATER):
            self.defines_code = True

    def note_call(self, node: ast.Call) -> None:
        arguments: dict[int | str, set[str]] = {index: _objects_in(arg) for index, arg in enumerate(node.args)}
        arguments |= {keyword.arg or "": _objects_in(keyword.value) for keyword in node.keywords}
        receiver = _objects_in(node.func.value) if isinstance(node.func, ast.Attribute) else set()
        self.calls.append(call := CallSite(_path(node.func), arguments, receiver, node))
        if call.path in (("setattr",), ("delattr",)):
            self.assigns |= arguments.get(0, set())
        if len(call.path) > 1 and call.path[-1] in _STORING_METHODS:
            self.aliases += [(call.path[0], name) for names in arguments.values() for name in names]

    def note_aliases(self, targets: list[ast.expr], value: ast.expr) -> None:
        held = _objects_in(value) | (_objects_in(targets[0]) if len(targets) > 1 else set())
        self.aliases += [(name, other) for target in targets for name in _objects_in(target) for other in held]


class Usage:
    """What a statement does `now`, as it runs, and what code that it defines does `later`, when that is called."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.imports = statement.imports
        self.binds: set[str] = set()
        self.overwrites: set[str] = set()  # those of `binds` that it binds whenever it runs, whatever they were
        self.globals: set[str] = set()  # the module's names that it mentions in any scope
        self.declared: set[str] = set()  # those that its functions assign after `global`
        self.now = self.later = Access()
        node = statement.node
        if statement.is_import:
            self.binds = {each.bound_name for each in self.imports}
        elif node is None or not self.read_scopes(node):
            self.binds = guess_bound_names(statement.text)
        else:
            self.read_syntax(node)
        if statement.is_main_only:
            self.overwrites = set()

    def read_scopes(self, node: ast.stmt) -> bool:
        """Asks `symtable` which names are the module's. Returns False if the statement would not compile."""
        try:
            table = symtable.symtable(_source_of(self.statement, node), "<statement>", "exec")
        except UNPARSABLE:
            return False
        for symbol in table.get_symbols():
            self.globals.add(symbol.get_name())
            if symbol.is_assigned() or symbol.is_imported():
                self.binds.add(symbol.get_name())
        for symbol in _nested_symbols(table):
            if symbol.is_global():
                self.globals.add(symbol.get_name())
                if symbol.is_assigned() or symbol.is_imported():
                    self.declared.add(symbol.get_name())
        return True

    def read_syntax(self, node: ast.stmt) -> None:
        if isinstance(node, FUNCTIONS):
            # Type hints are left out: if one names what was skipped, the loader makes them lazy.
            defaults = defaults_of(node.args)
            header = [node.args] if node.decorator_list else [default for _, default in defaults]
            self.now, self.later = Access([*node.decorator_list, *header]), Access(node.body)
            for parameter, default in defaults:
                self.later.note_aliases([ast.Name(parameter.arg)], default)
            self.overwrites = {node.name}
        elif isinstance(node, ast.ClassDef):
            body = [part for each in node.body for part in _run_with_class(each)]
            self.now, self.later = Access([*node.decorator_list, *node.bases, *node.keywords, *body]), Access([node])
            self.overwrites = {node.name}
        else:
            self.now = Access([node])
            self.later = self.now if self.now.defines_code else self.later
            self.binds |= {name for name in self.declared if not self.now.defines_code or name in self.now.reads}
            if isinstance(node, ast.Assign):
                self.overwrites = {target.id for target in node.targets if isinstance(target, ast.Name)}
        for decorator in getattr(node, "decorator_list", ()):
            self.now.note_call(ast.Call(decorator, [], []))
        for access in (self.now, self.later):
            if access.reads & INTROSPECTIVE or "timeit" in access.attributes:
                words = set(re.findall(r"\w+", " ".join(access.texts)))
                access.reads |= words
                self.globals |= words


def _source_of(statement: Statement, node: ast.stmt) -> str:
    """Returns the statement's own text if that is exactly the statement, since unparsing is slow."""
    text = statement.text
    is_exact = node.col_offset == 0 and ";" not in text and "get_ipython" not in text and not statement.is_rewritten
    return text if is_exact else ast.unparse(node)


def _nested_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    tables = table.get_children()
    for inner in tables:  # grows as it goes
        yield from inner.get_symbols()
        tables += inner.get_children()


def defaults_of(parameters: ast.arguments) -> list[tuple[ast.arg, ast.expr]]:
    """Returns each parameter that has a default, with that default."""
    positional = zip(reversed([*parameters.posonlyargs, *parameters.args]), reversed(parameters.defaults), strict=False)
    by_keyword = zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True)
    return [(parameter, default) for parameter, default in (*positional, *by_keyword) if default]


def _run_with_class(node: ast.stmt) -> list[ast.AST]:
    """Returns the parts of a class's statement that run when the class is made."""
    return [*node.decorator_list, node.args] if isinstance(node, FUNCTIONS) else [node]


def _path(node: ast.expr) -> tuple[str, ...]:
    """Returns the name and attributes that lead to an expression, passing over subscripts and calls."""
    parts = []
    while isinstance(node, (*_PARTS, ast.Call)):
        parts += [node.attr] if isinstance(node, ast.Attribute) else []
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else "", *reversed(parts)


def _objects_in(node: ast.expr) -> set[str]:
    """Returns the variables whose objects, or parts of them, an expression may give or hold.

    What a call passes on depends on what is called, so each call gives only the name for its result.
    """
    names, nodes = set(), [node]
    for each in nodes:  # grows as it goes
        if isinstance(each, ast.Name):
            names.add(each.id)
        elif isinstance(each, ast.Constant):
            continue
        elif isinstance(each, ast.Call):
            names.add(_result_of(each))
        elif isinstance(each, ast.BinOp):  # it may join containers, or repeat a list
            is_join = isinstance(each.op, ast.Add | ast.BitOr)
            nodes += [side for side in (each.left, each.right) if is_join or isinstance(side, ast.List)]
        elif isinstance(each, ast.Attribute | ast.Subscript | ast.Starred | ast.NamedExpr):
            nodes.append(each.value)
        elif isinstance(each, ast.List | ast.Tuple | ast.Set):
            nodes += each.elts
        elif isinstance(each, ast.Dict | ast.BoolOp):
            nodes += each.values
        elif isinstance(each, ast.IfExp):
            nodes += [each.body, each.orelse]
        elif isinstance(each, ast.ListComp | ast.SetComp | ast.GeneratorExp):
            nodes.append(each.elt)
        elif isinstance(each, ast.DictComp):
            nodes.append(each.value)
    return names


def _result_of(call: ast.Call) -> str:
    return f"result {id(call)}"
