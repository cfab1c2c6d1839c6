"""Walks the code that one answer reaches: its own, and that of the helpers and variables that it uses."""

import ast
import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from grader.guest.rules.index import ANY, bound_name, is_namespace, last_name, root_name
from grader.guest.rules.names import Library, OwnModule, Target
from grader.guest.rules.syntax import DEFINITIONS, FUNCTIONS
from grader.guest.rules.values import Values, Variables

EVALUATORS = {Library(name) for name in ("builtins.eval", "builtins.exec", "builtins.compile")}
_SHOWERS = ("str", "repr", "print", "format")  # these call `__str__` or `__repr__`
Route = tuple[str, ...]


class Visit(NamedTuple):
    node: ast.AST
    route: Route  # the names that lead here from the answer
    called_at: float  # see `Names`
    is_alone: bool = False  # its parts are not reached with it


class Reach:
    """Collects the visits of one answer, nearest first. A variable is worked out once, as its file loads."""

    def __init__(self, values: Values, is_variable: bool) -> None:
        self.values, self.names, self.index, self.is_variable = values, values.names, values.index, is_variable
        self.visits: list[Visit] = []
        self.targets: dict[Visit, list[Target]] = {}  # what each name or attribute refers to, through any imports
        self.waiting: deque[Visit] = deque()
        self.seen: set[tuple[ast.AST, float]] = set()
        self.nodes: set[ast.AST] = set()
        self.attributes: set[str] = set()  # those read so far, which may hold `ANY`
        self.members: set[ast.AST] = set()  # the methods of the classes reached
        self.methods: list[Visit] = []  # those that wait for something to read them
        self.answer_classes: list[ast.ClassDef] = []  # the answer and its ancestors, if it is a class
        self.writers: list[Visit] = []  # the places in functions that change a variable that is used

    def add_answer(self, name: str, path: str) -> bool:
        """Adds a file's answer to a question. Returns False if the file has none that can be seen."""
        targets = self.names.in_module(self.index.modules[path], name)[0]
        classes = (each for each in self.values.of(*targets) if isinstance(each, ast.ClassDef))
        self.answer_classes = [ancestor for each in classes for ancestor in self.values.lineage(each)]
        found = self.follow(targets, (name,))
        self.add_changes(name, path, math.inf, (name,))
        # An answer such as `from math import sqrt as root` is itself a use.
        stars = self.index.modules[path].binders.get("*", [])
        for node in [each for each in targets if isinstance(each, ast.alias)] or (stars[-1:] if targets else []):
            if any(isinstance(each, Library) for each in found) or len(found) > len(targets):
                self.add(node, (name,))
                self.targets[Visit(node, (name,), math.inf)] = found
        return bool(targets or self.waiting)

    def add(self, node: ast.AST, route: Route, is_alone: bool = False) -> None:
        is_top = self.is_variable and self.index.places[node].scope.function is None and not isinstance(node, FUNCTIONS)
        in_definition = is_top and isinstance(self.index.ancestors(node)[-1], DEFINITIONS)
        time = self.index.places[node].statement.number if is_top and not in_definition else self.names.called_at
        if (node, time) not in self.seen:
            self.seen.add((node, time))
            self.nodes.add(node)
            self.waiting.append(Visit(node, route, time, is_alone))

    def run(self) -> None:
        """Visits all that has been added, and all that this leads to."""
        while self.waiting:
            while self.waiting:
                self.visit(self.waiting.popleft())
            for method in self.methods:
                if any(matches(each, bound_name(method.node)) for each in self.attributes):
                    self.names.called_at = method.called_at
                    self.add(method.node, method.route)
            while self.writers and not self.waiting:
                self.add_writer(self.writers.pop())
        self.names.called_at = math.inf

    def visit(self, visit: Visit) -> None:
        node, route, self.names.called_at, _ = visit
        self.visits.append(visit)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            self.targets[visit] = self.follow_name(node.id, node, route)
        elif access := self.values.access(node):
            self.attributes |= access[1]
            self.targets[visit] = found = []
            for name in access[1]:
                for holder in access[0]:
                    if isinstance(holder, Variables):
                        for each in self.variables_like(name, holder.at):
                            found += self.follow_name(each, holder.at, route)
                    elif isinstance(holder, Library | OwnModule):
                        found += self.follow_member(holder, name, route)
        elif isinstance(node, ast.Call) and node.args and self.values.of(node.func) & EVALUATORS:
            for text in sorted(self.values.texts(node.args[0])):
                for statement in self.index.code_in(node, text):
                    self.add(statement, route)
                    self.targets[visit] = self.follow_bare_name(statement, route)
        if isinstance(node, ast.JoinedStr) or last_name(node) in _SHOWERS:
            self.attributes |= {"__str__", "__repr__"}
        for part in () if visit.is_alone else self.index.parts[node]:
            if _names_a_lambda(part) and not isinstance(node, ast.ClassDef):
                continue  # like an inner function, it is reached by its name
            if not isinstance(part, DEFINITIONS) or (part.decorator_list and not isinstance(node, ast.ClassDef)):
                self.add(part, route)
            elif isinstance(node, ast.ClassDef):
                self.add_method(part, node, (*route, part.name))

    def follow_member(self, module: Library | OwnModule, pattern: str, route: Route) -> list[Target]:
        """Follows an attribute of a module. A computed name may be any of a student's module's variables."""
        self.add_patches(pattern, route)
        found = self.follow(self.values.members({module}, pattern), route)
        for path in self.names.files_of(module) if isinstance(module, OwnModule) else ():
            for name in [each for each in self.index.modules[path].binders if matches(pattern, each)]:
                self.follow(self.names.member(module, name), route)
                self.add_changes(name, path, math.inf, route)
        return found

    def follow_bare_name(self, statement: ast.stmt, route: Route) -> list[Target]:
        """Follows the name in `eval("sorted")`, which as a statement would do nothing."""
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Name):
            return self.follow_name(statement.value.id, statement, route)
        return []

    def variables_like(self, pattern: str, node: ast.AST) -> list[str]:
        scope = self.index.places[node].scope
        known = (name for name in (*scope.binders, *scope.module.binders) if matches(pattern, name))
        return [pattern] if ANY not in pattern else list(known) if pattern.strip(ANY) else []

    def add_method(self, method: ast.stmt, owner: ast.ClassDef, route: Route) -> None:
        """Adds a method at once if the grader, Python or a library may call it, and otherwise when it is read."""
        name = bound_name(method)
        self.members.add(method)
        is_special = name.startswith("__") and name.endswith("__") and name not in ("__str__", "__repr__")
        bases = self.values.of(*(base for each in self.values.lineage(owner) for base in each.bases))
        has_library_base = any(isinstance(base, Library) for base in bases - {Library("builtins.object")})
        if is_special or has_library_base or owner in self.answer_classes:
            self.add(method, route)
        else:
            self.methods.append(Visit(method, route, self.names.called_at))

    def follow_name(self, name: str, node: ast.AST, route: Route) -> list[Target]:
        targets, scope = self.names.lookup(name, node), self.index.places[node].scope
        if scope.owner_of(name) is scope.module:
            self.add_changes(name, self.index.places[node].statement.path, self.names.time_of(node), route)
            for call in self.index.calls.get("exec", ()) if not targets else ():
                self.add_statement(call, route)
        return self.follow(targets, route)

    def follow(self, targets: list[Target], route: Route) -> list[Target]:
        """Adds the code that made these targets. Returns them, with what any imports among them lead to."""
        found = list(targets)
        for target in found:  # grows as it goes
            if isinstance(target, ast.alias):
                found += [each for each in self.names.imported(target) if each not in found]
                self.add(target, route)
            elif isinstance(target, ast.AST):
                name, (parent, scope, statement) = bound_name(target), self.index.places[target]
                onward = route if name in ("", *route[-1:]) else (*route, name)
                if isinstance(target, DEFINITIONS):
                    self.add(target, onward)
                elif name and (scope.owner_of(name).parent is None or _names_a_lambda(parent)):
                    self.add_statement(target, onward)
                if name and scope.parent is None and target not in targets:
                    self.add_changes(name, statement.path, math.inf, route)
        return found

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


def _names_a_lambda(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda) and type(node.targets[0]) is ast.Name


def matches(pattern: str, name: str) -> bool:
    """Says whether text that may hold `ANY` could be this name."""
    if ANY not in pattern:
        return pattern == name
    start, *_, end = pattern.split(ANY)
    return name.startswith(start) and name.endswith(end)
