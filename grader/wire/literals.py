"""Writes trees as Python expressions that a student can paste and run."""

import math
import re
from collections.abc import Mapping
from typing import Any

from grader.wire.decode import inert_value
from grader.wire.tree import Tree


def literal(tree: Tree, names: Mapping[int, str] | None = None) -> str:
    """Returns an expression that makes the tree's value. `names` gives variables for the student's objects."""
    return _code(tree, names or {})


def support_modules_in(tree: Tree) -> set[str]:
    """Returns the support modules that the tree's literal needs imported."""
    if not isinstance(tree, list) or not tree:
        return set()
    return ({tree[1]} if tree[0] == "public" else set()).union(*map(support_modules_in, tree))


def _code(tree: Any, names: Mapping[int, str]) -> str:
    if type(tree) is float and not math.isfinite(tree):
        return f'float("{tree}")'
    if type(tree) is not list:
        return repr(tree)
    tag, *rest = tree
    if tag == "handle":
        return names.get(rest[0]) or ("<a class itself>" if rest[1] == "type" else f"<{rest[1]} object>")
    if tag == "lent":
        return f"<the check's {rest[1]}>"
    if tag == "plot":
        return f"<a plot of {inert_value(Tree(tree)).contents or 'nothing'}>"
    if tag == "function":
        return f"<the function {rest[0][4:].partition('(')[0]}>" if rest[0].startswith("def ") else str(rest[0])
    if tag == "run":
        return _code(rest[3], names)
    if tag == "builtin":
        return str(rest[0])
    if tag == "int":
        return _long_integer(inert_value(Tree(tree)))
    if tag in ("array", "objects"):
        return _array(inert_value(Tree(tree)))
    if tag == "public":
        fields = rest[2] and zip(rest[2][1::2], rest[2][2::2], strict=True)
        arguments = f"({', '.join(f'{key}={_code(item, names)}' for key, item in fields)})" if fields else ""
        return f"{rest[0]}.{rest[1]}{arguments}"
    if tag not in ("list", "tuple", "set", "frozenset", "dict", "rng", "series", "frame"):
        return repr(inert_value(Tree(tree)))
    items = [_code(item, names) for item in rest]
    listed = ", ".join(items)
    if tag == "dict":
        return "{" + ", ".join(f"{key}: {item}" for key, item in zip(items[::2], items[1::2], strict=True)) + "}"
    if tag == "rng":
        return f"np.random.default_rng({items[0]})"
    if tag in ("series", "frame"):
        return _table(inert_value(Tree(tree)))
    if tag in ("set", "frozenset"):
        written = "{" + ", ".join(sorted(items)) + "}" if items else "set()"
        return written if tag == "set" else f"frozenset({written})"
    return f"[{listed}]" if tag == "list" else f"({listed}{',' * (len(items) == 1)})"


def _long_integer(value: int) -> str:
    for power in (value.bit_length() - 1, value.bit_length()):
        if abs(rest := value - 2**power) < 10**6:
            return f"2**{power}" + (f" {'+' if rest > 0 else '-'} {abs(rest)}" if rest else "")
    return str(value) if value.bit_length() < 10_000 else hex(value)


def safe_repr(value: object) -> str:
    """Returns the `repr` of a decoded value, or "..." if it holds an integer with too many digits for that."""
    try:
        return repr(value)
    except ValueError:
        return "..."


def _listed(values: Any) -> str:
    return re.sub(r"(?<![^\[ ])(-?inf|nan)(?![^,\]])", r'float("\1")', safe_repr(values.tolist()))


def _array(array: Any) -> str:
    if not array.size:
        return f"np.empty({array.shape}{'' if array.dtype == float else f', dtype={array.dtype.name!r}'})"
    usual = array.dtype.name in ("float64", "int64", "bool") or array.dtype.kind == "U"
    return f"np.array({_listed(array)}{'' if usual else f', dtype={array.dtype.name!r}'})"


def _table(table: Any) -> str:
    index = (
        ""
        if _listed(table.index) == repr(list(range(len(table))))
        else f", index=pd.Index({_listed(table.index)}, name={safe_repr(table.index.name)})"
    )
    if table.ndim == 1:
        return f"pd.Series({_listed(table)}{index})"
    return (
        "pd.DataFrame({"
        + ", ".join(f"{safe_repr(name)}: {_listed(cells)}" for name, cells in table.items())
        + "}"
        + index
        + ")"
    )
