"""Loading a course without Hypothesis. A fresh lock needs no drawing, and that import is a quarter of a cold start."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

from grader.course.layout import Assignment
from grader.course.reference import Reference, load_reference
from grader.model.errors import UsageError

_MODULES = ("hypothesis", "hypothesis.strategies", "hypothesis.extra", "hypothesis.extra.numpy", "grader.strategies")
_RUN_IN_CHECKS = ("assume", "reject")


class _Undrawn:
    """Any strategy, or function that makes one."""

    def _same(self, *_: object, **__: object) -> "_Undrawn":
        return self

    __call__ = __or__ = __ror__ = __getitem__ = __getattr__ = _same


def _member(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    if name in _RUN_IN_CHECKS:
        return lambda *args: getattr(importlib.import_module("hypothesis"), name)(*args)
    return _Undrawn()


@contextmanager
def _without_hypothesis() -> Iterator[None]:
    stand_ins = {} if "hypothesis" in sys.modules else {name: ModuleType(name) for name in _MODULES}
    for module in stand_ins.values():
        vars(module)["__getattr__"] = _member
    sys.modules.update(stand_ins)
    try:
        yield
    finally:
        for name in stand_ins:
            del sys.modules[name]


def load_undrawn(assignment: Assignment) -> Reference:
    """Its strategies cannot be drawn from. A course that needs more of Hypothesis than that is loaded in full."""
    with suppress(UsageError), _without_hypothesis():
        return load_reference(assignment)
    return load_reference(assignment)
