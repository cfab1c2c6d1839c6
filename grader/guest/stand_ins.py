"""Stands in for answers that another process gives: the reference's, or a known mistake's.

Student code calls a stand-in as it would its own function or class. Each call goes through the judge to a confined
child that holds the real thing, so none of that code comes here.
"""

import ast
import builtins
import inspect
import itertools
import sys
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import suppress
from typing import Any

import numpy as np

from grader.guest.calls import Surroundings, nearest_exception
from grader.guest.imports import SOURCE
from grader.guest.randomness import STATES, generator_states, restore_generators
from grader.wire import calls as wire
from grader.wire.decode import Decoder
from grader.wire.encode import Encoder
from grader.wire.messages import Borrow, StandIn
from grader.wire.run import Run
from grader.wire.tree import Handle, Lent

_REPLACER = "__stand_in__"  # the name under which a script finds `StandIns.replace`


class StandIns:
    """Puts stand-ins in the place of some names. `ask` sends a call to the judge, and returns the encoded reply."""

    def __init__(self, wanted: list[StandIn], ask: Callable[[Borrow], bytes]) -> None:
        self.wanted, self.ask = {each.name: each for each in wanted}, ask
        self.lent: list[Any] = []
        self.surroundings = Surroundings((), sys.modules.__getitem__)  # replaced once the loader exists
        self.made: set[object] = set()

    def variables(self) -> dict[str, Any]:
        """Returns what each of the student's modules starts with."""
        given = {name: self.make(name, None) for name, each in self.wanted.items() if each.is_given}
        return given | {_REPLACER: self.replace} if self.wanted else {}

    def replace(self, scope: MutableMapping[str, Any], names: tuple[str, ...]) -> None:
        """Replaces those of these names that a statement has just bound or used."""
        for name in self.wanted.keys() & names:
            if name in scope and not (inspect.isfunction(scope[name]) and scope[name] in self.made):
                scope[name] = self.make(name, scope[name])

    def in_script(self, tree: ast.Module) -> ast.Module:
        """Adds a replacement after each of a script's definitions that has a stand-in."""
        for index, node in reversed(list(enumerate(tree.body))):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name in self.wanted:
                tree.body.insert(index + 1, ast.parse(f"{_REPLACER}(globals(), ({node.name!r},))").body[0])
        return tree

    def make(self, name: str, original: object) -> Any:
        if self.wanted[name].is_variable:
            return self.perform(name, wire.ReadAnswer())

        def stand_in(*args: Any, **keywords: Any) -> Any:
            containers = self.wanted[name].containers
            args = tuple(map(_in_container, args, itertools.chain(containers.values(), itertools.repeat(""))))
            keywords = {key: _in_container(value, containers.get(key, "")) for key, value in keywords.items()}
            value = self.call(name, None, args, keywords)
            return iter(value) if inspect.isgeneratorfunction(original) else value

        stand_in.__name__ = stand_in.__qualname__ = name
        self.made.add(stand_in)
        return stand_in

    def encode(self, value: object) -> Any:
        return Encoder(self.refer, self.surroundings.support, for_arguments=True).encode(value)

    def refer(self, value: object) -> Handle | Lent:
        if isinstance(value, Remote):
            handle: Handle = vars(value)["_handle"]
            return handle
        self.lent.append(value)
        return Lent(len(self.lent) - 1, "function" if inspect.isroutine(value) else type(value).__name__)

    def call(self, name: str, target: "Remote | None", args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Calls the real thing or one of its objects, and copies back what it did to the arguments."""
        keywords = keywords | {STATES: generator_states()} if self.wanted[name].is_seeded else keywords
        trees, named = list(map(self.encode, args)), {key: self.encode(value) for key, value in keywords.items()}
        call = wire.CallAnswer(trees, named) if target is None else wire.CallObject(self.encode(target), trees, named)
        value, *after = self.perform(name, call)
        for argument, now in zip((*args, *keywords.values()), after, strict=True):
            _copy_back(argument, now)
        if STATES in keywords:
            restore_generators(after[-1])
        return value

    def perform(self, name: str, call: wire.Call) -> Any:
        def resolve(reference: Handle | Lent) -> object:
            return Remote(self, name, reference) if isinstance(reference, Handle) else self.lent[reference.number]

        decode = Decoder(resolve, self.surroundings.import_support).decode
        while isinstance(
            reply := wire.parse_replies(self.ask(Borrow(name, wire.encode_calls([call]))))[0], wire.CalledBack
        ):
            call = wire.Resume(self.answer_callback(reply, decode))
        if isinstance(reply, wire.Raised):
            own = [vars(module) for module in list(sys.modules.values()) if SOURCE in getattr(module, "__dict__", ())]
            kind = nearest_exception(reply.ancestry, [*own, vars(builtins)])
            raise wire.rebuild_exception(reply, kind, list(map(decode, reply.args)))
        if not isinstance(reply, wire.Returned):
            raise OverflowError(f"the result of {name} is too large")
        if isinstance(value := decode(reply.value), Run):
            sys.stdout.write(value.output)
            return value.value
        return value

    def answer_callback(self, callback: wire.CalledBack, decode: Callable[[Any], Any]) -> wire.Returned | wire.Raised:
        try:
            target = self.lent[callback.number]
            target = getattr(target, callback.method) if callback.method else target
            keywords = {name: decode(tree) for name, tree in callback.keywords.items()}
            return wire.Returned(self.encode(target(*map(decode, callback.args), **keywords)))
        except Exception as error:
            return wire.describe_exception(error)


class Remote:
    """Stands for an object that a stand-in made, and passes on what is done to it."""

    def __init__(self, owner: StandIns, name: str, handle: Handle) -> None:
        vars(self).update(_owner=owner, _name=name, _handle=handle)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"only the public members of {self._name} can be used here")
        return _operate("getattr", self, self, name)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self._owner.call(self._name, self, args, keywords)

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._owner.perform(self._name, wire.Iterate(self._owner.encode(self)))))


def _operate(operator: str, remote: Remote, *operands: object) -> Any:
    return remote._owner.perform(remote._name, wire.Operate(operator, list(map(remote._owner.encode, operands))))


wire.forward_operators(Remote, _operate, wire.COMPARISONS)


def _in_container(value: Any, container: str) -> Any:
    """Returns a sequence in the container that the reference is written for. The student's own may take any."""
    if container == "array" and isinstance(value, list | tuple | range):
        with suppress(ValueError):  # its rows differ in length
            return np.asarray(value)
    if container == "list" and isinstance(value, np.ndarray | tuple | range):
        return value.tolist() if isinstance(value, np.ndarray) else list(value)
    return value


def _copy_back(argument: Any, now: Any) -> None:
    """Changes an argument in place, to match its copy as the other process left it."""
    if type(argument) is not type(now):
        return
    if type(argument).__name__ == "Generator":
        argument.bit_generator.state = now.bit_generator.state
    elif isinstance(argument, np.ndarray):
        if argument.flags.writeable and argument.shape == now.shape:
            argument[...] = now
    elif isinstance(argument, list | dict | set) and repr(argument) != repr(now):  # its items may be shared
        argument.clear()
        if isinstance(argument, list):
            argument.extend(now)
        else:
            argument.update(now)
