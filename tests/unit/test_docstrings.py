"""Every public function explains itself to `help`."""

import inspect
import re

import pytest

import grader
from grader import strategies
from grader.checks.suite import CheckSuite

PUBLIC = {
    **{f"grader.{name}": getattr(grader, name) for name in grader.__all__},
    **{
        f"strategies.{name}": value
        for name, value in vars(strategies).items()
        if not name.startswith("_") and getattr(value, "__module__", "") == strategies.__name__
    },
    **{
        f"CheckSuite.{name}": getattr(CheckSuite, name) for name in ("check", "compare", "corner", "mistake", "picture")
    },
}
FUNCTIONS = [name for name, value in PUBLIC.items() if not inspect.isclass(value)]
NOT_FOR_AUTHORS = {"self", "misplaced"}  # `misplaced` only catches a slip, to explain it


def test_decorated_functions_are_among_those_checked():
    assert {"grader.raises", "strategies.arrays"} <= set(FUNCTIONS)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_names_each_parameter_and_has_an_example(name):
    docstring = inspect.getdoc(PUBLIC[name]) or ""
    described = re.findall(r"^    \**(\w+): \S", docstring.partition("Args:\n")[2].partition("\n\n")[0], re.M)
    assert set(described) == inspect.signature(PUBLIC[name]).parameters.keys() - NOT_FOR_AUTHORS
    example = re.split(r"^Examples?:\n", docstring, flags=re.M)[1:]
    assert example and name.rpartition(".")[2] in example[0]
