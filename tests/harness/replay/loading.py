"""Loads a student's files or a reference as a notebook's user would: a statement that fails is passed over."""

import ast
import os
import re
import signal
import sys
from contextlib import suppress
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType, SimpleNamespace

from IPython.core.inputtransformer2 import TransformerManager

STATEMENT_SECONDS = 2  # of the processor's time


class Anything:
    """Stands for the parts of `grader` and Hypothesis that only describe tests."""

    def __call__(self, *_, **__):
        return self

    __getattr__ = __or__ = __ror__ = __call__


def _question(*_, **__):
    def define(reference):
        for method in ("check", "compare", "corner", "mistake", "picture"):
            if not hasattr(reference, method):
                setattr(reference, method, Anything())
        return reference

    return define


def _variable(value, **_):
    return _question()(SimpleNamespace(value=value))


def without_the_grader():
    """Puts empty shells in place of the grader and Hypothesis, so that a reference is only its solutions."""
    for name in ("grader", "grader.strategies", "hypothesis", "hypothesis.strategies", "hypothesis.extra.numpy"):
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__getattr__ = Anything()
    vars(sys.modules["grader"]).update(question=_question, program=_question, value=_variable, public_file=Path)


def statements(text):
    """Yields the statements of a file or a cell, less those with a syntax error."""
    try:
        yield from ast.parse(text).body
    except SyntaxError:
        text = TransformerManager().transform_cell(text)
        for part in re.split(r"\n(?=def |class |import |from |\w+ = )", text):
            with suppress(SyntaxError):
                yield from ast.parse(part).body


def run_leniently(text, scope):
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    for statement in statements(text):
        with suppress(BaseException):
            signal.setitimer(signal.ITIMER_PROF, STATEMENT_SECONDS)
            exec(compile(ast.Module([statement], []), "<file>", "exec"), scope)
        signal.setitimer(signal.ITIMER_PROF, 0)


class _LenientLoader(SourceFileLoader):
    def exec_module(self, module):
        run_leniently(Path(self.path).read_text("utf-8"), vars(module))


def _place_of(name):
    """Returns where a student's file goes: over the stub of that name, however deep in a package that is."""
    return next((path for path in Path().rglob("*.py") if path.name == Path(name).name), Path(name))


class Files:
    """A student's code, given by file or notebook cell; or, if `text` is None, the reference in the working folder."""

    def __init__(self, text):
        self.is_reference, self.blocks, self.loaded = text is None, {}, {}
        if self.is_reference:
            text = {str(path): path.read_text("utf-8") for path in Path().rglob("*.py")}
        for label, block in text.items():
            self.blocks.setdefault(label.partition(", cell")[0], []).append(block)
        self.paths = {name: Path(name) if self.is_reference else _place_of(name) for name in self.blocks}
        for name, path in self.paths.items():
            if name.endswith(".py") and not self.is_reference:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("\n".join(self.blocks[name]), "utf-8")

    def home_of(self, answer, label):
        """Returns the file that a label names, or else the one that most mentions the answer. Imports start there."""
        mentions = {name: (f"{name} {blocks}".count(answer), len(str(blocks))) for name, blocks in self.blocks.items()}
        home = label.partition(", cell")[0] or max(mentions, key=mentions.get)
        for folder in (os.getcwd(), os.path.abspath(self.paths[home].parent)):
            sys.path.insert(0, folder)
            sys.path_importer_cache[folder] = FileFinder(folder, (_LenientLoader, [".py"]))
        return home

    def variables_of(self, name):
        if name not in self.loaded:
            path = self.paths[name]
            module = self.loaded[name] = sys.modules[f"replayed {name}"] = ModuleType(f"replayed {name}")
            module.__file__, module.__package__ = os.path.abspath(path), ".".join(path.parent.parts)
            main, sys.modules["__main__"] = sys.modules["__main__"], module  # where `unittest.main()` looks
            for block in self.blocks[name]:
                run_leniently(block, vars(module))
            sys.modules["__main__"] = main
        return vars(self.loaded[name])
