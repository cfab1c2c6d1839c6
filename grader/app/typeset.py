"""Turns Markdown with mathematics into HTML that holds no script, link or outside picture."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.model.text import printable
from grader.reports.highlight import highlighted

_MAX_FORMULA = 2000  # characters
_MACROS = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")  # these can grow without bound
_CODE_OR_BRACKETS = re.compile(
    r"(`+).*?\1|(?<!\\)\\\((?P<inline>.{1,2000}?)\\\)|(?<!\\)\\\[(?P<block>.{1,2000}?)\\\]", re.S
)
_MATH_TAGS = (
    "math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom menclose msub msup msubsup munder "
    "mover munderover mtable mtr mtd"
)
_MATH_ATTRIBUTES = "display displaystyle mathvariant stretchy fence form accent linethickness columnalign movablelimits"
_math_cleaner = nh3.Cleaner(
    tags=set(_MATH_TAGS.split()), attributes={"*": set(_MATH_ATTRIBUTES.split()), "mspace": {"width"}}
)


@lru_cache(maxsize=512)
def typeset(text: str) -> Markup:
    """Returns Markdown as HTML. Any HTML in it stays text."""
    return Markup(_MARKDOWN.render(_CODE_OR_BRACKETS.sub(_with_dollars, printable(text))))


def _with_dollars(found: re.Match[str]) -> str:
    r"""Rewrites \(x\) and \[x\], which notebooks also typeset."""
    return (
        f"${found['inline'].strip()}$" if found["inline"] else f"$${found['block']}$$" if found["block"] else found[0]
    )


@lru_cache(maxsize=4096)
def _formula(latex: str, is_block: bool) -> str:
    """Returns MathML, or the formula as it was typed if it cannot be typeset."""
    as_typed = f"<code>{escape(latex)}</code>"
    if len(latex) > _MAX_FORMULA or _MACROS.search(latex):
        return as_typed
    try:
        mathml = convert(latex, display="block" if is_block else "inline")
    except Exception:  # the library's errors have no base of their own
        return as_typed
    # The library passes on the content of \text unescaped, and cleaning would drop what looks like a tag there.
    is_whole = all(tag in _MATH_TAGS.split() for tag in re.findall(r"</?([^\s<>/]*)", mathml))
    return _math_cleaner.clean(mathml) if is_whole else as_typed


def _code(code: str, language: str, _: Any) -> str:
    return "\n".join(highlighted(code.rstrip("\n"))) if language in ("", "py", "python") else ""


def _picture_name(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return f"<small>[Picture: {escape(tokens[index].content)}]</small>"


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "highlight": _code})
    .enable(["table", "strikethrough"])
    .disable(["link", "autolink", "reference"])
    .use(
        dollarmath_plugin,
        allow_labels=False,
        double_inline=True,
        renderer=lambda tex, how: _formula(tex, how["display_mode"]),
    )
    .use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))
)
# A picture that was pasted into an answer is shown below it, with its plots. Any other is only named.
_MARKDOWN.add_render_rule("image", _picture_name)
