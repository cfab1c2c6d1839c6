"""Works out, for each statement of one file, the names that it reads and those whose objects it may change."""

import ast
import builtins
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import NamedTuple

from grader.guest import effects
from grader.guest.aliases import MAX_CALL_DEPTH, Aliasing, FunctionSite, closure, module_names
from grader.guest.indirect import add_indirect_uses
from grader.guest.iterators import find_iterators
from grader.guest.program import Program
from grader.guest.statements import Import, ParsedFile, Role, Statement
from grader.guest.usage import FUNCTIONS, Access, CallSite, Usage, defaults_of
from grader.wire.messages import FILES, OWN_MODULES

BUILTIN_NAMES = frozenset(vars(builtins))
_FILE_NAME = re.compile(r"\.[a-z]{3,7}\Z")


class Effect(NamedTuple):
    """What running some code does to a file's names."""

    reads: set[str]
    assigns: set[str]  # it surely changes these
    may_change: set[str]


def is_constant(node: ast.expr) -> bool:
    """Says whether an expression is made only of numbers, strings and tuples of them."""
    if isinstance(node, ast.Constant):
        return True
    simple = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.unaryop, ast.BinOp, ast.operator, ast.Load)
    return all(isinstance(part, simple) for part in ast.walk(node))


def is_fixed(statement: Statement) -> bool:
    """Says whether a statement only binds things that cannot change: a constant, a plain function or an import."""
    node = statement.node
    if isinstance(node, ast.FunctionDef):
        return not node.decorator_list and all(is_constant(default) for _, default in defaults_of(node.args))
    if isinstance(node, ast.Assign):
        return all(isinstance(target, ast.Name) for target in node.targets) and is_constant(node.value)
    return statement.is_import


def _avoids_copies(usage: Usage) -> bool:
    """Says whether a statement makes an object that works in place, as `StandardScaler(copy=False)` does."""
    return any(call.path[-1][:1].isupper() and effects.avoids_copy(call.node) for call in usage.now.calls)


class FileGraph:
    """The dependencies between the statements of one file. A name that is bound twice is taken to mean both."""

    def __init__(self, file: ParsedFile, program: Program) -> None:
        self.file, self.program = file, program
        self.usages = [program.usage_of(each) for each in file.statements if each.role is not Role.MAIN_GUARD]
        self.binders: dict[str, list[Usage]] = defaultdict(list)
        self.libraries: dict[str, tuple[str, ...]] = {}  # `plt` is ("matplotlib", "pyplot")
        self.own_imports: list[Import] = []  # of the submission's other files
        self.starred: list[tuple[str, ...]] = []  # the libraries of `import *`
        self.methods: dict[str, list[FunctionSite]] = defaultdict(list)
        self.functions: dict[str, list[FunctionSite]] = defaultdict(list)
        for usage in self.usages:
            self.index(usage)
        self.searched: dict[Access, set[str]] = {}  # the variables that code may find, as by a loop over `globals()`
        self.bind_anything: set[Access] = set()  # as `globals().update(...)` may
        add_indirect_uses(self)
        self.fixed = {name for name, some in self.binders.items() if all(is_fixed(each.statement) for each in some)}
        self.declared = {name for usage in self.usages for name in usage.declared}  # after `global`
        self.fixed -= self.declared
        assigned = {name for usage in self.usages for name in (*usage.now.assigns, *usage.later.assigns)}
        self.fixed -= assigned & self.functions.keys()  # a function that is given attributes holds data
        self.fixed -= {each.bound_name for usage in self.usages for each in usage.imports} - self.libraries.keys()
        self.attributes = {name for usage in self.usages for name in (*usage.now.attributes, *usage.later.attributes)}
        self.work_in_place = {name for usage in self.usages if _avoids_copies(usage) for name in usage.overwrites}
        self.changed_locals: dict[Usage, set[str]] = {}
        self.aliasing = Aliasing(self.binders, self.methods, self.fixed)
        self.iterators = find_iterators(self)
        self.now = {usage: self.effect(usage, usage.now) for usage in self.usages}
        self.later = {usage: self.effect(usage, usage.later) for usage in self.usages}
        self.aliases = self.aliasing.between_globals(self.usages)
        for usage in self.usages:  # as in `context = decimal.getcontext()`
            for name in usage.binds:
                self.aliases[name] |= set(filter(effects.is_library_state, self.now[usage].assigns))
        self.code_reads: dict[str, set[str]] = defaultdict(set)  # what calling a name, or anything in it, may read
        self.code_of: dict[str, Effect] = {}  # what all the code that a name may hold changes
        self.run_at_once = self.fixed - self.deferring()  # calling one of these leaves no code to run later
        for usage in self.usages:
            self.index_code(usage)

    def index(self, usage: Usage) -> None:
        for name in usage.binds:
            self.binders[name].append(usage)
        for each in usage.imports:
            if self.program.files_imported(each, self.file.path):
                self.own_imports.append(each)
            elif each.member == "*":
                self.starred.append(each.path)
            else:
                self.libraries[each.bound_name] = each.path
        if isinstance(node := usage.statement.node, FUNCTIONS):
            self.functions[node.name].append((node, usage))
        elif isinstance(node, ast.ClassDef):
            for method in node.body:
                if isinstance(method, FUNCTIONS):
                    self.methods[method.name].append((method, usage))

    def is_likely_to_fail(self, usage: Usage) -> bool:
        """Says whether a statement reads a file that was not handed in, or uses a library that is not permitted."""
        folder = posixpath.dirname(self.file.path)
        names = filter(_FILE_NAME.search, usage.now.texts if FILES in self.now[usage].reads else ())
        tops = (self.libraries[name][0] for name in usage.now.reads & self.libraries.keys())
        lacks_file = any(not os.path.exists(posixpath.join(folder, name)) for name in names)
        return lacks_file or not all(map(self.program.is_library, tops))

    def library_path(self, path: tuple[str, ...], usage: Usage) -> tuple[str, ...] | None:
        """Returns the full name of what a path leads to, if that is in a library or built in."""
        root = path[0]
        is_own = any(not each.imports for each in self.binders.get(root, ()))
        if root in self.libraries and not is_own:
            return (*self.libraries[root], *path[1:])
        if root in self.binders or root not in usage.globals:
            return None
        if root in BUILTIN_NAMES or not self.starred:
            return ("builtins", *path)
        return (*max(self.starred, key=lambda library: "random" in library), *path)

    def effect(self, usage: Usage, access: Access) -> Effect:
        """Returns what code does to the file's names, apart from what is done by the functions that it calls."""
        reads = access.reads & usage.globals
        assigns = (access.assigns & usage.globals) | (usage.declared if access is usage.later else set())
        changed = self.aliasing.shared(access, self.changed_by(usage, access, 0)) | (reads & self.iterators)
        if changed and access in self.searched:  # what it changes may be any of the objects that it found
            changed |= self.searched[access]
        may_change = module_names(changed, usage) - self.fixed
        for call in access.calls:
            library_path = self.library_path(call.path, usage)
            if call.path[-1] in effects.SET_WARNINGS and "catch_warnings" in access.attributes | access.reads:
                continue  # which puts the filters back
            state_read, state_changed = effects.shared_state_used(call, library_path or call.path, bool(library_path))
            reads |= state_read
            assigns |= state_changed
            if call.path[-1] in effects.SET_ALERTS and call.node is getattr(usage.statement.node, "value", None):
                assigns.add(effects.PROCESS)  # it may undo a stricter setting, and costs nothing to run
        if access in self.bind_anything:
            assigns.add(effects.PROCESS)
        reads |= self.library_states(access.reads, usage)
        assigns |= self.library_states(access.assigns, usage)
        for names, found in ((access.reads, reads), (access.assigns, assigns), (changed, may_change)):
            if any(self.import_of(name, usage) for name in names if self.own_imports):
                found.add(OWN_MODULES)
        return Effect(reads, assigns, may_change)

    def library_states(self, names: set[str], usage: Usage) -> set[str]:
        """Returns the states of the libraries that some names may come from, by name or through `import *`."""
        paths = [self.libraries[name] for name in names & self.libraries.keys()]
        if self.starred and (names & usage.globals) - self.binders.keys() - BUILTIN_NAMES:
            paths += self.starred
        return {effects.library_state(path[0]) for path in paths}

    def import_of(self, name: str, usage: Usage) -> Import | None:
        """Returns the import from another of the submission's files that a name may come from."""
        is_unbound = name in usage.globals and name not in self.binders and name not in BUILTIN_NAMES
        return next((each for each in self.own_imports if each.bound_name in (name, is_unbound and "*")), None)

    def changed_by(self, usage: Usage, access: Access, depth: int) -> set[str]:
        """Returns the variables, local ones too, whose objects some code may change."""
        changed = set(access.assigns)
        for call in access.calls:
            in_library = self.library_path(call.path, usage) is not None
            is_read_only = call.path[-1] in effects.READ_ONLY_METHODS and call.path[-1] not in self.methods
            # What another file's function changes is found from that file's own graph.
            imported = self.import_of(call.path[0], usage)
            is_elsewhere = in_library or (imported and len(call.path) == (1 if imported.member else 2))
            if not is_elsewhere and (len(call.path) == 1 or not is_read_only or "inplace" in call.arguments):
                changed |= {call.path[0], *call.receiver}
            elif in_library and not is_read_only:  # as in `vars(settings).update(...)`
                changed |= call.receiver - usage.globals
            for place, names in call.arguments.items():
                if not names <= changed and self.changes_argument(call, place, in_library, depth):
                    changed |= names
        if any(self.has_hidden_change(call, changed, depth) for call in access.calls):
            changed |= {
                name for call in access.calls for names in (call.receiver, *call.arguments.values()) for name in names
            }
        return changed

    def has_hidden_change(self, call: CallSite, changed: set[str], depth: int) -> bool:
        """Says whether a call is given the means to change its data, as by `map(fix, rows)` or `copy=False`."""
        given = [*call.node.args, *(keyword.value for keyword in call.node.keywords)]
        if any(each.arg in changed for node in given if isinstance(node, ast.Lambda) for each in node.args.args):
            return True
        definitions = (each for node in given if isinstance(node, ast.Name) for each in self.functions.get(node.id, ()))
        return (call.path[0] in self.work_in_place or effects.avoids_copy(call.node)) or any(
            self.changes_parameter(function, usage, parameter.arg, depth)
            for function, usage in definitions
            for parameter in function.args.args
        )

    def changes_argument(self, call: CallSite, place: int | str, in_library: bool, depth: int) -> bool:
        root, name = call.path[0], call.path[-1]
        if place == "out" or name in effects.CHANGE_AN_ARGUMENT:
            return True
        if in_library:
            library = self.libraries.get(root, ("" if root in BUILTIN_NAMES else "numpy",))  # or from `import *`
            return library[0] == "numpy" and effects.is_out_place(name, place, is_method=False)
        if len(call.path) > 1 and effects.is_out_place(name, place, is_method=True):
            return True
        if len(call.path) > 1:  # a method: the student's own, one from another of their files, or a library's
            own = self.methods.get(name, ())
            return any(each.statement.is_import for each in self.binders.get(root, ())) or any(
                self.changes_parameter(method, usage, place + 1 if isinstance(place, int) else place, depth)
                for method, usage in own
            )
        return root not in self.binders or any(
            not isinstance(node := usage.statement.node, FUNCTIONS) or self.changes_parameter(node, usage, place, depth)
            for usage in self.binders[root]
        )

    def changes_parameter(
        self, function: ast.FunctionDef | ast.AsyncFunctionDef, usage: Usage, place: int | str, depth: int
    ) -> bool:
        if depth > MAX_CALL_DEPTH:
            return True
        if usage not in self.changed_locals:
            self.changed_locals[usage] = set()  # for a function that calls itself
            changed = self.changed_by(usage, usage.later, depth + 1)
            self.changed_locals[usage] = self.aliasing.shared(usage.later, changed)
        names = [parameter.arg for parameter in (*function.args.posonlyargs, *function.args.args)]
        if isinstance(place, str):
            return place in self.changed_locals[usage]
        return place >= len(names) or names[place] in self.changed_locals[usage]

    def deferring(self) -> set[str]:
        """Returns the functions whose result may hold code that runs later, as a generator or a closure does."""
        callers: dict[str, set[str]] = defaultdict(set)
        found = set()
        for name, usage in ((name, usage) for name, sites in self.functions.items() for _, usage in sites):
            if usage.later.defines_code or usage.later.yields:
                found.add(name)
            for callee in usage.later.reads:
                callers[callee].add(name)
        return closure(found, callers)

    def index_code(self, usage: Usage) -> None:
        """Notes the code that each name may hold: what the statement defines, and what it mentions without calling."""
        now, later = self.now[usage], self.later[usage]
        called = {call.path[0] for call in usage.now.calls if len(call.path) == 1} & self.run_at_once
        is_definition = isinstance(usage.statement.node, (*FUNCTIONS, ast.ClassDef))
        held = now.reads if is_definition else now.reads - called
        held = {name for name in held if name in self.binders} | later.reads
        holders = usage.binds | ((now.assigns | now.may_change) & self.binders.keys())
        for name in holders:
            self.code_reads[name] |= held
            if later.assigns or later.may_change:
                code = self.code_of.setdefault(name, Effect(set(), set(), set()))
                code.assigns.update(later.assigns)
                code.may_change.update(later.may_change)
        if is_definition:  # a decorator may put the function in a registry
            for name in self.run(usage).may_change - holders:
                self.code_reads[name] |= usage.binds

    def called(self, names: Iterable[str], hidden: Container[str] = ()) -> Effect:
        """Returns what using these names may do, through all the code that they hold.

        To that code, the `hidden` names are still built-ins or imports, whatever the file goes on to bind them to.
        """
        effect = Effect(closure(names, self.code_reads, hidden), set(), set())
        for name in effect.reads & self.code_of.keys():
            effect.assigns.update(self.code_of[name].assigns)
            effect.may_change.update(self.code_of[name].may_change)
        return effect

    def run(self, usage: Usage, hidden: Container[str] = ()) -> Effect:
        """Returns what running a statement may do, through the functions that it calls and the objects' other names."""
        now = self.now[usage]
        through = self.called(now.reads, hidden)
        assigns = now.assigns | through.assigns
        may_change = closure(assigns | now.may_change | through.may_change, self.aliases)
        if any(each.bound_name in may_change for each in self.own_imports):  # through another name for it
            may_change.add(OWN_MODULES)
        return Effect(through.reads, assigns, may_change)

    def latest_definitions(self, name: str) -> list[Statement]:
        """Returns the last statement to bind a name, and the same for each name that those statements read."""
        last = {bound: some[-1] for bound, some in self.binders.items()}
        reads = {bound: self.now[usage].reads | self.later[usage].reads for bound, usage in last.items()}
        return [last[used].statement for used in sorted(closure([name], reads)) if used in last]

    def reseeds(self, usage: Usage) -> str:
        """Returns the generator whose earlier draws a statement makes irrelevant, by seeding it."""
        if not isinstance(usage.statement.node, ast.Expr) or len(usage.now.calls) != 1:
            return ""
        path = self.library_path(usage.now.calls[0].path, usage)
        return effects.generator_drawn_from(path, True) if path and path[-1] == "seed" else ""
