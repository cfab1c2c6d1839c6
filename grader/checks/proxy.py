"""Defines what a check sees of an answer: `student`, and the objects that it returns."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.checks.line import Line
from grader.checks.observation import SCENE_INPUTS, with_inputs
from grader.course.modules import CourseError
from grader.wire import calls as wire
from grader.wire.decode import Opaque
from grader.wire.tree import Handle


class Student:
    """Stands for the answer itself. A check calls it, or reads an attribute of a class."""

    def __init__(self, line: Line, other_answer: str = "") -> None:
        self._line, self._other_answer = line, other_answer

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        line = self._line
        if not line.observation.script or self._other_answer or line.runs is not None:
            return _call(line, None, args, keywords, self._other_answer)
        given = dict(zip(SCENE_INPUTS, args, strict=False)) | keywords
        if unknown := given.keys() - set(SCENE_INPUTS):
            raise CourseError(f"A program is run with {', '.join(SCENE_INPUTS)}, and not with {min(unknown)}.")
        return line.run(self, with_inputs(line.scene or line.blank_scene(), given))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._line.perform(wire.ReadMember(name))


class Proxy(Opaque):
    """Stands for one of the student's objects, and passes on what is done to it."""

    _line: Line
    _handle: Handle
    __doc__ = property(lambda self: _operate(self._line, "getattr", self, "__doc__"))

    def __init__(self, line: Line, handle: Handle) -> None:
        vars(self).update(_line=line, _handle=handle, _type_name=handle.type_name[:60])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__name__", "__wrapped__"):
            raise AttributeError(name)
        return _operate(self._line, "getattr", self, name)

    def __bool__(self) -> bool:
        return bool(_operate(self._line, "bool", self))

    def __enter__(self) -> Any:
        return _operate(self._line, "enter", self)

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, trace: object) -> bool:
        if kind and not issubclass(kind, Exception):  # the check is being given up
            return False
        is_verdict = isinstance(error, AssertionError)  # which the student's code may neither read nor swallow
        ancestry = [each.__name__ for each in kind.__mro__] if kind and not is_verdict else None
        return bool(_operate(self._line, "exit", self, ancestry, str(error) if ancestry else "")) and bool(ancestry)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return _call(self._line, self, args, keywords)

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._line.act(wire.Iterate(self._line.encode(self)))))


def line_of(student: Student) -> Line:
    """Returns the line behind `student`, for the grader's own checks."""
    return student._line


def _operate(line: Line, operator: str, *operands: object) -> Any:
    return line.act(wire.Operate(operator, line.encode_all(operands)))


def _call(
    line: Line, target: Proxy | None, args: tuple[Any, ...], keywords: dict[str, Any], other_answer: str = ""
) -> Any:
    """Calls the answer or one of its objects. In an `in_place` check, changes to the arguments are copied back."""
    if line.trial.check.uses:
        args, keywords = line.kept.original(args, -1), line.kept.original(keywords, -1)
    given = [*args, *keywords.values()]
    line.trial.passed_a_list_back |= any(arg is made for arg in given for made in line.made_lists)
    watched = [arg for arg in given if line.trial.check.in_place and _can_change(line, arg)]
    held = {id(arg): line.perform(wire.Hold(line.encode(arg))) for arg in watched}
    trees = line.encode_all(held.get(id(arg), arg) for arg in args)
    named = {name: line.encode(held.get(id(arg), arg)) for name, arg in keywords.items()}
    call = wire.CallAnswer(trees, named) if target is None else wire.CallObject(line.encode(target), trees, named)
    result = line.act(call, other_answer)
    for arg in watched:
        _overwrite(arg, line.perform(wire.ReadHeld(line.encode(held[id(arg)]))))
    return result


def _can_change(line: Line, value: object) -> bool:
    is_from_support = type(value).__module__ in line.modules.support_names and hasattr(value, "__dict__")
    return is_from_support or isinstance(value, list | dict | set | np.ndarray)


def _overwrite(argument: Any, now: Any) -> None:
    if isinstance(argument, list | np.ndarray):
        argument[:] = now
    else:
        contents = argument if isinstance(argument, dict | set) else vars(argument)
        contents.clear()
        contents.update(now if contents is argument else now.fields)


def _comparing(operator: str) -> Callable[..., Any]:
    """Makes a comparison that works only between objects: one that equals everything must not match a value."""

    def compare(proxy: Proxy, other: object) -> Any:
        return _operate(proxy._line, operator, proxy, other) if isinstance(other, Proxy) else NotImplemented

    return compare


wire.forward_operators(Proxy, lambda operator, proxy, *operands: _operate(proxy._line, operator, *operands))
for _name in wire.COMPARISONS:
    setattr(Proxy, f"__{_name}__", _comparing(_name))
