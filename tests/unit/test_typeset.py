"""Markdown and mathematics, as the marking app shows them."""

import re

import pytest

from grader.app.typeset import typeset


@pytest.mark.parametrize("text", [r"$\frac12$", r"$$\frac12$$", r"\(\frac12\)", r"a \[\frac12\] b"])
def test_each_way_to_write_a_formula_is_typeset(text):
    assert "<mfrac>" in typeset(text)


@pytest.mark.parametrize("text", [r"`\(x\)`", "costs $5 and $6", r"$\def\a{\a\a}\a$", "$x^1^2$", "`" * 20_000])
def test_what_is_no_usable_formula_stays_as_typed(text):
    assert "<math" not in typeset(text)


@pytest.mark.parametrize(
    "text",
    [r"$\href{javascript:1}{x}$", r"$\text{<img/src=x>}$", "![a](http://example.test/a)", "<http://example.test>"],
)
def test_nothing_links_or_fetches(text):
    assert not re.search(r"<(a|img)\b|<[^>]*(href|src)=", typeset(text))


def test_fenced_code_is_coloured():
    assert typeset("```python\nif a < b: ...\n```").startswith('<pre><code class="language-python"><span class="k">if')
