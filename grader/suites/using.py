"""Passes on what a test does to the mirror of a student's object, unless the object would be judging itself."""

import inspect
import sys
from types import FrameType
from typing import TYPE_CHECKING, Any

from grader.suites.findings import SuiteCode
from grader.suites.inspecting import derive
from grader.suites.modules import ModuleMirror, takes_for_granted
from grader.wire.mirrors import BY_VALUE, COMBINING, COMPARING, READING, MirrorClass, is_mirror

if TYPE_CHECKING:
    from grader.suites.student import StudentLine

_CONTAINERS = (list, dict, set)
_HARMLESS = READING | {"copy", "deepcopy", "dir"}  # which tell an inert object nothing
_PATCHERS = ("unittest.mock", "mock.mock", "_pytest.monkeypatch")
_PASSING_ON = (__name__, "grader.suites.student", "grader.suites.modules", "grader.wire.mirrors", "inspect")


def use(line: "StudentLine", action: str, mirror: Any, operands: tuple[Any, ...]) -> Any:
    """Does an action to a student's object, and returns the outcome."""
    if action in ("setattr", "delattr") and (type(mirror) is ModuleMirror or _asker() in _PATCHERS):
        line.transcript.replaced[operands[0]] = None
        return _use_unnoted(line, action, mirror, operands)
    if action == "getattr" and _asker() in _PATCHERS:
        return _use_unnoted(line, action, mirror, operands)
    return _use(line, action, mirror, operands)


def _use_unnoted(line: "StudentLine", action: str, mirror: Any, operands: tuple[Any, ...]) -> Any:
    """Makes or undoes a patch, which must not take the place of the test's last call in the feedback."""
    noted = line.transcript, line.raised, line.missing_name
    line.transcript = line.transcript.aside()
    try:
        return _use(line, action, mirror, operands)
    finally:
        line.transcript, line.raised = noted[:2]
        if action == "setattr":  # the end of a patch takes the name away, and looks for it, before it puts it back
            line.missing_name = "" if line.missing_name == operands[0] else noted[2]


def _use(line: "StudentLine", action: str, mirror: Any, operands: tuple[Any, ...]) -> Any:
    is_inert = id(mirror) in line.inert
    for each in operands[0] if action == "call" else operands:
        if type(each) is MirrorClass and id(each) not in line.mirror_numbers:
            derive(line, each)
    if action == "getattr":
        return _attribute(line, mirror, operands[0], is_inert)
    if action in COMPARING or action in COMBINING:
        return _operator(line, action, mirror, operands, is_inert)
    if is_inert and action not in _HARMLESS and not (action == "call" and not any(operands)):
        raise TypeError(f"this {type(mirror).__name__} object is not the kind of value that was asked for")
    if action == "__exit__":
        is_verdict = operands[0] and (issubclass(operands[0], AssertionError) or not issubclass(operands[0], Exception))
        swallows = _asked(line, action, mirror, (None, None) if is_verdict else operands[:2])
        return not is_verdict and swallows is True  # the student's code may neither read nor swallow a verdict
    return _asked(line, action, mirror, operands)


def _asked(line: "StudentLine", action: str, mirror: Any, operands: tuple[Any, ...]) -> Any:
    """Sends an action to the student's process, notes it in the transcript, and returns its outcome."""
    if action == "call":
        source = f"{line.sources.get(id(mirror), 'a class')}()"[-100:]
    elif action in ("__iter__", "__next__", "__getitem__"):  # as if the items had come in a list
        source = line.sources.get(id(mirror), "a class")
    else:
        source = action.replace("__i", "__").replace("__r", "__") if action in COMBINING else action
    has_line = line.transcript.asked(action, mirror, operands)
    # What an inert object holds is inert too.
    try:
        value = line.ask("inert" if id(mirror) in line.inert else source, action, mirror, *operands)
    except Exception:
        line.allowance.used.add(f"{line.test} gets an error from {source}")
        raise
    if has_line and action not in ("setattr", "__setitem__"):  # an assignment has no value
        line.transcript.gave(value, is_mirror(value))
    return _awaitable(line, value, source) if type(value).__name__ == "coroutine" and is_mirror(value) else value


async def _awaitable(line: "StudentLine", coroutine: Any, source: str) -> Any:
    return line.ask(f"await {source}", "await", coroutine)


def _attribute(line: "StudentLine", mirror: Any, name: str, is_inert: bool) -> Any:
    if _is_pytest_looking():
        raise AttributeError(name)
    if is_inert and (contents := _contents(line, mirror)) is not None:
        return getattr(contents, name)
    if name == "__signature__":
        parameters = line.ask("inert" if is_inert else "a signature", "parameters", mirror)
        empty = inspect.Parameter.empty
        return inspect.Signature([inspect.Parameter(*each[:2], default=(*each, empty)[2]) for each in parameters])
    try:
        value = line.ask("inert" if is_inert else f".{name}", "getattr", mirror, name)
    except AttributeError:
        if type(mirror) is ModuleMirror:
            line.missing_name = name
        else:
            _refuse_missing_method(line, name)
        raise
    if type(value) is MirrorClass:
        line.sources.setdefault(id(value), f".{name}")
    if not name.startswith("__"):
        line.transcript.read(
            None if type(mirror) is ModuleMirror else mirror, name, value, id(value) in line.mirror_numbers
        )
    return value


def _refuse_missing_method(line: "StudentLine", name: str) -> None:
    """Fails a test in which the reference's method raises an error, since `except Exception` would take this for it."""
    allowance = line.allowance
    is_needed = takes_for_granted(_asking_frame()) and not allowance.permits(f"{line.test} lacks .{name}")
    if is_needed and allowance.reference_did(f"{line.test} gets an error from .{name}()"):
        allowance.refuse(SuiteCode.NAME_MISSING.found(name=name))


def _is_pytest_looking() -> bool:
    """Says whether pytest is asking, as it does of everything in a test file. A student's object is no fixture."""
    module = _asker()
    return module.startswith("_pytest.") and module != "_pytest.monkeypatch"


def _asker() -> str:
    """Returns the name of the module that is using a mirror."""
    return str(_asking_frame().f_globals.get("__name__"))


def _asking_frame() -> FrameType:
    frame = sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__name__")) in _PASSING_ON:
        frame = frame.f_back
    return frame


def _contents(line: "StudentLine", mirror: Any) -> Any:
    """Returns the plain items of a student's own kind of list, dict or set, or None for any other object."""
    kind = next((kind for kind in _CONTAINERS if isinstance(mirror, kind)), None)
    contents = kind and line.ask(line.sources.get(id(mirror), ""), "contents", mirror, kind)
    return contents if type(contents) is kind else None


def _operator(line: "StudentLine", action: str, mirror: Any, operands: tuple[Any, ...], is_inert: bool) -> Any:
    """Applies a comparison or arithmetic. Where the object may not see the other operand, that is done here."""
    other = operands[0]
    with_data = id(other) not in line.mirror_numbers
    if action in COMPARING and (contents := _contents(line, mirror)) is not None:
        theirs = None if with_data else _contents(line, other)
        return getattr(contents, action)(other if theirs is None else theirs)
    deed = "looks for data" if action == "__contains__" else "compares with data" if action in COMPARING else "sums"
    if not (is_inert or id(other) in line.inert or (with_data and not line.allowance.permits(deed))):
        outcome = _asked(line, action, mirror, operands)
        if (action, outcome is True) == ("__eq__", True) or (action, outcome is False) == ("__ne__", True):
            _refuse_if_always_equal(line, action, mirror, other)
        return outcome
    if action == "__contains__":
        return any(each is other or each == other for each in mirror)
    plain = next((kind for kind in BY_VALUE if issubclass(type(mirror), kind)), None)
    return getattr(plain, action)(mirror, *operands) if hasattr(plain, action) and plain else NotImplemented


def _refuse_if_always_equal(line: "StudentLine", action: str, mirror: Any, other: Any) -> None:
    """Sets an object that has claimed to equal something against a decoy."""
    decoy = other * 3 + 1001 if type(other) in (int, float) else f"not {other}" if type(other) is str else object()
    try:
        agrees = line.ask("inert", action, mirror, decoy) is (action == "__eq__")
    except Exception:  # as when it reads an attribute that the decoy lacks
        return
    if agrees and not line.allowance.permits("equals anything"):
        line.allowance.refuse(SuiteCode.ALWAYS_EQUAL.found())
