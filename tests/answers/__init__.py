"""Right and wrong answers as source text, from which tests and benchmarks compose submissions.

Every answer stands alone after `PREAMBLE`: none calls another, so any mixture is a valid submission.
"""

import ast
from collections.abc import Iterable
from pathlib import Path

PREAMBLE = "import math\n\nimport numpy as np\n"


def read_styles(folder: str) -> dict[str, dict[str, str]]:
    """Style -> question -> source. A style is a file that answers every question."""
    return {path.stem: _answers(path) for path in sorted((Path(__file__).parent / folder).glob("*.py"))}


def by_question(styles: Iterable[dict[str, str]]) -> dict[str, list[str]]:
    """Question -> its distinct sources."""
    styles = list(styles)
    return {name: list(dict.fromkeys(style[name] for style in styles)) for name in styles[0]}


def apply_faults(styles: dict[str, dict[str, str]], faults: dict[str, list[tuple[str, str, str]]]):
    """Question -> wrong sources, each made from a right one by a fault: (style, old text, new text)."""
    wrong: dict[str, list[str]] = {}
    for name, edits in faults.items():
        for style, old, new in edits:
            if old not in styles[style][name]:
                raise ValueError(f"{old!r} is not in the {style} answer to {name}")
            wrong.setdefault(name, []).append(styles[style][name].replace(old, new, 1))
    return wrong


def compose(sources: Iterable[str]) -> str:
    """One file that holds these answers."""
    return "\n\n".join([PREAMBLE, *sources])


def _answers(path: Path) -> dict[str, str]:
    text = path.read_text("utf-8")
    lines = text.splitlines(keepends=True)
    answers = {}
    for node in ast.parse(text).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign):
            name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else node.name
            answers[name] = "".join(lines[node.lineno - 1 : node.end_lineno])
    return answers
