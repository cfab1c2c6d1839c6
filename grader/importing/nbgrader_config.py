"""Reads the settings in nbgrader_config.py that say what is secret, without running the file."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.importing.draft import Draft, Note
from grader.importing.regions import SOLUTION, Region
from grader.importing.stubs import parse_file

CONFIG_FILE = "nbgrader_config.py"
_WITHOUT_EFFECT = ("IncludeHeaderFooter", "Execute", "ExecutePreprocessor", "AssignLatePenalties")


@dataclass(frozen=True)
class Config:
    """The markers and prompts of a course. The defaults are nbgrader's."""

    solution: Region = SOLUTION
    hidden: Region = Region("BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
    scheme: Region = Region("BEGIN MARK SCHEME", "END MARK SCHEME")
    code_prompt: str = "# YOUR CODE HERE\nraise NotImplementedError()"
    text_prompt: str = "YOUR ANSWER HERE"
    ignored: tuple[str, ...] = ()  # patterns of the files that are not released


def nearest(folder: Path, name: str) -> Path | None:
    """Finds a file in an assignment's folder, or up to two folders above, where its course's folder is."""
    paths = (each / name for each in (folder.resolve(), *list(folder.resolve().parents)[:2]))
    return next(filter(Path.is_file, paths), None)


def read_config(folder: Path, draft: Draft) -> Config:
    """Reads the settings of the course whose `source/NAME` this folder is."""
    path, usual = nearest(folder, CONFIG_FILE), Config()
    given: dict[str, Any] = {}
    for node in parse_file(str(path), path.read_bytes())[1].body if path else ():
        match node:
            case ast.Assign([ast.Attribute(ast.Attribute(attr=section), name)]):
                with suppress(ValueError, TypeError):
                    given[name] = ast.literal_eval(node.value)
                if section in _WITHOUT_EFFECT or (name not in given and name.endswith(("delimeter", "ignore"))):
                    draft.note(f"{CONFIG_FILE}, line {node.lineno}", Note.SETTING, name=f"{section}.{name}")

    def region(word: str, default: Region) -> Region:
        begin, end = (str(given.get(f"{side}_{word}_delimeter", "")) for side in ("begin", "end"))
        return Region(begin or default.begin, end or default.end)

    prompt, ignored = given.get("code_stub"), given.get("ignore")
    return Config(
        region("solution", usual.solution),
        region("test", usual.hidden),
        region("mark_scheme", usual.scheme),
        str((prompt.get("python") if isinstance(prompt, dict) else prompt) or usual.code_prompt),
        str(given.get("text_stub", usual.text_prompt)),
        tuple(map(str, ignored)) if isinstance(ignored, list | tuple) else (),
    )
