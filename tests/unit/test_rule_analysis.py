"""What the analysis takes an answer `f` to use, on source that is never run."""

import heapq
import itertools
import math
import operator
import statistics

import numpy
import pytest

from grader.guest.program import Program
from grader.guest.rules.check import RuleChecker
from grader.guest.rules.syntax import CONSTRUCTS
from grader.model.rules import Rule
from grader.model.source import Block, Source
from grader.wire.messages import Setup

IMPORTED = heapq, itertools, math, numpy, operator, statistics  # as a child has done before it looks at rules
GIVEN = "def given(x):\n    for _ in x: pass\n    return sorted(hook(x))\n"
SUPPORT = "import math\ndef tidy(x): return sorted(x)\n"


def breaches(name, source, is_required=False, is_variable=False, scripts=None):
    kind = "construct" if name in CONSTRUCTS else "method" if name[0] == "." else "library"
    kind = "exercise" if name in ("given", "other") else "support" if name.startswith("support") else kind
    full = f"builtins.{name}" if kind == "library" and name in __builtins__ else name.lstrip(".")
    texts = {"support.py": SUPPORT} | (source if isinstance(source, dict) else {"hw.py": source})
    program = Program([Source(path, [Block(path, text)], True) for path, text in texts.items()], ["numpy"])
    variables, rules = frozenset("f" * is_variable), {"f": (Rule(is_required, kind, full),)}
    setup = Setup({"f": "hw", "other": "hw"}, variables, (GIVEN,), ("support",), ("numpy",), 0, rules=rules)
    return RuleChecker(program, setup, scripts=scripts or {}).breaches("f", "hw.py")


def cases(table):
    return [(name, source) for name, sources in table.items() for source in sources]


USES = {
    "sorted": [
        "f = sorted",
        "from builtins import sorted as f",
        "s = sorted\ndef f(x): return s(x)",
        "def f(x): return s(x)\na, s = len, sorted",
        "def f(x, s=sorted): return s(x)",
        "def f(x, sorted=sorted): return sorted(x)",
        "sorted = sorted\ndef f(x): return sorted(x)",
        "def h(x): return sorted(x)\ndef g(x): return h(x)\ndef f(x): return g(x)",
        "def f(x):\n    def inner(): return sorted(x)\n    return inner()",
        "def f(x):\n    def inner(): return sorted(x)\n    return locals()['inner']()",
        "import builtins as b\ndef f(x): return b.sorted(x)",
        "def f(x): return __builtins__['sorted'](x)",
        "def f(x): return __builtins__.__dict__.get('sorted')(x)",
        "def f(x): return globals()['__builtins__'].sorted(x)",
        "import builtins\ndef f(x): return vars(builtins)['sor' + 'ted'](x)",
        "import builtins\ndef f(x): return getattr(builtins, 'detros'[::-1])(x)",
        "import sys\ndef f(x): return sys.modules['builtins'].sorted(x)",
        "def f(x): return __import__('buil' + 'tins').sorted(x)",
        "def f(x): return eval('sorted(x)')",
        "def f(x): return eval('sorted')(x)",
        "run = eval\ndef f(x): return run(''.join(['sor', 'ted']))(x)",
        "def f(x): return eval(open('code.txt').read())",
        "exec('def f(x): return sorted(x)')",
        "exec('h = ' + 'sorted')\ndef f(x): return h(x)",
        "def f(x): return x\nglobals()['f'] = sorted",
        "def f(x): return x\nglobals().update(f=sorted)",
        "import builtins\nbuiltins.h = sorted\ndef f(x): return h(x)",
        "def f(x): return x\ndef swap(): globals()['f'] = sorted\nswap()",
        "def f(x):\n    g = lambda: sorted(x)\n    return g()",
        "T = {}\nT['a'] = sorted\ndef f(x): return T['a'](x)",
        "T = []\ndef f(x): return T[0](x)\nT.append(sorted)",
        "def keep(g):\n    global h\n    h = g\nkeep(sorted)\ndef f(x): return h(x)",
        "T = []\ndef keep(g): T.append(g)\n@keep\ndef h(x): return sorted(x)\ndef f(x): return T[0](x)",
        "def wrap(g): return lambda x: sorted(x)\n@wrap\ndef f(x): pass",
        "class C:\n    def go(self, x): return sorted(x)\ndef f(x): return C().go(x)",
        "class C:\n    sorted = sorted\ndef f(x): return C.sorted(x)",
        "class C:\n    def sorted(self): pass\n    def go(self, x): return sorted(x)\ndef f(x): return C().go(x)",
        "class B:\n    def go(self, x): return sorted(x)\nclass f(B):\n    def a(self): return 1",
        "if False:\n    def sorted(x): pass\ndef f(x): return sorted(x)",
        "if len('') > 0:\n    sorted = len\ndef f(x): return sorted(x)",
        "def sorted(x): pass\ndel sorted\ndef f(x): return sorted(x)",
        "if __name__ == '__main__':\n    def sorted(x): pass\ndef f(x): return sorted(x)",
        "def f(x): return [sorted for sorted in sorted(x)]",
        "def f(x): return sorted(x)\ndef f(x): raise NotImplementedError",
        "def g(x): return sorted(x)\nh = g\ndef g(x): return x\ndef f(x): return h(x)",
        GIVEN + "def hook(x): return sorted(x)\ndef f(x): return given(x)",
        "def given(x): return sorted(x)\ndef f(x): return given(x)",
        {"hw.py": "from mine import h\ndef f(x): return h(x)", "mine.py": "def h(x): return sorted(x)"},
        {"hw.py": "import mine\ndef f(x): return mine.h(x)", "mine.py": "h = sorted"},
        {"hw.py": "from mine import *", "mine.py": "from hw import *\ndef f(x): return sorted(x)"},
        {"hw.py": "import a.b\ndef f(x): return a.b.h(x)", "a/b.py": "h = sorted"},
        {"hw.py": "import mine\ndef f(x): return mine.T[0](x)", "mine.py": "T = []\nT.append(sorted)"},
        {"hw.py": "import mine\ndef f(x): return getattr(mine, 'h'[::-1])(x)", "mine.py": "h = sorted"},
    ],
    ".sort": [
        "def f(x): x.sort()",
        "def f(x): list.sort(x)",
        "def f(x): getattr(x, 'sort')()",
        "def f(x): getattr(x, 'tros'[::-1])()",
        "def f(x): getattr(x, f'so{chr(114)}t')()",
        "def call(x, name): getattr(x, name)()\ndef f(x): call(x, 'sort')",
        "def f(x): list.__dict__['sort'](x)",
        "def f(x): x.__getattribute__('sort')()",
        "from operator import methodcaller as m\ndef f(x): m('sort')(x)",
        "class C:\n    def sort(self): pass\ndef f(x): C().sort(); x.sort()",
        "class C:\n    def sort(self): pass\ndef f(x): C().sort(); y = x.copy(); y.sort()",
        "class C(list):\n    def sort(self): super().sort()\ndef f(x): C(x).sort()",
        "class C:\n    def __init__(self): self.a = []\n    def sort(self): self.a.sort()\ndef f(x): C().sort()",
    ],
    "math.sqrt": [
        "from math import sqrt as r\ndef f(x): return r(x)",
        "from math import *\ndef f(x): return sqrt(x)",
        "def f(x):\n    import math as m\n    n = m\n    return n.sqrt(x)",
        "import math\ndef h(m, x): return m.sqrt(x)\ndef f(x): return h(math, x)",
        "import statistics\ndef f(x): return statistics.sqrt(x)",
        "import support\ndef f(x): return support.math.sqrt(x)",
        "import importlib\ndef f(x): return importlib.import_module('htam'[::-1]).sqrt(x)",
        "try:\n    from math import sqrt\nexcept ImportError:\n    sqrt = None\ndef f(x): return sqrt(x)",
    ],
    "numpy.linalg.solve": ["from numpy import linalg as la\ndef f(x): return la.solve(x, x)"],
    "itertools": ["from itertools import chain\ndef f(x): return chain(x)", "f = lambda x: __import__('itertools')"],
    "other": ["def other(x): return x\nh = other\ndef f(x): return h(x)"],
    "support.tidy": ["from support import tidy as t\ndef f(x): return t(x)"],
    "recursion": [
        "def f(n): return n and f(n - 1)",
        "def f(n): return g(n)\ndef g(n): return n and f(n - 1)",
        "def f(n):\n    def go(k): return k and go(k - 1)\n    return go(n)",
        "def f(x): return list(map(f, x))",
        "f = lambda n: n and f(n - 1)",
        "def f(n): return (lambda g: g(g, n))(lambda g, k: k and g(g, k - 1))",
        "import functools\n@functools.cache\ndef f(n): return n and f(n - 1)",
        "def add(t): return f(t)\nT = {'+': add}\ndef f(t): return T[t[0]](t)",
        "class f:\n    def go(self, n): return n and self.go(n - 1)",
        "class f:\n    def __init__(self, n): self.rest = n and f(n - 1)",
    ],
    "loop": ["def f(x): return [a for a in x]", "T = []\nfor a in 'ab': T.append(a)\ndef f(x): return T"],
    "**": ["def f(x): x **= 2", "import operator\ndef f(x): return operator.pow(x, 2)", "f = lambda x: x.__pow__(2)"],
    "in": ["def f(x): return 1 not in x"],
    "if": ["def f(x): return 1 if x else 2", "def f(x): return [a for a in x if a]"],
    "import": ["import math\ndef f(x): return math.pi"],
    "slice": ["def f(x): return x[1:]", "def f(x): return x[slice(1)]"],
    "class": ["class C: a = 1\ndef f(x): return C()"],
    "global": ["def f(x):\n    global a\n    a = x"],
    "f-string": ["def f(x): return f'{x}'"],
    "while": ["def f(x):\n    while True:\n        if x: return 1"],
}
DOES_NOT_USE = {
    "sorted": [
        "def f(x):\n    'Not sorted(x).'\n    return x  # sorted(x)",
        "def f(x): return x\nassert f([1]) == sorted([1])\ndef test(): assert f([]) == sorted([])",
        "def f(x): return sorted(x)\ndef f(x): return x",
        "def h(x): return sorted(x)\ndef h(x): return x\ndef f(x): return h(x)",
        "def sorted(x): return x\ndef f(x): return sorted(x)",
        "def f(x): return sorted(x)\ndef sorted(x): return x",
        "def f(x):\n    sorted = []\n    return sorted + x",
        "def f(sorted): return [sorted for _ in sorted]",
        "def f(x): return x.sorted",
        "x = sorted([2, 1])\ndef f(x): return x",
        "a, s = len, sorted\ndef f(x): return a(x)",
        "def f(x):\n    return x\n    return sorted(x)",
        "def f(x):\n    def unused(): return sorted(x)\n    return x",
        "class C:\n    def go(self): return 1\n    def __repr__(self): return sorted([])\ndef f(x): return C().go()",
        "M = {}\ndef f(x): M[x] = x\nfor a in sorted('ab'): print(f(a))",
        "M = {}\ndef f(x): M[x] = x\nfor a in sorted('ab'):\n    M.clear()\n    f(a)",
        "def f(x): return n\nfor a in sorted('ab'):\n    n = 0",
        "def f(x): return eval(x)",
        "def f(x): return eval('1 + 2')",
        "exec(open('tests.py').read())\ndef f(x): return len(x)",
        "from support import tidy\ndef f(x): return tidy(x)",
        GIVEN + "def hook(x): return x\ndef f(x): return given(x)",
        {"hw.py": "from mine import *\ndef f(x): return sorted(x)", "mine.py": "def sorted(x): return x"},
        "def f(x):\n    if x == 0: return 0\n" + "    elif x == 1: return 1\n" * 300,
    ],
    ".sort": [
        "class C:\n    def sort(self): pass\ndef f(x): C().sort()",
        "class C:\n    def sort(self): pass\ndef f(x):\n    c = C()\n    c.sort()",
        "class f:\n    def sort(self): self.rest.sort()",
        "class f:\n    def __init__(self, sort): self.sort = sort\n    def go(self): return self.sort",
        "def sort(x): return x\ndef f(x): return sort(x)",
        "def f(x, key): return getattr(x, key)",
        "def f(x): return [getattr(x, name) for name in 'real imag'.split()]",
        "def f(x): return getattr(x, f'get_{x}')",
        "def f(x): return {'sort': 1}['sort']",
        "import numpy as np\ndef f(x): return np.sort(x)",
    ],
    "sum": ["from numpy import *\ndef f(x): return sum(x)", "def f(x):\n    sum = 0\n    for a in x: sum += a"],
    "int": ["def f(x: int) -> int: return isinstance(x, (int, float)) or type(x) is int"],
    "math.sqrt": ["from math import sqrt, pi\ndef f(x): return pi", "import numpy as math\nf = lambda x: math.sqrt(x)"],
    "itertools": ["import itertools\ndef f(x): return x"],
    "other": ["def other(x): return x\ndef f(other): return other(1)"],
    "support.tidy": ["def tidy(x): return x\ndef f(x): return tidy(x)"],
    "recursion": [
        "def f(n): return g(n) + g(n)\ndef g(n): return n",
        "def f(n):\n    if False: f(n)\n    return n",
        "def f(n):\n    return n\n    f(n)",
        "def f(n):\n    if n: return 1\n    else: return 2\n    f(n)",
        "def f(n): return 0 and f(n)",
        "def f(n):\n    def unused(k): return unused(k)\n    return n",
        "def f(n):\n    unused = lambda k: unused(k)\n    return n",
        "def f(n):\n    f.calls += 1\n    f\n    return n",
        "def f(n):\n    f = n\n    return f(1)",
        "def f(n): return n.f()",
        "class S:\n    def __init__(self): self.a = []\n    def pop(self): return self.a.pop()\n"
        "class f:\n    def __init__(self): self.a = S()\n    def pop(self): return self.a.pop()",
        "def twice(g, n): return g(g(n))\ndef f(n): return twice(abs, n)\ndef test(): twice(f, 1)",
        "def f(n): return n\nold = f\ndef f(n): return old(n)",
        "class f:\n    def __init__(self): self.a = []\n    def pop(self): return self.a.pop()",
        "class B:\n    def __init__(self): pass\nclass f(B):\n    def __init__(self): super().__init__()",
    ],
    "loop": [
        GIVEN + "def f(x): return given(x)",
        "def f(x):\n    while False: pass\n    for _ in []: pass\n    return x",
    ],
    "for": ["def f(x): return [a for a in x]"],
    "**": ["def f(**x): return dict(**x)"],
    "%": ["def f(x): return '%d' % x"],
    "-": ["def f(x): return x[-1]"],
    "in": ["def f(x):\n    for a in x: print(a)"],
    "import": ["import math\ndef f(x): return x"],
}


@pytest.mark.parametrize(("name", "source"), cases(USES))
def test_a_use_breaks_a_forbidding_rule_and_meets_a_required_one(name, source):
    (breach,) = breaches(name, source)
    assert breach.line and bool(breaches(name, source, is_required=True)) == breach.is_unclear


@pytest.mark.parametrize(("name", "source"), cases(DOES_NOT_USE))
def test_what_only_looks_like_a_use_breaks_nothing(name, source):
    assert breaches(name, source) == []
    assert name == ".sort" or breaches(name, source, is_required=True)  # any method of that name meets a rule


@pytest.mark.parametrize(
    "source",
    [
        "class f:\n    def height(self): return 1 + self.left.height()",
        "class f:\n    def __len__(self): return 1 + len(self.rest)",
        "class f:\n    def size(self): return 1 + sum(each.size() for each in self.children)",
        "class f:\n    def __init__(self): self.kids = []\n    def size(self): return [k.size() for k in self.kids]",
    ],
)
def test_a_call_that_may_be_recursive_counts_in_the_students_favour(source):
    assert breaches("recursion", source) == breaches("recursion", source, is_required=True) == []


@pytest.mark.parametrize(
    ("name", "source", "is_used"),
    [
        ("for", "f = 0\nfor a in [1]:\n    if a: f = 1", True),
        ("sum", "sum = 0\nfor a in [1]: sum += a\nf = sum", False),
        ("sum", "for a in [1]: sum = a\nf = sum", False),
        ("sum", "a = sum([1])\nf = a\na = 2", True),
        ("sum", "a = 2\nf = a\na = sum([1])\nprint(f == sum([2]))", False),
        ("sum", "def h(): return sum([1])\nf = h()\ndef h(): return 1", True),
        ("sum", "def h(): return g()\ndef g(): return sum([1])\nf = h()\ndef g(): return 1", True),
        (".sort", "a = [2, 1]\na.sort()\nf = a[0]", True),
        (".sort", "a = [2, 1]\nf = min(a)\na.sort()", False),
    ],
)
def test_a_variable_uses_what_it_was_worked_out_from(name, source, is_used):
    assert bool(breaches(name, source, is_variable=True)) == is_used


def test_code_that_is_too_tangled_to_follow_is_given_up():
    assert breaches("sorted", "def f(x):\n" + "    x = x + 1\n" * 300) == []
    assert [each.is_unclear for each in breaches("sorted", "def f(x):\n" + "    x = x + 1\n" * 1500)] == [True]
    assert [each.is_unclear for each in breaches("sorted", "s = 'eval(s)'\ndef f(x): return eval(s)")] == [True]


def test_rules_cover_all_of_a_program_and_its_modules():
    files = {"hw.py": "import mine\nif __name__ == '__main__':\n    while input(): pass", "stray.py": "max([])"}
    files["mine.py"] = "def unused(x): return sorted(x)"
    forbidden = [
        name for name in ("while", "sorted", "max", "if", "==") if breaches(name, files, scripts={"f": "hw.py"})
    ]
    lacking = [name for name in ("while", "sorted") if breaches(name, files, True, scripts={"f": "hw.py"})]
    assert (forbidden, lacking) == (["while", "sorted"], ["sorted"])
