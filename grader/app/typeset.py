"""Turns Markdown with mathematics into HTML that holds no script, link or outside picture."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.model.text import printable
from grader.reports.highlight import highlighted

_MAX_FORMULA = 2000  # characters
_MACROS = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")  # these can grow without bound
_BRACKETS = {r"\(": (r"\)", "math_inline"), r"\[": (r"\]", "math_inline_double")}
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
    return Markup(_MARKDOWN.render(printable(text)))


def _bracketed_formula(state: StateInline, is_silent: bool) -> bool:
    r"""Reads \(x\) or \[x\], which notebooks also typeset, and says whether there was one."""
    start = state.pos + 2
    closer, kind = _BRACKETS.get(state.src[state.pos : start], ("", ""))
    if not closer or (end := state.src.find(closer, start, state.posMax)) < 0:
        return False
    if not is_silent:
        state.push(kind, "math", 0).content = state.src[start:end]
    state.pos = end + 2
    return True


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
    mathml = mathml.replace('<mo stretchy="false">&#x0007C;</mo>', "<mi>|</mi>")  # TeX puts no space around it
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
        allow_digits=False,
        double_inline=True,
        renderer=lambda tex, how: _formula(tex, how["display_mode"]),
    )
    .use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))
)
_MARKDOWN.inline.ruler.before("escape", "bracketed_formula", _bracketed_formula)
# A picture that was pasted into an answer is shown below it, with its plots. Any other is only named.
_MARKDOWN.add_render_rule("image", _picture_name)
