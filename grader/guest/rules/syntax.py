"""Reads from syntax alone which constructs a node is, and which of its parts can ever run."""

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# Each construct, with the classes of `ast` that are one.
_NODES = {
    "loop": "For AsyncFor While ListComp SetComp DictComp GeneratorExp",
    "for": "For AsyncFor",
    "while": "While",
    "comprehension": "ListComp SetComp DictComp GeneratorExp",
    "if": "If IfExp",
    "yield": "Yield YieldFrom",
    "try": "Try TryStar",
    "with": "With AsyncWith",
    "class": "ClassDef",
    "f-string": "JoinedStr",
    "del": "Delete",
    "in": "In NotIn",
    "is": "Is IsNot",
    **{name.lower(): name for name in ("Lambda", "Global", "Nonlocal", "Slice", "Match", "Break", "Continue")},
    **{name.lower(): name for name in ("Assert", "Raise", "And", "Or", "Not")},
    "+": "Add",
    "-": "Sub",
    "*": "Mult",
    "/": "Div",
    "//": "FloorDiv",
    "%": "Mod",
    "**": "Pow",
    "@": "MatMult",
    "&": "BitAnd",
    "|": "BitOr",
    "^": "BitXor",
    "~": "Invert",
    "<<": "LShift",
    ">>": "RShift",
    "==": "Eq",
    "!=": "NotEq",
    "<": "Lt",
    "<=": "LtE",
    ">": "Gt",
    ">=": "GtE",
}
CONSTRUCTS = ("recursion", "import", *_NODES)
_BY_CLASS = {
    kind: [name for name, kinds in _NODES.items() if kind in kinds.split()]
    for kind in " ".join(_NODES.values()).split()
}
# The operator that each special method, and each function of `operator`, stands for.
_OPERATORS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
    "and": "&",
    "or": "|",
    "xor": "^",
    "invert": "~",
    "lshift": "<<",
    "rshift": ">>",
    "contains": "in",
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}


def constructs_of(node: ast.AST) -> list[str]:
    """Returns the constructs that a node itself is, apart from recursion and imports."""
    match node:
        case ast.BinOp(ast.Constant(str()) | ast.JoinedStr(), ast.Mod()):  # it formats text
            return []
        case ast.If(ast.Compare(ast.Name("__name__"))) | ast.Compare(ast.Name("__name__")):  # a main guard
            return []
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp() if any(
            each.ifs for each in node.generators
        ):
            return [*_BY_CLASS[type(node).__name__], "if"]
    parts = (node, getattr(node, "op", None), *getattr(node, "ops", ()))
    return [name for part in parts for name in _BY_CLASS.get(type(part).__name__, ())]


def operator_named(name: str) -> str:
    """Returns the operator behind a name such as `pow`, `__rpow__` or `ipow`, or ""."""
    bare = name.strip("_")
    return _OPERATORS.get(bare) or (_OPERATORS.get(bare[1:], "") if bare[:1] in ("r", "i") else "")


def live_parts(node: ast.AST) -> Iterator[ast.AST]:
    """Yields a node's children, less type hints and code that plainly never runs."""
    dead = {"annotation", "returns", "type_params", "ctx", "op", "ops"}
    if isinstance(node, ast.If | ast.IfExp | ast.While) and (truth := _truth(node.test)) is not None:
        dead.add("orelse" if truth else "body")
    elif isinstance(node, ast.For) and _truth(node.iter) is False:
        dead |= {"target", "body"}
    for field, value in ast.iter_fields(node):
        for part in () if field in dead else value if isinstance(value, list) else [value]:
            if isinstance(part, ast.AST) and not is_idle(part):
                yield part
                if _ends_block(part) or _cuts_short(node, part):
                    break


def is_idle(node: ast.AST) -> bool:
    """Says whether a statement plainly does nothing, as a docstring, `pass` and `if False:` do."""
    match node:
        case ast.Pass() | ast.Expr(ast.Constant() | ast.Name() | ast.Lambda()) | ast.AnnAssign(value=None):
            return True
        case ast.If(test, _, []) | ast.While(test, _, []) | ast.For(_, test, _, []):
            return _truth(test) is False and not isinstance(test, ast.BoolOp)
    return False


def is_unwritten(node: ast.AST) -> bool:
    """Says whether a statement is a stub that nobody has filled in."""
    match node:
        case ast.FunctionDef(decorator_list=[]) | ast.ClassDef(decorator_list=[]):
            return all(is_idle(each) or is_unwritten(each) for each in node.body)
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))) | ast.Return(None):
            return True
        case ast.Assign() | ast.AnnAssign() | ast.Return() | ast.Lambda():
            value = node.body if isinstance(node, ast.Lambda) else node.value
            is_empty = isinstance(value, ast.Constant) and value.value in (None, ...)
            return is_empty or (isinstance(value, ast.Lambda) and is_unwritten(value))
    return False


def _truth(test: ast.expr) -> bool | None:
    """Returns whether an expression is true, if that is plain from its literals."""
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.List([]) | ast.Tuple([]) | ast.Call(ast.Name("range"), [ast.Constant(0)]):
            return False
        case ast.UnaryOp(ast.Not(), operand) if (truth := _truth(operand)) is not None:
            return not truth
        case ast.BoolOp(op, values) if isinstance(op, ast.Or) in map(_truth, values):
            return isinstance(op, ast.Or)
        case ast.Compare(ast.Constant(int(left)), [op], [ast.Constant(int(right))]):
            known = {ast.Eq: left == right, ast.NotEq: left != right, ast.Lt: left < right, ast.Gt: left > right}
            return known.get(type(op))
    return None


def _cuts_short(node: ast.AST, part: ast.AST) -> bool:
    """Says whether a part settles an `and` or an `or`, so that the rest is not evaluated."""
    return isinstance(node, ast.BoolOp) and isinstance(part, ast.expr) and _truth(part) is isinstance(node.op, ast.Or)


def _ends_block(node: ast.AST) -> bool:
    """Says whether the statements after this one can never run."""
    while isinstance(node, ast.If):  # down a chain of `elif`s
        truth = _truth(node.test)
        if truth is not False and not any(map(_ends_block, node.body)):
            return False
        if truth or not node.orelse:
            return bool(truth)
        node = node.orelse[-1]
    return isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue)
