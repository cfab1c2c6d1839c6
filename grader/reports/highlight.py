"""Colours Python for a page. Pygments is slow to import, so only a page that shows code imports this module."""

from markupsafe import Markup
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String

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
    lines: list[list[Markup]] = [[]]
    for _, token, text in _LEXER.get_tokens_unprocessed(code + "\n"):
        name = next((_CLASSES[kind] for kind in token.split() if kind in _CLASSES), "")
        form = Markup(f'<span class="{name}">%s</span>' if name else "%s")
        first, *rest = (form % piece for piece in text.split("\n"))
        lines[-1].append(first)
        lines += [[piece] for piece in rest]
    return [Markup().join(pieces) for pieces in lines[:-1]]
