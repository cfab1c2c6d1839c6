"""Works out which top-level statements of a course's modules a piece of their code uses."""

import ast
import importlib.util
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.course.modules import Place
from grader.course.syntax import DEFINITIONS, is_addition

Name = tuple[str, str]  # a module, and a name at its top level


@dataclass(frozen=True, eq=False)
class Statement:
    """A top-level statement, or a part of one. An import of several names counts as one statement for each."""

    module: str
    file: str
    node: ast.AST
    lines: range  # with its decorators

    @cached_property
    def paths(self) -> list[str]:
        """Returns the dotted names that it reads, such as `np.linalg.norm`, apart from a function's parameters."""
        node = self.node
        if not isinstance(node, ast.FunctionDef):
            return sorted(set(paths_in(node)))
        local = {each.arg for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)}
        inside = (path for each in node.body for path in paths_in(each) if path.partition(".")[0] not in local)
        return sorted({*inside, *(path for each in (*node.decorator_list, node.args) for path in paths_in(each))})


class SourceGraph:
    """The statements of an assignment's modules, by the names that they bind. `files` gives each module's path."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self.files = files
        self.packages = {name.rsplit(".", depth)[0] for name in files for depth in range(name.count(".") + 1)}
        self.in_file: dict[str, list[Statement]] = {}
        self.binders: dict[Name, list[Statement]] = defaultdict(list)
        self.imported: dict[Name, list[str]] = defaultdict(list)  # the full dotted name that each stands for
        self.additions: dict[Name, list[Statement]] = defaultdict(list)  # a question's checks and mistakes
        self.used: dict[Statement, list[Name]] = {}
        for module, path in files.items():
            nodes = ast.parse(path.read_bytes()).body
            self.in_file[str(path)] = [each for node in nodes for each in _statements(module, str(path), node)]
        self.statements = [each for some in self.in_file.values() for each in some]
        for each in self.statements:
            for name in _names_bound(each.node):
                self.binders[each.module, name].append(each)
            for name, target in () if isinstance(each.node, DEFINITIONS) else self.imports_in(each):
                self.imported[each.module, name].append(target)
        for each in self.statements:
            table = self.additions if isinstance(each.node, ast.stmt) and is_addition(each.node) else self.binders
            for target in _paths_changed(each.node, table is self.additions):
                for changed in self.origins(f"{each.module}.{target}"):
                    table[changed].append(each)

    def statement_at(self, place: Place) -> Statement:
        return next(each for each in self.in_file[place.file] if each.lines.stop > place.line)

    def imports_in(self, statement: Statement) -> Iterator[tuple[str, str]]:
        """Yields each name that a statement imports, with the full dotted name that it stands for."""
        package = statement.module if statement.file.endswith("__init__.py") else statement.module.rpartition(".")[0]
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    first = alias.name.partition(".")[0]
                    yield (alias.asname, alias.name) if alias.asname else (first, first)
            elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".")) * bool(package):
                source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    yield alias.asname or alias.name, source if alias.name == "*" else f"{source}.{alias.name}"

    def origins(self, path: str) -> list[Name]:
        """Returns the top-level names that a full dotted name leads through. A whole module leads to all its names."""
        found, paths = list[Name](), [path]
        for each in paths:  # grows as it goes
            parts, more = each.split("."), []
            for at in range(1, len(parts)):
                if (module := ".".join(parts[:at])) in self.files and (module, parts[at]) not in found:
                    found.append((module, parts[at]))
                    more += [".".join([target, *parts[at + 1 :]]) for target in self.imported.get(found[-1], ())]
                    more += [".".join([target, *parts[at:]]) for target in self.imported.get((module, "*"), ())]
            if each in self.packages:
                more += [".".join(name) for name in self.binders if f"{name[0]}.".startswith(f"{each}.")]
            paths += [other for other in more if other not in paths]
        return found

    def names_used(self, statement: Statement) -> list[Name]:
        if statement not in self.used:
            paths = [f"{statement.module}.{path}" for path in statement.paths]
            if isinstance(statement.node, DEFINITIONS):  # which may import for itself
                paths += [target for _, target in self.imports_in(statement)]
            self.used[statement] = [name for path in paths for name in self.origins(path)]
        return self.used[statement]

    def reached(self, start: Iterable[Statement], stand_for: Callable[[Name], Iterable[Statement]]) -> list[Statement]:
        """Returns some statements and all that they use. `stand_for` gives the statements behind a name."""
        found = list(dict.fromkeys(start))
        seen, known = set[Name](), set(found)
        for statement in found:  # grows as it goes
            for name in self.names_used(statement):
                if name not in seen:
                    seen.add(name)
                    more = [each for each in dict.fromkeys(stand_for(name)) if each not in known]
                    known.update(more)
                    found += more
        return found

    def with_additions(self, name: Name) -> list[Statement]:
        """Returns all that stands behind a name: what binds it, and any checks and mistakes that are added to it."""
        return [*self.binders.get(name, ()), *self.additions.get(name, ())]

    def code_of(self, places: Iterable[Place]) -> list[ast.AST]:
        """Returns the statements at some places, and all that they use."""
        start = (self.statement_at(place) for place in places if place.file in self.in_file)
        return [each.node for each in self.reached(start, self.with_additions)]


def paths_in(node: ast.AST) -> Iterator[str]:
    """Yields each dotted name that some code reads."""
    if isinstance(node, ast.Name | ast.Attribute) and (path := dotted(node)):
        if isinstance(node, ast.Attribute) or isinstance(node.ctx, ast.Load):
            yield path
    else:
        for child in ast.iter_child_nodes(node):
            yield from paths_in(child)


def dotted(node: ast.AST) -> str:
    """Returns an expression such as `a.b.c` as text, and any other as ""."""
    if isinstance(node, ast.Attribute):
        return (owner := dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _statements(module: str, file: str, node: ast.stmt) -> Iterator[Statement]:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    parts: list[ast.AST] = [node]
    if isinstance(node, ast.Import | ast.ImportFrom):
        kind: Any = type(node)
        parts = [kind(**vars(node) | {"names": [alias]}) for alias in node.names]
    return (Statement(module, file, part, range(first, (node.end_lineno or first) + 1)) for part in parts)


def _names_bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name):
        if not isinstance(node.ctx, ast.Load):
            yield node.id
    else:
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.comprehension):  # whose variables are its own
                yield from _names_bound(child)


def _paths_changed(node: ast.AST, adds_to_question: bool) -> Iterator[str]:
    """Yields the question that a statement adds to, or else each thing that it assigns a part of."""
    if adds_to_question:
        for part in getattr(node, "decorator_list", None) or [getattr(node, "value", node)]:
            yield from paths_in(part.func if isinstance(part, ast.Call) else part)
    elif not isinstance(node, DEFINITIONS):
        for part in ast.walk(node):
            if isinstance(part, ast.Subscript | ast.Attribute) and isinstance(part.ctx, ast.Store):
                yield from paths_in(part.value if isinstance(part, ast.Subscript) else part)
