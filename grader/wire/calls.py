"""The calls that the judge makes on an answer, and the replies that it gets.

Calls go in both directions. While a call runs, student code may call back something that the judge lent it: the reply
is then `CalledBack`, and the judge's next call is `Resume`, with the outcome.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from grader.wire.tree import Tree

# Operators by their names in Python's `operator` module, with the signs that feedback shows.
ARITHMETIC = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
ITEM_OPERATORS = ("getitem", "setitem", "delitem", "contains", "neg")
BUILTIN_OPERATORS = ("getattr", "setattr", "delattr", "len", "bool", "str", "repr", "hash", "next", "abs")
MOST_PRINTED = 2**18  # bytes in one case, where the reference's own amount is not known


class _Item(Struct, frozen=True, array_like=True, gc=False):
    """Sets how every call and reply is stored: as a short list that starts with its tag."""


class Returned(_Item, frozen=True, tag=0):
    """The call gave this value."""

    value: Tree


class Raised(_Item, frozen=True, tag=1):
    """The call raised an exception."""

    ancestry: Annotated[list[str], Meta(min_length=1)]  # the names of its class and of that class's bases
    message: str = ""
    traceback: str = ""  # the student's own lines of it
    args: list[Tree] = []
    terminal: list[tuple[str, str]] = []  # the first events of a call that was observed


class TooLarge(_Item, frozen=True, tag=2):
    """The call's value is past the size limit, or contains itself."""


class WrongType(_Item, frozen=True, tag=4):
    """The call's value is not of the exact type that was asked for."""

    type_name: str


class CalledBack(_Item, frozen=True, tag=3):
    """The call is still running, and is calling something that the judge lent it."""

    number: int
    method: str  # "" to call the lent object itself
    args: list[Tree]
    keywords: dict[str, Tree]


class CallAnswer(_Item, frozen=True, tag=0):
    """Calls the answer itself: a function, or a class to make an object."""

    args: list[Tree]
    keywords: dict[str, Tree] = {}


class ReadAnswer(_Item, frozen=True, tag=1):
    """Reads the answer's value."""


class ReadMember(_Item, frozen=True, tag=2):
    """Reads an attribute of the answer, which is a class."""

    name: str


class CallObject(_Item, frozen=True, tag=3):
    """Calls an object that an earlier call returned, such as a method."""

    target: Tree
    args: list[Tree]
    keywords: dict[str, Tree]


class Operate(_Item, frozen=True, tag=4):
    """Applies one of the operators named at the top of this module."""

    operator: str
    operands: list[Tree]


class Iterate(_Item, frozen=True, tag=5):
    """Lists the items of an object that an earlier call returned."""

    target: Tree


class Hold(_Item, frozen=True, tag=6):
    """Keeps a value in the student's process, so that it can be passed to a call and read afterwards."""

    value: Tree


class ReadHeld(_Item, frozen=True, tag=7):
    """Reads a value that was held, as it is now."""

    target: Tree


class RunExample(_Item, frozen=True, tag=8):
    """Runs one line of a worked example, which is public."""

    source: str
    mode: Literal["eval", "exec", "single"]


class Resume(_Item, frozen=True, tag=9):
    """Answers a `CalledBack`, so that the call that made it can go on."""

    outcome: Returned | Raised


class Scene(Struct, frozen=True, array_like=True, gc=False):
    """What surrounds one call, as it would a program."""

    stdin: str = ""
    argv: list[str] = []
    files: dict[str, bytes] | None = None  # None: the folder is not watched
    seed: int | None = 0  # None: the generators go on from where they are
    prints: bool = False  # what it prints is compared, and so must end
    plots: bool = False
    most_printed: int = MOST_PRINTED
    absent: list[str] = []  # files that the case is to make, of which a stale copy may lie in the folder
    is_for_picture: bool = False  # the run's value is then a PNG file of its plots


class Observe(_Item, frozen=True, tag=10):
    """Makes another call, and reports more of it or less."""

    call: "Call"
    scene: Scene | None = None  # with one, the value is a `Run`
    take: int | None = None  # of an iterator, only so many items are taken
    returns: list[str] = []  # the names of the types that the value may have
    answer: str = ""  # another of the student's answers, to call in this one's place
    keeps: bool = False  # the value also stays here: it comes as a pair of its handle and itself
    echoes: bool = False  # the value comes first in a list, before the arguments as the call left them


class Pick(_Item, frozen=True, tag=11):
    """Keeps a part of a value that was kept, so that it can be passed on exactly as it is."""

    target: Tree
    path: list[Tree]  # of indices and keys


Call = (
    CallAnswer
    | ReadAnswer
    | ReadMember
    | CallObject
    | Operate
    | Iterate
    | Hold
    | ReadHeld
    | RunExample
    | Resume
    | Observe
    | Pick
)
Reply = Returned | Raised | TooLarge | WrongType | CalledBack

_encode = msgspec.msgpack.Encoder().encode
_decode_calls = msgspec.msgpack.Decoder(list[Call]).decode
_decode_replies = msgspec.msgpack.Decoder(list[Reply]).decode


def encode_calls(calls: Sequence[Call]) -> bytes:
    return _encode(calls)


def decode_calls(data: bytes) -> list[Call]:
    return _decode_calls(data)


def encode_replies(replies: Sequence[Reply]) -> bytes:
    return _encode(replies)


def parse_replies(data: bytes) -> list[Reply]:
    """Reads replies without looking inside their trees. Use `decode.decode_replies` on what a student sent."""
    return _decode_replies(data)


def trees_in(item: Call | Reply) -> list[Tree]:
    """Returns the values that a call or a reply carries."""
    match item:
        case Returned(tree) | Hold(tree) | Iterate(tree) | ReadHeld(tree):
            return [tree]
        case Raised(args=trees) | Operate(operands=trees):
            return trees
        case CallAnswer() | CallObject() | CalledBack():
            return [*item.args, *item.keywords.values()]
        case Observe(call):
            return trees_in(call)
    return []


def unwrapped(call: Call) -> Call:
    """Returns the call itself, without what is observed of it."""
    return call.call if isinstance(call, Observe) else call


def scene_of(call: Call) -> Scene | None:
    return call.scene if isinstance(call, Observe) else None


def forward_operators(kind: type, operate: Callable[..., Any], more: Iterable[str] = ()) -> None:
    """Gives a class of proxies its special methods. Each calls `operate(operator, proxy, *operands)`."""

    def forwarding(operator: str, reflected: bool = False) -> Callable[..., Any]:
        return lambda proxy, *args: operate(operator, proxy, *((*args, proxy) if reflected else (proxy, *args)))

    for name in {*BUILTIN_OPERATORS, *ITEM_OPERATORS, *ARITHMETIC, *more}:
        if f"__{name}__" in vars(kind):
            continue
        setattr(kind, f"__{name}__", forwarding(name))
    for name in ARITHMETIC:
        setattr(kind, f"__r{name}__", forwarding(name, reflected=True))


def describe_exception(error: BaseException, traceback: str = "", args: Sequence[Tree] = ()) -> Raised:
    """Makes the reply that stands for an exception."""
    try:
        message = str(error)[:300].encode(errors="replace").decode()
    except Exception:
        message = ""
    return Raised([kind.__name__ for kind in type(error).__mro__], message, traceback, list(args))


def rebuild_exception(raised: Raised, kind: type[Exception], args: Sequence[object]) -> Exception:
    """Makes an exception of a local class from a reply, without running that class's `__init__`."""
    error = _bare_exception(kind, args)
    if describe_exception(error).message == raised.message:
        return error
    # The sender's class words itself in its own way.
    return _bare_exception(type(kind.__name__, (kind,), {"__str__": lambda _: raised.message}), args)


def _bare_exception(kind: type[Exception], args: Sequence[object]) -> Exception:
    error = kind.__new__(kind)
    error.args = tuple(args)
    return error
