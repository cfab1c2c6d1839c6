"""Tells from source whether a strategy has changed, so that other edits leave its cases alone.

Locks hold these digests. Changing how one is computed redraws users' cases.
"""

import ast
from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.checks.suite import Inputs
from grader.course.layout import Assignment, digest, with_unix_line_ends
from grader.course.modules import Place
from grader.course.syntax import DEFINITIONS, is_addition, names_used, undecorated

_WAYS_TO_FILES = frozenset({"__file__", "public_file", "open"})
_WAYS_TO_UNNAMED_FILES = frozenset({"JoinedStr", "glob", "rglob", "iterdir", "listdir", "format", "with_suffix"})


class StrategySources:
    """The source of an assignment's strategies.

    All its modules are taken as one namespace: a shared name can only cause a needless redraw.
    """

    def __init__(self, assignment: Assignment) -> None:
        self.seed = assignment.settings.seed
        self.support = with_unix_line_ends(assignment.support())
        files = assignment.files()
        stubs = {f"exercises/{assignment.name}/{name}.py" for name in assignment.exercises()}
        code = {name: data for name, data in files.items() if name.endswith(".py")}
        self.trees = {str(assignment.root / name): ast.parse(data) for name, data in code.items() if name not in stubs}
        data_files = {name: data for name, data in files.items() if name not in code} | assignment.shared_data()
        self.data_files = with_unix_line_ends(data_files)
        self.definitions: dict[str, list[ast.AST]] = {}
        for tree in self.trees.values():
            for statement in tree.body:
                for name, node in _defined(statement):
                    self.definitions.setdefault(name, []).append(node)

    def digests(self, inputs: Inputs) -> tuple[str, str]:
        """Returns a digest of a strategy's source, and one of the data files that it may read or else ""."""
        words = self.words_of(inputs)
        named_support = [self.support[word] for some in words for word in some if word in self.support]
        data = self.data_read({word for some in words for word in some})
        return digest(words, named_support, inputs.count, self.seed), digest(data) if data else ""

    def words_of(self, inputs: Inputs) -> list[list[str]]:
        """Spells out the strategy's expression, and each definition that it uses."""
        line, around = inputs.place.line, self.statement_at(inputs.place)
        calls = [n for n in ast.walk(around) if isinstance(n, ast.Call) and n.lineno <= line <= (n.end_lineno or 0)]
        nodes: list[ast.AST] = [word.value for call in calls for word in call.keywords if word.arg in inputs.keywords]
        nodes, seen, words = nodes or [around], set[str](), []
        if inputs.origin.file in self.trees and (origin := self.statement_at(inputs.origin)) is not around:
            nodes += origin.decorator_list if isinstance(origin, DEFINITIONS) else [origin]  # it called a helper
        for node in nodes:  # grows as it goes
            words.append(list(_words(node)))
            for name in sorted(names_used(node) - seen):
                seen.add(name)
                nodes += self.definitions.get(name, [])
        return words

    def statement_at(self, place: Place) -> ast.stmt:
        return next(node for node in self.trees[place.file].body if (node.end_lineno or 0) >= place.line)

    def data_read(self, words: set[str]) -> dict[str, bytes]:
        """Returns the data files that some source names; or all of them, if it may read one that it does not name."""
        file_names = {PurePosixPath(word).name for word in words}
        named = {path: data for path, data in self.data_files.items() if PurePosixPath(path).name in file_names}
        if words & _WAYS_TO_FILES and (not named or words & _WAYS_TO_UNNAMED_FILES):
            return self.data_files
        # The source's own digest covers the support files that it names.
        return {path: data for path, data in named.items() if path.split("/", 2)[-1] not in words & self.support.keys()}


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
