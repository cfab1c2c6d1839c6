"""Long lists of numbers are packed, and come back exactly as they were."""

import math

import pytest

from grader.wire.decode import Malformed, inert_value
from grader.wire.encode import LEAST_PACKED, Encoder, PastBudget
from grader.wire.literals import literal
from grader.wire.tree import PACKED, tag_of


@pytest.mark.parametrize("kind", [list, tuple])
@pytest.mark.parametrize(
    ("items", "is_packed"),
    [
        *(([0, edge], True) for bits in (7, 15, 31) for edge in (2**bits - 1, 2**bits, -(2**bits), -(2**bits) - 1)),
        ([-(2**63), 2**63 - 1], True),
        ([0.1, -0.0, 1e300], True),
        ([0, 2**63], False),
        ([1, 1.0], False),
        ([1, True], False),
        ([1.0, math.inf], False),
    ],
)
def test_numbers_keep_their_types_and_values(kind, items, is_packed):
    value = kind(items * LEAST_PACKED)
    tree = Encoder(None, ()).encode(value)
    assert (tree[0] == PACKED) == is_packed and tag_of(tree) == kind.__name__
    assert repr(inert_value(tree)) == repr(eval(literal(tree))) == repr(value)


def test_packed_numbers_count_against_the_budget():
    with pytest.raises(PastBudget):
        Encoder(None, (), 20 * LEAST_PACKED).encode([[0.5] * LEAST_PACKED] * 3)


@pytest.mark.parametrize("parts", [["set", "<f8", b""], ["list", "O", b"12345678"], ["list", "<f8", b"123"], ["list"]])
def test_a_wrong_packing_is_refused(parts):
    with pytest.raises(Malformed):
        inert_value([PACKED, *parts])
