"""Runs one shown case in this process, and sets what happens against what the feedback says."""

import ast
import datetime
import math
import random
import re
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from harness.replay.loading import Files, without_the_grader
from harness.replay.terminal import Keyboard, lines_to_type, set_up_command

MOST_QUOTED = 1000  # characters of what really happened
# The names that Python's `repr` of a suite's data takes for granted.
IN_REPRS = {"namespace": SimpleNamespace, "array": np.array, "datetime": datetime} | {
    kind.__name__: kind for kind in (Counter, Decimal, Fraction, OrderedDict, deque)
}


def examine(job):
    """Returns, for each case, what was typed, and what really happens wherever a claim says something else."""
    without_the_grader()
    files = Files(job["text"])
    return [examine_case(case, files, job["seed"]) for case in job["cases"]]


def examine_case(case, files, default_seed):
    name, code = case["name"], case["code"]
    home = files.home_of(name, case["home"])
    is_program, keyboard = code.startswith("$ "), Keyboard(lines_to_type(code) or case.get("typed"), case["transcript"])
    Keyboard([], "").attach()
    seed(default_seed)
    scope = {} if is_program and not files.is_reference else IN_REPRS | files.variables_of(home)
    before = written_files()
    if is_program:
        sys.argv, default_seed = set_up_command(code, default_seed)
        code = f"{name}()" if files.is_reference else "exec(source, {'__name__': '__main__', '__file__': home})"
        scope |= {} if files.is_reference else {"source": "\n".join(files.blocks[home]), "home": home}
    seed(default_seed)
    keyboard.attach()
    value = outcome(code or name, scope)
    if isinstance(value, SystemExit) and isinstance(value.code, str):
        print(value.code)
    screen, after = keyboard.screen.getvalue(), written_files()
    for path in after.keys() - before.keys():
        path.unlink()
    observed = {
        "value": (value, partial(is_value, scope=scope)),
        "transcript": (screen, is_transcript),
        "lines": ("\n".join([screen, *(text for path, text in after.items() if text != before.get(path))]), has_lines),
    }
    untrue = (kind for kind, shown in case["claims"].items() if not observed[kind][1](observed[kind][0], shown))
    return {"really": {kind: quoted(observed[kind][0]) for kind in untrue}, "typed": keyboard.typed}


def quoted(value):
    """Returns a value's `repr`, without the addresses that differ from run to run."""
    return re.sub(" at 0x[0-9a-f]+", "", repr(value))[:MOST_QUOTED]


def seed(number):
    random.seed(number)
    np.random.seed(number)


def outcome(code, scope):
    """Runs some code, and returns what its last line gives or raises."""
    *before, last = ast.parse(code).body
    for statement in before:
        with suppress(Exception):  # a check may ask for an exception, and go on
            exec(ast.unparse(statement), scope)
    try:
        return (eval if isinstance(last, ast.Expr) else exec)(ast.unparse(last), scope)
    except BaseException as error:
        return error


def written_files():
    paths = (path for path in Path().rglob("*") if path.is_file() and path.suffix != ".py")
    return {path: path.read_text("utf-8", "replace") for path in paths}


def is_transcript(screen, shown):
    return screen.startswith(shown.removesuffix("\n...")) if shown.endswith("\n...") else screen.rstrip("\n") == shown


def has_lines(text, shown):
    """Says whether each line of one side of a difference ends a line of the text. A prompt may come before it."""
    lines = [spelt_out(line.rstrip()) for line in text.split("\n")]
    wanted = (line.replace("·", " ").replace("(a blank line)", "") for line in shown)
    return all(any(line.endswith(each) for line in lines) for each in wanted)


def spelt_out(line):
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)


def is_value(value, shown, scope):
    if isinstance(value, BaseException):
        said = f"{type(value).__name__}: {value}".rstrip(": ")
        return shown in (said, *(kind.__name__ for kind in type(value).__mro__))
    if shown.endswith(" object>") or shown.startswith("a value of type "):
        return shown in (f"<{type(value).__name__} object>", f"a value of type {type(value).__name__}")
    if shown == "<a class itself>":
        return isinstance(value, type)
    if shown.endswith(" ..."):
        return starts_alike(value, shown)
    pandas = sys.modules.get("pandas")
    try:
        written = eval(shown, scope | {"np": np, "pd": pandas, "Timestamp": pandas and pandas.Timestamp})
    except Exception:
        return False
    if isinstance(written, list) and written and written[-1] is Ellipsis:
        value, written = value[: len(written) - 1], written[:-1]
    if isinstance(value, Iterator):  # it may have no end
        value = list(islice(value, len(written)))
    return same(plain(value), plain(written))


def starts_alike(value, shown):
    """Says whether a value starts with the words and numbers of one that is shown cut short."""
    value = (
        value.to_dict("list") if hasattr(value, "columns") else value.tolist() if hasattr(value, "tolist") else value
    )
    *start, _ = re.findall(r"\w+", re.sub(r"^(np|pd)\.\w+|float", "", shown))
    return re.findall(r"\w+", repr(value))[: len(start)] == start


def plain(value):
    if hasattr(value, "to_dict"):
        return plain([list(value.index), list(getattr(value, "columns", ())), value.to_numpy()])
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def same(one, other):
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-15) or (math.isnan(one) and math.isnan(other))
    return one == other
