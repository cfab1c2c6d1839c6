"""Carries values between a test suite and a student's code, as if the two were in one process.

Fixed values are copied. A list, dict or array is *shared*: it has a number, and each message brings its copy on the
other side up to date. Any other object stays where it is, and the other side gets a mirror of it.
"""

import operator
from abc import ABC, abstractmethod
from builtins import reversed, sum  # a test may patch them
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from grader.wire.decode import UNDECODABLE, Malformed
from grader.wire.exact import FIXED, SHARED, Shared, form_of
from grader.wire.exact_pandas import pandas_form
from grader.wire.tree import MAX_DEPTH

RETURN, RAISE = "return", "raise"
WATCHED_PARTS = 5000  # the most parts of earlier requests' shared values that are still checked for changes
_FOLDER = "\0folder\0"  # stands in text for the path of the working folder, since each side has its own
_AS_THEY_ARE = (type(None), bool, float, bytes)


class Message(Struct, array_like=True):
    """A request such as "call", or the outcome of one. Both go in both directions."""

    action: str
    operands: list[Any]
    shared: list[tuple[int, str, list[Any]]] = []  # the number, form and parts of each shared value
    files: dict[str, bytes | None] = {}  # those that have changed; None if removed
    printed: list[tuple[bool, str]] = []  # each text, after whether it went to standard error
    starts_test: bool = False


encode_message = msgspec.msgpack.Encoder().encode
_decode_message = msgspec.msgpack.Decoder(Message).decode


def decode_message(data: bytes) -> Message:
    """Reads a message that student code may have forged, or raises Malformed."""
    try:
        return _decode_message(data)
    except UNDECODABLE as error:
        raise Malformed(str(error)) from None


class Crossing(ABC):
    """One side's half of the crossing. `sign` is 1 or -1, so that the two sides number their values apart."""

    def __init__(self, folder: str, sign: int) -> None:
        self.folder, self.sign = folder, sign
        self.count = 0
        self.lasting: set[int] | None = None  # those that were shared before the first test, as by an import
        self.shared: dict[int, tuple[Any, str]] = {}  # each value and its form, by number
        self.numbers: dict[int, int] = {}  # by the value's identity
        self.watched: dict[int, list[Any]] = {}  # the parts that the other side knows, oldest first

    def forget_shared(self) -> None:
        """Forgets the values that earlier tests shared, as a new test starts."""
        lasting = self.lasting = set(self.watched) if self.lasting is None else self.lasting
        self.shared = {number: each for number, each in self.shared.items() if number in lasting}
        self.watched = {number: parts for number, parts in self.watched.items() if number in lasting}
        self.numbers = {id(value): number for number, (value, _) in self.shared.items()}

    @abstractmethod
    def write_object(self, value: Any, depth: int) -> Any:
        """Returns the tree of something that is not copied."""

    @abstractmethod
    def read_object(self, tag: str, parts: list[Any], depth: int) -> Any:
        """Returns what stands for something that was not copied."""

    def form_of(self, value: Any) -> str:
        """Returns a value's *form*: the name under which `exact` would list its type."""
        form = form_of(value)
        return pandas_form(value) if form.startswith("pandas.") else form

    def sharing(self, form: str) -> Shared | None:
        return SHARED.get(form)

    def pack(self, action: str, operands: Iterable[Any]) -> Message:
        """Makes a message, with the shared values that it mentions and those that have changed."""
        self.sending = [number for number, known in self.watched.items() if not _same(known, self.parts_of(number))]
        self.queued = set(self.sending)
        message = Message(action, [self.write(each, 0) for each in operands], [])
        for number in self.sending:  # grows as it goes
            parts = self.watch(number)
            message.shared.append((number, self.shared[number][1], [self.write(part, 0) for part in parts]))
        return message

    def unpack(self, message: Message) -> list[Any]:
        """Brings the shared values up to date, and returns the operands. Raises Malformed if it cannot."""
        try:
            self.arriving = {number: (form, parts) for number, form, parts in message.shared}
            # A set needs its items whole, and those come later in the message.
            for number in reversed(list(self.arriving)):
                self.fill(number)
            return [self.read(tree, 0) for tree in message.operands]
        except Exception as error:  # NumPy and pandas refuse wrong parts in many ways
            raise Malformed(f"{type(error).__name__}: {error}") from error

    def watch_less(self) -> None:
        """Stops looking for changes in all but the latest shared values. Both sides do so between requests."""
        room = WATCHED_PARTS
        for number, parts in reversed(list(self.watched.items())):
            room -= 10 + len(parts) + sum(map(_weight, parts[:8]))
            if room < 0 and number not in (self.lasting or ()):
                del self.watched[number]

    def parts_of(self, number: int) -> list[Any]:
        value, form = self.shared[number]
        sharing = self.sharing(form)
        assert sharing
        return list(sharing.parts(value))

    def watch(self, number: int) -> list[Any]:
        self.watched.pop(number, None)
        parts = self.watched[number] = self.parts_of(number)
        return parts

    def keep(self, number: int, value: Any, form: str) -> None:
        if number in self.shared:
            self.numbers.pop(id(self.shared[number][0]), None)
        self.shared[number], self.numbers[id(value)] = (value, form), number

    def write(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _AS_THEY_ARE or (kind is int and -(2**63) <= value < 2**63):
            return value
        if kind is str:
            text = value.replace(self.folder, _FOLDER)
            return text if text.isascii() else ["text", text.encode(errors="surrogatepass")]
        if depth > MAX_DEPTH:
            raise OverflowError("this value is nested too deeply")
        form = self.form_of(value)
        if form in FIXED:
            return [form, *(self.write(part, depth + 1) for part in FIXED[form].parts(value))]
        if not self.sharing(form):
            return self.write_object(value, depth + 1)
        if id(value) not in self.numbers:
            self.count += 1
            self.keep(self.sign * self.count, value, form)
        if (number := self.numbers[id(value)]) not in self.queued:
            self.queued.add(number)
            self.sending.append(number)
        return ["shared", number]

    def read(self, tree: Any, depth: int) -> Any:
        kind = type(tree)
        if kind in _AS_THEY_ARE or kind is int:
            return tree
        if kind is str:
            return tree.replace(_FOLDER, self.folder)
        if kind is not list or depth > MAX_DEPTH + 2:
            raise Malformed("not a tree")
        tag, *parts = tree
        if tag == "text":
            return self.read(parts[0].decode(errors="surrogatepass"), depth)
        if tag == "shared":
            return self.shared_value(parts[0])
        if tag in FIXED:
            return FIXED[tag].make(*[self.read(part, depth + 1) for part in parts])
        return self.read_object(tag, parts, depth + 1)

    def shared_value(self, number: int) -> Any:
        """Returns a shared value. One that is new may still be empty, since it can contain itself."""
        if number not in self.shared:
            form = self.arriving[number][0]
            if (sharing := self.sharing(form)) and sharing.empty:
                self.keep(number, sharing.empty(), form)
            else:
                self.fill(number)
        return self.shared[number][0]

    def fill(self, number: int) -> None:
        """Gives a shared value the parts that the present message has for it, if that is not done yet."""
        if number not in self.arriving:
            return
        form, trees = self.arriving[number]
        sharing = self.sharing(form)
        if sharing is None or self.shared.get(number, (None, form))[1] != form:
            raise Malformed("not a shared value")
        value = self.shared_value(number) if sharing.empty or number in self.shared else None
        del self.arriving[number]
        parts = [self.read(tree, 0) for tree in trees]
        if not (number in self.watched and _same(parts, self.parts_of(number))):  # a loop may be going through it
            self.keep(number, sharing.fill(value, parts), form)
        self.watch(number)


def _weight(part: Any) -> int:
    return len(part) // 100 if type(part) is bytes else sum(map(_weight, part), 1) if type(part) is tuple else 0


def _same(known: Any, parts: Any) -> bool:
    """Says whether two lists of parts are alike, without running any code of the objects in them."""
    if len(known) != len(parts):
        return False
    return all(map(operator.is_, known, parts)) or all(map(_is_same_part, known, parts))


def _is_same_part(old: Any, new: Any) -> bool:
    kind = type(old)
    if old is new or kind is not type(new):
        return old is new
    return _same(old, new) if kind is tuple else kind in (int, float, str, bytes) and old == new
