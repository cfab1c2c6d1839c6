"""Guesses from the look of a text whether it is Python, and which questions it answers.

The guesses only decide which files are worth loading or naming. The sandbox, which can safely parse and run the
code, decides what is an answer.
"""

import re
from collections.abc import Collection

_PYTHON_LINE = re.compile(
    r"""[ \t]*(?:(?:def|class) \w+ *[(:]|import \w|from [\w.]+ import |return\b|[\w.]+(?: *=(?!=)|\()|[#@]|["']{3})"""
)
_BINDING = re.compile(
    r"^(?P<indent>[ \t]*)(?:(?:def|class) +(?P<defined>\w+)|(?P<assigned>\w+) *(?::[^=\n]*)?=(?!=)(?P<value>.*))", re.M
)
_EMPTY_VALUE = re.compile(r""" *(?:(?:None|\.\.\.|""|'') *)?(?:#|$)""")
_PLACEHOLDER_LINE = re.compile(r"^[ \t]+(?:raise NotImplementedError\b|(?:pass|\.\.\.)[ \t]*(?:#|$))", re.M)
_RESULT_LINE = re.compile(r"^[ \t]+(?:return|yield) (?!None$)", re.M)
_NEXT_STATEMENT = re.compile(r"\n(?=[^\s#)])")


def has_python(text: str) -> bool:
    """Says whether any line, other than a comment, looks like Python."""
    return any(_PYTHON_LINE.match(line) for line in text.split("\n") if not line.lstrip().startswith("#"))


def is_mostly_python(text: str) -> bool:
    """Says whether at least half of the lines are indented or look like Python, as they would not in prose."""
    lines = [line for line in text.split("\n") if line.strip()]
    return 2 * sum(line[0] in " \t" or bool(_PYTHON_LINE.match(line)) for line in lines) >= len(lines)


def mentioned_questions(text: str, questions: Collection[str]) -> list[str]:
    """Lists the questions whose names occur in a text as whole words."""
    return [name for name in questions if name in text and re.search(rf"\b{re.escape(name)}\b", text)]


def bound_questions(code: str, questions: Collection[str]) -> list[str]:
    """Lists, in order, the questions that some code seems to define or assign at its top level, even as stubs."""
    names = (each["defined"] or each["assigned"] for each in _BINDING.finditer(code) if not each["indent"])
    return [name for name in names if name in questions]


def answered_questions(code: str, questions: Collection[str]) -> list[str]:
    """Lists the questions that some code seems to define as more than a stub."""
    answered = set()
    for statement in _NEXT_STATEMENT.split(code):
        is_stub = _PLACEHOLDER_LINE.search(statement) and not _RESULT_LINE.search(statement)
        is_definition = statement.startswith(("def ", "class "))
        for binding in _BINDING.finditer(statement):
            if is_definition and binding["indent"]:
                break  # the remaining names are local
            if binding["defined"] and not is_stub:
                answered.add(binding["defined"])
            elif binding["assigned"] and not _EMPTY_VALUE.match(binding["value"]):
                answered.add(binding["assigned"])
    return [name for name in questions if name in answered]
