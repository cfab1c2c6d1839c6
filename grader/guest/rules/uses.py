"""Lists what the code that an answer reaches uses, in the terms that rules are written in."""

import ast
from collections.abc import Collection, Iterator
from typing import NamedTuple

from grader.guest.rules.agenda import Visit
from grader.guest.rules.index import ANY, bound_name
from grader.guest.rules.names import Library, OwnModule, Target
from grader.guest.rules.reach import EVALUATORS, Reach, matches
from grader.guest.rules.syntax import constructs_of, operator_named
from grader.guest.rules.values import Other, Value, Variables, class_of, is_module
from grader.model.packages import module_name
from grader.model.rules import Kind, Rule

_SAME_AS = {"builtins.slice": "slice", "builtins.__import__": "import", "importlib.import_module": "import"}


class Use(NamedTuple):
    """One thing that some code uses, and that a rule could name."""

    kind: Kind | None  # None: code that is put together as the answer runs, and could use anything
    name: str  # it may hold `ANY`
    may_be_own: bool = False  # a method of one of the student's classes has this name too

    @property
    def is_unclear(self) -> bool:
        return ANY in self.name

    def fits(self, rule: Rule) -> bool:
        """Says whether this use meets a required rule, or breaks a forbidding one."""
        if (self.is_unclear if rule.is_required else self.may_be_own) or self.kind not in (None, rule.kind):
            return False
        if matches(self.name, rule.name) or self.name.startswith(f"{rule.name}."):
            return True
        # One function or module can have several names, as `statistics.sqrt` is `math.sqrt`.
        wanted = Library(rule.name).value if rule.kind == "library" and not self.is_unclear else None
        return (
            (callable(wanted) or is_module(Library(rule.name)))
            and wanted is not None
            and (Library(self.name).value is wanted)
        )


class Uses:
    """Lists the uses at each place that an answer reaches.

    `support` has the paths of the course's support modules, and `provided` the nodes of all the course's own code.
    """

    def __init__(self, reach: Reach, support: Collection[str], provided: Collection[ast.AST]) -> None:
        self.reach, self.values, self.index = reach, reach.values, reach.index
        self.support, self.provided = support, provided
        self.own_methods = {bound_name(each) for each in reach.members if each not in provided}

    def at(self, visit: Visit) -> Iterator[Use]:
        """Yields what one node uses."""
        node, self.reach.names.called_at = visit.node, visit.called_at
        parent = self.index.places[node].parent
        if not isinstance(parent, ast.FormattedValue) or node is not parent.format_spec:
            yield from (Use("construct", name) for name in constructs_of(node))
        if isinstance(node, ast.alias):
            yield Use("construct", "import")
        if not self.only_tests_type(node):
            for target in self.reach.targets.get(visit, ()):
                yield from self.of_target(target)
        if access := self.values.access(node):
            for name in access[1]:
                yield from self.of_attribute(access[0], name)
        elif isinstance(node, ast.Call | ast.Subscript):
            modules = (each for each in self.values.of(node) if isinstance(each, Library) and each.is_module)
            yield from (Use("library", each.name) for each in modules)
        if isinstance(node, ast.Call) and node.args and self.values.of(node.func) & EVALUATORS:
            given = self.values.of(node.args[0])
            if not given or any(ANY in each for each in given if isinstance(each, str)):
                yield Use(None, ANY)

    def only_tests_type(self, node: ast.AST) -> bool:
        """Says whether a name is only the type in `isinstance(x, int)` or `type(x) == int`."""
        parent = self.index.places[node].parent
        if isinstance(parent, ast.Tuple):
            node, parent = parent, self.index.places[parent].parent
        match parent:
            case ast.Call(ast.Name("isinstance"), [_, kind]) | ast.Compare(ast.Call(ast.Name("type")), _, [kind]):
                return node is kind
        return False

    def of_target(self, target: Target) -> Iterator[Use]:
        if isinstance(target, Library):
            yield Use("library", target.name)
            module, _, name = target.name.rpartition(".")
            if construct := operator_named(name) if module in ("operator", "_operator") else _SAME_AS.get(target.name):
                yield Use("construct", construct)
        elif isinstance(target, OwnModule):
            yield Use("support", target.name)
        elif not isinstance(target, ast.alias) and self.index.places[target].scope.parent is None:
            path, name = self.index.places[target].statement.path, bound_name(target)
            yield Use("support", f"{module_name(path)}.{name}") if path in self.support else Use("exercise", name)

    def of_attribute(self, holders: set[Value], name: str) -> Iterator[Use]:
        for holder in holders if ANY in name else ():
            if isinstance(holder, Library):
                yield Use("library", f"{holder.name}.{name}")
            elif isinstance(holder, Variables):
                yield Use("exercise", name)
        objects: list[Value] = [each for each in holders if not is_module(each) and not isinstance(each, Variables)]
        if objects or not holders:
            yield Use("method", name, may_be_own := self.may_be_own(objects, name))
            if name.startswith("__") and operator_named(name) and not may_be_own:
                yield Use("construct", operator_named(name))

    def may_be_own(self, holders: list[Value], name: str) -> bool:
        """Says whether an attribute could be one that the student wrote. A doubt counts in their favour."""
        for holder in filter(class_of, holders):
            members = (each for each in self.values.members({holder}, name) if isinstance(each, ast.AST))
            if ANY in name or any(each not in self.provided for each in members):
                return True
        if Other.GIVEN in holders and len(holders) == 1:  # a check may hand it an object of a class that is an answer
            classes = (each for key in self.reach.names.questions for each in self.classes_named(key))
            return any(name in self.index.scopes[each].binders for each in classes)
        is_stored = any(each in self.reach.nodes for each in self.index.stores.get(name, ()))
        return not holders and (name in self.own_methods or is_stored)

    def classes_named(self, name: str) -> list[ast.ClassDef]:
        binders = (each for module in self.index.modules.values() for each in module.binders.get(name, ()))
        return [each for each in binders if isinstance(each, ast.ClassDef)]
