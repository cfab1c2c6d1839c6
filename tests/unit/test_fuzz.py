"""No bytes crash the two readers of untrusted input, and the codec loses nothing."""

import ast
import math
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import msgspec
import numpy as np
import pytest
from grader.inside.builder import Malformed
from grader.inside.statements import Splitter
from grader.judge.compare import difference, normal
from grader.judge.expectations import build, leaves, tree_of
from grader.judge.proxy import is_value
from grader.judge.rounds import decode_replies
from harness import FORMAT_3, RIGHT, ROOT, notebook, tar_gz, zip_bytes
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from grader.judge import describe
from grader.model.settings import Limits
from grader.submission.entry import Entry, Part
from grader.submission.files import gather
from grader.submission.read import read_submission

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=500, suppress_health_check=list(HealthCheck)
)
TAGS = "list tuple set frozenset dict text int fraction decimal complex date datetime series frame array objects handle public rng raised oversize"  # noqa: E501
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
    return [msgspec.msgpack.encode([tree_of(sample)]) for sample in samples]


@settings(seeded, max_examples=2000)
@given(st.binary() | trees.map(lambda tree: msgspec.msgpack.encode([tree])) | damaged(st.sampled_from(sound_replies())))
def test_a_reply_is_refused_or_can_be_judged_and_shown(data):
    with suppress(Malformed):
        decode_replies(data, 1)
        (reply,) = msgspec.msgpack.decode(data)
        with_refusal_an_error(reply)


def with_refusal_an_error(reply):
    try:
        msgspec.json.encode(describe.reply_text(reply))
        if is_value(reply):
            value = normal(build(reply), whole=True)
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
        decode_replies(msgspec.msgpack.encode([tree]), 1)


def through_the_wire(value):
    return decode_replies(msgspec.msgpack.encode([tree_of(value)]), 1)[0]


@seeded
@given(values)
def test_values_cross_the_wire_and_are_shown_as_code(value):
    tree = through_the_wire(value)
    scope = {"Fraction": Fraction, "Decimal": Decimal, "datetime": __import__("datetime")}
    assert build(tree) == value == eval(describe.code(tree), scope) and type(build(tree)) is type(value)


@seeded
@given(arrays(st.sampled_from(["f8", "f4", "i8", "u1", "?", ">i2"]), array_shapes(min_dims=0, min_side=0)))
def test_arrays_keep_their_type_and_shape(array):
    tree = through_the_wire(array)
    for copy in (build(tree), eval(describe.code(tree), {"np": np})):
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
    got, expected = (normal(build(through_the_wire(value))) for value in (got, expected))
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
    assert submission.sources or submission.problems
    assert msgspec.msgpack.encode((submission.sources, submission.problems))


@seeded
@given(
    st.lists(
        st.sampled_from(
            ["def f():", "@d", "    x = (", ")", '"""', "else:", "if x:", "  y", "x = 1", "\\", "#", "", "\f", "'"]
        )
    )
)
def test_splitting_any_source_ends_and_keeps_a_valid_one_whole(lines):
    text = "\n".join(lines)
    statements = [statement for _, statement in Splitter().split("hw.py", text) if statement]
    with suppress(SyntaxError):
        compile(text, "hw.py", "exec")
        assert all(statement.code for statement in statements)


def test_splitting_agrees_with_pythons_parser_on_real_code():
    def real(nodes):
        return [ast.dump(node) for node in nodes if not isinstance(node, ast.Expr)]

    hold_the_skip_mark = {ROOT / "grader/inside/protocol.py", ROOT / "grader/model/source.py"}
    for path in set((ROOT / "grader").rglob("*.py")) - hold_the_skip_mark:
        pieces = [ast.parse(s.text).body for _, s in Splitter().split("f", path.read_text()) if s]
        assert all(len(piece) == 1 for piece in pieces)
        assert real(piece[0] for piece in pieces) == real(ast.parse(path.read_text()).body), path
