"""Finds what a name refers to: the nodes that bound it, one of the submission's files, or something in a library."""

import ast
import math
import sys
from bisect import bisect_right
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType

from grader.guest.graph import BUILTIN_NAMES
from grader.guest.rules.index import Index, Scope
from grader.guest.rules.syntax import is_unwritten
from grader.guest.statements import Import, Role, Statement

MAX_STEPS = 1_000_000  # bindings looked at for one answer; a count, so that every machine gives up alike


class TooTangled(Exception):
    """An answer's code is too large to follow."""


@dataclass(frozen=True)
class Library:
    """Something built in or from a library, by its dotted name."""

    name: str

    @property
    def value(self) -> object:
        """Returns the thing itself if its library is imported, and otherwise None."""
        top, *rest = self.name.split(".")
        value: object = sys.modules.get(top)
        with suppress(Exception):  # a library may compute its attributes
            for part in rest:
                value = getattr(value, part)
            return value
        return sys.modules.get(self.name)

    @property
    def is_module(self) -> bool:
        return "." not in self.name or isinstance(self.value, ModuleType)


@dataclass(frozen=True)
class OwnModule:
    """One of the submission's files or folders, as the file `importer` names it."""

    name: str
    importer: str


Target = ast.AST | Library | OwnModule


class Names:
    """Looks names up as the loader leaves them. `hidden` has the rebindings that earlier functions may not see."""

    def __init__(self, index: Index, questions: Collection[str], hidden: Collection[tuple[Statement, str]]) -> None:
        self.index, self.program, self.questions, self.hidden = index, index.program, questions, hidden
        self.called_at = math.inf  # the number of the statement during which functions are taken to run
        self.steps = 0
        self.sorted_binders: dict[tuple[Scope, str, int], list[ast.AST]] = {}
        self.entered: set[str] = set()  # the files being searched, since two may import all of each other

    def lookup(self, name: str, node: ast.AST) -> list[Target]:
        """Returns all that a name may refer to where a node stands."""
        parent, scope, _ = self.index.places[node]
        owner = scope.owner_of(name)
        if isinstance(owner.node, ast.ClassDef):  # until a class's body binds a name, it sees the one outside
            own = self.index.statement_around(node)
            earlier = [each for each in owner.binders[name] if self.index.statement_around(each).lineno < own.lineno]
            return [*earlier] or self.lookup(name, owner.node)
        if owner.parent:
            self.spend(len(owner.binders[name]))
            return [*owner.binders[name]]
        earlier = self.assigned_above(name, node) if name in scope.declared else []
        plain = [each for each in getattr(scope.node, "body", ()) if isinstance(each, ast.Assign)] if earlier else []
        if any(self.index.places[each].parent in plain for each in earlier):  # what it held before is gone
            return [*earlier]
        found, is_bound = self.in_module(owner, name, self.time_of(node))
        # A variable that only a loop or a branch assigns is still the student's own, unless it is called.
        is_called = isinstance(parent, ast.Call) and parent.func is node
        is_variable = not is_called and any(self.is_assigned(each, name) for each in (*found, *earlier))
        if name == "__builtins__":
            return [Library("builtins")]
        return found if is_bound or is_variable or name not in BUILTIN_NAMES else [*found, Library(f"builtins.{name}")]

    def assigned_above(self, name: str, node: ast.AST) -> list[ast.AST]:
        """Returns where a function has bound a `global` name, in statements before the one that holds a node."""
        scope, line = self.index.places[node].scope, self.index.statement_around(node).lineno
        own = (each for each in scope.module.binders[name] if self.index.places[each].scope is scope)
        return [each for each in own if self.index.statement_around(each).lineno < line]

    def is_assigned(self, target: Target, name: str) -> bool:
        is_store = isinstance(target, ast.Name) and isinstance(target.ctx, ast.Store)
        return (
            isinstance(target, ast.AST) and is_store and (self.index.places[target].statement, name) not in self.hidden
        )

    def time_of(self, node: ast.AST) -> float:
        """Returns the number of the top-level statement during which a node runs."""
        _, scope, statement = self.index.places[node]
        if scope.function is None:
            return statement.number
        is_same_file = self.called_at < math.inf and self.program.statements[int(self.called_at)].path == statement.path
        return self.called_at if is_same_file else math.inf

    def in_module(self, module: Scope, name: str, time: float = math.inf) -> tuple[list[Target], bool]:
        """Returns what a file's variable may be at some time, and whether it is surely bound then."""
        places, found = self.index.places, list[Target]()
        binders = self.top_binders(module, name)
        for position in reversed(range(bisect_right(binders, time, key=self.number_of))):
            self.spend(1)
            statement = places[node := binders[position]].statement
            is_sure = self.is_unconditional(node) and (statement, name) not in self.hidden
            if statement.number == time and is_sure:
                continue
            if isinstance(node, ast.alias) and node.name == "*":
                starred = self.starred(node, name)
                found += starred
                is_sure &= bool(starred)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
                if is_sure:
                    return found, False
            else:
                found.append(node)
            is_stub = name in self.questions and is_unwritten(self.index.statement_around(node))
            if is_sure and not is_stub and not (name in self.questions and statement.in_broken_cell):
                return found, True
        return found, False

    def top_binders(self, module: Scope, name: str) -> list[ast.AST]:
        """Returns the nodes outside functions that may bind a file's variable, in the order that they run."""
        if (key := (module, name, len(self.index.evaluated))) not in self.sorted_binders:  # `exec` can add some
            binders = (*module.binders.get(name, ()), *module.binders.get("*", ()))
            at_top = (each for each in binders if self.index.places[each].scope.function is None)
            self.sorted_binders[key] = sorted(at_top, key=self.number_of)
        return self.sorted_binders[key]

    def number_of(self, node: ast.AST) -> int:
        return self.index.places[node].statement.number

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooTangled

    def is_unconditional(self, node: ast.AST) -> bool:
        """Says whether a top-level statement binds a name afresh whenever it runs."""
        statement, around = self.index.places[node].statement, self.index.statement_around(node)
        is_walrus = isinstance(self.index.places[node].parent, ast.NamedExpr)
        is_plain = around is statement.node and not isinstance(around, ast.For | ast.AugAssign | ast.Try | ast.Match)
        return is_plain and not is_walrus and statement.role is Role.ORDINARY

    def starred(self, alias: ast.alias, name: str) -> list[Target]:
        """Returns what an `import *` binds to a name."""
        module = self.source_of(alias)
        if isinstance(module, OwnModule):
            return self.member(module, name)
        value = module.value
        is_exported = name in getattr(value, "__all__", dir(value)) if value else name not in BUILTIN_NAMES
        return self.member(module, name) if is_exported else []

    def source_of(self, alias: ast.alias) -> Library | OwnModule:
        """Returns the module that an import binds, or takes a name from."""
        parent, _, statement = self.index.places[alias]
        if isinstance(parent, ast.ImportFrom):
            return self.module(parent.module or "", statement.path, parent.level > 0)
        return self.module(alias.name if alias.asname else alias.name.partition(".")[0], statement.path)

    def module(self, name: str, importer: str, is_relative: bool = False) -> Library | OwnModule:
        is_library = self.program.means_library(Import(name, "", "", is_relative), importer)
        is_own = not is_library and (is_relative or self.program.has_module(name, importer))
        return OwnModule(name, importer) if is_own else Library(name)

    def imported(self, alias: ast.alias) -> list[Target]:
        """Returns what an import binds."""
        module = self.source_of(alias)
        is_member = isinstance(self.index.places[alias].parent, ast.ImportFrom)
        return self.member(module, alias.name) if is_member else [module]

    def files_of(self, module: OwnModule) -> list[str]:
        """Returns the files that may be loaded for a module. Of an exercise's copies, the fullest is."""
        paths = self.program.files_for(module.name, module.importer) if module.name else []
        if paths and paths[0] in self.program.written.targets:
            return [self.program.text_held(paths[0], module.importer)]
        return sorted(paths, key=lambda path: -self.answers_in(path))[:1]

    def answers_in(self, path: str) -> int:
        binders = self.index.modules[path].binders
        written = (name for name in self.questions for node in binders.get(name, ()) if not is_unwritten(node))
        return len(set(written))

    def member(self, module: Library | OwnModule, name: str) -> list[Target]:
        """Returns what an attribute of a module may be."""
        if isinstance(module, Library):
            return [Library(f"{module.name}.{name}")]
        found: list[Target] = []
        for path in self.files_of(module):
            if path not in self.entered:
                self.entered.add(path)
                found += self.in_module(self.index.modules[path], name)[0]
                self.entered.remove(path)
        if self.program.is_library(module.name):  # the loader merges the two, and a compiled library's names win
            library = Library(module.name)
            if not found or not getattr(library.value, "__file__", "").endswith(".py"):
                found += self.member(library, name) if hasattr(library.value, name) or not found else []
        inner = f"{module.name}.{name}".lstrip(".")
        return found or ([OwnModule(inner, module.importer)] if self.program.has_module(inner, module.importer) else [])
