"""No input crashes the readers of replies, files and source, and the codec loses nothing."""

import ast
import math
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np
import pytest
from harness import FORMAT_3, RIGHT, ROOT, notebook, tar_gz, zip_bytes
from harness.fakes import selection_of
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from grader.checks.compare import difference, leaves, normal
from grader.checks.expectations import tree_of
from grader.checks.scripts import reply_text
from grader.guest.recovery import pieces
from grader.guest.report import report
from grader.guest.statements import ParsedFile
from grader.model.settings import Limits
from grader.model.source import Block, Source
from grader.submission.entry import Entry, Part
from grader.submission.files import gather
from grader.submission.read import read_submission
from grader.wire.calls import CalledBack, Raised, Returned, encode_replies, trees_in
from grader.wire.decode import Malformed, decode_replies, inert_value
from grader.wire.literals import literal

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=500, suppress_health_check=list(HealthCheck)
)
TAGS = "list tuple set frozenset dict text int fraction decimal complex date datetime series frame plot sparse array objects handle public rng lent builtin timedelta"  # noqa: E501
WORDS = ["<f8", "|b1", "<U1", "|O", "<U0", "<M8[s]", "f8,f8", "(9,9)f8", "1e999999999", "sNaN", "2020-01-01"]
atoms = (
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers(-(2**63), 2**63)
    | st.binary(max_size=16)
    | st.sampled_from(WORDS)
)
trees = st.recursive(
    atoms,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(lambda tag, rest: [tag, *rest], st.sampled_from(TAGS.split()), st.lists(inner, max_size=4))
    ),
    max_leaves=10,
)
replies = (
    st.builds(Returned, trees)
    | st.builds(Raised, st.lists(st.sampled_from(WORDS), max_size=2), args=st.lists(trees, max_size=2))
    | st.builds(CalledBack, atoms, st.just(""), st.lists(trees, max_size=2), st.dictionaries(atoms, trees, max_size=1))
    | trees
)
scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(2**2001), 2**2001)
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary()
    | st.fractions()
    | st.dates()
)
values = st.recursive(
    scalars | st.sets(st.integers()) | st.decimals(allow_nan=False),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(scalars, inner, max_size=3),
    max_leaves=8,
)


@st.composite
def damaged(draw, originals):
    data = bytearray(draw(originals))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(data)


def sound_replies():
    import pandas as pd

    samples = [np.eye(2), np.array(["a"]), np.array([None, 1]), pd.DataFrame({"a": [1, 2]}), pd.Series([1.5]), print]
    return [encode_replies([Returned(tree_of(sample))]) for sample in samples]


@settings(seeded, max_examples=2000)
@given(st.binary() | replies.map(lambda reply: encode_replies([reply])) | damaged(st.sampled_from(sound_replies())))
def test_a_reply_is_refused_or_can_be_judged_and_shown(data):
    with suppress(Malformed):
        (reply,) = decode_replies(data, 1)
        with_refusal_an_error(reply)


def with_refusal_an_error(reply):
    try:
        msgspec.json.encode(reply_text(reply))
        for tree in trees_in(reply):
            value = normal(inert_value(tree), whole=True)
            list(leaves(value))
            assert difference(value, [object()], 1e-6, 1e-9) and difference(value, 0.123, 1e-6, 1e-9)
    except Malformed as error:
        raise AssertionError("accepted, then refused") from error


@pytest.mark.parametrize(
    "tree",
    [
        ["array", "<f8", [10**9, 0], b""],
        ["array", "<U0", [10**9], b""],
        ["array", "|O", [1], bytes(8)],
        ["objects", [10**9, 0]],
        ["set", *(["int", (n * (2**61 - 1)).to_bytes(16, "big")] for n in range(100))],
        ["int", bytes(2**20)],
        ["rng", 1, None],
    ],
)
def test_small_replies_that_would_cost_much_are_refused(tree):
    with pytest.raises(Malformed):
        decode_replies(encode_replies([Returned(tree)]), 1)


def through_the_wire(value):
    return decode_replies(encode_replies([Returned(tree_of(value))]), 1)[0].value


@seeded
@given(values)
def test_values_cross_the_wire_and_are_shown_as_code(value):
    tree = through_the_wire(value)
    scope = {"Fraction": Fraction, "Decimal": Decimal, "datetime": __import__("datetime")}
    assert inert_value(tree) == value == eval(literal(tree), scope) and type(inert_value(tree)) is type(value)


@seeded
@given(arrays(st.sampled_from(["f8", "f4", "i8", "u1", "?", ">i2"]), array_shapes(min_dims=0, min_side=0)))
def test_arrays_keep_their_type_and_shape(array):
    tree = through_the_wire(array)
    for copy in (inert_value(tree), eval(literal(tree), {"np": np})):
        np.testing.assert_array_equal(copy.astype(array.dtype), array, strict=True)
        assert copy.dtype.name == array.dtype.name


@pytest.mark.parametrize(
    ("got", "expected", "agree"),
    [
        *((same, 176, True) for same in (176.0, np.int64(176), np.array(176), Fraction(176), Decimal("176.0"))),
        *((same, True, True) for same in (1, np.True_, 1.0)),
        (1 + 9e-7, 1.0, True),
        (1 + 2e-6, 1.0, False),
        (9e-10, 0.0, True),
        (10**7 + 1, 10**7, False),
        (math.nan, math.nan, False),
        (1e308, math.inf, False),
        (2**2000, 1.0, False),
        (np.array([1, 2]), (1.0, 2.0), True),
        ([[1], [2]], [1, 2], False),
        (1, [1, 1], False),
        ([1], {1}, False),
        ("1", 1, False),
        (0, None, False),
    ],
)
def test_what_counts_as_the_same_answer(got, expected, agree):
    got, expected = (normal(inert_value(through_the_wire(value))) for value in (got, expected))
    assert (difference(got, expected, 1e-6, 1e-9) is None) == agree


ORIGINALS = [
    RIGHT.encode(),
    b"# coding: hex\n" + RIGHT.encode(),
    notebook("%time x = 1\n!ls", RIGHT).encode(),
    msgspec.json.encode(FORMAT_3)[:300] + b'"}]}]}',
    zip_bytes({"a/hw.py": RIGHT, "b.zip": zip_bytes({"c.py": RIGHT})}),
    tar_gz({"hw.py": RIGHT}),
]


@settings(seeded, max_examples=1500)
@given(
    st.sampled_from(["a.py", "a.ipynb", "a.zip", "a.tar.gz", "a"]), st.binary() | damaged(st.sampled_from(ORIGINALS))
)
def test_a_submission_is_read_or_has_a_message(tmp_path, name, data):
    (tmp_path / "file").write_bytes(data)
    gathered = gather(Entry("s", (Part(name, str(tmp_path / "file")),)), Limits())
    submission = read_submission(gathered, {"first": "work"}, {}, Limits())
    assert submission.sources or submission.findings
    findings = [(str(finding), finding.record()) for finding in submission.findings]
    assert msgspec.msgpack.encode((submission.sources, findings))


LINES = ["def f():", "@d", "    x = (", ")", '"""', "else:", "if x:", "  y", "x = 1", "\\", "#", "", "\f", "'"]
FRAGMENTS = [
    *LINES,
    *("def f(n=x): return sum(g(n))", "def g(n):", "    global x", "    nonlocal y", "    return f(x)", "return 1"),
    *("class C(x):", "    def m(self): self.x += y", "async def f(): await x", "yield x", "break", "del x, y[0]"),
    *("import numpy as np, os.path", "from math import *", "from . import x", "import other", "from other import f"),
    *("from __future__ import annotations", "try:", "    import random", "except x as y:", "finally: pass"),
    *("if __name__ == '__main__':", "for x, *y in f():", "with open(x, 'w') as y:", "while (x := y): pass"),
    *("match x:", "    case {1: [y, *sum], **g}: pass", "sum = 0", "x.y[0] += 1", "x: int", "f = lambda *x: y"),
    *("y = [x for x in x if (g := x)]", "np.random.seed(0)", "exec(x)", "globals()['f'] = g", "f'{x!r:{y}}'"),
    *("def f(x, x): pass", "%time x = 1", "!ls", "get_ipython().run_line_magic('time', 'x = (')", "\tx", "\r", "\0"),
    *("get_ipython().run_cell_magic('writefile', 'other.py', 'x = 1')", "get_ipython().run_line_magic('run', '')"),
]
OWN_SOURCE = sorted((ROOT / "grader").rglob("*.py"))


def statements_of(text):
    return ParsedFile(Source("hw.py", [Block("hw.py", text)], True)).statements


@seeded
@given(st.lists(st.sampled_from(LINES)))
def test_splitting_any_source_ends_and_keeps_a_valid_one_whole(lines):
    text = "\n".join(lines)
    statements, split = statements_of(text), list(pieces(text))
    assert all(piece.text in text for piece in split)
    try:
        compile(text, "hw.py", "exec")
    except SyntaxError:
        return
    assert all(statement.compile() for statement in statements)
    assert not any(piece.error for piece in split)


def test_splitting_agrees_with_pythons_parser_on_real_code():
    for path in OWN_SOURCE:
        text = path.read_text()
        split = [piece.nodes for piece in pieces(text)]
        assert all(len(nodes) == 1 for nodes in split), path
        assert [ast.dump(node) for (node,) in split] == [ast.dump(node) for node in ast.parse(text).body], path


def assert_is_analysed(files, questions=("f", "g")):
    selection = selection_of(files, questions, variables=["x"])
    statements, reports = selection.program.statements, report(selection)
    assert [(each.label, each.line) for each in reports] == [(each.label, each.line) for each in statements]
    assert set(selection.expected()) <= set(statements)
    assert msgspec.msgpack.encode([reports, [statement.excerpt() for statement in statements]])


texts = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("\n".join)


@settings(seeded, max_examples=1000)
@given(texts | st.text(), texts)
def test_any_text_is_analysed(work, other):
    assert_is_analysed({"work.py": work, "other.py": other})


@pytest.mark.parametrize(
    "text",
    [
        "x = " + "+".join(["y"] * 900),
        "x = " + "+".join(["y"] * 20_000),
        "x = y" + ".z()" * 400,
        "x = " + "[" * 90 + "]" * 90,
        "x = " + "(" * 1000,
        "if x: pass\n" + "elif y: pass\n" * 400,
    ],
    ids=["long sum", "endless sum", "long chain", "nested lists", "open brackets", "many branches"],
)
def test_deeply_nested_text_is_analysed(text):
    assert_is_analysed(f"{text}\nprint(x)\ndef f(): return x")


def test_real_code_is_analysed():
    for path in OWN_SOURCE:
        text = path.read_text()
        defined = [node.name for node in ast.parse(text).body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        assert_is_analysed(text, defined)
