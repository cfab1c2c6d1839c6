"""Writes the calls of one case as Python that a student can paste and run."""

from collections.abc import Mapping, Sequence

from grader.checks.trial import object_in
from grader.wire import calls as wire
from grader.wire.calls import Call, CalledBack, Raised, Reply, Returned
from grader.wire.decode import inert_value
from grader.wire.literals import literal, support_modules_in
from grader.wire.tree import Tree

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
    **{name: f"{{}} {sign} {{}}" for name, sign in (wire.ARITHMETIC | wire.COMPARISONS).items()},
}


def reply_text(reply: Reply) -> str:
    """Returns what a reply holds, as Python where it is a value, and cut short if it is long."""
    match reply:
        case Returned(value):
            text = literal(value)
        case Raised():
            text = f"{reply.ancestry[0]}: {reply.message}".rstrip(": ")
        case CalledBack():
            text = f"a call back, with ({_arguments(reply.args, reply.keywords, {})})"
        case wire.TooLarge():
            text = "something too large to send"
    return text if len(text) <= LONG_REPLY else text[:LONG_REPLY] + " ..."


def script(name: str, calls: Sequence[Call], replies: Sequence[Reply], parameters: Sequence[str] = ()) -> str:
    """Returns the calls of one case on the answer `name`. Where there are several, a comment says what each gave."""
    lines: list[str] = []
    names: dict[int, str] = {}  # the variables that hold the student's objects
    objects = 0
    for index, call in enumerate(calls[:MOST_CALLS]):
        reply = replies[index] if index < len(replies) else None
        text = _call_text(name, call, names)
        if reply and (handle := object_in(reply)):
            if isinstance(call, wire.ReadMember) or (isinstance(call, wire.Operate) and call.operator == "getattr"):
                names[handle.number] = text
                continue
            objects += 1
            names[handle.number] = "it" if objects == 1 else f"it{objects}"
            text = (
                f"{text}; it returned {names[handle.number]}" if text[0] == "#" else f"{names[handle.number]} = {text}"
            )
        elif len(calls) > 1 and reply and reply != Returned(Tree(None)):
            text += f"  # {' '.join(reply_text(reply).split())[:SHORT_CALL]}"
        elif isinstance(call, wire.CallAnswer) and len(text) > SHORT_CALL and len(parameters) == len(call.args):
            lines += [f"{parameter} = {literal(arg)}" for parameter, arg in zip(parameters, call.args, strict=True)]
            text = f"{name}({', '.join(parameters)})"
        lines.append(text)
    if len(calls) > MOST_CALLS:
        lines.append(f"# ... and {len(calls) - MOST_CALLS} more calls")
    code = "\n".join(line.partition("  # ")[0] for line in lines)
    modules = {module for call in calls for tree in wire.trees_in(call) for module in support_modules_in(tree)}
    imports = [statement for prefix, statement in _IMPORTS.items() if prefix in code]
    return "\n".join([*imports, *(f"import {module}" for module in sorted(modules)), *lines])


def _call_text(name: str, call: Call, names: Mapping[int, str]) -> str:
    match call:
        case wire.CallAnswer():
            return f"{name}({_arguments(call.args, call.keywords, names)})"
        case wire.CallObject():
            return f"{literal(call.target, names)}({_arguments(call.args, call.keywords, names)})"
        case wire.ReadAnswer():
            return name
        case wire.ReadMember(member):
            return f"{name}.{member}"
        case wire.Operate(operator, operands):
            texts = [literal(operand, names) for operand in operands]
            if operator in ("getattr", "setattr"):
                return f"{texts[0]}.{inert_value(operands[1])}" + "".join(f" = {value}" for value in texts[2:])
            return _FORMS[operator].format(*texts) if operator in _FORMS else f"{operator}({', '.join(texts)})"
        case wire.Iterate(target):
            return f"list({literal(target, names)})"
        case wire.Hold(tree) | wire.ReadHeld(tree):
            return literal(tree, names)
        case wire.RunExample(source):
            return source.strip()
        case wire.Resume(outcome):
            return f"# which {'gave' if isinstance(outcome, Returned) else 'raised'} {reply_text(outcome)[:SHORT_CALL]}"


def _arguments(args: Sequence[Tree], keywords: Mapping[str, Tree], names: Mapping[int, str]) -> str:
    named = (f"{keyword}={literal(tree, names)}" for keyword, tree in keywords.items())
    return ", ".join([*(literal(tree, names) for tree in args), *named])
