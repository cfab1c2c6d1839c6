"""Values cross to and from a test suite exactly, and no forged message does more than fail a test."""

import collections
import datetime
import io
import sys
import unittest
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import FrameType, ModuleType, SimpleNamespace
from unittest import mock

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from grader.guest.calls import Surroundings
from grader.guest.suite_calls import SuiteCaller
from grader.guest.synced_folder import SyncedFolder
from grader.model.settings import Limits
from grader.suites.allowance import Allowance, Refused
from grader.suites.cells import otter_points
from grader.suites.messages import Start, Suite
from grader.suites.student import StudentLine
from grader.wire.decode import Malformed
from grader.wire.exact import FIXED, PLAIN_TYPES, SHARED

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=300, suppress_health_check=list(HealthCheck)
)


def line_to(exchange, allowed=None):
    workplace = SimpleNamespace(
        folder="/nowhere", allowance=Allowance(allowed), requests=tuple, changes=dict, apply=len, notice_text=len
    )
    return StudentLine(Start(Suite([], "x", [], [], []), "/nowhere", "", (), Limits()), workplace, exchange)


def in_this_process(function):
    """Returns the mirror of a function that an honest guest holds."""
    caller = SuiteCaller(lambda _: function, Surroundings((), sys.modules.__getitem__, reseed=int))
    line = line_to(lambda sent: caller.perform(caller.ready(sent.data), 2**20, [0, 0], None))
    return line.ask("", "import", "x")


VALUES = [
    [2**80, -0.0, 1j, "é\ud800", b"x", range(1, 9, 2), Fraction(1, 3), Decimal("1.10"), Path("a/b"), ..., int],
    (frozenset({1}), {2}, {(1, 2): bytearray(b"a")}, collections.deque([1], 3), collections.Counter("aab")),
    collections.defaultdict(list, a=[1]),
    collections.OrderedDict(b=1, a=2),
    datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.timezone.utc),
    [np.float32(1.5), np.bool_(True), np.arange(6, dtype="int8").reshape(2, 3), np.array([[1], None], object)],
]


@pytest.mark.parametrize("value", VALUES)
def test_values_come_back_with_their_exact_types(value):
    import copy

    assert repr(in_this_process(copy.deepcopy)(value)) == repr(value)


def test_tables_come_back_with_their_types_and_labels():
    days = pd.date_range("2020-01-01", periods=2, name="day")
    columns = {"a": pd.Categorical(["x", "y"], ordered=True), "b": pd.array([1, None], "Int8"), "c": ["p", None]}
    frame = pd.DataFrame(columns | {"d": days.tz_localize("Europe/Paris"), "e": pd.cut([1, 2], 2)}, index=days)
    for each in (frame, frame.set_index(["a", "c"]), frame.iloc[:0], frame.reset_index().T):
        pd.testing.assert_frame_equal(in_this_process(lambda table: table.copy())(each), each)


def test_changes_cycles_and_identity_cross():
    def link(items, table):
        items[0].append(items)
        table["b"] = 2
        return items[0]

    items, table = [[]], pd.DataFrame({"a": [1]})
    assert in_this_process(link)(items, table) is items[0] and items[0][0] is items
    assert table.to_dict("list") == {"a": [1], "b": [2]}


words = st.sampled_from(
    [
        *PLAIN_TYPES,
        *["builtins", "os", "eval", "system", "Popen", "Exception", "__eq__", "__globals__", "<f8", "O", "x"],
    ]
)
tags = st.sampled_from(
    [
        *FIXED,
        *["shared", "yours", "plain", "support", "member", "class", "object", "module", "named", "function", "text"],
    ]
)
atoms = st.none() | st.booleans() | st.integers(-2, 3) | st.binary(max_size=8) | words
trees = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.builds(lambda tag, rest: [tag, *rest], tags, st.lists(inner, max_size=4)),
        st.tuples(st.just("class"), st.integers(0, 3), words, words, st.lists(inner, max_size=1), st.lists(words)),
        st.tuples(st.just("object"), st.integers(0, 3), inner, inner),
    ),
    max_leaves=8,
)
ON_OBJECTS = ["call", "getattr", "setattr", "delattr", "dir", "spec", "copy", "deepcopy", "__eq__", "__getitem__"]
actions = st.sampled_from(["return"] * 3 + ["raise", "stdin", "warn", "log", "__call__", "import", *ON_OBJECTS])
shared = st.tuples(st.integers(-2, 3), st.sampled_from([*SHARED, "support:os:PathLike"]), st.lists(trees, max_size=3))
messages = st.tuples(actions, st.lists(trees, min_size=1, max_size=3), st.lists(shared, max_size=2))


@seeded
@given(st.lists(messages.map(msgspec.msgpack.encode) | st.binary(max_size=12), min_size=1, max_size=3))
def test_a_forged_message_gives_no_way_in(forged):
    replies, sent = iter(forged), []
    line = line_to(lambda message: sent.append(message.data) or next(replies, b""), allowed=())

    def handed(secret="the expected value"):
        return None

    with suppress(Malformed, Refused):
        try:
            value = line.ask("f()", "call", None, (handed, [1]), ())
        except BaseException as error:
            assert isinstance(error, Malformed | Refused) or error is line.raised[0]
        else:
            assert (
                value is handed
                or not callable(value)
                or value in PLAIN_TYPES.values()
                or id(value) in line.mirror_numbers
            )
    assert not any(b"the expected value" in data for data in sent)


class Holder:
    def __init__(self):
        self.value, self._secret, self.spy = 1, "the expected value", mock.Mock(return_value=None)
        self.test, self.frame, self.module = Holding(), sys._getframe(), sys.modules[__name__]
        self.items = [self.test, self.method, (each for each in "a")]
        self.file = io.StringIO()
        self.file.name = "own"

    def method(self):
        return None


class Holding(unittest.TestCase):
    expected = "the expected value"

    def runTest(self):
        self.has_run = True


names = st.sampled_from(
    [
        *vars(Holder()),
        "method",
        "expected",
        "gi_frame",
        "__dict__",
        "__class__",
        "__globals__",
        "__self__",
        "format",
        "name",
    ]
)
lent = st.integers(0, 8).map(lambda number: ["yours", number])
NOTHING = ["builtins.tuple"]
first = st.just(["yours", 0]) | lent
requests = st.one_of(
    st.tuples(st.just("call"), st.tuples(first, st.just(NOTHING), st.just(NOTHING))),
    st.tuples(st.sampled_from(["getattr", "delattr"]), st.tuples(first, names)),
    st.tuples(st.just("setattr"), st.tuples(first, names, atoms | lent)),
    st.tuples(st.sampled_from(ON_OBJECTS), st.tuples(first) | st.tuples(first, atoms | trees)),
    # Changes to the dict that `vars` gave.
    st.tuples(
        st.just("getattr"),
        st.just([["yours", 0], "__dict__"]),
        st.lists(st.tuples(st.integers(-2, -1), st.just("builtins.dict"), st.tuples(names | atoms, atoms)), max_size=1),
    ),
)


@seeded
@given(st.lists(requests, max_size=12))
@example([("getattr", (["yours", 0], "items")), *(("call", (["yours", n], NOTHING, NOTHING)) for n in range(9))])
@example([("getattr", (["yours", 0], "file")), *(("setattr", (["yours", n], "name", "x")) for n in range(9))])
def test_no_requests_about_an_object_reach_what_is_closed(forged):
    replies, sent, holder = map(msgspec.msgpack.encode, [*forged, ("return", [None])]), [], Holder()
    line = line_to(lambda message: sent.append(message.data) or next(replies), allowed=())
    line.lending.access.is_authored = __name__.__eq__
    file, closed = holder.file, {name: vars(holder)[name] for name in ("_secret", "spy", "test", "frame", "module")}
    with suppress(Malformed, Refused):
        line.ask("f()", "call", None, (holder,), ())
    assert not any(b"the expected value" in data for data in sent)
    assert all(vars(holder)[name] is value for name, value in closed.items()) and "method" not in vars(holder)
    assert not any(type(each) in (FrameType, ModuleType) for each in line.lent)
    assert not hasattr(closed["test"], "has_run") and file.name == "own"


def test_a_file_cannot_be_sent_outside_the_folder(tmp_path):
    (folder := tmp_path / "work").mkdir()
    SyncedFolder(str(folder)).apply({"../a": b"1", "b/../../c": b"1", "d\0": b"1", "e/f": b"1"})
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["f"]


@pytest.mark.parametrize(
    ("total", "given", "shares"),
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [2, None], [2, 0]),
        (5, [2, None, None], [2, 1.5, 1.5]),
        ([1, 2], [], [1, 2]),
    ],
)
def test_points_are_shared_as_in_otter(total, given, shares):
    assert otter_points(total, given) == shares
