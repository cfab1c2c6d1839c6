"""Reads the names in `forbid=` and `require=`, and tells an author what to write for one that means nothing."""

import ast
import builtins
import importlib
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import ModuleType

from grader.course.syntax import named_statements
from grader.model.errors import UsageError
from grader.model.rules import Kind, Rule
from grader.questions.base import Question
from grader.questions.reference import Reference

_SHORT_NAMES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "sp": "scipy", "sns": "seaborn"}
_COMMON_MODULES = (
    *("builtins", "math", "collections", "itertools", "functools", "heapq", "bisect", "random", "re"),
    *("statistics", "io", "pathlib", "datetime", "fractions", "decimal"),
)


def rules_of(reference: Reference) -> dict[str, tuple[Rule, ...]]:
    """Returns the rules of each question that has some. Raises UsageError if one names nothing."""
    ruled = [each for each in reference.questions if each.options.forbid or each.options.require]
    if not ruled:
        return {}
    vocabulary = _Vocabulary(reference)
    return {question.name: vocabulary.rules(question) for question in ruled}


class _Vocabulary:
    """Knows all that the rules of one assignment can name."""

    def __init__(self, reference: Reference) -> None:
        from grader.guest.rules.syntax import CONSTRUCTS

        assignment, self.constructs = reference.assignment, CONSTRUCTS
        self.libraries = assignment.settings.libraries
        stubs = [ast.parse(text) for text in assignment.stubs().values()]
        support = {name: ast.parse(path.read_bytes()) for name, path in assignment.support_modules().items()}
        self.exercise_names = {name for tree in stubs for name, _ in named_statements(tree.body)}
        self.support_names = {module: module for module in support}
        for module, tree in support.items():
            for name, _ in named_statements(tree.body):
                self.support_names |= dict.fromkeys((name, f"{module}.{name}"), f"{module}.{name}")
        self.trees = [*stubs, *(ast.parse(path.read_bytes()) for path in reference.modules.files.values())]

    def rules(self, question: Question) -> tuple[Rule, ...]:
        options = question.options
        forbidden, required = (
            [self.read(text, question) for text in some] for some in (options.forbid, options.require)
        )
        for text, meaning in zip(options.require, required, strict=True):
            if meaning in forbidden:
                raise UsageError(f'{question.place}: "{text}" is both forbidden and required. Take one out.')
        rules = [*(Rule(False, *each) for each in forbidden), *(Rule(True, *each) for each in required)]
        return tuple(dict.fromkeys(rules))

    def read(self, text: str, question: Question) -> tuple[Kind, str]:
        """Returns what a rule's text names."""
        if text in self.constructs:
            return "construct", text
        if text in self.exercise_names - {question.name}:
            return "exercise", text
        if text in self.support_names:
            return "support", self.support_names[text]
        if text.startswith(".") and text[1:] in self.methods():
            return "method", text[1:]
        top, dot, rest = text.partition(".")
        name = f"builtins.{text}" if hasattr(builtins, top) else _SHORT_NAMES.get(top, top) + dot + rest
        if self.find(name) is not None:
            holder, _, last = name.rpartition(".")
            return ("method", last) if isinstance(self.find(holder), type) else ("library", name)
        raise UsageError(
            f'{question.place}: a rule of `{question.name}` names "{text}", {self.advice(text, name, question)}'
        )

    def find(self, name: str) -> object:
        """Returns the thing with this dotted name in a library that students may import, or None."""
        if name.partition(".")[0] in (*sys.stdlib_module_names, *self.libraries):
            with suppress(ImportError, AttributeError, ValueError):
                return pkgutil.resolve_name(name)
        return None

    def methods(self) -> Iterator[str]:
        """Yields the attributes in the course's files, then those of common classes, then those of its libraries."""
        for node in (node for tree in self.trees for node in ast.walk(tree)):
            if isinstance(node, ast.Attribute):
                yield node.attr
            elif isinstance(node, ast.ClassDef):
                yield from (name for name, _ in named_statements(node.body))
        for module in _modules([*_COMMON_MODULES, *self.libraries]):
            yield from (name for each in list(vars(module).values()) if isinstance(each, type) for name in dir(each))

    def advice(self, text: str, name: str, question: Question) -> str:
        import difflib

        if text == question.name:
            return 'which is the answer itself. Write "recursion".'
        if (top := name.partition(".")[0]) in {*_SHORT_NAMES.values(), "matplotlib"} - {*self.libraries}:
            return f"but the course does not permit {top}. Take the rule out, or add {top} to `libraries`."
        holder, bare = name.rpartition(".")[0], text.strip(".()")
        known = [*self.constructs, *self.exercise_names, *self.support_names, *dir(builtins)]
        known += [f".{each}" for each in self.methods()]
        known += [f"{text.rpartition('.')[0]}.{each}" for each in dir(self.find(holder))] if holder else []
        homes = [
            f"{each.__name__}.{bare}"
            for each in _modules([*_COMMON_MODULES[1:], *self.libraries])
            if hasattr(each, bare)
        ]
        exact = [each for each in (bare, f".{bare}", *bare.split()[:1], *bare.split()[-1:]) if each in known]
        exact += [each for each in known if sorted(each) == sorted(text)]  # its letters are out of order
        if near := list(dict.fromkeys([*exact, *homes]))[:3] or difflib.get_close_matches(text, sorted(known), 1):
            return "which is not known. Did you mean " + " or ".join(f'"{each}"' for each in near) + "?"
        return (
            'which is not known. Write a built-in ("sorted"), a library\'s name ("math.sqrt"), a method (".sort"), '
            f"a name in a stub, or one of: {' '.join(self.constructs)}"
        )


def _modules(names: Iterable[str]) -> Iterator[ModuleType]:
    for name in names:
        with suppress(ImportError):  # `verify` reports a library that is missing
            yield importlib.import_module(name)
