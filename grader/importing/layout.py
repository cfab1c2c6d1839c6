"""Sorts the Python files of a source folder into tests, solutions and starters, by their names and their imports."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import PurePosixPath

from grader.course.syntax import DEFINITIONS
from grader.importing.draft import imported_names

STARTER_FOLDER = "--starter"  # stands for the folder that was named on the command line
_SOLUTION = "solutions?|soln?|reference|ref|answers?|key"
_STARTER = "starters?|starter[_-]?(?:code|files)|skeleton|templates?|stubs?|framework|handout|students?"
_VAGUE = "key|answer|student|framework"
_TEST_NAME = re.compile(r"tests?(?:_\w+|[A-Z0-9]\w*)?|\w+_tests?")
_HELPER_NAME = re.compile(r"conftest|test(?:ing)?_?(?:utils?|helpers?|data)|\w+_test_(?:utils?|helpers?|data)")
_TEST_FOLDER = re.compile(r"(?:\w+_)?tests?(?:_\w+)?")


class Role(IntEnum):
    """What a file's path says that it is. Of several files with one module name, the highest is the solution."""

    STARTER = 0
    PLAIN = 1
    SOLUTION = 2


@dataclass(frozen=True, eq=False)
class File:
    """A Python file of the source."""

    path: str
    text: str
    tree: ast.Module

    @property
    def parts(self) -> tuple[str, ...]:
        return PurePosixPath(self.path).with_suffix("").parts

    @property
    def role(self) -> Role:
        for role, words in ((Role.STARTER, _STARTER), (Role.SOLUTION, _SOLUTION)):
            if is_in_folder(self.path, words) or _affix(words).search(self.parts[-1]):
                return role
        return Role.SOLUTION if ".meta" in self.parts else Role.PLAIN

    @property
    def has_tests(self) -> bool:
        classes = [node for node in self.tree.body if isinstance(node, ast.ClassDef)]
        has_case = any("TestCase" in ast.unparse(base) for node in classes for base in node.bases)
        nodes = (*self.tree.body, *(member for node in classes for member in node.body))
        has_test = any(
            isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test") for node in nodes
        )
        if _TEST_NAME.fullmatch(self.parts[-1]):
            return has_test or any(isinstance(node, ast.Assert) for node in self.tree.body)
        return (
            has_test
            and has_case
            and all(isinstance(node, ast.ClassDef) for node in self.tree.body if isinstance(node, DEFINITIONS))
        )

    @property
    def is_named_as_test(self) -> bool:
        return bool(_TEST_NAME.fullmatch(self.parts[-1])) and not _HELPER_NAME.fullmatch(self.parts[-1])

    @property
    def has_weights(self) -> bool:
        decorators = (each for node in ast.walk(self.tree) for each in getattr(node, "decorator_list", ()))
        return any(ast.unparse(each).partition("(")[0].endswith(("weight", "partial_credit")) for each in decorators)

    @property
    def is_starter(self) -> bool:
        return is_starter(self.path) or (self.role is Role.STARTER and not self.has_tests)

    @property
    def is_with_tests(self) -> bool:
        """Says whether it belongs to the tests: it lies in their folder, or is named as their helper."""
        return is_in_tests(self.path) or bool(_HELPER_NAME.fullmatch(self.parts[-1]))

    def is_module(self, name: str) -> bool:
        """Says whether it may be the file that `import name` means, or its solution or starter under another name."""
        wanted, parts = tuple(name.split(".")), self.parts[:-1] if self.parts[-1] == "__init__" else self.parts
        bare = _affix(f"{_SOLUTION}|{_STARTER}").sub("", parts[-1]) if parts else ""
        return wanted in (parts[-len(wanted) :], (*parts[:-1], bare)[-len(wanted) :])

    def imports(self, own_name: str = "") -> Iterator[str]:
        """Yields the absolute names that it imports, given its own."""
        package = own_name.split(".")[: None if self.parts[-1] == "__init__" else -1]
        for name in imported_names(self.tree):
            level = len(name) - len(name.lstrip("."))
            base = package[: max(0, len(package) + 1 - level)] if level else []
            yield ".".join(filter(None, [*base, name.lstrip(".")]))


def _affix(words: str) -> re.Pattern[str]:
    """Returns the pattern of a word that is added to a module's name. Some say too little there, as in `get_key`."""
    return re.compile(rf"^(?!{_VAGUE})(?:{words})[_-]|[_.-](?!{_VAGUE})(?:{words})$", re.I)


def is_in_folder(path: str, words: str) -> bool:
    """Says whether a path lies in a folder whose name matches a pattern."""
    return bool(_folders_named(path, words))


def _folders_named(path: str, words: str) -> list[int]:
    folders = PurePosixPath(path).parts[:-1]
    return [at for at, part in enumerate(folders) if re.fullmatch(rf"-*(?:{words})", part, re.I)]


def is_in_tests(path: str) -> bool:
    return is_in_folder(path, _TEST_FOLDER.pattern)


def with_example_named(files: dict[str, bytes]) -> dict[str, bytes]:
    """Names Exercism's solution, `.meta/example.py`, after the one module that it solves."""
    modules = [path for path in files if re.fullmatch(r"\w+\.py", path) and not _TEST_NAME.fullmatch(path[:-3])]
    examples = (".meta/example.py", ".meta/exemplar.py") if len(modules) == 1 else ()
    return {f".meta/{modules[0]}" if path in examples else path: data for path, data in files.items()}


def is_starter(path: str) -> bool:
    return is_in_folder(path, _STARTER)


def test_path(path: str) -> str:
    """Returns the path that a file of the tests has in the assignment."""
    return f"tests/{_below(student_path(path), _TEST_FOLDER.pattern)}"


def student_path(path: str) -> str:
    """Returns the path that a file has beside a student's code."""
    return _below(path, f"{_STARTER}|{_SOLUTION}|src|source")


def _below(path: str, words: str) -> str:
    """Returns the part of a path below the last folder that has one of some names, or else all of it."""
    last = max(_folders_named(path, words), default=-1)
    return "/".join(PurePosixPath(path).parts[last + 1 :])
