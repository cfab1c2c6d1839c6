"""Checks what an author says about standard input, files, printing and comparing."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from grader.checks.suite import Inputs, checked_inputs, require


def all_inputs(inputs: Any, scene: dict[str, Any], count: int) -> Inputs | None:
    """Returns one way to draw a function's arguments and its scene together, or None if nothing is drawn.

    `scene` holds whichever of stdin, args, files and seed were given: each a strategy, or one fixed value.
    """
    if inputs is None and fixed_inputs(scene).keys() == scene.keys():
        return None
    if not scene:
        return checked_inputs(inputs, count)
    from hypothesis import strategies as st

    def strategy(value: Any) -> Any:
        if isinstance(value, dict):
            return st.fixed_dictionaries({name: strategy(part) for name, part in value.items()})
        if isinstance(value, list | tuple):
            return st.tuples(*map(strategy, value)).map(list)
        return value if isinstance(value, st.SearchStrategy) else st.just(value)

    drawn: Any = {name: strategy(value) for name, value in scene.items()}
    if isinstance(inputs, dict):
        for name in inputs.keys() & scene.keys():
            require(False, f"`{name}` is given twice: as {name}=, and in `inputs`. Drop one, or rename the parameter.")
        drawn = inputs | drawn
    elif inputs is not None:
        own = checked_inputs(inputs, count).strategy
        drawn = st.tuples(st.fixed_dictionaries(drawn), own).map(lambda pair: pair[0] | pair[1])
    return replace(checked_inputs(drawn, count), keywords=("inputs", *scene))


def fixed_inputs(scene: dict[str, Any]) -> dict[str, Any]:
    """Returns those of a scene's parts that hold no strategy, and so belong to pinned cases too."""

    def is_fixed(value: Any) -> bool:
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else None
        return not hasattr(value, "flatmap") if parts is None else all(map(is_fixed, parts))

    return {name: value for name, value in scene.items() if is_fixed(value)}


def checked_ignore(ignore: str | Collection[str], known: Collection[str]) -> tuple[str, ...]:
    """Returns the differences that a question ignores, having made sure that each is known."""
    words = (ignore,) if isinstance(ignore, str) else tuple(ignore)
    for word in words:
        require(word in known, f"{word!r} cannot be ignored here. Choose from: {', '.join(map(repr, known))}.")
    return words


def type_names(returns: Any) -> tuple[str, ...]:
    """Returns the names of the exact types that `returns` allows."""
    is_union = type(returns).__name__ in ("UnionType", "Union", "_UnionGenericAlias")
    given = returns.__args__ if is_union else returns if isinstance(returns, tuple) else (returns,)
    kinds = [type(None) if each is None else getattr(each, "__origin__", each) for each in given]
    require(all(isinstance(each, type) for each in kinds), "Write `returns` as a type, or several: returns=list")
    return tuple(each.__name__ for each in kinds)
