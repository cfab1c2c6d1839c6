"""Finds the file of each program question, and runs it as a script, afresh for each case."""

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
from grader.guest.loader import Loader, syntax_failure
from grader.guest.program import Program, likely_name
from grader.guest.recovery import UNPARSABLE
from grader.guest.statements import ParsedFile, Statement
from grader.guest.stubs import Stubs
from grader.guest.usage import Usage
from grader.model.packages import module_name
from grader.model.source import SKIP_MARK, Block
from grader.wire.messages import Absence, Lack, Setup, StatementFailure

_SIDE_FILE = re.compile(r"(?<![a-z])(?:old|backup|bak|draft|scratch|tests?)(?![a-z])")


def find_scripts(program: Program, setup: Setup, stubs: Stubs) -> dict[str, list[str]]:
    """Returns the paths of the files that may be each program, the likeliest first. Untouched stubs come last.

    Such a file is not loaded for other answers, unless it defines one.
    """
    own = [file for path, file in program.files.items() if module_name(path) not in setup.support]
    found = {}
    for name in setup.programs:
        named = [file for file in own if _may_be(name, file.path, setup)]
        if all(is_untouched(file, stubs) for file in named):  # the work may be under another name
            named += _by_content(name, [file for file in own if file not in named], setup, program)
        named.sort(key=lambda file: _rank(name, file, stubs), reverse=True)
        found[name] = [file.path for file in named]
    scripts = {path for paths in found.values() for path in paths}
    for file in own:
        if not setup.questions or file.path in scripts:
            file.may_answer &= any(_defines(each, setup) for each in file.statements)
    return found


def names_imported(program: Program) -> dict[str, set[str]]:
    """Returns, for each file of answers that a program imports, the names that the program may take from it."""
    wanted: dict[str, set[str]] = {}
    for path in program.scripts:
        statements = program.files[path].statements
        words = {word for each in statements for word in re.findall(r"\w+", each.text)}
        for imported in (one for each in statements for one in each.imports):
            for other in program.files_imported(imported, path):
                if program.files[other].may_answer and other != path:
                    wanted.setdefault(other, set()).update(words)
    return wanted


def _defines(statement: Statement, setup: Setup) -> bool:
    is_named = not statement.is_import and any(name in statement.text for name in setup.questions)
    return is_named and not Usage(statement).binds.isdisjoint(setup.questions)


def script_absence(chosen: list[ParsedFile], stubs: Stubs) -> Absence | None:
    """Says why a program, of which this is the file if it has one, cannot be run."""
    if not chosen or is_untouched(chosen[0], stubs):
        return Absence(Lack.NOT_STARTED if chosen else Lack.NO_FILE)
    for statement in chosen[0].statements:
        if statement.error:
            _, cause, traceback = syntax_failure(statement, statement.error)
            return Absence(Lack.FAILED_TO_LOAD, "", StatementFailure(statement.excerpt(), cause, traceback, True))
    return None


def rival_scripts(files: list[ParsedFile], stubs: Stubs) -> list[str]:
    """Returns the paths of the files, after the first, that hold another attempt at a program."""
    texts = {file.path: [each.text for each in file.statements] for file in files if not is_untouched(file, stubs)}
    return [path for path, text in texts.items() if text != texts[files[0].path]][:5]


def is_untouched(file: ParsedFile, stubs: Stubs) -> bool:
    try:
        return all(stubs.has_statement(each.compile()) for each in file.statements if not each.is_import)
    except UNPARSABLE:
        return False


def _may_be(name: str, path: str, setup: Setup) -> bool:
    """Says whether a file is named after a program, as `Verdict (1).py` and `kim_verdict.py` are."""
    stem = likely_name(path)
    exercises = [likely_name(each) for each in (*setup.programs, *setup.questions.values())]
    return max((each for each in exercises if each in stem), key=len, default="") == likely_name(name) and (
        stem == likely_name(name) or not path.endswith(".ipynb")
    )


def _by_content(name: str, files: list[ParsedFile], setup: Setup, program: Program) -> list[ParsedFile]:
    """Returns the files that still hold the program's statement, or else the only file for the only question."""
    paths = {file.path: file for file in files if not any(_may_be(each, file.path, setup) for each in setup.programs)}
    scripts = (source for source in program.sources if source.path in paths and len(source.blocks) == 1)
    statement = setup.programs[name]
    is_telling = statement and list(setup.programs.values()).count(statement) == 1
    if kept := [paths[source.path] for source in scripts if is_telling and statement in source.blocks[0].text]:
        return kept
    is_only = len(setup.programs) == 1 and not setup.questions
    imported = {
        path for each in program.statements for one in each.imports for path in program.files_imported(one, each.path)
    }
    mains = [file for file in files if file.path not in imported and not file.written]
    return mains if is_only and len(mains) == 1 else []


def _rank(name: str, file: ParsedFile, stubs: Stubs) -> tuple[bool, bool, bool, int, list[int]]:
    """Ranks a file that may be a program; the highest wins. A later copy beats an earlier one."""
    path = file.path
    is_named, is_side = likely_name(path) == likely_name(name), bool(_SIDE_FILE.search(path.lower().replace(name, "")))
    copy_numbers = [int(number[:9]) for number in re.findall(r"\d+", path)]
    return not is_untouched(file, stubs), not is_side, is_named, -path.count("/"), copy_numbers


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
        kept: Any = importlib.import_module, time.sleep
        Importer(self.program, self.load_best)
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
                sys.modules.pop(name, None) if hidden is None else sys.modules.update({name: hidden})
            self.modules, self.hidden = {}, {}
            importlib.import_module, time.sleep = kept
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
            name += "_" * (name != "__main__" and self.program.is_library(name))
            self.hidden.setdefault(name, sys.modules.get(name))
            module = self.modules[path] = sys.modules[name] = ModuleType(name)
            vars(module).update({"__builtins__": builtins, SOURCE: path, "__file__": os.path.join(self.root, path)})
            vars(module).update(self.stand_ins.variables() if self.stand_ins else {})
            if is_exercise:
                self.run_needed(path, vars(module))
            else:
                for code in self.compiled(path):
                    exec(code, vars(module))
        return self.modules[path]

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
