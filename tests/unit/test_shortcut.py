"""Which scripts are run in one piece, without the analysis."""

import pytest
from harness.fakes import selection_of

from grader.guest.shortcut import compile_whole
from grader.model.source import Block, Source

SETUP = selection_of({"work.py": ""}, questions=("f", "x"), variables=("x",)).setup
DEFINITIONS = '"""My work."""\nimport math\nfrom math import pi\nK = 3\ndef f(n: int = 2) -> int:\n    return n * K\n'


def takes_shortcut(text):
    return compile_whole([Source("work.py", [Block("work.py", text)], may_answer=True)], SETUP) is not None


@pytest.mark.parametrize("more", ["", "x = 5", "x = math.sqrt(f(2)) + 1"])
def test_definitions_and_answers_take_it(more):
    assert takes_shortcut(DEFINITIONS + more)


@pytest.mark.parametrize(
    "more",
    [
        "print(f(2))",
        "scratch = f(2)",
        "K = 4",
        "sum = 4",
        "math.pi = 3",
        "del K",
        "from math import *",
        "for i in range(3): pass",
        "if __name__ == '__main__': x = 1",
        "def g(:",
    ],
)
def test_anything_else_is_analysed(more):
    assert not takes_shortcut(DEFINITIONS + more)
