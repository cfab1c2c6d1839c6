"""Lets provided code import an answer before it is defined, as when a notebook imports that code at its top."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from types import ModuleType
from typing import Any


class Late:
    """Stands for a function or a class, and looks it up each time that it is used."""

    def __init__(self, look_up: Callable[[str], Any], name: str) -> None:
        self._look_up, self._name = look_up, name

    def _target(self) -> Any:
        with suppress(AttributeError, KeyError):
            if not isinstance(value := self._look_up(self._name), Late):
                return value
        raise NameError(f"name {self._name!r} is not defined", name=self._name)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._target()(*args, **keywords)

    def __getattr__(self, name: str) -> Any:
        try:
            return getattr(self._target(), name)
        except NameError as error:
            raise AttributeError(str(error)) from None

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._target())

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (self._target(),)


def settle(modules: Iterable[ModuleType]) -> None:
    """Replaces each `Late` among the modules' variables with what it stands for, if that is defined by now."""
    for scope in map(vars, modules):
        for name, value in list(scope.items()):
            if type(value) is Late:
                with suppress(NameError):
                    scope[name] = value._target()
