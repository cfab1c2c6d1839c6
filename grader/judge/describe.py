"""Trees and calls as Python that a student can paste and run."""

import math
import re
from typing import Any

from grader.inside.calls import ARITHMETIC, COMPARISONS
from grader.inside.codec import Tree
from grader.judge.expectations import build
from grader.judge.proxy import is_handle

SHORT_CALL, LONG_REPLY, MOST_CALLS = 90, 600, 60
_IMPORTS = {
    "np.": "import numpy as np",
    "math.": "import math",
    "pd.": "import pandas as pd",
    "Fraction(": "from fractions import Fraction",
    "Decimal(": "from decimal import Decimal",
    "datetime.": "import datetime",
}
_FORMS = {
    "getitem": "{}[{}]",
    "setitem": "{}[{}] = {}",
    "contains": "{1} in {0}",
    "delitem": "del {}[{}]",
    "neg": "-{}",
}
_FORMS |= {"hold": "{}", "read": "{}"} | {
    name: f"{{}} {sign} {{}}" for name, sign in (ARITHMETIC | COMPARISONS).items()
}


def code(tree: Tree, names: dict[int, str] | None = None) -> str:
    if type(tree) is float and not math.isfinite(tree):
        return f'float("{tree}")'
    if type(tree) is not list:
        return repr(tree)
    tag, *rest = tree
    if tag == "handle":
        return (names or {}).get(rest[0]) or f"<{rest[1]} object>"
    if tag == "builtin":
        return str(rest[0])
    if tag == "int":
        return _long_integer(build(tree))
    if tag in ("array", "objects"):
        return _array(build(tree))
    if tag == "public":
        fields = rest[2] and zip(rest[2][1::2], rest[2][2::2], strict=True)
        arguments = f"({', '.join(f'{key}={code(item, names)}' for key, item in fields)})" if fields else ""
        return f"{rest[0]}.{rest[1]}{arguments}"
    if tag not in ("list", "tuple", "set", "frozenset", "dict", "rng", "series", "frame"):
        return repr(build(tree))
    items = [code(item, names) for item in rest]
    listed = ", ".join(items)
    if tag == "dict":
        return "{" + ", ".join(f"{key}: {item}" for key, item in zip(items[::2], items[1::2], strict=True)) + "}"
    if tag == "rng":
        return f"np.random.default_rng({items[0]})"
    if tag in ("series", "frame"):
        return _table(build(tree))
    if tag in ("set", "frozenset"):
        written = "{" + ", ".join(sorted(items)) + "}" if items else "set()"
        return written if tag == "set" else f"frozenset({written})"
    return f"[{listed}]" if tag == "list" else f"({listed}{',' * (len(items) == 1)})"


def _long_integer(value: int) -> str:
    for power in (value.bit_length() - 1, value.bit_length()):
        if abs(rest := value - 2**power) < 10**6:
            return f"2**{power}" + (f" {'+' if rest > 0 else '-'} {abs(rest)}" if rest else "")
    return str(value) if value.bit_length() < 10_000 else hex(value)


def _listed(values: Any) -> str:
    try:
        return re.sub(r"(?<![^\[ ])(-?inf|nan)(?![^,\]])", r'float("\1")', repr(values.tolist()))
    except ValueError:  # an integer with too many digits
        return "..."


def _array(array: Any) -> str:
    if not array.size:
        return f"np.empty({array.shape}{'' if array.dtype == float else f', dtype={array.dtype.name!r}'})"
    usual = array.dtype.name in ("float64", "int64", "bool") or array.dtype.kind == "U"
    return f"np.array({_listed(array)}{'' if usual else f', dtype={array.dtype.name!r}'})"


def _table(table: Any) -> str:
    index = (
        ""
        if list(table.index) == list(range(len(table)))
        else f", index=pd.Index({_listed(table.index)}, name={table.index.name!r})"
    )
    if table.ndim == 1:
        return f"pd.Series({_listed(table)}{index})"
    return (
        "pd.DataFrame({" + ", ".join(f"{name!r}: {_listed(cells)}" for name, cells in table.items()) + "}" + index + ")"
    )


def reply_text(reply: Tree) -> str:
    tag = reply[0] if type(reply) is list else None
    if tag == "raised":
        text = f"{reply[1][0]}: {reply[2]}".rstrip(": ")
    else:
        text = "something too large to send" if tag == "oversize" else code(reply)
    return text if len(text) <= LONG_REPLY else text[:LONG_REPLY] + " ..."


def script(name: str, calls: list[Tree], replies: list[Tree], parameters: list[str]) -> str:
    """The calls of one case. Where there are several, a comment says what each gave."""
    lines: list[str] = []
    names: dict[int, str] = {}
    objects = 0
    for index, (operation, *args) in enumerate(calls[:MOST_CALLS]):
        reply: Tree = replies[index] if index < len(replies) else None
        call = _call(name, operation, args, names)
        if is_handle(reply):
            if operation in ("getattr", "member"):
                names[reply[1]] = call
                continue
            objects += 1
            names[reply[1]] = "it" if objects == 1 else f"it{objects}"
            call = f"{names[reply[1]]} = {call}"
        elif len(calls) > 1 and reply is not None:
            call += f"  # {' '.join(reply_text(reply).split())[:SHORT_CALL]}"
        elif not operation and len(call) > SHORT_CALL and len(parameters) == len(args):
            lines += [f"{parameter} = {code(arg)}" for parameter, arg in zip(parameters, args, strict=True)]
            call = f"{name}({', '.join(parameters)})"
        lines.append(call)
    if len(calls) > MOST_CALLS:
        lines.append(f"# ... and {len(calls) - MOST_CALLS} more calls")
    used = "\n".join(line.partition("  # ")[0] for line in lines)
    imports = [statement for prefix, statement in _IMPORTS.items() if prefix in used]
    return "\n".join([*imports, *(f"import {module}" for module in sorted(_modules(calls))), *lines])


def _call(name: str, operation: str, args: list[Tree], names: dict[int, str]) -> str:
    if operation in ("exec", "eval"):
        return str(build(args[0])).strip()
    if operation in ("keywords", "call"):
        target = code(args[0], names) if operation == "call" else name
        keywords = zip(args[-1][1::2], args[-1][2::2], strict=True)
        listed = [*(code(arg, names) for arg in args[-2][1:]), *(f"{key}={code(arg, names)}" for key, arg in keywords)]
        return f"{target}({', '.join(listed)})"
    texts = [code(arg, names) for arg in args]
    if operation in ("getattr", "setattr", "member"):
        owner, attribute = (name, args[0]) if operation == "member" else (texts[0], args[1])
        return f"{owner}.{attribute}" + "".join(f" = {value}" for value in texts[2:])
    return _FORMS[operation].format(*texts) if operation in _FORMS else f"{operation or name}({', '.join(texts)})"


def _modules(tree: Tree) -> set[str]:
    if type(tree) is not list or not tree:
        return set()
    own = {tree[1]} if tree[0] == "public" else set()
    return own.union(*map(_modules, tree[1:] if type(tree[0]) is str else tree))
