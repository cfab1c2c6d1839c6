"""Recovers a written answer as it was typed, where Python misread its string or could not read it at all."""

import re
from collections.abc import Collection, Iterable

from grader.model.source import Block
from grader.submission.guess import bound_questions

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
# A line break before a word is usually meant, so only these commands that start with \n are taken for LaTeX.
_MISREAD = re.compile(r"[\a\b\f\r\t\v][a-zA-Z]+|\n(?:u|e|eq|eg|abla|ot|otin|leq|geq|mid|orm|ewline|exists)(?![a-zA-Z])")
_OPENING_QUOTE = re.compile(r"""[rRfF]{0,2}("{3}|'{3}|["'“‘])""")
_CLOSING_QUOTES = {"“": "”", "‘": "’"}
_DEFINITION = re.compile(r"(?:def|class) \w+ *[(:]|import \w+(?: as \w+)?$|from [\w.]+ import |@\w")


def with_backslashes(text: str, code: str) -> str:
    r"""Puts back each LaTeX command, such as `\frac`, that the code has in a plain string, where it is an escape."""
    typed = set(re.findall(r"\\[a-zA-Z]+", code))

    def restore(misread: re.Match[str]) -> str:
        command = f"\\{_ESCAPES[misread[0][0]]}{misread[0][1:]}"
        return command if command in typed else misread[0]

    return _MISREAD.sub(restore, text)


def misquoted_text(name: str, blocks: Iterable[Block], questions: Collection[str]) -> str:
    """Returns what follows the last `name = "`, up to the closing quote on whichever line; or "" if there is none."""
    assignment, text = re.compile(rf"^{name} *(?::[^=\n]*)?= *", re.M), ""
    for block in blocks:
        for found in list(assignment.finditer(block.text))[-2:]:  # the stub's own may come last
            if opening := _OPENING_QUOTE.match(block.text, found.end()):
                text = _up_to_quote(block.text[opening.end() :], _CLOSING_QUOTES.get(opening[1], opening[1]), questions)
    return text


def _up_to_quote(rest: str, quote: str, questions: Collection[str]) -> str:
    """Takes lines until one ends in the quote. If none does, the next definition or answer ends the text."""
    lines: list[str] = []
    for line in rest.split("\n"):
        if lines and (_DEFINITION.match(line) or bound_questions(line, questions)):
            break
        lines.append(line)
        if line.rstrip().endswith(quote):
            break
    return "\n".join(lines).rstrip().removesuffix(quote)
