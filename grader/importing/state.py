"""Works out, from a notebook's solution, which of its variables a test cell changes for the cells below."""

import ast
from collections.abc import Iterable, Sequence

from grader.course.syntax import DEFINITIONS
from grader.guest.aliases import closure
from grader.guest.effects import CHANGE_AN_ARGUMENT, READ_ONLY_METHODS
from grader.guest.usage import FUNCTIONS, Access, defaults_of
from grader.importing.scopes import bound_names, free_names

# The methods of Python's own types that change their object, and whose result a test may use.
_TAKING = ("pop", "popitem", "popleft", "setdefault", "send", "read", "readline", "readlines")


class State:
    """Knows what each top-level name of a notebook uses, and what a call of it may change."""

    def __init__(self, solution: Iterable[ast.stmt], tests: Iterable[ast.stmt]) -> None:
        body = [node for node in solution if not isinstance(node, ast.Import | ast.ImportFrom)]
        definitions = [node for node in body if isinstance(node, DEFINITIONS)]
        self.definitions = {node.name for node in definitions}
        self.classes = {node.name for node in definitions if isinstance(node, ast.ClassDef)}
        self.variables = set[str]().union(*map(bound_names, body), *map(_declared, body)) - self.definitions
        tests = [node for node in tests if not isinstance(node, ast.Import | ast.ImportFrom)]
        steps = [node for node in tests if not isinstance(node, DEFINITIONS)]
        self.made = set[str]().union(*map(bound_names, steps)) - self.definitions  # the variables that tests bind
        self.changeable = set[str]().union(*(bound_names(node) for node in steps if not _is_immutable(node)))
        self.read = (self.variables | self.made) & set[str]().union(*map(_globals_in, definitions))
        self.variables |= self.read
        methods = [each for node in definitions for each in node.body if isinstance(each, FUNCTIONS)]
        # `changed_directly` reads this set, so it starts as every method, and is then narrowed to those that change.
        self.changing_methods = {*_TAKING, *(each.name for each in methods)}
        self.changing_methods = {*_TAKING, *(each.name for each in methods if self.changed_directly(each))}
        self.uses: dict[str, set[str]] = {}
        self.changes: dict[str, set[str]] = {}  # this and the next two are about functions and classes
        self.resets: dict[str, set[str]] = {}
        self.changing_arguments: set[str] = set()
        for node in (*body, *tests):
            for name in bound_names(node):
                self.uses.setdefault(name, set()).update(_globals_in(node))
            if isinstance(node, DEFINITIONS):
                self.add_definition(node)

    def add_definition(self, node: ast.FunctionDef | ast.ClassDef) -> None:
        changed, shared = self.changed_directly(node), _globals_in(node) & self.variables
        self.changes[node.name] = (changed & shared) | _declared(node)
        if node.name in self.definitions and _has_state(node, changed):
            self.changes[node.name].add(node.name)
        self.resets[node.name] = _reset_directly(node) & shared
        if (changed - {"self", "cls"}) & {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}:
            self.changing_arguments.add(node.name)

    def reached(self, names: Iterable[str]) -> set[str]:
        """Returns some names, with all that they use."""
        return closure(names, self.uses)

    def changed_directly(self, node: ast.stmt) -> set[str]:
        """Returns the variables, local ones too, whose objects some code changes in its own lines."""
        access = Access([node])
        alone = [part.value for part in ast.walk(node) if isinstance(part, ast.Expr)]
        changed = set(access.assigns)
        for call in access.calls:
            name = call.path[-1]
            if name in self.changing_methods or (call.node in alone and name not in READ_ONLY_METHODS):
                changed |= call.receiver
            if name in CHANGE_AN_ARGUMENT:
                changed = changed.union(*call.arguments.values())
        return changed | {other for name, other in access.aliases if name in changed}

    def may_change(self, node: ast.stmt) -> set[str]:
        """Returns the tests' variables that a statement changes, calls a method of, or hands to the student's code."""
        if isinstance(node, DEFINITIONS):
            return set()
        touched = self.changed_directly(node)
        for call in Access([node]).calls:
            if len(call.path) > 1 and call.path[-1] in READ_ONLY_METHODS and call.path[-1] not in self.changing_methods:
                continue
            touched |= call.receiver or set(call.path[:1])  # a variable that is called may be a closure
            if self.reached(call.path[:1]) & (self.definitions | self.variables):
                touched = touched.union(*call.arguments.values())
        return touched & self.made & self.changeable

    def changed_for(self, node: ast.stmt, later: Sequence[set[str]]) -> set[str]:
        """Returns what a test's statement may change that matters below. `later` has the names in each later cell."""
        if isinstance(node, DEFINITIONS):
            return set()
        changed = self.changed_directly(node) | (bound_names(node) & self.read)
        # A cell that only looks at variables may be there to see that an answer has left its argument alone.
        watched = set[str]().union(*(names for names in later if names.isdisjoint(self.definitions)))
        for call in Access([node]).calls:
            given, called = set[str]().union(*call.arguments.values()), self.reached(call.path[:1])
            changed = changed.union(*(self.changes.get(name, ()) for name in called | self.reached(given)))
            if called & self.definitions:
                changed |= self.variables & (given if called & self.changing_arguments else given & watched)
            if len(call.path) == 1:  # a variable that is called may be a closure
                changed |= self.variables & set(call.path)
        return changed & (self.variables | self.definitions) & self.reached(set[str]().union(*later))

    def reset_by(self, body: Iterable[ast.stmt]) -> set[str]:
        """Returns the names that some statements start afresh, whatever they held."""
        reset: set[str] = set()
        for node in body:
            if isinstance(node, DEFINITIONS):
                reset.add(node.name)
            else:
                called = self.reached(call.path[0] for call in Access([node]).calls)
                reset = reset.union(_reset_directly(node), *(self.resets.get(name, ()) for name in called))
        return reset


def _declared(node: ast.stmt) -> set[str]:
    return {name for part in ast.walk(node) if isinstance(part, ast.Global) for name in part.names}


def _is_immutable(node: ast.stmt) -> bool:
    """Says whether a statement only assigns numbers, text and tuples of them."""
    plain = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.unaryop, ast.BinOp, ast.operator, ast.Load)
    return isinstance(node, ast.Assign) and all(isinstance(part, plain) for part in ast.walk(node.value))


def _globals_in(node: ast.stmt) -> set[str]:
    return free_names([node]) | _declared(node)


def _has_state(node: ast.FunctionDef | ast.ClassDef, changed: set[str]) -> bool:
    """Says whether a definition may keep something between calls: in an attribute, a default or a decorator."""
    if isinstance(node, ast.ClassDef):
        has_variables = any(isinstance(each, ast.Assign) for each in node.body)
        return bool(changed & {node.name, "cls"} or (has_variables and changed))
    return bool(node.decorator_list or changed & {node.name, *(each.arg for each, _ in defaults_of(node.args))})


def _reset_directly(node: ast.stmt) -> set[str]:
    assignments = (part for part in ast.walk(node) if isinstance(part, ast.Assign))
    cleared = {call.path[0] for call in Access([node]).calls if call.path[1:] == ("clear",)}
    return cleared.union(*(bound_names(each) - free_names([each]) for each in assignments))
