"""Writes what a test asks of a student's code as lines that the student can run. It never sees an expected value."""

import copy
import inspect
import reprlib
from collections import deque
from typing import Any

from grader.model.result import Counterexample
from grader.wire.exact import FIXED, SHARED, form_of
from grader.wire.mirrors import is_mirror

MOST_LINES = 12
_FORMS = {"__len__": "len({})", "__next__": "next({})", "__getitem__": "{}[{}]", "__setitem__": "{}[{}] = {}"}
_FORMS |= {"__iter__": "iter({})", "__neg__": "-{}", "__abs__": "abs({})"}
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "eq": "==", "ne": "!=", "lt": "<", "gt": ">"}
_BETWEEN_OBJECTS = {f"__{name}__": f"{{}} {sign} {{}}" for name, sign in _SIGNS.items()}


class Transcript(reprlib.Repr):
    """The latest calls of one test, with those that made and changed the objects in them."""

    def __init__(self, folder: str) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = self.maxdeque = 20
        self.maxlevel, self.maxstring, self.maxother, self.maxlong = 4, 200, 400, 60
        self.folder = folder
        self.names: dict[int, str] = {}  # of mirrors, by identity
        self.objects: set[int] = set()  # those that may have a state
        self.begin()
        vars(reprlib).update(sorted=sorted, min=min, max=max)  # which a test may patch, to see if an answer uses them

    def begin(self) -> None:
        self.earlier: deque[str] = deque(maxlen=MOST_LINES)
        self.last = self.got = ""
        self.is_kept = False  # the last line bears on later ones
        self.counts: dict[str, int] = {}
        self.replaced: dict[str, None] = {}  # the names that the test has patched, set or deleted
        for identity in self.objects:  # the lines that named them are another test's
            self.names.pop(identity, None)
        self.objects.clear()

    def aside(self) -> "Transcript":
        """Returns a transcript that shares this one's names, and adds nothing to its lines."""
        other = copy.copy(self)
        other.earlier = self.earlier.copy()
        return other

    def repr1(self, x: Any, level: int) -> str:
        if id(x) in self.names:
            self.is_kept |= id(x) in self.objects
            return self.names[id(x)]
        if type(x) is int and x.bit_length() > 4000:
            return "<a very large number>"
        if x is None or type(x) in (bool, int, float, str, bytes) or form_of(x) in FIXED or form_of(x) in SHARED:
            return super().repr1(x, level).replace(self.folder, ".")
        is_named = type(x) is type or inspect.isbuiltin(x)
        return x.__name__ if is_named else f"<{type(x).__name__}>"

    def asked(self, action: str, target: Any, operands: tuple[Any, ...]) -> bool:
        """Notes a request, and says whether it has a line. What an object is compared with has none."""
        is_between = action in _BETWEEN_OBJECTS and id(operands[0]) in self.names
        if not (action in ("call", "setattr") or action in _FORMS or is_between):
            return False
        self.next_line()
        whose = self.repr(target)
        if action == "call":
            named = (f"{name}={self.repr(value)}" for name, value in operands[1])
            self.last = f"{whose}({', '.join([*map(self.repr, operands[0]), *named])})"[:2000]
        elif action == "setattr":
            self.last = f"{whose}.{operands[0]} = {self.repr(operands[1])}"
        else:
            self.last = (_FORMS.get(action) or _BETWEEN_OBJECTS[action]).format(whose, *map(self.repr, operands))
        return True

    def next_line(self) -> None:
        if self.is_kept:
            self.earlier.append(self.last)
        self.last, self.got, self.is_kept = "", "", False

    def read(self, target: Any, name: str, value: Any, is_object: bool) -> None:
        """Notes that an attribute was read, or a variable if `target` is None. Taking a function is no step."""
        path = name if target is None else f"{self.names.get(id(target)) or self.repr(target)}.{name}"
        if is_object:
            self.names.setdefault(id(value), path)
            if id(target) in self.objects:
                self.objects.add(id(value))
        else:
            self.next_line()
            self.last, self.got = path, self.repr(value)
            self.is_kept = False

    def gave(self, value: Any, is_object: bool) -> None:
        """Notes the last line's result. A new object gets a variable, such as `account1`."""
        if is_object and id(value) not in self.names:
            stem = "".join(filter(str.isalnum, type(value).__name__.lower()))[:30]
            self.counts[stem] = count = self.counts.get(stem, 0) + 1
            self.names[id(value)] = f"{stem}{count}"
            self.objects.add(id(value))
            self.last, self.is_kept = f"{stem}{count} = {self.last}", True
        else:
            self.got = self.repr(value)[:2000]

    def code(self) -> str:
        notes = [f"# The test replaces or removes {name}." for name in self.replaced if self.last]
        return "\n".join([*notes[:MOST_LINES], *self.earlier, self.last])

    def example(self, where: str = "") -> Counterexample | None:
        return Counterexample(self.code(), self.got, traceback=where) if self.last or where else None


def words_for(error: BaseException) -> str:
    """Words an exception without asking the student's process."""
    text = ", ".join(arg for arg in error.args if type(arg) is str) if is_mirror(error) else _plain_text(error)
    return f"{type(error).__name__[:60]}: {text[:300]}".removesuffix(": ")


def _plain_text(error: BaseException) -> str:
    return str(error) if all(type(arg) in (str, int, float) for arg in error.args) else ""
