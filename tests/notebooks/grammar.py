"""Small random programs, each a list of top-level statements, whose three answers depend on what the rest did.

In a template, `<list>` is any name of that kind, and `<list1>` is the same one wherever it recurs in the template.
A program mixes only a few themes, so that one statement which forces a whole run does not hide all the others.
"""

import random
import re
from typing import NamedTuple

WORDS = {
    "k": "2 3 4 5 6 7 8 9",
    "int": "a b c",
    "list": "xs ys zs",
    "dict": "table index",
    "key": "'p' 'q'",
    "array": "u v w",
    "box": "box crate",
    "pure": "scale shift",
    "mutator": "grow spoil",
    "action": "step tick",
    "iterator": "stream feed",
    "rng": "rng gen",
    "file": "'one.txt' 'two.txt'",
    "idle": "tmp scratch result",
}


class Theme(NamedTuple):
    start: list[str]  # binds the theme's names
    steps: list[str]
    readings: list[str]  # whole numbers, read without changing anything
    draws: tuple[str, ...] = ()  # whole numbers that change as they are read, so only for the top level


START = ["a = <k>", "b = <k>", "c = <k>", "xs = [<k>, <k>, <k>]", "ys = [<k>, <k>]", "zs = [<k>, <k>, <k>]"]
LIST = "sum(i * x for i, x in enumerate(<list>, 1))"

THEMES = {
    "binding": Theme(
        [],
        [
            "<int> = <int> + <k>",
            "<int> += <int>",
            "a, b = b, a + <k>",
            "<int> = <int> = len(<list>) + <k>",
            "<int>, *<list> = [<k>, <int>, <k>]",
            "for <int> in range(<k>):\n    pass",
            "if <int> % 2:\n    <int> = <k>",
            "print(<int> := <int> + <k>)",
            "<idle> = [<int1> := <int1> + i for i in range(<k>)]",
            "<int>: int = <k>",
            "while <int1> < 12:\n    <int1> += <k>",
            "try:\n    <int> = <list>[<k>]\nexcept IndexError:\n    <int> = <k>",
            "match <list>:\n    case [<int>, *_]:\n        pass",
            "<int> = <list>[<k>]",
            "from errno import EPIPE as <int>",
        ],
        ["<int>", "<int> + 10 * <int>"],
    ),
    "aliasing": Theme(
        ["both = [xs, ys]", "push = zs.append"],
        [
            "<list> = <list>",
            "<list> = <list>[:]",
            "<list> = <list> if <int> % 2 else <list>",
            "<list> = max(<list>, <list>, key=len)",
            "<list>.append(<int>)",
            "<list>.reverse()",
            "<list>[0] += <k>",
            "<list> += [<k>]",
            "<idle> = <list>.pop(0)",
            "both = [<list>, <list>]",
            "both[0].append(<k>)",
            "for part in both:\n    part.insert(0, <k>)",
            "[part.append(<k>) for part in both]",
            "push = <list>.append",
            "push(<k>)",
            "list(map(push, [<k>, <k>]))",
        ],
        [LIST],
    ),
    "containers": Theme(
        ["table = {'p': xs, 'q': [<k>]}", "index = {'p': [<k>], 'q': ys}"],
        [
            "<dict>[<key>] = <list>",
            "<list> = <dict>[<key>]",
            "<dict>[<key>].append(<k>)",
            "<dict> = dict(<dict>)",
            "<dict>.update(<dict>)",
            "<dict> |= {<key>: [<int>]}",
            "<dict>.setdefault(<key>, []).insert(0, <k>)",
            "for entry in <dict>.values():\n    entry += [<k>]",
            "<list>.append(<k>)",
        ],
        [LIST, "sum(<dict>[<key>])"],
    ),
    "helpers": Theme(
        [
            "def grow(items):\n    items.append(<k>)",
            "def spoil(items):\n    items[0] += <k>\n    return items",
            "def step():\n    xs.append(<k>)",
            "def tick():\n    global a\n    a += <k>",
        ],
        [
            "<mutator>(<list>)",
            "<idle> = <mutator>(items=<list>)",
            "print(<mutator>(*[<list>]))",
            "<action>()",
            "<idle> = <action>()",
            "for job in (step, tick):\n    job()",
            "assert <action>() != 'never'",
            "def <mutator>(items):\n    items.insert(0, <int>)",
            "def <mutator>(items):\n    return sorted(items)",
            "def <action>():\n    <mutator>(<list>)",
            "def <action>(items=<list>):\n    items.append(<k>)",
            "def <action>():\n    global <int1>\n    <int1> = <int1> + <k>",
            "def <action>():\n    global <list1>\n    <list1> = [<k>, <int>]",
            "<action> = lambda: <list>.append(<k>)",
            "step, tick = tick, step",
            "def unused(x=<action>()):\n    pass",
            "class Unused:\n    <list>.append(<k>)",
        ],
        [LIST, "<int> + sum(<list>)"],
    ),
    "closures": Theme(
        [
            "def scale(x):\n    return x * a",
            "def shift(x):\n    return x + <k>",
            "def adder(k):\n    return lambda x: x + k",
            "def counter():\n    n = 0\n    def up():\n        nonlocal n\n        n += 1\n    return up, lambda: n",
            "up, count = counter()",
        ],
        [
            "def <pure>(x):\n    return x + <int>",
            "def <pure>(x, k=<int>):\n    return x * k",
            "def <pure>(x):\n    return x + len(<list>) + count()",
            "def scale(x):\n    return shift(x) + <k>",
            "if <int> % 2:\n    def <pure>(x):\n        return x * <k>",
            "<pure> = adder(<int>)",
            "<int> = <pure>(<k>)",
            "<int> += <k>",
            "up()",
            "<idle> = up()",
            "<list>.append(<k>)",
        ],
        ["<pure>(<k>)", "<pure>(<k>) + count()"],
    ),
    "registries": Theme(
        [
            "import functools",
            "hooks = []",
            "def hook(function):\n    hooks.append(function)\n    return function",
            "@functools.cache\ndef cached(x):\n    return x * a",
            "def seen(x, memo={}):\n    return memo.setdefault(x, b)",
        ],
        [
            "@hook\ndef handler():\n    return <k>",
            "@hook\ndef other_handler():\n    return <int>",
            "hook(lambda: <k>)",
            "cached(1)",
            "cached.cache_clear()",
            "<idle> = seen(1)",
            "a += <k>",
            "b += <k>",
        ],
        ["sum(function() for function in hooks) + <int>", "cached(1)", "seen(1)"],
    ),
    "classes": Theme(
        [
            "class Box:\n    rate = <k>\n    def __init__(self, items):\n        self.items = items\n"
            "    def put(self, x):\n        self.items.append(x)\n"
            "    def worth(self):\n        return self.rate * sum(self.items)",
            "box = Box(xs)",
            "crate = Box([<k>])",
        ],
        [
            "<box> = Box(<list>)",
            "<box> = <box>",
            "<box>.put(<k>)",
            "Box(<list>).put(<k>)",
            "<box>.items = <list>",
            "<box>.rate = <int>",
            "Box.rate += <k>",
            "type(<box>).rate = <k>",
            "setattr(<box>, 'rate', <k>)",
            "vars(<box>)['rate'] = <k>",
            "Box.worth = lambda self: self.rate + sum(self.items) + <int>",
            "Box.__lshift__ = Box.put",
            "<box> << <k>",
            "Box.taken = property(lambda self: self.put(<k>))",
            "<box>.taken",
            "<list>.append(<k>)",
        ],
        ["<box>.worth()", LIST],
    ),
    "deleting": Theme(
        [],
        [
            "del <list>[0]",
            "del <list>[2:]",
            "<list>.extend([<k>, <k>])",
            "spare = <int>",
            "del spare",
            "try:\n    <int> = spare + <k>\nexcept NameError:\n    <int> = <k>",
            "<int> += spare",
            "<list>.append('spare' in dir())",
            "try:\n    1 / 0\nexcept ZeroDivisionError as spare:\n    pass",
            "for i in range(<k>):\n    <list>.append(6 // (2 - i))",
        ],
        [LIST, "<int> + len(<list>)"],
    ),
    "iterators": Theme(
        [
            "import itertools",
            "def counting(n):\n    while True:\n        zs.append(n)\n        n += <k>\n        yield n",
            "stream = counting(<k>)",
            "feed = itertools.count(<k>)",
        ],
        [
            "next(<iterator>)",
            "<int> = next(<iterator>)",
            "<list>.append(next(<iterator>))",
            "<idle> = list(itertools.islice(<iterator>, <k>))",
            "for item in <iterator>:\n    break",
            "<idle> = [pair for pair in zip(range(<k>), <iterator>)]",
            "<iterator> = <iterator>",
            "<iterator> = (x + <int> for x in <iterator>)",
            "<iterator> = counting(<int>)",
        ],
        [LIST, "<int> + len(zs)"],
        ("next(<iterator>)",),
    ),
    "random": Theme(
        [
            "import random",
            "from random import randrange, seed",
            "random.seed(<k>)",
            "def roll():\n    return random.randrange(1000)",
        ],
        [
            "seed(<k>)",
            "random.random()",
            "<idle> = randrange(1000)",
            "print(roll())",
            "<idle> = [roll() for _ in range(<k>)]",
            "<int> = roll()",
            "<list>.append(randrange(1000))",
            "random.shuffle(<list>)",
        ],
        [LIST, "<int> + sum(<list>)"],
        ("roll()", "randrange(1000)"),
    ),
    "numpy_random": Theme(
        [
            "import numpy as np",
            "np.random.seed(<k>)",
            "rng = np.random.default_rng(<k>)",
            "gen = np.random.default_rng(<k>)",
            "def noise(source=rng):\n    return source.normal(size=3)",
        ],
        [
            "np.random.seed(<k>)",
            "<idle> = np.random.rand(<k>)",
            "<rng>.random(<k>)",
            "<rng> = <rng>",
            "<idle> = noise()",
            "noise(np.random)",
            "<int> = int(<rng>.integers(1000))",
            "<list>.append(int(np.random.randint(1000)))",
            "<rng>.shuffle(<list>)",
        ],
        [LIST, "<int> + sum(<list>)"],
        ("int(<rng>.integers(1000))", "int(np.random.randint(1000))"),
    ),
    "arrays": Theme(
        ["import numpy as np", "u = np.arange(4) + <k>", "v = u[::-1]", "w = np.full(4, <k>)"],
        [
            "<array> = <array>[::-1]",
            "<array> = np.asarray(<array>)",
            "<array> = <array> + <k>",
            "<array> += <int>",
            "<array>[1:3] = <k>",
            "<array>.reshape(2, 2)[0] += <k>",
            "<array>.sort()",
            "np.add(<array>, <k>, out=<array>)",
            "<idle> = np.multiply(<array>, 2, <array>)",
            "np.copyto(<array>, <array>)",
            "np.add.at(<array>, [0], <k>)",
            "<idle> = <array>.mean()",
        ],
        ["int(<array> @ [1, 2, 3, 4])"],
    ),
    "files": Theme(
        [
            "import os, pathlib, shutil",
            "def save(name, x):\n    with open(name, 'a') as f:\n        print(x, file=f)",
            "def load(name):\n    with open(name) as f:\n        return sum(map(int, f.read().split()))",
            "os.mkdir('deeper')",
            "for name in ('one.txt', 'two.txt', 'deeper/one.txt', 'deeper/two.txt'):\n    save(name, len(name) + <k>)",
        ],
        [
            "save(<file>, <int>)",
            "<idle> = save(<file>, <k>)",
            "with open(<file>, 'w') as out:\n    print(*<list>, file=out)",
            "pathlib.Path(<file>).write_text('<k> ')",
            "shutil.copyfile(<file>, <file>)",
            "log = open(<file>, 'a', buffering=1)",
            "print(<k>, file=log)",
            "os.chdir('deeper' if os.path.isdir('deeper') else '..')",
            "<int> = load(<file>)",
        ],
        ["load(<file>)", "<int> + load(<file>)"],
    ),
    "process": Theme(
        ["import decimal, math, os", "from decimal import Decimal, getcontext", "math.extra = <k>"],
        [
            "getcontext().prec = <k>",
            "decimal.setcontext(decimal.Context(prec=<k>))",
            "context = getcontext()",
            "context.prec += 1",
            "os.environ['LEVEL'] = str(<int>)",
            "math.extra += <k>",
            "import math as maths",
            "maths.extra += <int>",
            "<int> = len(str(Decimal(1) / 7))",
        ],
        ["len(str(Decimal(1) / 7))", "int(os.getenv('LEVEL', 0)) + <int>", "math.extra"],
    ),
    "dynamic": Theme(
        ["scope = globals()", "def assign(name, x):\n    globals()[name] = x"],
        [
            "exec('<int> += <k>')",
            "globals()['<int>'] = <k>",
            "globals().update(<int>=<k>)",
            "scope['<int>'] += <k>",
            "assign('<int>', <k>)",
            "vars()['<list>'].append(<k>)",
            "eval('<list>').append(<k>)",
            "<int> = eval('<int> + <k>')",
            "<int> += <k>",
        ],
        ["<int>", LIST, "eval('<int>')", "scope['<int>']"],
    ),
}

IDLE = [
    "<idle> = <int> * <k>",
    "<idle> = [x * x for x in <list>]",
    "<idle> = sorted(<list>)",
    "print(<int>, len(<list>))",
    "<list>[:2]",
    "<idle> = {n: n ** 2 for n in range(<k>)}",
    "print(<idle>)",
    "def demo(a, xs):\n    xs = xs + [a]\n    return xs",
    "import json",
    "assert <int> < 0",
    "<idle> = not_defined_yet + 1",
]


def fill(template, chance):
    chosen = {}

    def word(slot):
        fresh = chance.choice(WORDS[slot[1]].split())
        return chosen.setdefault(slot[0], fresh) if slot[2] else fresh

    return re.sub(r"<([a-z]+)(\d?)>", word, template)


def program(seed):
    """`first`, `second` and `third` are each off by whatever should replace their OFFSET_<name>."""
    chance = random.Random(seed)
    themes = chance.sample(list(THEMES.values()), chance.choice([1, 2, 2, 3]))
    body = [chance.choice(chance.choice(themes).steps) for _ in range(chance.randint(8, 20))]
    body += chance.choices(IDLE, k=chance.randint(4, 8))
    chance.shuffle(body)

    direct, indirect = (chance.choice(chance.choice(themes).readings) for _ in range(2))
    for definition in (
        f"def first(n):\n    return n + 1 + {direct} - OFFSET_first",
        f"def state():\n    return {indirect}",
        "def second(n):\n    return n * 3 + state() - OFFSET_second",
    ):
        body.insert(chance.choice([len(body), chance.randint(0, len(body))]), definition)
    theme = chance.choice(themes)
    number = f"third = 424242 + {chance.choice(theme.draws or theme.readings)} - OFFSET_third"
    body.insert(len(body) - chance.randint(0, 6), number)

    start = START + [statement for theme in themes for statement in theme.start]
    return [fill(template, chance) for template in start + body]
