"""Running a submission's files into modules, one statement at a time."""

import builtins
import os
import posixpath
import sys
from collections.abc import MutableSequence
from contextlib import suppress
from types import ModuleType, TracebackType
from typing import Any

from grader.model.source import Block

from .calls import error_text
from .imports import Importer, likely_name
from .protocol import IDLE, MAJOR, MINOR, STAGE, STATEMENT, Load, Setup
from .shell import Shell
from .statements import LAZY_ANNOTATIONS, UNCOMPILABLE, Splitter, Statement
from .stubs import Stubs, state_of

MAX_FRAMES = 6
# Student code gets a copy, with what a notebook or a script would have found there.
_BUILTINS: dict[str, Any] = vars(builtins) | {
    "display": lambda *values, **_: print(*values),
    "exit": sys.exit,
    "quit": sys.exit,
}


class Failure:
    """A statement that was skipped, or stopped part-way."""

    def __init__(self, statement: Statement, what: str, status: Any = "error", traceback: str = "") -> None:
        self.statement, self.what, self.status, self.traceback = statement, what, status, traceback

    def __str__(self) -> str:
        first_line = self.statement.text.strip().partition("\n")[0][:60]
        return f"{self.statement.label}, line {self.statement.line} (`{first_line}`) {self.what}"


class Loader:
    def __init__(self, setup: Setup, stubs: Stubs, request: Load, position: MutableSequence[int]) -> None:
        self.questions, self.stubs, self.position = frozenset(setup.questions), stubs, position
        self.exercises = set(setup.questions.values())
        self.sources = {source.path: source for source in request.sources}
        self.submitted = set(self.sources)
        self.skip = {(source, line): how for source, line, how in request.skip}
        self.importer = Importer(setup.libraries, lambda: list(self.sources), self.best_module, position)
        self.root, self.folder = os.getcwd(), ""
        self.modules: dict[str, ModuleType] = {}
        self.statements: dict[str, tuple[str, Statement]] = {}  # by file name in code, each with its source's path
        self.failures: list[Failure] = []
        self.made: dict[str, list[tuple[Any, Statement, Any]]] = {}  # by question: each value, and a stub's first state
        self.overwritten: dict[str, Any] = {}  # the answers that the current block has replaced
        self.answers: dict[str, dict[str, Any]] = {}  # by path, as each file left them
        self.replaced: dict[tuple[str, str], list[Any]] = {}  # by path and question
        _BUILTINS.update(__import__=self.importer, get_ipython=lambda: Shell(self, sys._getframe(1).f_globals))

    def load_all(self) -> None:
        while waiting := [
            path for path, source in self.sources.items() if source.may_answer and path not in self.modules
        ]:
            self.module(waiting[0])
        self.position[STAGE] = IDLE

    def enter(self, folder: str) -> None:
        """Relative paths in a file mean what they would if it were run from its own folder."""
        if folder != self.folder:
            self.folder = folder
            os.makedirs(os.path.join(self.root, folder), exist_ok=True)
            os.chdir(os.path.join(self.root, folder))

    def answers_in(self, module: ModuleType) -> dict[str, Any]:
        scope = vars(module)
        return {name: scope[name] for name in self.questions & scope.keys() if not self.is_stub(name, scope[name])}

    def is_stub(self, name: str, value: Any) -> bool:
        stubs = (state for made, _, state in self.made.get(name, ()) if made is value and state is not None)
        return value in self.stubs or any(state == state_of(value) for state in stubs)

    def best_module(self, paths: list[str]) -> ModuleType:
        """An import of an exercise should not get the untouched handout."""
        if likely_name(paths[0]) not in map(likely_name, self.exercises):
            return self.module(paths[0])
        modules = [self.module(path) for path in paths if path == paths[0] or self.sources[path].may_answer]
        return max(modules, key=lambda module: len(self.answers_in(module)))

    def module(self, path: str) -> ModuleType:
        if path in self.modules:
            return self.modules[path]
        name = posixpath.basename(path).partition(".")[0]
        while name in sys.modules or name in sys.stdlib_module_names or name in self.importer.permitted:
            name += "_"
        module = self.modules[path] = sys.modules[name] = ModuleType(name)
        scope = vars(module)
        ours = {"__builtins__": _BUILTINS, "__source__": path, "__file__": os.path.join(self.root, path)}
        position, outer_folder = self.position, self.folder
        outer = position[STAGE], position[MAJOR], position[MINOR]
        self.enter(posixpath.dirname(path))
        number, lines_before, splitter = list(self.sources).index(path), 0, Splitter()
        for block in self.sources[path].blocks:
            text, failed, self.overwritten = _python_of(block), len(self.failures), {}
            for line, statement in splitter.split(block.label, text):
                position[STAGE], position[MAJOR], position[MINOR] = STATEMENT, number, lines_before + line
                how = self.skip.get((number, lines_before + line))
                if statement and how:
                    status, _, what = how.partition(" ")
                    self.failures.append(Failure(statement, what, status))
                elif statement:
                    # In a notebook, `__name__ == "__main__"` is true.
                    is_main = block.label != path and statement.is_main_guard
                    scope.update(ours, __name__="__main__" if is_main else name)
                    self.run(statement, scope, splitter.flags)
            if block.label != path and any(f.statement.code is None for f in self.failures[failed:]):
                scope.update(self.overwritten)  # Jupyter runs nothing of a cell that does not parse
            lines_before += text.count("\n") + 1
        position[STAGE], position[MAJOR], position[MINOR] = outer
        self.enter(outer_folder)
        self.answers[path] = self.answers_in(module)
        return module

    def run(self, statement: Statement, scope: dict[str, Any], flags: int) -> None:
        path = scope["__source__"]
        self.statements[statement.filename] = (path, statement)
        if statement.code is None:
            self.failures.append(_syntax_failure(statement))
            return
        binds_unseen = "get_ipython" in statement.code.co_names or "import *" in statement.text
        touched = self.questions if binds_unseen else self.questions.intersection(statement.code.co_names)
        before = {name: scope[name] for name in touched if name in scope}
        _run_guarded_imports(statement, scope)
        try:
            exec(statement.code, scope)
        except MemoryError:
            raise
        except BaseException as error:
            parts = statement.parts() if ";" in statement.text or "import" in statement.text else []
            if type(error) is NameError and statement.is_definition and not flags & LAZY_ANNOTATIONS:
                statement.compiles(flags | LAZY_ANNOTATIONS)  # the name may only be in a type hint
                self.run(statement, scope, flags | LAZY_ANNOTATIONS)
                return
            if len(parts) > 1:
                for part in parts:
                    part.compiles(flags)
                    self.run(part, scope, flags)
            else:
                what = f"raised {type(error).__name__}: {error_text(error)}".rstrip(": ")
                self.failures.append(Failure(statement, what, "error", self.locate(error.__traceback__)))
        for name in touched:
            if name in scope and (name not in before or scope[name] is not before[name]):
                self.record(name, statement, scope, path, before)

    def record(self, name: str, statement: Statement, scope: dict[str, Any], path: str, before: dict[str, Any]) -> None:
        """The statement has given a question's name a new value. A stub does not get to replace an answer."""
        state = state_of(scope[name]) if self.stubs.has(statement) else None
        self.made.setdefault(name, []).append((scope[name], statement, state))
        if name not in before or self.is_stub(name, before[name]):
            return
        if self.is_stub(name, scope[name]):
            scope[name] = before[name]
        else:
            self.replaced.setdefault((path, name), []).append(before[name])
            self.overwritten.setdefault(name, before[name])

    def locate(self, traceback: TracebackType | None) -> str:
        """The student's own lines of a traceback."""
        frames = []
        while traceback:
            code = traceback.tb_frame.f_code
            if code.co_filename in self.statements:
                frames.append((self.statements[code.co_filename][1], traceback.tb_lineno, code.co_name))
            traceback = traceback.tb_next
        return "\n".join(_show_line(*frame) for frame in frames[-MAX_FRAMES:])


def _run_guarded_imports(statement: Statement, scope: dict[str, Any]) -> None:
    """Where the student ran it, every import under a `try` or a main guard took effect. None replaces a name."""
    if statement.text.startswith("try") or statement.is_main_guard:
        for line in statement.guarded_imports():
            with suppress(Exception):
                exec(line, scope, imported := dict[str, Any]())
                scope.update(imported | scope)


def _show_line(statement: Statement, line: int | None, function: str = "<module>") -> str:
    line = line or 1
    text = "".join(statement.text.split("\n")[line - 1 : line]).strip()[:160]
    place = f"{statement.label}, line {statement.line + line - 1}"
    return f"{place}{'' if function == '<module>' else f', in {function}'}\n    {text}"


def _syntax_failure(statement: Statement) -> Failure:
    error = statement.error
    if not isinstance(error, SyntaxError):
        return Failure(statement, "is too deeply nested or too large for Python to read")
    line = statement.line + (error.lineno or 1) - 1
    message = error.msg.partition(" (detected at line")[0].partition(" on line ")[0]
    what = f"has a syntax error on line {line}: {message}"
    return Failure(statement, what, "error", _show_line(statement, error.lineno))


def _python_of(block: Block) -> str:
    if block.translated:
        try:
            compile(block.text, block.label, "exec", dont_inherit=True)
        except UNCOMPILABLE:
            return block.translated
    return block.text
