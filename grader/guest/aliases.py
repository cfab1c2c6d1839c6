"""Finds the names that may share an object, so that a change through one counts for all of them."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from typing import TypeVar

from grader.guest import effects
from grader.guest.usage import FUNCTIONS, Access, CallSite, Usage

T = TypeVar("T")
Edges = dict[str, set[str]]
FunctionSite = tuple[ast.FunctionDef | ast.AsyncFunctionDef, Usage]  # a function, and the statement that holds it
_ELSEWHERE = "global "  # marks a module's variable that a call gave, since the caller may have a local one of that name
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
MAX_CALL_DEPTH = 20  # past which a function is taken to change and to return its arguments


def closure(start: Iterable[T], edges: Mapping[T, Collection[T]], ends: Container[T] = ()) -> set[T]:
    """Returns these nodes of a graph, and all that can be reached from them without going through one of the `ends`."""
    reached = set(start)
    waiting = list(reached)
    while waiting:
        for node in edges.get(waiting.pop(), ()):
            if node not in reached:
                reached.add(node)
                if node not in ends:
                    waiting.append(node)
    return reached


def module_names(names: Iterable[str], usage: Usage) -> set[str]:
    """Returns the module's variables among the names that a statement links."""
    return {name.removeprefix(_ELSEWHERE) for name in names if name in usage.globals or name.startswith(_ELSEWHERE)}


class Aliasing:
    """Links the names of one file. `fixed` holds those whose objects cannot change, which need no links."""

    def __init__(
        self,
        binders: Mapping[str, list[Usage]],
        methods: Mapping[str, list[FunctionSite]],
        fixed: set[str],
    ) -> None:
        self.binders, self.methods = binders, methods
        self.unlinked = fixed | (vars(builtins).keys() - binders.keys())
        self.edges: dict[Access, Edges] = {}
        self.depth = 0

    def shared(self, access: Access, names: Iterable[str]) -> set[str]:
        """Returns these names, and all that some code links them to."""
        return closure(names, self.within(access))

    def within(self, access: Access) -> Edges:
        """Links the names in some code, local ones too, in both directions."""
        if access not in self.edges:
            edges: Edges = defaultdict(set)
            self.edges[access] = edges  # stored first, for a function that calls itself
            self.link(edges, access.aliases)
            self.depth += 1
            for call in access.calls:
                self.link(edges, self.made_by(call))
            self.depth -= 1
        return self.edges[access]

    def between_globals(self, usages: Iterable[Usage]) -> Edges:
        """Links the module's names, where they may be linked through local ones too."""
        edges: Edges = defaultdict(set)
        for usage in usages:
            for access in (usage.now, usage.later):
                local = self.within(access)
                waiting = set(local)
                while waiting:
                    group = closure([waiting.pop()], local)
                    waiting -= group
                    names = sorted(module_names(group, usage) - self.unlinked)
                    self.link(edges, ((names[0], name) for name in names[1:]))
        return edges

    def link(self, edges: Edges, pairs: Iterable[tuple[str, str]]) -> None:
        for one, other in pairs:
            if other not in self.unlinked:
                edges[one].add(other)
                edges[other].add(one)

    def made_by(self, call: CallSite) -> list[tuple[str, str]]:
        """Returns the links that a call may make: from its result to what it was given, or to a module's variable."""
        name, arguments = call.path[-1], [each for names in call.arguments.values() for each in names]
        is_method = len(call.path) > 1
        own = [usage for _, usage in self.methods.get(name, ())] if is_method else self.binders.get(name, [])
        own = [usage for usage in own if not usage.statement.is_import]
        if not own:
            root = call.path[0]  # a library's name is among the unlinked ones
            is_from_own_file = root not in self.unlinked and any(each.imports for each in self.binders.get(root, ()))
            passes_on = is_from_own_file or name in effects.PASS_ON_OBJECTS or name[:1].isupper()  # such as a class
            passes_on = passes_on or effects.avoids_copy(call.node)
            return [(call.result, each) for each in (*arguments, *call.receiver) if passes_on]
        pairs = [(holder, each) for holder in call.receiver for each in arguments]
        for usage in own:
            returned, has_arguments = self.returned_by(usage)
            pairs += [(call.result, _ELSEWHERE + each) for each in returned]
            pairs += [(call.result, each) for each in (*arguments, *call.receiver) if has_arguments]
        return pairs

    def returned_by(self, usage: Usage) -> tuple[set[str], bool]:
        """Returns the module's variables that a definition's result may hold, and whether it may hold an argument."""
        if self.depth > MAX_CALL_DEPTH:
            return set(), True
        node, edges = usage.statement.node, self.within(usage.later)
        keeps_its_frame = usage.later.defines_code or usage.later.yields
        if isinstance(node, FUNCTIONS) and not node.decorator_list and not keeps_its_frame:
            reached = closure(usage.later.returns, edges)
            has_arguments = any(isinstance(each, ast.arg) and each.arg in reached for each in ast.walk(node.args))
        else:  # an object, a closure, a generator or a wrapper may keep anything that its code links
            reached, has_arguments = usage.later.returns | edges.keys(), True
        # An instance leads to its class's variables, and a returned argument may be a default that the function keeps.
        has_variables = isinstance(node, ast.ClassDef) and any(isinstance(each, _ASSIGNMENTS) for each in node.body)
        itself = usage.binds if has_variables or (has_arguments and isinstance(node, FUNCTIONS)) else set()
        return (module_names(reached, usage) | itself) - self.unlinked, has_arguments
