"""Makes copies of a question's reference with one small change each."""

import ast
import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from grader.course.modules import Place
from grader.course.syntax import DEFINITIONS, is_addition, names_used, undecorated
from grader.questions.base import Question
from grader.questions.reference import Reference

Edit = Callable[[Any], Iterator[ast.AST]]
ROUNDING = 4e-15  # relative: a few roundings' worth

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq, ast.LtE, ast.GtE),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_PAIRS = (("min", "max"), ("minimum", "maximum"), ("argmin", "argmax"), ("ceil", "floor"), ("any", "all"))
_OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}


def _with(node: Any, **fields: Any) -> Any:
    return type(node)(**vars(node) | fields)


def slips(node: Any) -> Iterator[ast.AST]:
    """Yields what a student might have written in place of this node."""
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (_with(node, op=other()) for other in _OPERATORS.get(type(node.op), ()))
    elif isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            for other in _OPERATORS[type(operator)]:
                yield _with(node, ops=[*node.ops[:index], other(), *node.ops[index + 1 :]])
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield from (ast.Constant(node.value + 1), ast.Constant(node.value - 1))
    elif isinstance(node, ast.Call):
        field = "id" if isinstance(node.func, ast.Name) else "attr"
        name = getattr(node.func, field, "")
        if name in _OPPOSITES:
            yield _with(node, func=_with(node.func, **{field: _OPPOSITES[name]}))
        if name in ("min", "max", "minimum", "maximum", "abs", "clip") and node.args:  # a forgotten clip
            yield from node.args if len(node.args) == 2 else node.args[:1] * (name in ("abs", "clip"))


def roundings(node: Any) -> Iterator[ast.AST]:
    """Yields this node's arithmetic as another right program might round it."""
    if isinstance(node, ast.BinOp):
        for sign in (1, -1):
            yield ast.Call(ast.Name("__nudge__", ast.Load()), [node, ast.Constant(1 + sign * ROUNDING)], [])


def _nudge(value: Any, factor: float) -> Any:
    inexact = isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")
    return value * factor if inexact else value


@dataclass(frozen=True)
class Mutant:
    place: Place
    before: str
    after: str
    answer: Any


@dataclass(frozen=True, eq=False)
class _Definition:
    module: ModuleType
    node: ast.FunctionDef | ast.ClassDef

    @property
    def value(self) -> Any:
        return vars(self.module).get(self.node.name)


class Mutator:
    """Makes mutants. They live in copies of the modules, so that checks keep calling the true reference."""

    def __init__(self, reference: Reference) -> None:
        self.definitions: dict[int, _Definition] = {}  # by the identity of what each defines
        for module in reference.secret_modules.values():
            with open(module.__file__ or "", "rb") as file:
                body = ast.parse(file.read()).body
            for node in body:
                if isinstance(node, DEFINITIONS) and not is_addition(node):
                    definition = _Definition(module, undecorated(node))
                    self.definitions[id(definition.value)] = definition

    def used_by(self, question: Question) -> list[_Definition]:
        """Returns the question's own definition, and then those of the secret helpers that it uses."""
        own = self.definitions.get(id(question.declared_as))
        used = [own] if own else []
        for definition in used:  # grows as it goes
            values = (vars(definition.module).get(name) for name in sorted(names_used(definition.node)))
            found = (self.definitions.get(id(value)) for value in values if value is not None)
            used += [other for other in dict.fromkeys(found) if other and other not in used]
        return used

    def mutants(self, question: Question, edit: Edit, helpers: Mapping[str, Any] = {}) -> Iterator[Mutant]:
        """Yields a mutant for each change that `edit` makes. `helpers` holds what the changed code calls, by name."""
        used = self.used_by(question)
        for definition in used:
            tree = copy.deepcopy(definition.node)
            for parent in list(ast.walk(tree)):
                for node, put in children(parent):
                    for changed in edit(node):
                        put(changed)
                        try:
                            answer = _define(used, definition, tree, {"__nudge__": _nudge, **helpers})
                        except Exception:  # it does not even load, so no check could miss it
                            continue
                        finally:
                            put(node)
                        place = Place(definition.module.__file__ or "", getattr(node, "lineno", 0))
                        yield Mutant(place, ast.unparse(node), ast.unparse(changed), answer)


def children(parent: ast.AST) -> Iterator[tuple[Any, Callable[[Any], None]]]:
    """Yields each child, with a function that puts another node in its place."""
    for name, value in ast.iter_fields(parent):
        if isinstance(value, list):
            for index, child in enumerate(value):
                yield child, lambda node, index=index, value=value: value.__setitem__(index, node)  # type: ignore[misc]
        elif name not in ("annotation", "returns"):
            yield value, lambda node, name=name: setattr(parent, name, node)  # type: ignore[misc]


def _define(used: list[_Definition], changed: _Definition, tree: Any, helpers: dict[str, Any]) -> Any:
    """Runs the definitions again, one of them changed, and returns the first."""
    scopes = {definition.module: vars(definition.module) | helpers for definition in used}
    copies = {}
    for definition in reversed(used):
        module = ast.fix_missing_locations(ast.Module([tree if definition is changed else definition.node], []))
        scope = scopes[definition.module]
        exec(compile(module, definition.module.__file__ or "", "exec", dont_inherit=True), scope)
        copies[id(definition.value)] = scope[definition.node.name]
    for scope in scopes.values():
        scope.update({name: copies[id(value)] for name, value in scope.items() if id(value) in copies})
    return copies[id(used[0].value)]
