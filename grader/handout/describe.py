"""The public half of an assignment. From the reference it takes only names, kinds, tolerances and time limits."""

import ast
import doctest
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from grader.course.api import Code, Question, Value
from grader.course.layout import PUBLIC_CHECKS, Assignment
from grader.course.reference import Reference
from grader.course.undrawn import load_undrawn
from grader.inside.calls import example_names
from grader.judge.expectations import tree_of
from grader.model.errors import UsageError
from grader.student.public import Example, Public, PublicQuestion

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def describe(assignment: Assignment, reference: Reference | None = None) -> Public:
    reference = reference or load_undrawn(assignment)
    stubs, checks = assignment.stubs(), assignment.public / PUBLIC_CHECKS
    trees = {name: ast.parse(text) for name, text in stubs.items()}
    names = example_names(reference.support)
    questions = tuple(_public(q, trees[q.exercise], assignment.public, names) for q in reference.questions)
    return Public(
        msgspec.structs.replace(assignment.settings, seed=0),
        assignment.name,
        questions,
        {question.exercise: stubs[question.exercise] for question in questions},
        assignment.support(),
        checks.read_bytes() if checks.exists() else b"",
    )


def _public(question: Question, stub: ast.Module, folder: Path, names: dict[str, Any]) -> PublicQuestion:
    if isinstance(question, Value):
        return PublicQuestion(question.name, question.exercise, question.kind, question.options)
    assert isinstance(question, Code)
    nodes = [node for node in stub.body if isinstance(node, DEFINITIONS) and node.name == question.name]
    examples = tuple(
        example
        for node in nodes
        for inner in ast.walk(node)
        if isinstance(inner, DEFINITIONS)
        for example in _examples(inner, folder / f"{question.exercise}.py", names)
    )
    return PublicQuestion(
        question.name, question.exercise, "code", (), examples, question.seconds, (question.rel, question.abs)
    )


def _examples(node: ast.FunctionDef | ast.ClassDef, path: Path, names: dict[str, Any]) -> Iterator[Example]:
    line = node.body[0].lineno
    try:
        for example in doctest.DocTestParser().get_examples(ast.get_docstring(node, clean=False) or ""):
            line = node.body[0].lineno + example.lineno
            want = (example.exc_msg or example.want).strip()
            if example.exc_msg:
                yield Example(example.source, raises=want.partition(":")[0].rpartition(".")[2])
            elif raised := re.match(r"(?:\w+\.)*([A-Z]\w*(?=: )|\w*Error$|\w*Exception$|StopIteration$)", want):
                yield Example(example.source, raises=raised[1])
            elif want:
                value = eval(want, names | {"array": names["np"].array})
                yield Example(example.source, msgspec.msgpack.encode(tree_of(value)))
            else:
                if re.match(r"(?:import|from) ", example.source):
                    exec(example.source, names)
                yield Example(example.source)
    except Exception as error:
        advice = "Under `>>> call`, write the result as Python, then a blank line before any prose."
        raise UsageError(f"{path}, line {line}: this worked example cannot be read ({error}). {advice}") from None
