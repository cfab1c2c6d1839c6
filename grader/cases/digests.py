"""Tells from source whether a strategy has changed, so that other edits leave its cases alone.

Locks hold these digests. Changing how one is computed redraws users' cases.
"""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from grader.cases.source_graph import Name, SourceGraph, Statement
from grader.checks.suite import Inputs
from grader.course.layout import Assignment, digest, with_unix_line_ends
from grader.course.syntax import DEFINITIONS, is_addition, names_used, undecorated

_WAYS_TO_FILES = frozenset({"__file__", "public_file", "open"})
_WAYS_TO_UNNAMED_FILES = frozenset({"JoinedStr", "glob", "rglob", "iterdir", "listdir", "format", "with_suffix"})
_MOST_GUESSES = 125  # at an older digest; see `older_digests`


class StrategySources:
    """The source of an assignment's strategies."""

    def __init__(self, assignment: Assignment, graph: SourceGraph) -> None:
        self.assignment, self.graph, self.seed = assignment, graph, assignment.settings.seed
        self.support = with_unix_line_ends(assignment.support())
        data_files = {name: data for name, data in assignment.files().items() if not name.endswith(".py")}
        self.data_files = with_unix_line_ends(data_files | assignment.shared_data())

    def digests(self, inputs: Inputs) -> tuple[str, str]:
        """Returns a digest of a strategy's source, and one of the data files that it may read or else ""."""
        used = self.graph.reached(self.parts_of(inputs), self.definitions_of)
        spelt = (tuple(_words(_meaning(each.node))) for each in used)
        words = [list(some) for some in dict.fromkeys(spelt) if some]
        return self.source_digest(inputs, words), self.data_digest(words)

    def source_digest(self, inputs: Inputs, words: list[list[str]]) -> str:
        named_support = [self.support[word] for some in words for word in some if word in self.support]
        return digest(words, named_support, inputs.count, self.seed)

    def data_digest(self, words: list[list[str]]) -> str:
        data = self.data_read({word for some in words for word in some})
        return digest(data) if data else ""

    def parts_of(self, inputs: Inputs) -> list[Statement]:
        """Returns the strategy's expression, and the call of the helper that gave it, if one did."""
        line, around = inputs.place.line, self.graph.statement_at(inputs.place)
        calls = (
            n for n in ast.walk(around.node) if isinstance(n, ast.Call) and n.lineno <= line <= (n.end_lineno or 0)
        )
        given = (word.value for call in calls for word in call.keywords if word.arg in inputs.keywords)
        parts = [replace(around, node=node) for node in given] or [around]
        if (
            inputs.origin.file in self.graph.in_file
            and (origin := self.graph.statement_at(inputs.origin)) is not around
        ):
            nodes = origin.node.decorator_list if isinstance(origin.node, DEFINITIONS) else [origin.node]
            parts += [replace(origin, node=node) for node in nodes]
        return parts

    def definitions_of(self, name: Name) -> Iterator[Statement]:
        for each in self.graph.binders.get(name, ()):
            if not isinstance(each.node, DEFINITIONS):
                yield each
            elif not is_addition(each.node):
                yield replace(each, node=undecorated(each.node))

    def older_digests(self, inputs: Inputs) -> Iterator[tuple[str, str]]:
        """Yields the digests that an older lock may hold for this same strategy, so that its cases are kept.

        Those take all the modules as one namespace, and so count `import numpy as np` once for each module that has
        it. That count says nothing of the strategy, so the counts near it are tried too.
        """
        nodes, seen, words = [each.node for each in self.parts_of(inputs)], set[str](), []
        for node in nodes:  # grows as it goes
            words.append((isinstance(node, ast.Name), list(_words(node))))
            for name in sorted(names_used(node) - seen):
                seen.add(name)
                nodes += self.one_namespace.get(name, [])
        runs = [(is_alias, some, len(list(run))) for (is_alias, some), run in itertools.groupby(words)]
        choices = [
            [[some] * (count + more) for more in ((0, -1, 1, -2, 2) if is_alias else (0,)) if count + more > 0]
            for is_alias, some, count in runs
        ]
        data = self.data_digest([some for _, some in words])
        for chosen in itertools.islice(itertools.product(*choices), _MOST_GUESSES):
            yield self.source_digest(inputs, [some for run in chosen for some in run]), data

    @cached_property
    def one_namespace(self) -> dict[str, list[ast.AST]]:
        """Returns the source behind each top-level name, with all the modules but the stubs taken as one."""
        assignment, definitions = self.assignment, dict[str, list[ast.AST]]()
        stubs = {f"exercises/{assignment.name}/{name}.py" for name in assignment.exercises()}
        for path, data in assignment.files().items():
            for statement in ast.parse(data).body if path.endswith(".py") and path not in stubs else ():
                for name, node in _defined(statement):
                    definitions.setdefault(name, []).append(node)
        return definitions

    def data_read(self, words: set[str]) -> dict[str, bytes]:
        """Returns the data files that some source names; or all of them, if it may read one that it does not name."""
        file_names = {PurePosixPath(word).name for word in words}
        named = {path: data for path, data in self.data_files.items() if PurePosixPath(path).name in file_names}
        if words & _WAYS_TO_FILES and (not named or words & _WAYS_TO_UNNAMED_FILES):
            return self.data_files
        # The source's own digest covers the support files that it names.
        return {path: data for path, data in named.items() if path.split("/", 2)[-1] not in words & self.support.keys()}


def _meaning(node: ast.AST) -> ast.AST | None:
    """Returns a statement itself; but for an import, only the name that it renames, if it does."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        return ast.Name(node.names[0].name, ast.Load()) if node.names[0].asname else None
    return node


def _defined(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
    """Yields each name that a top-level statement defines, with the source that it stands for."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        if not is_addition(statement):
            yield statement.name, undecorated(statement)
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        for alias in statement.names:
            if alias.asname:
                yield alias.asname, ast.Name(alias.name, ast.Load())
    else:
        stored = (
            n for n in ast.walk(statement) if isinstance(n, ast.Name | ast.Subscript) and type(n.ctx) is ast.Store
        )
        if not isinstance(statement, ast.Expr):
            for target in stored:
                yield ast.unparse(target).partition("[")[0], statement


def _words(node: object) -> Iterator[str]:
    """Spells out a syntax tree without its docstrings, in the same way on every version of Python."""
    if isinstance(node, list):
        for item in node:
            yield from _words(item)
    elif isinstance(node, ast.Constant):
        yield from (type(node.value).__name__, str(node.value))
    elif isinstance(node, ast.AST):
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield type(node).__name__
            yield from _words([value for _, value in ast.iter_fields(node)])
            yield ")"
    elif node is not None:
        yield str(node)
