"""A question whose answer is a function."""

import ast
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

from grader.course.syntax import AUTHORING_METHODS
from grader.questions.checked import CheckedQuestion


class FunctionQuestion(CheckedQuestion):
    kind = "functions"

    @functools.cached_property
    def declared_as(self) -> object:
        """Returns a function that calls the reference. It is a new one, since two questions may share a reference."""
        reference = self.suite.reference

        @functools.wraps(reference)
        def call_reference(*args: Any, **keywords: Any) -> Any:
            return reference(*args, **keywords)

        vars(call_reference).update({name: getattr(self.suite, name) for name in AUTHORING_METHODS})
        return call_reference

    @property
    def stub_form(self) -> str:
        return f"def {self.name}{_signature(self.suite.reference)}"

    def stub_problems(self, stub: ast.stmt) -> Iterator[str]:
        return signature_problems(self.name, stub, self.suite.reference)


def signature_problems(name: str, stub: ast.stmt, reference: Callable[..., Any]) -> Iterator[str]:
    """Yields a problem unless the stub is a function with the reference's parameters."""
    if not isinstance(stub, ast.FunctionDef):
        yield f"line {stub.lineno}: `{name}` should be a function."
    elif (found := _stub_signature(stub)) != (wanted := _signature(reference)):
        yield f"line {stub.lineno}: the stub is `{name}{found}`, but the reference is `{name}{wanted}`."


def _signature(function: Callable[..., Any]) -> str:
    """Spells out the names and kinds of a function's parameters, and which have defaults."""
    parameters = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def _stub_signature(node: ast.FunctionDef) -> str:
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    node.args.defaults = [ast.Constant(...) for _ in node.args.defaults]
    node.args.kw_defaults = [default and ast.Constant(...) for default in node.args.kw_defaults]
    return f"({ast.unparse(node.args)})"
