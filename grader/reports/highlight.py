"""Colours Python for a page. Pygments is slow to import, so only a page that shows code imports this module."""

from functools import cache

from markupsafe import Markup, escape
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, _TokenType

_LEXER = PythonLexer(stripnl=False)
# Each kind of token that has a colour, with its class in feedback.css.
_CLASSES = {
    Keyword: "k",
    Operator.Word: "k",
    Name.Function: "f",
    Name.Class: "f",
    Number: "m",
    String: "s",
    Comment: "c",
}


def highlighted(code: str) -> list[Markup]:
    """Returns each line of some code as escaped HTML."""
    lines: list[list[str]] = [[]]
    for _, token, text in _LEXER.get_tokens_unprocessed(code + "\n"):
        first, *rest = map(_form_of(token).format, str(escape(text)).split("\n"))
        lines[-1].append(first)
        lines += [[piece] for piece in rest]
    return [Markup("".join(pieces)) for pieces in lines[:-1]]


@cache
def _form_of(token: _TokenType) -> str:
    name = next((_CLASSES[kind] for kind in token.split() if kind in _CLASSES), "")
    return f'<span class="{name}">{{}}</span>' if name else "{}"
