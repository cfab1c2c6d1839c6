"""Reads the worked examples in a stub's docstrings, and makes public checks of them."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.checks.expectations import expect, raises, tree_of
from grader.checks.proxy import Student, line_of
from grader.checks.suite import Check
from grader.course.modules import CourseModules, Place
from grader.course.syntax import DEFINITIONS
from grader.guest.calls import example_names
from grader.model.errors import UsageError
from grader.wire.calls import Returned, RunExample
from grader.wire.decode import inert_value

_EXCEPTION = re.compile(r"(?:\w+\.)*([A-Z]\w*(?=: )|\w*Error$|\w*Exception$|StopIteration$)")


class Example(Struct, frozen=True):
    """One `>>>` line, with the value or the exception under it, if there is one."""

    source: str
    expected: Returned | None = None
    raises: str = ""


def read_examples(stubs: list[ast.stmt], path: Path, modules: CourseModules) -> list[Example]:
    """Returns the examples of a question's stub, and of the methods in it. Raises UsageError if one is unreadable."""
    modules.activate()
    names = example_names(modules.support)
    nodes = (node for stub in stubs for node in ast.walk(stub) if isinstance(node, DEFINITIONS))
    return [example for node in nodes for example in _examples_of(node, path, names)]


def example_checks(examples: Sequence[Example], rel: float, abs: float, place: Place) -> list[Check]:
    """Makes one check of each example, or one of them all if later lines build on earlier ones."""
    are_independent = all(example.expected or example.raises for example in examples)
    runs = [[example] for example in examples] if are_independent else [examples]
    titles = [f"Worked example {n}." for n in range(1, len(runs) + 1)] if len(runs) > 1 else ["The worked example."]
    return [
        Check(f"example_{number}", titles[number - 1], place, 1, partial(_run, run, rel, abs))
        for number, run in enumerate(runs, 1)
    ]


def _run(examples: Sequence[Example], rel: float, abs: float, student: Student) -> None:
    perform = line_of(student).perform
    for example in examples:
        if example.raises:
            with raises(example.raises):
                perform(RunExample(example.source, "exec"))
        elif example.expected:
            expect(perform(RunExample(example.source, "eval")), inert_value(example.expected.value), rel=rel, abs=abs)
        else:
            perform(RunExample(example.source, "exec"))


def _examples_of(node: ast.FunctionDef | ast.ClassDef, path: Path, names: dict[str, Any]) -> Iterator[Example]:
    import doctest

    line = node.body[0].lineno
    try:
        for example in doctest.DocTestParser().get_examples(ast.get_docstring(node, clean=False) or ""):
            line = node.body[0].lineno + example.lineno
            want = (example.exc_msg or example.want).strip()
            if example.exc_msg:
                yield Example(example.source, raises=want.partition(":")[0].rpartition(".")[2])
            elif raised := _EXCEPTION.match(want):
                yield Example(example.source, raises=raised[1])
            elif want:
                yield Example(example.source, Returned(tree_of(eval(want, names | {"array": names["np"].array}))))
            else:
                if example.source.startswith(("import ", "from ")):
                    exec(example.source, names)
                yield Example(example.source)
    except Exception as error:
        advice = "Under `>>> call`, write the result as Python, then a blank line before any prose."
        raise UsageError(f"{path}, line {line}: this worked example cannot be read ({error}). {advice}") from None
