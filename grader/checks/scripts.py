"""Writes the calls of one case as Python that a student can paste and run."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest

from grader.checks.expectations import tree_of
from grader.checks.trial import object_in
from grader.model.rounding import tidy
from grader.wire import calls as wire
from grader.wire.calls import Call, CalledBack, Raised, Reply, Returned
from grader.wire.decode import inert_value, outline_of, rows_of
from grader.wire.literals import literal, support_modules_in
from grader.wire.tree import Tree, byte_size

SHORT_CALL, LONG_REPLY, LONG_ARGUMENT, LONG_SCRIPT = 90, 600, 5000, 12_000  # characters
MOST_LINES = 200
_MOST_BYTES_A_CHARACTER = 200  # so that a million numbers are not written out, only to be found too long
_OBJECT = re.compile(r"\x00(\d+)\x00")  # stands for what the call of this index returned; no literal holds a NUL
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
    "enter": "{}.__enter__()",
    **{name: f"{{}} {sign} {{}}" for name, sign in (wire.ARITHMETIC | wire.COMPARISONS).items()},
}


def reply_text(reply: Reply) -> str:
    """Returns what a reply holds, as Python where it is a value, and cut short if it is long."""
    match reply:
        case Returned(value):
            text = literal(_start_of(value))
        case Raised():
            text = f"{reply.ancestry[0]}: {reply.message}".rstrip(": ")
        case CalledBack():
            text = f"a call back, with ({_arguments(reply.args, reply.keywords, literal)})"
        case wire.TooLarge():
            text = "something too large to send"
        case wire.WrongType(type_name):
            text = f"a value of type {type_name[:60]}"
    return clipped(text, LONG_REPLY)


def _start_of(tree: Tree) -> Tree:
    """Returns a large array with only enough rows to fill a reply's text, and any other value as it is."""
    if len(rows := rows_of(tree)):
        return tree_of(rows[: LONG_REPLY // rows[0].size + 1])
    return tree


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + " ..."


def call_texts(name: str, calls: Sequence[Call], replies: Sequence[Reply], longest: float = math.inf) -> list[str]:
    """Returns each call as Python. An argument longer than `longest` characters is only described."""
    names: dict[int, str] = {}  # what stands for each of the student's objects
    texts, made = [], []
    for index, (call, reply) in enumerate(zip_longest(calls, replies)):
        texts.append(_call_text(name, call, lambda tree: _argument(tree, names, longest)))
        if reply and (handle := object_in(reply)):
            names[handle.number] = texts[-1] if _reads_member(call) else f"\0{index}\0"
            made.append(index)
    # Only an object that is used again gets a variable, so a method that returns `self` reads like one that does not.
    mentioned = set(_OBJECT.findall("".join(texts)))
    used = [index for index in made if str(index) in mentioned]
    variables = {str(index): "it" if count == 1 else f"it{count}" for count, index in enumerate(used, 1)}
    for index in used:
        text, it = texts[index], variables[str(index)]
        texts[index] = f"{text}; it returned {it}" if text[0] == "#" else f"{it} = {text}"
    return [_OBJECT.sub(lambda found: variables.get(found[1], ""), text) for text in texts]


def script(
    name: str,
    calls: Sequence[Call],
    replies: Sequence[Reply],
    parameters: Sequence[str] = (),
    comments: Mapping[int, str] = {},
    part: str = "",
) -> str:
    """Returns the calls of one case on the answer `name`. Where there are several, a comment says what each gave.

    `comments` replaces some of those, by the call's index. `part` is a subscript for the last call's result.
    """
    for longest in (LONG_ARGUMENT, SHORT_CALL):
        texts = call_texts(name, calls, replies, longest)
        if sum(map(len, texts[:MOST_LINES])) <= LONG_SCRIPT:
            break
    match calls:
        case [wire.CallAnswer(args, keywords)] if len(texts[0]) > SHORT_CALL and not keywords:
            is_spread = len(parameters) == len(args)
        case _:
            is_spread = False
    if is_spread:
        lines = [f"{each} = {_argument(arg, {}, longest)}" for each, arg in zip(parameters, args, strict=True)]
        lines.append(f"{name}({', '.join(parameters)})")
    else:
        lines = list(_commented(calls, replies, texts, comments))
    if part:
        last = texts[-1] if len(calls) > 1 else lines[-1]
        lines[-1] = f"({last}){part}" if isinstance(calls[-1], wire.Operate) else last + part
    if len(lines) > MOST_LINES:  # the last line stays, since "Got" is its result
        lines[MOST_LINES - 1 : -1] = [f"# ... {len(lines) - MOST_LINES} more calls, and then:"]
    code = "\n".join(line.partition("  # ")[0] for line in lines)
    modules = {module for call in calls for tree in wire.trees_in(call) for module in support_modules_in(tree)}
    imports = [statement for prefix, statement in _IMPORTS.items() if prefix in code]
    return "\n".join([*imports, *(f"import {module}" for module in sorted(modules)), *lines])


def _commented(
    calls: Sequence[Call], replies: Sequence[Reply], texts: Sequence[str], comments: Mapping[int, str]
) -> Iterator[str]:
    """Yields the calls' lines. Reading a method needs none, since the call of it names it."""
    for index, (call, reply, text) in enumerate(zip_longest(calls, replies, texts)):
        if reply and object_in(reply):
            yield from [] if _reads_member(call) and index < len(calls) - 1 else [text]
        elif isinstance(reply, CalledBack):
            yield from (text, f"# It makes {clipped(reply_text(reply), SHORT_CALL)}")
        elif isinstance(call, wire.Resume) and reply:
            ending = "gives" if isinstance(reply, Returned) else "raises"
            yield from (text, f"# In the end it {ending} {clipped(reply_text(reply), SHORT_CALL)}")
        elif len(calls) > 1 and reply and (reply != Returned(Tree(None)) or index in comments):
            yield f"{text}  # {clipped(' '.join((comments.get(index) or tidy(reply_text(reply))).split()), SHORT_CALL)}"
        else:
            yield text


def _reads_member(call: Call) -> bool:
    return isinstance(call, wire.ReadMember | wire.Pick) or (
        isinstance(call, wire.Operate) and call.operator == "getattr"
    )


def _argument(tree: Tree, names: Mapping[int, str], longest: float) -> str:
    """Returns a value as Python, or says what it is if that would be too long to read."""
    if byte_size(tree) <= _MOST_BYTES_A_CHARACTER * longest and len(text := literal(tree, names)) <= longest:
        return text
    value = outline_of(tree)
    if hasattr(type(value), "shape"):
        return f"<{type(value).__name__} of shape {value.shape}, too large to show>"
    size = f" of length {len(value)}" if isinstance(value, list | tuple | dict | set | str | bytes) else ""
    return f"<{type(value).__name__}{size}, too large to show>"


def _call_text(name: str, call: Call, write: Callable[[Tree], str]) -> str:
    match call:
        case wire.CallAnswer():
            return f"{name}({_arguments(call.args, call.keywords, write)})"
        case wire.CallObject():
            return f"{write(call.target)}({_arguments(call.args, call.keywords, write)})"
        case wire.Observe():
            return _call_text(call.answer or name, call.call, write)
        case wire.Pick(target, path):
            return write(target) + "".join(f"[{write(step)}]" for step in path)
        case wire.ReadAnswer():
            return name
        case wire.ReadMember(member):
            return f"{name}.{member}"
        case wire.Operate(operator, operands):
            texts = [write(operand) for operand in operands]
            if operator in ("getattr", "setattr"):
                return f"{texts[0]}.{inert_value(operands[1])}" + "".join(f" = {value}" for value in texts[2:])
            if operator == "exit":
                kind = (inert_value(operands[1]) or [None])[0]
                return f"{texts[0]}.__exit__({kind}, {kind and f'{kind}({texts[2]})'}, None)"
            return _FORMS[operator].format(*texts) if operator in _FORMS else f"{operator}({', '.join(texts)})"
        case wire.Iterate(target):
            return f"list({write(target)})"
        case wire.Hold(tree) | wire.ReadHeld(tree):
            return write(tree)
        case wire.RunExample(source):
            return source.strip()
        case wire.Resume(outcome):
            return f"# which {'gave' if isinstance(outcome, Returned) else 'raised'} {reply_text(outcome)[:SHORT_CALL]}"


def _arguments(args: Sequence[Tree], keywords: Mapping[str, Tree], write: Callable[[Tree], str]) -> str:
    named = (f"{keyword}={write(tree)}" for keyword, tree in keywords.items())
    return ", ".join([*(write(tree) for tree in args), *named])
