"""Runs a student's program as a script, afresh for each case."""

import ast
import builtins
import importlib
import os
import posixpath
import re
import sys
import time
from contextlib import suppress
from types import CodeType, ModuleType, TracebackType
from typing import Any

from grader.guest.answers import Answers
from grader.guest.imports import SOURCE, Importer
from grader.guest.loader import Loader
from grader.model.source import SKIP_MARK, Block


class Script:
    """A student's program. Calling it runs the file as `python FILE` would, with its own modules imported anew."""

    def __init__(self, loader: Loader, answers: Answers, path: str) -> None:
        self.program, self.selection, self.stand_ins = loader.program, loader.selection, loader.stand_ins
        self.answers, self.path = answers, path
        self.root = os.getcwd()
        self.codes: dict[str, list[CodeType]] = {}
        self.modules: dict[str, ModuleType] = {}  # of the present run, by path
        self.hidden: dict[str, ModuleType | None] = {}  # what `sys.modules` held under their names

    def __call__(self) -> None:
        kept_builtins, depth = dict(vars(builtins)), sys.getrecursionlimit()
        kept: Any = importlib.import_module, importlib.reload, time.sleep
        Importer(self.program, self.load_best, self.run_file)
        time.sleep = lambda _: None  # a pause for effect would be waited for in every case
        try:
            self.load(self.path, "__main__")
        except EOFError as error:
            if not self.was_only_pausing(error.__traceback__):
                raise
        finally:
            for module in self.modules.values():
                _clear(vars(module))  # which closes the files that it left open
            for name, hidden in self.hidden.items():
                if hidden is None:
                    sys.modules.pop(name, None)
                else:
                    sys.modules[name] = hidden
            self.modules, self.hidden = {}, {}
            importlib.import_module, importlib.reload, time.sleep = kept
            vars(builtins).update(kept_builtins)
            sys.setrecursionlimit(depth)
            if logging := sys.modules.get("logging"):  # or `basicConfig` would keep this case's terminal
                logging.root.handlers.clear()

    def load_best(self, paths: list[str], questions: list[str]) -> ModuleType:
        """Loads what an import means. For an exercise, that is the file that answers most of its questions."""
        homes = [self.answers.found[name].path for name in questions if name in self.answers.found]
        return self.load(max(paths, key=homes.count), is_exercise=bool(questions))

    def load(self, path: str, name: str = "", is_exercise: bool = False) -> ModuleType:
        """Returns a file's module, running the file first if this case has not."""
        if path not in self.modules:
            name = name or posixpath.basename(path).partition(".")[0]
            if name != "__main__" and self.program.is_library(name):
                name += "_"
            self.hidden.setdefault(name, sys.modules.get(name))
            module = self.modules[path] = sys.modules[name] = ModuleType(name)
            vars(module).update({"__builtins__": builtins, SOURCE: path, "__file__": os.path.join(self.root, path)})
            vars(module).update(self.stand_ins.variables() if self.stand_ins else {})
            if is_exercise:
                self.run_needed(path, vars(module))
            else:
                self.run_file(module)
        return self.modules[path]

    def run_file(self, module: ModuleType) -> None:
        for code in self.compiled(vars(module)[SOURCE]):
            exec(code, vars(module))

    def run_needed(self, path: str, scope: dict[str, Any]) -> None:
        """Runs an exercise as it is run for its own questions, in which an experiment or an error costs nothing."""
        for statement in filter(self.selection.runs, self.program.files[path].statements):
            with suppress(Exception):
                exec(code := statement.compile(), scope)
                if self.stand_ins:
                    self.stand_ins.replace(scope, code.co_names)

    def compiled(self, path: str) -> list[CodeType]:
        if path not in self.codes:
            blocks = next(source for source in self.program.all_sources if source.path == path).blocks
            self.codes[path] = [self.compiled_block(block) for block in blocks if SKIP_MARK not in block.text]
        return self.codes[path]

    def compiled_block(self, block: Block) -> CodeType:
        try:
            tree = ast.parse(block.text, block.label)
        except SyntaxError:
            tree = ast.parse(block.translated or block.text, block.label)
        return compile(
            self.stand_ins.in_script(tree) if self.stand_ins else tree, block.label, "exec", dont_inherit=True
        )

    def was_only_pausing(self, trace: TracebackType | None) -> bool:
        """Says whether the input ended at a line such as `input("Press Enter to exit")`, which uses no answer."""
        last = self.program.locate(trace).rpartition("\n")[2].strip()
        with suppress(SyntaxError):
            match ast.parse(last).body:
                case [ast.Expr(ast.Call(ast.Name("input")))]:
                    return True
                case [ast.Assign([ast.Name(name)], ast.Call(ast.Name("input")))]:
                    statements = self.program.files[self.path].statements
                    mentions = sum(re.findall(r"\w+", each.text).count(name) for each in statements)
                    return mentions == 1 or statements[-1].text.strip() == last
        return False


def _clear(scope: dict[str, Any]) -> None:
    """Drops a module's variables, the latest first, so that what a finaliser needs is still there."""
    for name in reversed(list(scope)):
        if not name.startswith("__"):
            scope.pop(name, None)
