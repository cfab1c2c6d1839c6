"""Reads the worked examples in a stub's docstrings, and makes public checks of them."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.checks.expectations import Mismatch, expect, raises, tree_of
from grader.checks.proxy import Student, line_of
from grader.checks.runs import RunComparison
from grader.checks.suite import Check, CheckSuite
from grader.course.modules import CourseModules, Place
from grader.course.syntax import DEFINITIONS
from grader.guest.calls import example_names
from grader.model.errors import UsageError
from grader.questions.transcripts import reference_events, typed_in
from grader.wire.calls import Call, CallAnswer, Observe, Returned, RunExample, Scene
from grader.wire.decode import inert_value
from grader.wire.run import PRINTED, Event, Run, lines_of, transcript_of

_EXCEPTION = re.compile(r"(?:\w+\.)*([A-Z]\w*(?=: )|\w*Error$|\w*Exception$|StopIteration$)")
_ERROR = re.compile(r"\w+(?:Error|Exception)")  # among printed text, only such a name is taken for an exception


class Example(Struct, frozen=True):
    """One `>>>` line, with the value, exception or printed text under it, if there is one; or a program's run."""

    source: str
    expected: Returned | None = None
    raises: str = ""
    events: list[Event] | None = None  # what its terminal should show
    scene: Scene | None = None
    shows_value: bool = False  # on that terminal, as Python's prompt does
    is_direct: bool = False  # it is a call of the answer, and so must have the type that the question asks for


def read_examples(stubs: list[ast.stmt], path: Path, suite: CheckSuite, modules: CourseModules) -> list[Example]:
    """Returns the examples of a question's stub, and of the methods in it. Raises UsageError if one is unreadable."""
    modules.activate()
    names = example_names(modules.support)
    nodes = (node for stub in stubs for node in ast.walk(stub) if isinstance(node, DEFINITIONS))
    return [example for node in nodes for example in _examples_of(node, path, names, suite, modules)]


def example_checks(examples: Sequence[Example], rel: float, abs: float, place: Place) -> list[Check]:
    """Makes one check of each example, or one of them all if later lines build on earlier ones."""
    are_independent = all(example.expected or example.raises or example.events for example in examples)
    runs = [[example] for example in examples] if are_independent else [examples]
    titles = [f"Worked example {n}." for n in range(1, len(runs) + 1)] if len(runs) > 1 else ["The worked example."]
    return [
        Check(f"example_{number}", titles[number - 1], place, 1, partial(_run, run, rel, abs))
        for number, run in enumerate(runs, 1)
    ]


def _run(examples: Sequence[Example], rel: float, abs: float, student: Student) -> None:
    line = line_of(student)
    for example in examples:
        call: Call = (
            CallAnswer([])
            if line.observation.script
            else RunExample(example.source, "single" if example.shows_value else "exec")
        )
        if example.raises:
            with raises(example.raises):
                line.perform(Observe(call, example.scene) if example.scene else call)
        elif example.events is not None:
            got, wanted = line.perform(Observe(call, example.scene)), Run(example.events, 0, {}, None, [])
            runs = RunComparison(got, wanted, example.scene, line.observation, rel, abs)
            if finding := runs.output_finding():
                raise Mismatch(finding, shown_difference=runs.shown_difference())
        elif example.expected:
            call, returns = RunExample(example.source, "eval"), list(line.observation.returns) * example.is_direct
            got = line.perform(Observe(call, returns=returns) if returns else call)
            expect(got, inert_value(example.expected.value), rel=rel, abs=abs)
        else:
            line.perform(call)


def _examples_of(
    node: ast.FunctionDef | ast.ClassDef, path: Path, names: dict[str, Any], suite: CheckSuite, modules: CourseModules
) -> Iterator[Example]:
    import doctest

    line = node.body[0].lineno
    try:
        for example in doctest.DocTestParser().get_examples(ast.get_docstring(node, clean=False) or ""):
            line = node.body[0].lineno + example.lineno
            want = (example.exc_msg or example.want).strip()
            is_text = bool(want) and _shows_text(example.source, suite)
            if example.exc_msg:
                yield Example(example.source, raises=want.partition(":")[0].rpartition(".")[2])
            elif (raised := _EXCEPTION.match(want)) and not (is_text and not _ERROR.fullmatch(raised[1])):
                yield Example(example.source, raises=raised[1])
            elif is_text:
                yield _printing_example(example.source, example.want, suite, modules, f"{path}, line {line}")
            elif want:
                value = tree_of(eval(want, names | {"array": names["np"].array}))
                yield Example(example.source, Returned(value), is_direct=_called_in(example.source) == suite.name)
            else:
                if example.source.startswith(("import ", "from ")):
                    exec(example.source, names)
                yield Example(example.source)
    except UsageError:
        raise
    except Exception as error:
        advice = "Under `>>> call`, write the result as Python, then a blank line before any prose."
        raise UsageError(f"{path}, line {line}: this worked example cannot be read ({error}). {advice}") from None


def _called_in(source: str) -> str:
    """Returns the name of the function that a line calls, if the whole line is one call."""
    match ast.parse(source).body:
        case [ast.Expr(ast.Call(ast.Name(name)))]:
            return name
    return ""


def _shows_text(source: str, suite: CheckSuite) -> bool:
    """Says whether what stands under a line is what the terminal shows, and not a value written as Python."""
    calls = (node.func for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return suite.observation.prints or "stdin" in suite.observation.inputs or "print" in map(ast.unparse, calls)


def _printing_example(source: str, want: str, suite: CheckSuite, modules: CourseModules, where: str) -> Example:
    shown, scene = want.replace("<BLANKLINE>", ""), replace(suite.observation.blank_scene(), prints=True)
    if "stdin" in suite.observation.inputs:
        scene, events, _ = typed_in(shown, RunExample(source, "single"), scene, suite, modules, where)
    else:
        events = [(PRINTED, shown)]
    # Where the reference prints all of it, returning it is not the same.
    printed, _ = reference_events(Observe(RunExample(source, "exec"), scene), suite, modules)
    return Example(source, events=events, scene=scene, shows_value=lines_of(transcript_of(printed)) != lines_of(shown))
