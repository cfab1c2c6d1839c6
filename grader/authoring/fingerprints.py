"""Takes a digest of all that could change what the audit finds for a question. In doubt, it takes in more."""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.cases.lock import as_stored
from grader.cases.source_graph import Statement, dotted, paths_in
from grader.course.layout import PACKAGE, digest
from grader.course.syntax import is_addition, named_statements
from grader.questions.base import Question
from grader.questions.reference import Reference

WHOLE = ""  # in place of a question's name, for what depends on the whole assignment
# Code that has one of these may use a definition without naming it.
_WAYS_TO_ANY_CODE = frozenset(
    {"globals", "vars", "eval", "exec", "modules", "import_module", "__import__", "__globals__", "__subclasses__"}
)
_WAYS_TO_ENVIRONMENT = frozenset({"environ", "getenv"})
_PLAIN_DECORATORS = frozenset({"property", "classmethod", "staticmethod"})


class Fingerprint(NamedTuple):
    digest: str
    starts: list[tuple[str, int]]  # the file and first line of each statement in it, which may move without changing it


class Fingerprints:
    """A question depends on its own statements, on those that may affect any other, and on all that these use."""

    def __init__(self, reference: Reference) -> None:
        self.reference, self.graph, assignment = reference, reference.source_graph, reference.assignment
        self.questions = {id(question.declared_as) for question in reference.questions}
        self.lines = {file: Path(file).read_bytes().splitlines() for file in self.graph.in_file}
        stubs = assignment.stubs()
        self.stubs = {name: (dict(named_statements(ast.parse(text).body)), text) for name, text in stubs.items()}
        apart = {*map(Path, self.lines), *(assignment.public / f"{name}.py" for name in stubs)}
        files = assignment.files() | assignment.shared_data()
        data = {name: content for name, content in files.items() if assignment.root / name not in apart}
        self.common = self.graph.reached(
            filter(self.may_affect_others, self.graph.statements), self.graph.with_additions
        )
        self.around = digest(str(assignment.root), assignment.settings, data, self.libraries(), sorted(stubs))

    def all(self) -> dict[str, Fingerprint]:
        """Returns each question's fingerprint, and that of the whole assignment."""
        locked = {name: digest(as_stored(part)) for name, part in self.reference.lock.questions.items()}
        texts = [text for _, text in self.stubs.values()]
        whole = self.fingerprint(self.graph.statements, locked, texts, list(self.lines.values()))
        found = {each.name: self.of(each, locked.get(each.name)) or whole for each in self.reference.questions}
        return found | {WHOLE: whole}

    def of(self, question: Question, locked: str | None) -> Fingerprint | None:
        """Returns a question's fingerprint, or None if it may depend on anything."""
        graph, suite = self.graph, question.check_suite
        places = [question.place, *(check.place for check in (suite.checks if suite else ()))]
        own = [graph.statement_at(place) for place in places if place.file in graph.in_file]
        own += graph.with_additions((question.exercise.replace("/", "."), question.name))
        used = list(dict.fromkeys(graph.reached(own, graph.with_additions) + self.common))
        if question.target or question.is_tests or _words_in(used) & _WAYS_TO_ANY_CODE:
            return None
        stubs, text = self.stubs[question.exercise]
        return self.fingerprint(used, locked, ast.dump(stubs[question.name]) if question.name in stubs else text)

    def fingerprint(self, used: list[Statement], *more: object) -> Fingerprint:
        environment = sorted(os.environ.items()) if _words_in(used) & _WAYS_TO_ENVIRONMENT else []
        ordered = sorted(used, key=lambda each: (each.file, each.lines.start))
        texts = [(each.module, self.text_of(each)) for each in ordered]
        starts = [(each.file, each.lines.start) for each in ordered]
        return Fingerprint(digest(self.around, texts, ascii(environment), *more), starts)

    def text_of(self, statement: Statement) -> object:
        if isinstance(statement.node, ast.Import | ast.ImportFrom):  # whose line may have other names too
            return ast.dump(statement.node)
        return self.lines[statement.file][statement.lines.start - 1 : statement.lines.stop - 1]

    def may_affect_others(self, statement: Statement) -> bool:
        """Says whether running a statement may do more than to bind a name, or to add to a question."""
        node, scope = statement.node, vars(self.reference.modules.loaded[statement.module])
        match node:
            case ast.ImportFrom(module, [alias]):
                return module == "__future__" or alias.name == "*"
            case ast.Import() | ast.Expr(ast.Constant()):
                return False
            case ast.stmt() if is_addition(node):
                return False
            case ast.FunctionDef():
                # A decorator of the course's own may put it in a table. A question's only decorator made the question.
                is_plain_question = id(scope.get(node.name)) in self.questions and len(node.decorator_list) == 1
                decorators = [] if is_plain_question else [getattr(each, "func", each) for each in node.decorator_list]
                return bool(_called_in(node.args)) or self.uses_own_code(statement, decorators)
            case ast.ClassDef():
                hooks = [*node.decorator_list, *node.bases, *node.keywords]
                return self.uses_own_code(statement, hooks) or not all(map(_only_binds, node.body))
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                if id(scope.get(name)) in self.questions or _is_strategy(scope.get(name)):
                    return self.uses_own_code(statement, _called_in(node))
        return not _only_binds(node)

    def uses_own_code(self, statement: Statement, parts: Iterable[ast.AST]) -> bool:
        """Says whether some parts of a statement name anything that the course defines, and does not just import."""
        paths = (f"{statement.module}.{path}" for part in parts for path in paths_in(part))
        binders = (
            each for path in paths for name in self.graph.origins(path) for each in self.graph.binders.get(name, ())
        )
        return any(not isinstance(each.node, ast.Import | ast.ImportFrom) for each in binders)

    def libraries(self) -> list[object]:
        """Lists Python's version, those of all that is installed, and the code of what is imported from elsewhere."""
        found: list[object] = [sys.version]
        for folder in sys.path:
            with suppress(OSError):
                found += sorted(name for name in os.listdir(folder) if name.endswith((".dist-info", ".egg-info")))
        installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
        imported = {
            target.partition(".")[0] for each in self.graph.statements for _, target in self.graph.imports_in(each)
        }
        paths = set(PACKAGE.rglob("*.py"))
        for name in imported - self.graph.files.keys() - {"grader"}:
            if (file := getattr(sys.modules.get(name), "__file__", None)) and not file.startswith(installed):
                paths.update(Path(file).parent.rglob("*.py") if file.endswith("__init__.py") else [Path(file)])
        return [*found, *(path.read_bytes() for path in sorted(paths))]


def _words_in(statements: list[Statement]) -> set[str]:
    return {word for each in statements for path in each.paths for word in path.split(".")}


def _called_in(node: ast.AST) -> list[ast.expr]:
    """Returns each function that some code calls as it runs, which leaves out what a lambda calls later."""
    parts = [node.args] if isinstance(node, ast.Lambda) else ast.iter_child_nodes(node)
    inner = [each for part in parts for each in _called_in(part)]
    return [node.func, *inner] if isinstance(node, ast.Call) else inner


def _only_binds(node: ast.AST) -> bool:
    """Says whether a statement is a method, a docstring, or the binding of a name that calls nothing."""
    match node:
        case ast.FunctionDef():
            return all(dotted(each) in _PLAIN_DECORATORS for each in node.decorator_list) and not _called_in(node.args)
        case ast.Assign([ast.Name()]) | ast.AnnAssign(ast.Name()) | ast.Expr(ast.Constant()) | ast.Pass():
            return not _called_in(node)
    return False


def _is_strategy(value: object) -> bool:
    return all(
        hasattr(type(each), "flatmap") for each in (value.values() if isinstance(value, dict) and value else [value])
    )
