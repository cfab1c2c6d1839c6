"""Keeps the code that is waiting to be visited, and finds the statements behind a variable of a file."""

import ast
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from grader.guest.rules.index import ANY, bound_name, is_namespace, last_name, root_name
from grader.guest.rules.syntax import DEFINITIONS, FUNCTIONS
from grader.guest.rules.values import Values

Route = tuple[str, ...]


class Visit(NamedTuple):
    """One node that an answer reaches."""

    node: ast.AST
    route: Route  # the names that lead here from the answer
    called_at: float  # see `Names.called_at`
    is_alone: bool = False  # its parts are not reached with it


class Agenda:
    """Takes each node once. If the answer is a variable, a function is taken once for each statement that calls it."""

    def __init__(self, values: Values, is_variable: bool) -> None:
        self.values, self.names, self.index, self.is_variable = values, values.names, values.index, is_variable
        self.waiting: deque[Visit] = deque()
        self.seen: set[tuple[ast.AST, float, bool]] = set()
        self.nodes: set[ast.AST] = set()
        self.writers: list[Visit] = []  # the places in functions that change a variable that is used

    def add(self, node: ast.AST, route: Route, is_alone: bool = False) -> None:
        is_top = self.is_variable and self.index.places[node].scope.function is None and not isinstance(node, FUNCTIONS)
        in_definition = is_top and isinstance(self.index.ancestors(node)[-1], DEFINITIONS)
        time = self.index.places[node].statement.number if is_top and not in_definition else self.names.called_at
        if (node, time, is_alone) not in self.seen:
            self.seen.add((node, time, is_alone))
            self.nodes.add(node)
            self.waiting.append(Visit(node, route, time, is_alone))

    def add_changes(self, name: str, path: str, time: float, route: Route) -> None:
        """Adds the statements that have changed a file's variable by some time, without binding it afresh."""
        module, onward = self.index.modules[path], route if name in route[-1:] else (*route, name)
        current = [each for each in self.names.in_module(module, name, time)[0] if isinstance(each, ast.AST)]
        since = min((self.index.places[each].statement.number for each in current), default=0)
        is_import = any(isinstance(each, ast.alias) for each in current)  # so `np.sort(x)` changes no variable
        changes = self.index.changes.get(name, [])
        self.names.spend(len(changes))
        for node in (each for each in changes if bound_name(each) or not is_import):
            _, scope, statement = self.index.places[node]
            if scope.owner_of(name) is module and scope.function:
                self.writers.append(Visit(node, onward, self.names.called_at))
            elif scope.owner_of(name) is module and since <= statement.number <= time:
                self.add_statement(node, onward)
        self.add_patches(name, onward)

    def add_patches(self, name: str, route: Route) -> None:
        """Adds statements such as `globals()["name"] = ...` and `module.name = ...`."""
        for node in (*self.index.stores.get(name, ()), *self.index.stores.get(ANY, ())):
            _, scope, _ = self.index.places[node]
            holder = node.args[0] if isinstance(node, ast.Call) and last_name(node.func) == "setattr" else node
            is_import = any(isinstance(each, ast.alias) for each in scope.module.binders.get(root_name(holder), ()))
            if not (is_import or any(map(is_namespace, ast.walk(holder)))):
                continue
            if scope.function:
                self.writers.append(Visit(node, route, self.names.called_at))
            else:
                self.add_statement(node, route)

    def add_writer(self, visit: Visit) -> None:
        """Adds a change that a function makes as the file loads, and the calls that hand it what to store."""
        top, self.names.called_at = self.index.ancestors(visit.node)[-1], visit.called_at
        if top in self.nodes or bound_name(top) in self.names.questions:
            return
        calls = [
            each for each in self.index.calls.get(bound_name(top), ()) if not self.index.places[each].scope.function
        ]
        if calls and self.add_statement(visit.node, visit.route):
            for call in calls:
                self.add(call, visit.route, is_alone=isinstance(call, ast.Call))
                for argument in self.index.parts[call][1:] if isinstance(call, ast.Call) else ():
                    self.add(argument, visit.route)

    def add_statement(self, node: ast.AST, route: Route) -> bool:
        """Adds the statement that binds or changes a variable, and the heads of the loops and branches around it.

        For a function, one that stores a constant is left out: it holds no code, and tests reset counters so.
        """
        statement = self.index.statement_around(node)
        if not self.is_variable and isinstance(getattr(statement, "value", None), ast.Constant):
            return False
        for part in self.parts_behind(statement, node):
            self.add(part, route, is_alone=isinstance(part, ast.stmt))
        return True

    def parts_behind(self, statement: ast.stmt, node: ast.AST) -> Iterator[ast.AST]:
        match statement:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if node in names and len(names) == len(values):
                yield values[names.index(node)]
                return
        for around in self.index.ancestors(statement):
            if isinstance(around, DEFINITIONS):
                return
            if isinstance(around, ast.stmt):
                yield around
                inner = (ast.stmt, ast.ExceptHandler, ast.match_case)
                yield from (part for part in self.index.parts[around] if not isinstance(part, inner))
