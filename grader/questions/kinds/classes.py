"""A question whose answer is a class."""

import ast
import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from grader.course.syntax import AUTHORING_METHODS, named_statements
from grader.questions.checked import CheckedQuestion
from grader.questions.kinds.functions import signature_problems

_ABSENT: Any = object()


class _AuthoringMethod:
    """Gives a class one of `AUTHORING_METHODS` while the reference loads. Instances keep any member so named."""

    def __init__(self, owner: type, name: str, method: object) -> None:
        self.name, self.method = name, method
        self.own, self.inherited = vars(owner).get(name, _ABSENT), inspect.getattr_static(owner, name, _ABSENT)

    def __get__(self, instance: object, owner: type) -> object:
        if instance is None:
            return self.method
        if self.inherited is _ABSENT:
            raise AttributeError(self.name)
        return self.inherited.__get__(instance, owner) if hasattr(self.inherited, "__get__") else self.inherited


class ClassQuestion(CheckedQuestion):
    kind = "classes"

    @cached_property
    def declared_as(self) -> object:
        """Returns the class itself, so that none of its attributes is hidden by one of the question's."""
        reference = self.suite.reference
        for name in AUTHORING_METHODS:
            setattr(reference, name, _AuthoringMethod(reference, name, getattr(self.suite, name)))
        return reference

    def finish_loading(self, name: str, exercise: str) -> None:
        super().finish_loading(name, exercise)
        reference = self.suite.reference
        for added in (vars(reference)[method] for method in AUTHORING_METHODS):
            if added.own is _ABSENT:
                delattr(reference, added.name)
            else:
                setattr(reference, added.name, added.own)

    @property
    def stub_form(self) -> str:
        return f"class {self.name}"

    def stub_problems(self, stub: ast.stmt) -> Iterator[str]:
        name, reference = self.name, self.suite.reference
        if not isinstance(stub, ast.ClassDef):
            yield f"line {stub.lineno}: `{name}` should be a class."
            return
        methods = {key: node for key, node in named_statements(stub.body) if isinstance(node, ast.FunctionDef)}
        for key, node in methods.items():
            if not hasattr(reference, key):
                yield f"line {node.lineno}: the reference's `{name}` has no `{key}`."
            elif inspect.isfunction(inspect.getattr_static(reference, key)):
                yield from signature_problems(f"{name}.{key}", node, getattr(reference, key))
        for key, member in vars(reference).items():
            if inspect.isfunction(member) and not key.startswith("_") and key not in methods:
                yield f"line {stub.lineno}: `{name}` lacks `{key}`. Add it, or call the reference's `_{key}`."
