"""Runs the chosen statements of a submission's files into modules. One that fails costs only itself."""

import ast
import builtins
import os
import posixpath
import re
import sys
import time
import warnings
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping, MutableMapping, MutableSequence
from contextlib import contextmanager, nullcontext, suppress
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from grader.guest.calls import Interrupted
from grader.guest.cell_seeds import CellSeeder
from grader.guest.deadline import stopped_after
from grader.guest.definitions import Definitions
from grader.guest.figures import before_statement
from grader.guest.imports import SOURCE, Importer
from grader.guest.magics import Magic
from grader.guest.program import likely_name, show_line
from grader.guest.recovery import UNPARSABLE
from grader.guest.selection import Selection
from grader.guest.shell import SHELL
from grader.guest.stand_ins import StandIns
from grader.guest.statements import LAZY_ANNOTATIONS, Role, Statement
from grader.guest.stubs import Stubs
from grader.guest.usage import Usage
from grader.guest.written_files import Disk, update_code
from grader.model.late import settle
from grader.model.packages import module_name
from grader.wire.calls import Raised, describe_exception
from grader.wire.framing import STEP
from grader.wire.messages import TooComplex, Unparsable
from grader.wire.tree import Tree


class FailedStatement(NamedTuple):
    statement: Statement
    cause: Raised | Unparsable | TooComplex | None  # None: it ended an earlier child
    traceback: str = ""


class Overlay(dict[str, Any]):
    """The variables of top-level statements that rebind a built-in or an import.

    The new value is kept here, where later statements see it and functions do not. All else goes to the module.
    """

    def __init__(self, scope: dict[str, Any]) -> None:
        self.scope = scope
        self.names: set[str] = set()

    @property
    def visible(self) -> MutableMapping[str, Any]:
        """Returns the variables as a top-level statement sees them."""
        return ChainMap(self, self.scope) if self.names else self.scope

    def __setitem__(self, name: str, value: Any) -> None:
        if name in self.names:
            super().__setitem__(name, value)
        else:
            self.scope[name] = value

    def __delitem__(self, name: str) -> None:
        if name in self.names:
            self.pop(name, None)
        else:
            del self.scope[name]


class Loader:
    """Loads one submission.

    `stopped` numbers the statements that ended an earlier child. `after_statement` is called after each that runs.
    """

    def __init__(
        self,
        selection: Selection,
        stubs: Stubs,
        stopped: Collection[int],
        position: MutableSequence[int],
        after_statement: Callable[[], None] = lambda: None,
        stand_ins: StandIns | None = None,
    ) -> None:
        self.selection, self.program = selection, selection.program
        self.stopped, self.stand_ins = stopped, stand_ins
        self.position, self.after_statement = position, after_statement
        self.definitions = Definitions(selection.setup.questions, stubs)
        self.importer = Importer(self.program, self.load_best, self.reload)
        self.root, self.folder = os.getcwd(), ""
        self.disk, SHELL.top = Disk(self.program.written), self.root
        self.modules: dict[str, ModuleType] = {}
        self.only_run: set[str] = set()  # the paths whose module is from `%run`, which an import does not share
        self.answers: dict[str, dict[str, object]] = {}  # by path, as each file left them
        self.failures: list[FailedStatement] = []
        self.ended_cells: set[str] = set()
        self.unfinished_cells: set[str] = set()  # in a whole run, those in which an import was refused
        self.copies: dict[str, list[int]] = {}  # see `Load.copies`
        self.cut_short: dict[int, float] = {}  # see `Load.cut_short`
        self.seeder: CellSeeder | None = None

    def load_all(self) -> None:
        """Loads each file that may hold answers from its own folder, unless another imports or runs it first."""
        files = self.program.files
        for path in sorted(files, key=lambda path: (files[path].is_main, path.count("/"))):
            if files[path].may_answer and path not in self.only_run:
                if self.program.written.targets and path not in self.program.written.targets:
                    self.disk = Disk(self.program.written)  # what one notebook writes is nothing to another file
                self.enter(posixpath.dirname(path))
                self.load(path, self.seeder, as_main=True)
        self.importer.has_loaded = True
        settle(self.modules.values() if self.program.support else ())

    def enter(self, folder: str) -> None:
        """Changes folder, so that relative paths in a file mean what they would if it were run from its own."""
        if folder != self.folder:
            self.folder = folder
            os.makedirs(os.path.join(self.root, folder), exist_ok=True)
            os.chdir(os.path.join(self.root, folder))

    def load_best(self, paths: list[str], questions: list[str]) -> ModuleType:
        """Loads the likeliest of the files that an import may mean. For an exercise, that is not the bare handout.

        If `questions` names any, only their answers count.
        """
        if not questions and self.is_rewritten(paths[0]):
            return self.disk.imported(paths[0]) or self.import_rewritten(paths[0])
        if not questions and likely_name(paths[0]) not in map(likely_name, self.selection.setup.questions.values()):
            return self.load(paths[0])
        modules = [self.load(path) for path in paths if path == paths[0] or self.program.files[path].may_answer]
        if len(modules) == 1:
            return modules[0]
        counted = questions or self.definitions.questions
        return max(modules, key=lambda module: len(self.definitions.answers_in(module.__dict__).keys() & counted))

    def is_rewritten(self, path: str) -> bool:
        """Says whether a path is one text of a file that a notebook changes. The course's own files never change."""
        target = self.program.written.targets.get(path)
        return target is not None and not self.program.is_support(target)

    def import_rewritten(self, path: str) -> ModuleType:
        """Imports the text that a file has now. As in Python, later imports get that module whatever is written."""
        name, path = posixpath.basename(path).partition(".")[0], self.disk.present_text(path)
        if SOURCE in getattr(sys.modules.get(name), "__dict__", ()):  # another of its texts, loaded for its answers
            del sys.modules[name]
        module = self.disk.modules[self.program.written.targets[path]] = self.new_module(path)
        self.reload(module)
        return module

    def reload(self, module: ModuleType) -> None:
        """Runs in a module the text that its file has now."""
        if self.is_rewritten(path := vars(module)[SOURCE]):
            path = vars(module)[SOURCE] = self.disk.present_text(path)
            self.modules.setdefault(path, module)
        self.run_file(module)

    def autoreload(self, path: str) -> None:
        """Reloads a file that has just been written, if the notebook has turned on `%autoreload`."""
        if self.program.written.has_autoreload and (module := self.disk.imported(path)):
            old = dict(vars(module))
            self.reload(module)
            update_code(old, vars(module))

    def load(self, path: str, seeder: CellSeeder | None = None, as_main: bool = False) -> ModuleType:
        """Returns a file's module, running the file first if that has not been done."""
        if path not in self.modules or path in self.only_run:
            self.only_run.discard(path)
            self.modules[path] = self.new_module(path)
            with _as_main(self.modules[path], [path]) if as_main else nullcontext():
                self.run_file(self.modules[path], seeder)
        return self.modules[path]

    def new_module(self, path: str) -> ModuleType:
        name = module_name(path) if self.program.is_support(path) else posixpath.basename(path).partition(".")[0]
        while name in sys.modules or self.program.is_library(name):
            name += "_"
        module = sys.modules[name] = ModuleType(name)
        file = os.path.join(self.root, self.program.written.targets.get(path, path))
        vars(module).update({"__builtins__": builtins, SOURCE: path, "__file__": file})
        return module

    def run_script(self, path: str, magic: Magic, variables: Mapping[str, Any]) -> dict[str, Any]:
        """Runs a file afresh as `%run` does, and returns its variables. `variables` are the notebook's."""
        path = self.disk.present_text(path) if self.is_rewritten(path) else path
        module = self.new_module(path)
        if path not in self.modules:
            self.modules[path] = module
            self.only_run.add(path)
        vars(module).update(_public(variables) if magic.shares_names else {})
        with _as_main(module, magic.arguments):
            self.run_file(module, is_main=True)
        return _public(vars(module))

    def run_file(self, module: ModuleType, seeder: CellSeeder | None = None, is_main: bool = False) -> None:
        """Runs the chosen statements of a module's file in it.

        A seeder sets the seed before each cell, and again at the end for the tests. An imported file is given none,
        since it runs within its importer's cell.
        """
        scope = vars(module)
        path, own = scope[SOURCE], {name: scope[name] for name in ("__builtins__", "__name__", "__file__", SOURCE)}
        scope.update(self.stand_ins.variables() if self.stand_ins else {})
        rebound = [] if self.selection.runs_everything else self.selection.rebound_in(path)
        overlay, outer_step, cell = Overlay(scope), self.position[STEP], path
        for statement in self.program.files[path].statements:
            if rebound:
                overlay.names.update(each.name for each in rebound if each.statement is statement)
            is_wanted = self.selection.runs(statement) and (is_main or not statement.is_main_only)
            if is_wanted and not self.is_cut_off(statement, scope):
                self.position[STEP] = statement.number
                if self.copies:
                    self.keep_copies(statement, scope)
                if self.selection.setup.figures:
                    before_statement(starts_cell=statement.label != cell)
                if seeder:
                    seeder.before(statement, scope)
                cell = statement.label
                if statement.number in self.cut_short:
                    self.run_for_a_while(statement, scope, overlay)
                else:
                    self.run(statement, scope, overlay)
                if self.program.written.targets and (target := self.disk.note_write(statement)):
                    self.autoreload(target)
                if SOURCE not in scope:  # it has cleared its variables
                    scope.update(own)
                self.after_statement()
        if seeder:
            seeder.reseed(scope)
        self.position[STEP] = outer_step
        if path not in self.program.written.earlier:  # its answers count only in the notebook that took them
            self.answers[path] = self.definitions.answers_in(overlay.visible)

    def keep_copies(self, statement: Statement, scope: dict[str, Any]) -> None:
        """Keeps, as earlier answers, the variables that a statement is about to change."""
        from copy import deepcopy

        for name in (name for name, numbers in self.copies.items() if statement.number in numbers):
            with suppress(Exception):
                self.definitions.replaced.setdefault((statement.path, name), []).append(deepcopy(scope[name]))

    def run_for_a_while(self, statement: Statement, scope: dict[str, Any], overlay: Overlay) -> None:
        """Runs a slow statement until its time is up, as a student does who then presses Jupyter's stop button."""
        try:
            with stopped_after(self.cut_short[statement.number], time.process_time):
                self.run(statement, scope, overlay)
        except Interrupted:
            self.failures.append(FailedStatement(statement, None))

    def run(self, statement: Statement, scope: dict[str, Any], overlay: Overlay, flags: int = 0) -> None:
        """Runs one statement, and notes how it failed if it does."""
        if statement.number in self.stopped:
            self.failures.append(FailedStatement(statement, None))
            return
        try:
            code = _compile(statement, flags)
        except UNPARSABLE as error:
            self.failures.append(syntax_failure(statement, error))
            return
        if statement.role is Role.OPTIONAL_IMPORT:
            _run_optional_import(code, scope)
            return
        before = self.definitions.watch(statement, code, overlay.visible)
        needs_overlay = overlay.names and (statement.is_import or not overlay.names.isdisjoint(code.co_names))
        try:
            if statement.run_magic and (paths := self.program.files_imported(statement.imports[0], statement.path)):
                for name, value in self.run_script(paths[0], statement.run_magic, overlay.visible).items():
                    overlay[name] = value
            elif awaitable := eval(code, scope, overlay if needs_overlay else scope):  # it has a top-level `await`
                import asyncio

                asyncio.run(awaitable)
        except (MemoryError, Interrupted):
            raise
        except BaseException as error:
            is_definition = isinstance(statement.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
            if is_definition and not flags and isinstance(error, NameError | AttributeError):
                self.run(statement, scope, overlay, LAZY_ANNOTATIONS)  # the name may only be in a type hint
                return
            if self.ends_its_cell(statement, error):
                self.ended_cells.add(statement.label)
            elif self.selection.is_whole_run and statement.label != statement.path and isinstance(error, ImportError):
                self.unfinished_cells.add(statement.label)
            errno = [Tree(error.errno)] if isinstance(error, OSError) and type(error.errno) is int else []
            cause = describe_exception(error, args=errno)
            self.failures.append(FailedStatement(statement, cause, self.program.locate(error.__traceback__)))
        self.definitions.record(statement, code, overlay.visible, before)
        if self.stand_ins:
            self.stand_ins.replace(scope, code.co_names)

    def is_cut_off(self, statement: Statement, scope: dict[str, Any]) -> bool:
        """Says whether a statement is skipped because of an error above it in its cell.

        An import that was refused may have worked for the student, or its cell may be a leftover that never ran. So
        the rest of that cell runs, but for what would simply replace an earlier value.
        """
        if statement.label not in self.unfinished_cells or statement.label in self.ended_cells:
            return statement.label in self.ended_cells
        usage = self.program.usage_of(statement)
        replaced = (usage.overwrites - usage.now.reads) & scope.keys()
        return any(not self.definitions.is_stub(name, scope[name]) for name in replaced)

    def ends_its_cell(self, statement: Statement, error: BaseException) -> bool:
        """Says whether to skip the rest of a cell, as Jupyter does.

        Only a whole run does, and not for what worked for the student: a refused import, `input()`, or a file that
        lies elsewhere on their own machine.
        """
        if not self.selection.is_whole_run or statement.label == statement.path:
            return False
        if isinstance(error, NameError):
            return all(error.name not in Usage(failure.statement).binds for failure in self.failures)
        if isinstance(error, OSError):
            return not re.match(r"[/~]|[A-Za-z]:[/\\]", str(error.filename))
        return not isinstance(error, ImportError | EOFError)


@contextmanager
def _as_main(module: ModuleType, arguments: list[str]) -> Iterator[None]:
    """Makes a module the one in which `unittest.main()`, `cProfile.run` and their like look for names."""
    before = sys.modules["__main__"], sys.argv
    sys.modules["__main__"], sys.argv = module, arguments
    try:
        yield
    finally:
        sys.modules["__main__"], sys.argv = before


def _compile(statement: Statement, flags: int) -> CodeType:
    """Compiles a statement as if before its file ran, which may have made errors of the compiler's warnings."""
    try:
        return statement.compile(flags)
    except SyntaxError:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return statement.compile(flags)


def _public(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves out the variables that belong to a module itself, such as `__name__`."""
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _run_optional_import(code: CodeType, scope: dict[str, Any]) -> None:
    imported: dict[str, Any] = {}
    with suppress(Exception):
        exec(code, scope, imported)
    scope.update(imported | scope)


def syntax_failure(statement: Statement, error: BaseException) -> FailedStatement:
    if not isinstance(error, SyntaxError):
        return FailedStatement(statement, TooComplex())
    line = error.lineno or statement.line
    message = error.msg.partition(" (detected at line")[0].partition(" on line ")[0]  # those count from its own start
    return FailedStatement(statement, Unparsable(line, message), show_line(statement.label, statement.lines, line))
