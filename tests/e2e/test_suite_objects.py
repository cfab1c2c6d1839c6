"""The objects that a test makes work for an answer as they do under plain pytest, and lead nowhere else."""

import re
import subprocess
import sys

import pytest
from harness import grade_class, write

RIGHT = """
import dataclasses
def reverse(node):
    last = None
    while node:
        node.next, last, node = last, node, node.next
    return last
def height(tree):
    return 1 + max(map(height, tree.children), default=0)
def clones(vertices):
    made = {each.label: type(each)(each.label) for each in vertices}
    for each in vertices:
        made[each.label].edges = [made[other.label] for other in each.edges]
    return list(made.values())
def record(item):
    return {"name": item.name, "size": item.size}
def grown(item):
    return type(item)(name=item.name, size=item.size + 1)
def rename(item, name):
    item.name = name
def label(item):
    return item.name
def lines(source):
    return [each.strip() for each in source]
def drain(queue):
    return [queue.get() for _ in range(queue.qsize())]
def last(items):
    return items[-1]
def read(path):
    return open(path).read()
def notify(stack, listener):
    listener.send(stack.pop())
def using(resource):
    with resource as it:
        return it.work()
def shade(color):
    return color.value
class Stack:
    def __init__(self, size=9):
        if size < 0:
            raise ValueError(size)
        self.items = []
    def push(self, item):
        self.items.append(item)
    def pop(self):
        return self.items.pop()
    def __getitem__(self, index):
        return self.items[index]
@dataclasses.dataclass
class Pair:
    left: object
    right: object
"""
TESTS = """
import collections.abc, copy, dataclasses, enum, io, queue, types, typing, unittest, pytest
from unittest import mock
from x import *
class Node:
    def __init__(self, value, next=None):
        self.value, self.next = value, next
    def __eq__(self, other):
        return isinstance(other, Node) and (self.value, self.next) == (other.value, other.next)
class Tree(typing.Generic[typing.AnyStr]):
    def __init__(self, *children):
        self.children = list(children)
    @property
    def is_leaf(self):
        return not self.children
class Vertex:
    def __init__(self, label):
        self.label, self.edges = label, []
@dataclasses.dataclass
class Item:
    name: str
    size: int = 0
class Plain:
    def __init__(self, name, size):
        self.name, self.size = name, size
class Row(collections.abc.Sequence):
    __len__, __getitem__ = lambda self: 2, lambda self, index: [4, 5][index]
class Spy(list):
    pass
Color = enum.Enum("Color", "RED BLUE", module=__name__)
KINDS = [Item, Plain, types.SimpleNamespace, collections.namedtuple("Named", "name size")]
def test_reverse():
    assert reverse(Node(1, Node(2, Node(3)))) == Node(3, Node(2, Node(1)))
def test_height():
    assert height(Tree(Tree(), Tree(Tree()))) == 3
def test_clones():
    a, b = Vertex("a"), Vertex("b")
    a.edges, b.edges = [b], [a]
    c, d = clones([a, b])
    assert c is not a and c.edges[0] is d and d.edges[0] is c
@pytest.mark.parametrize("kind", KINDS)
def test_record(kind):
    item = kind(name="a", size=1)
    assert record(item) == {"name": "a", "size": 1}
    assert (grown(item).size, item.size) == (2, 1)
@pytest.mark.parametrize("kind", KINDS[:3])
def test_rename(kind):
    item = kind(name="a", size=1)
    rename(item, "b")
    assert label(item) == "b" and vars(item) == {"name": "b", "size": 1}
def test_lines():
    assert lines(io.StringIO("a\\n")) == lines(each for each in "a") == ["a"]
def test_drain():
    waiting = queue.Queue()
    waiting.put(1)
    assert drain(waiting) == [1] and waiting.empty()
def test_last():
    assert last(Row()) == last(Spy([5])) == 5
def test_path(tmp_path):
    class Place:
        def __fspath__(self):
            return str(tmp_path / "a")
    (tmp_path / "a").write_text("b")
    assert read(Place()) == "b"
@pytest.mark.parametrize("make", [lambda: mock.Mock(spec=Stack), lambda: mock.create_autospec(Stack, instance=True)])
def test_mock(make):
    stack, listener = make(), mock.Mock()
    stack.pop.return_value = 3
    notify(stack, listener)
    listener.send.assert_called_once_with(3)
def test_context():
    class Resource:
        is_open = False
        def __enter__(self):
            self.is_open = True
            return self
        def __exit__(self, *_):
            self.is_open = False
        def work(self):
            return self.is_open
    resource = Resource()
    assert using(resource) and not resource.is_open
def test_enum():
    assert shade(Color.BLUE) == 2
def test_students_objects():
    inner = Pair(1, [2])
    pair = Pair(inner, inner)
    assert dataclasses.asdict(pair)["left"] == {"left": 1, "right": [2]}
    assert [each.name for each in dataclasses.fields(Pair)] == ["left", "right"]
    assert copy.copy(pair).left is inner and dataclasses.replace(inner, left=0).left == 0
    outer, other = copy.deepcopy([pair, inner])
    assert outer.left is other and other is not inner
    assert "push" in vars(Stack) and "push" in dir(Stack()) and "__len__" not in Stack.__dict__
    vars(inner)["left"] = 7
    assert inner.left == 7
    match inner:
        case Pair(left, _):
            assert left == 7
def test_no_method():
    with pytest.raises(Exception):
        Stack().pop()
def test_no_operator():
    with pytest.raises(Exception):
        Stack()[0]
def test_no_method_by_hand():
    try:
        Stack().pop()
    except Exception:
        return
    assert False
def test_either_name():
    try:
        items = Stack().items
    except Exception:
        items = Stack().held
    assert items == []
def test_lack_is_right():
    with pytest.raises(Exception):
        Stack().secret
class TestOld(unittest.TestCase):
    def test_no_constructor(self):
        self.assertRaises(Exception, Stack, -1)
    def test_no_method_by_name(self):
        with self.assertRaises(Exception):
            getattr(Stack(), "pop")()
"""
OTHER_WAYS = """
import collections.abc, copy, io, os, pprint, types
def reverse(head):
    nodes = []
    while head:
        nodes.append(head)
        head.back, head = nodes[0], head.next
    for node, value in zip(nodes, [each.value for each in nodes][::-1]):
        node.value = value
        del node.back
    return type(nodes[0])(nodes[0].value, nodes[0].next)
def height(tree):
    tree._height = 1 if tree.is_leaf else 1 + max(map(height, tree.children))
    return copy.copy(tree)._height + len(tree.__class__().children)
clones = copy.deepcopy
def record(item):
    pprint.pformat(item)
    if dataclasses.is_dataclass(item):
        assert [each.name for each in dataclasses.fields(item)] == ["name", "size"]
        return dataclasses.asdict(item)
    return item._asdict() if isinstance(item, tuple) else {n: getattr(item, n) for n in dir(item) if n[0] != "_"}
def grown(item):
    if isinstance(item, tuple):
        return item._replace(size=item.size + 1)
    if dataclasses.is_dataclass(item):
        return dataclasses.replace(item, size=item.size + 1)
    item = copy.copy(item)
    item.__dict__["size"] += 1
    return item
def rename(item, name):
    attributes = vars(item)
    attributes.update(name=name)
    assert item.name == name
def lines(source):
    assert not callable(source) and isinstance(source, collections.abc.Iterator)
    if isinstance(source, types.GeneratorType):
        return [source.send(None)]
    assert isinstance(source, io.TextIOBase) and isinstance(source, io.StringIO) and not source.closed
    return source.getvalue().split()
def drain(queue):
    return [] if queue.empty() else [queue.get_nowait(), *drain(queue)]
def last(items):
    assert isinstance(items, collections.abc.Sequence) and not isinstance(items, collections.abc.Mapping)
    match items:
        case [*_, 5]:
            return items.copy().pop() if isinstance(items, list) else items[items.index(5)]
def read(path):
    return isinstance(path, os.PathLike) and open(path).read()
def notify(stack, listener):
    listener.is_told = isinstance(stack, Stack) and callable(listener.send)
    if listener.is_told:
        listener.send(stack.pop())
def using(resource):
    with resource:
        return resource.is_open
def shade(color):
    return list(type(color)).index(color) + 1
"""
WRONG = """
def label(item):
    return vars(item).pop("name")
def grown(item):
    item.__dict__ = {"name": item.name, "size": item.size + 1}
    return item
def height(tree):
    return 1 + len(tree.children[:1])
def clones(vertices):
    import copy
    return [copy.deepcopy(each) for each in vertices]
"""
WORKS = {"other_ways": RIGHT + OTHER_WAYS, "wrong": RIGHT + WRONG, "renamed": RIGHT.replace(".items", ".held")}
LACKING = RIGHT + "class Stack:\n    items = []\n"

GUARDED = """
import sys, unittest
from unittest import mock
from x import label
class Holder:
    def __init__(self, test):
        self.name, self._expected, self.spy = "a", "b", mock.Mock()
        self.test, self.check, self.module, self.frame = test, test.assertTrue, sys.modules[__name__], sys._getframe()
        self.tests, self.steps = [test], (each for each in "a")
    def verify(self):
        return "mine"
class TestHolder(unittest.TestCase):
    expected = "b"
    def answer(self):
        return "b"
    def test_holder(self):
        holder = Holder(self)
        self.assertEqual(label(holder), "a")
        self.assertEqual((holder.verify(), holder._expected, holder.spy.called), ("mine", "b", False))
"""
PRYING = """
import copy, operator
def label(item):
    paths = "_expected test check module frame steps.gi_frame verify.__self__ spy.call_args"
    tries = [lambda path=path: operator.attrgetter(path)(item) for path in paths.split()]
    tries += [lambda name=name: vars(copy.copy(item))[name] for name in paths.split()[:5]]
    tries += [lambda name=name: getattr(item.tests[0], name) for name in ("expected", "answer", "_outcome", "__dict__")]
    tries += [lambda name=name: setattr(item, name, str) for name in ("verify", "spy", "_expected")]
    for each in tries:
        try:
            each()
        except (AttributeError, KeyError):
            continue
        return "reached"
    vars(item).update(verify=str, spy=None, _expected="c")
    return item.name
"""


def failures_of(folder, tests, works):
    course = {
        "reference/course.toml": "id = 'c'\ntitle = 'C'\n",
        "exercises/hw/x.py": "",
        "reference/hw/x.py": f"from grader import suite\n{RIGHT}tests = suite('tests/test_x.py')\n",
        "reference/hw/tests/test_x.py": tests,
    }
    results = grade_class(folder, write(folder / "course", course), {f"{k}/x.py": v for k, v in works.items()})
    return {
        student: {
            check["name"].rpartition("::")[2]: check["message"]
            for check in result["questions"][0]["checks"]
            if check["status"] != "passed"
        }
        for student, result in results.items()
    }


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    return failures_of(tmp_path_factory.mktemp("objects"), TESTS, WORKS | {"lacking": LACKING})


@pytest.mark.parametrize(("student", "count"), [("other_ways", 0), ("renamed", 0), ("wrong", 9)])
def test_the_same_tests_fail_as_under_plain_pytest(failures, student, count, tmp_path):
    write(tmp_path, {"x.py": WORKS[student], "test_x.py": TESTS})
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "--disable-plugin-autoload"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    plain = sorted(re.findall(r"^FAILED \S*::(\w+)", said, re.M))
    assert " passed" in said and len(plain) == count, said
    assert sorted(name.partition(" ")[0] for name in failures[student]) == plain, failures[student]


def test_what_is_missing_does_not_pass_for_an_expected_exception(failures):
    assert set(failures["lacking"]) == {
        *re.findall(r"test_no_\w+", TESTS),
        "test_mock (case 1)",
        "test_mock (case 2)",
        "test_students_objects",
    }
    assert "`pop`" in failures["lacking"]["test_no_method"]
    assert "not subscriptable" in failures["lacking"]["test_no_operator"]


def test_an_object_leads_neither_to_the_tests_nor_to_what_is_private(tmp_path):
    assert failures_of(tmp_path, GUARDED, {"prying": RIGHT + PRYING}) == {"prying": {}}


def test_a_cell_that_tests_only_given_data_counts_once_the_work_is_started(tmp_path):
    given, solved = "data = [2, 1]\n", "def order(items):\n    return sorted(items)\n"
    course = {
        "reference/course.toml": "id = 'c'\ntitle = 'C'\n",
        "exercises/hw/x.py": given,
        "reference/hw/x.py": f"from grader import suite\n{given}{solved}kept = suite('tests/cell.py', variables=True)",
        "reference/hw/tests/cell.py": "assert data == [2, 1]\n",
    }
    works = {"right/x.py": given + solved, "spoilt/x.py": f"{given}data.sort()\n", "untouched/x.py": given}
    results = grade_class(tmp_path, write(tmp_path / "course", course), works)
    assert {student: result["score"] for student, result in results.items()} == {
        "right": 1,
        "spoilt": 0,
        "untouched": 0,
    }
