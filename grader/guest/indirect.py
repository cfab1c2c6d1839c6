"""Finds what a statement reaches without naming it: through code in a string, a test runner, or a search of globals.

What is found is added to the statement's usage, so the graph treats it as if it had been written out.
"""

import ast
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from grader.guest.recovery import UNPARSABLE
from grader.guest.usage import INTROSPECTIVE, Access, CallSite, Usage

if TYPE_CHECKING:
    from grader.guest.graph import FileGraph

_PROFILERS = ("cProfile", "profile")
# With one of these libraries, a file's strings may change its variables.
RUN_STRINGS = frozenset({*_PROFILERS, "doctest"})
_RUNNERS = RUN_STRINGS | {"timeit", "unittest"}
_FIND_TESTS = ("main", "loadTestsFromModule", "loadTestsFromName", "loadTestsFromNames")
_LIST_OWN_SCOPE = ("dir", "locals", "vars")  # in a function, these list only its own variables
_READ_A_MAPPING = ("copy", "dict", "get", "items", "keys", "len", "list", "print", "sorted", "tuple", "values")
_EXAMPLE_LINE = re.compile(r"^\s*(?:>>>|\.\.\.) (.*)", re.M)


def add_indirect_uses(graph: "FileGraph") -> None:
    """Adds to each usage in a file what it reaches indirectly."""
    has_runner = any(path[0] in _RUNNERS for path in (*graph.libraries.values(), *graph.starred))
    for usage in graph.usages:
        if has_runner or not INTROSPECTIVE.isdisjoint(usage.globals):
            for access in {usage.now, usage.later}:
                for call in list(access.calls):
                    _Reach(graph, usage, access).add_call(call)


class _Reach:
    """Adds to one part of a statement: what it does at once, or what its functions do later."""

    def __init__(self, graph: "FileGraph", usage: Usage, access: Access) -> None:
        self.graph, self.usage, self.access = graph, usage, access

    def add_call(self, call: CallSite) -> None:
        match self.graph.library_path(call.path, self.usage):
            case ("unittest", *_, name) if name in _FIND_TESTS:
                tests = (sites for method, sites in self.graph.methods.items() if method.startswith("test"))
                self.add_reads({"setUpModule", "tearDownModule"}.union(*(u.binds for some in tests for _, u in some)))
            case ("doctest", *_):
                for other in (other for other in self.graph.usages if ">>>" in other.statement.text):
                    self.add_reads(other.binds)
                    self.add_code("\n".join(_EXAMPLE_LINE.findall(other.statement.text)), may_bind=False)
            case ("timeit", *_) | ("builtins", "eval"):
                self.add_strings(call, may_bind=False)
            case ("cProfile" | "profile", *_, "run" | "runctx") | ("builtins", "exec"):
                self.add_strings(call, may_bind=True)
            case ("builtins", name) if not call.arguments:
                if name == "globals" or (name in _LIST_OWN_SCOPE and self.access is self.usage.now):
                    self.add_search(call)

    def add_reads(self, names: set[str]) -> None:
        self.access.reads |= names
        self.usage.globals |= names

    def add_strings(self, call: CallSite, may_bind: bool) -> None:
        """Adds the code that a call is given. Of a string that is built as it runs, only some words are known."""
        for given in (*call.node.args, *(keyword.value for keyword in call.node.keywords)):
            if isinstance(given, ast.Constant) and isinstance(given.value, str):
                self.add_code(given.value, may_bind)
            elif isinstance(given, ast.JoinedStr | ast.BinOp):
                self.add_reads(self.names_like(Access([given]).texts))

    def add_code(self, text: str, may_bind: bool) -> None:
        with suppress(*UNPARSABLE):
            for node in ast.walk(ast.parse(text.strip())):
                self.access.note(node)
                if isinstance(node, ast.Name):
                    self.usage.globals.add(node.id)
                    if may_bind and not isinstance(node.ctx, ast.Load):
                        self.usage.declared.add(node.id)
                        self.access.assigns.add(node.id)

    def add_search(self, call: CallSite) -> None:
        """Adds what a call such as `globals()` may lead to: the names that the strings around it hint at, or all."""
        nodes = ast.walk(self.usage.statement.node or call.node)
        found = self.names_like(self.access.texts) or set(self.graph.binders)
        match next((each for each in nodes if call.node in ast.iter_child_nodes(each)), None):
            case ast.Compare():  # as in `"x" in globals()`. A name in a string is already known to be read
                return
            case ast.Call() | ast.keyword() if self.calls_a_runner():  # it is the scope for code in a string
                return
            case ast.Subscript(_, key, context):
                found = found & {key.value} if isinstance(key, ast.Constant) else found
                may_bind = not isinstance(context, ast.Load)
            case ast.Attribute(attr=name) | ast.Call(ast.Name(name)):
                may_bind = name not in _READ_A_MAPPING
            case around:
                may_bind = not isinstance(around, ast.For | ast.comprehension)
        self.add_reads(found)
        self.graph.searched.setdefault(self.access, set()).update(found)
        if may_bind and call.path != ("dir",):
            self.graph.bind_anything.add(self.access)

    def calls_a_runner(self) -> bool:
        paths = (self.graph.library_path(call.path, self.usage) for call in self.access.calls)
        return any(path and path[0] in _RUNNERS for path in paths)

    def names_like(self, texts: list[str]) -> set[str]:
        """Returns the file's names that start or end with a word of these strings, as `test_a` does with "test_"."""
        words = tuple(word for word in re.findall(r"\w+", " ".join(texts)) if word.strip("_"))
        return {name for name in self.graph.binders if name.startswith(words) or name.endswith(words)}
