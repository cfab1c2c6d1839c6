"""Walks the code that one answer reaches: its own, and that of the helpers and variables that it uses."""

import ast
import math

from grader.guest.rules.agenda import Agenda, Route, Visit
from grader.guest.rules.index import ANY, bound_name, last_name
from grader.guest.rules.names import MAX_STEPS, Library, OwnModule, Target
from grader.guest.rules.syntax import DEFINITIONS
from grader.guest.rules.values import Values, Variables

MAX_EVALUATED = 200  # texts for one answer
EVALUATORS = {Library(name) for name in ("builtins.eval", "builtins.exec", "builtins.compile")}
_FORMATTERS = ("str", "repr", "print", "format")  # these call `__str__` or `__repr__`


class Reach(Agenda):
    """Collects the visits of one answer, nearest first. A variable is worked out once, as its file loads."""

    def __init__(self, values: Values, is_variable: bool) -> None:
        super().__init__(values, is_variable)
        self.visits: list[Visit] = []
        self.targets: dict[Visit, list[Target]] = {}  # what each name or attribute refers to, through any imports
        self.attributes: set[str] = set()  # those read so far, which may hold `ANY`
        self.members: set[ast.AST] = set()  # the methods of the classes reached
        self.methods: list[Visit] = []  # those that wait for something to read them
        self.answer_classes: list[ast.ClassDef] = []  # the answer and its ancestors, if it is a class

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
                self.names.spend(MAX_STEPS // MAX_EVALUATED)  # text may evaluate itself
                for statement in self.index.code_in(node, text):
                    self.add(statement, route)
                    self.targets[visit] = self.follow_bare_name(statement, route)
        if isinstance(node, ast.JoinedStr) or last_name(node) in _FORMATTERS:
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


def _names_a_lambda(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda) and type(node.targets[0]) is ast.Name


def matches(pattern: str, name: str) -> bool:
    """Says whether text that may hold `ANY` could be this name."""
    if ANY not in pattern:
        return pattern == name
    start, *_, end = pattern.split(ANY)
    return name.startswith(start) and name.endswith(end)
