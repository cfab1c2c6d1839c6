"""Chooses the statements that the answers need, so that experiments and plots cost nothing."""

import ast
import sys
from functools import cached_property

from grader.guest import effects
from grader.guest.graph import BUILTIN_NAMES, FileGraph, is_fixed
from grader.guest.program import Program
from grader.guest.provided import provided_by
from grader.guest.rebinding import Rebound, find_rebound
from grader.guest.self_contained import self_contained_answers
from grader.guest.statements import Role, Statement
from grader.guest.usage import Usage
from grader.wire.messages import NUMPY_RANDOM, OWN_MODULES, PYTHON_RANDOM, Chosen, Setup


class Slice:
    """The statements that the answers depend on, found by going through each file backwards.

    Past the selection's `strict_from`, it leaves out those that only may change what an answer reads: where one
    experiment was too slow, the next ones usually are too.
    """

    def __init__(self, selection: "Selection") -> None:
        self.selection, self.program, self.setup = selection, selection.program, selection.setup
        self.strict_from = sys.maxsize if selection.strict_from is None else selection.strict_from
        self.needed: set[Statement] = set()
        # The names wanted from each file that is loaded. Importing a file can add to them.
        answering = (path for path, file in self.program.files.items() if file.may_answer)
        self.wanted = {path: selection.asked_of(path) for path in (*answering, *selection.tested)}
        self.waiting = list(self.wanted)
        for path in filter(self.program.is_support, self.program.files):
            self.follow_support(path)
        while self.waiting:
            self.slice_file(self.waiting.pop())

    def follow_support(self, path: str) -> None:
        """Asks for all that a support module takes from the student's files, since a check can call any part of it."""
        imports = (each for statement in self.program.files[path].statements for each in statement.imports)
        if all(self.program.is_support(other) for each in imports for other in self.program.files_imported(each, path)):
            return
        graph = self.selection.graph(path)
        names = {name for usage in graph.usages for name in (*usage.now.reads, *usage.later.reads)}
        self.follow_imports(path, graph.usages, names | graph.attributes)

    def slice_file(self, path: str) -> None:
        if self.selection.needs_no_graph(path):
            statements = self.program.files[path].statements
            self.needed.update(each for each in statements if each.role is not Role.MAIN_GUARD)
            return
        if self.wanted[path] == self.selection.asked_of(path) and (enough := self.selection.self_contained(path)):
            self.needed.update(enough)
            return
        graph = self.selection.graph(path)
        answers = self.setup.questions.keys() & {*graph.binders, *graph.declared}
        hidden_from = self.hidden_names(graph)
        # `live` holds the names whose values matter at this point; `read_at_top` those that a later statement reads.
        live = graph.called(self.wanted[path] | (answers - self.setup.variables), hidden_from).reads
        live -= {PYTHON_RANDOM, NUMPY_RANDOM} - self.wanted[path]  # each question starts with seeded generators
        live |= {effects.FIGURES} if answers & self.setup.figures else set()
        read_at_top, mentioned = self.wanted[path] | answers, set(live)
        chosen, captured = [], set[Statement]()
        if self.program.written.targets:  # a module that is taken out of `sys.modules` is imported afresh
            live.add(effects.library_state("sys"))
        for usage in reversed(graph.usages):
            if usage.statement in self.selection.too_late:
                continue
            effect, statement = graph.run(usage, hidden_from), usage.statement
            hidden = {name for name, first in hidden_from.items() if first <= statement.number}
            changes = effect.assigns if statement.number > self.strict_from else effect.may_change
            changes = ((changes | usage.binds) - (hidden - read_at_top)) | self.changed_by_imports(usage)
            if OWN_MODULES in effect.reads:
                changes |= self.changed_by_calls(graph, effect.reads)
            is_felt = changes & live or changes & answers or effects.PROCESS in changes or "*" in usage.binds
            if not (is_felt or statement in captured):
                continue
            captured.update(statement.captured)
            chosen.append(usage)
            if usage.overwrites and not graph.is_likely_to_fail(usage):  # which would leave the older values
                live -= usage.overwrites - hidden
            live |= effect.reads
            live.discard(graph.reseeds(usage))
            read_at_top |= usage.now.reads
            mentioned |= effect.reads | usage.now.attributes | usage.later.attributes
        self.needed.update(usage.statement for usage in chosen)
        self.follow_imports(path, chosen, mentioned)

    def hidden_names(self, graph: FileGraph) -> dict[str, int]:
        """Returns the rebound names, each with the number of the statement from which no function sees it change."""
        found = {each.name: each.statement.number for each in reversed(self.selection.rebound_in(graph.file.path))}
        for name, first in found.items():
            if all(each.statement.number >= first for each in graph.binders.get(name, ())):
                found[name] = 0  # until then it is a built-in, which nothing can change
        return found

    def changed_by_imports(self, usage: Usage) -> set[str]:
        """Returns the shared state, such as a seed, that is changed by importing the student's own files."""
        paths = [other for each in usage.imports for other in self.program.files_imported(each, usage.statement.path)]
        if paths and paths[0] in self.program.written.targets:  # the first import decides which text later ones get
            return {effects.PROCESS}
        graphs = (self.selection.graph(path) for path in paths)
        changed = (graph.run(each).may_change for graph in graphs for each in graph.usages)
        return {name for names in changed for name in names if effects.is_shared_state(name)}

    def changed_by_calls(self, graph: FileGraph, reads: set[str]) -> set[str]:
        """Returns the shared state that may be changed by the other files' functions that some code uses."""
        changed: set[str] = set()
        for each in graph.own_imports:
            if each.bound_name in reads or each.member == "*" or each.bound_name not in graph.binders:
                names = reads if each.member == "*" else {each.member} | graph.attributes
                for path in self.program.files_imported(each, graph.file.path):
                    effect = self.selection.graph(path).called(names)
                    changed |= effect.assigns | effect.may_change
        return {name if effects.is_shared_state(name) else OWN_MODULES for name in changed}

    def follow_imports(self, path: str, chosen: list[Usage], mentioned: set[str]) -> None:
        """Asks of each imported file for every name that the importer's needed statements mention."""
        for each in (each for usage in chosen for each in usage.imports):
            for other in self.program.files_imported(each, path):
                names = mentioned | {each.member} | self.wanted.get(other, set())
                if names != self.wanted.get(other):
                    self.wanted[other] = names
                    self.waiting.append(other)


class Selection:
    """Says which statements to run. It builds a file's graph only where the quicker checks cannot tell.

    With `whole`, it runs every statement, needed or not. `Slice` says what `strict_from` does.
    """

    def __init__(self, program: Program, setup: Setup, whole: bool = False, strict_from: int | None = None) -> None:
        self.program, self.setup, self.strict_from = program, setup, strict_from
        self.tested: dict[str, set[str]] = {}  # the names that test suites and programs use, by path
        self.too_late: set[Statement] = set()  # those after the place in the notebook at which a test suite runs
        program.questions, program.support = setup.questions, setup.support
        self.graphs: dict[str, FileGraph] = {}
        self.rebound: dict[str, list[Rebound]] = {}
        self.contained: dict[str, list[Statement] | None] = {}
        self.is_whole_run = whole
        self.runs_everything = whole or all(map(self.only_defines, program.files))

    def only_defines(self, path: str) -> bool:
        """Says whether a file holds only answers, definitions and imports that load no library, none hiding another."""
        if self.program.is_support(path):
            return True
        imported, defined = dict[str, str](), set[str]()
        for statement in self.program.files[path].statements:
            node = statement.node
            if statement.is_import:
                (each,) = statement.imports
                meaning = f"{each.module}.{each.member}"
                is_free = each.module in sys.modules or not self.program.is_library(each.top)
                if not is_free or each.member == "*" or imported.setdefault(each.bound_name, meaning) != meaning:
                    return False
            elif isinstance(node, ast.FunctionDef) and is_fixed(statement):
                defined.add(node.name)
                if node.name not in self.setup.questions and statement.imports:  # an unused one needs no library
                    return False
            elif isinstance(node, ast.Assign) and len(node.targets) == 1 and isinstance(node.targets[0], ast.Name):
                defined.add(node.targets[0].id)
                if node.targets[0].id not in self.setup.questions and not is_fixed(statement):
                    return False
            elif statement.role is not Role.MAIN_GUARD:
                return False
        return BUILTIN_NAMES.isdisjoint([*defined, *imported]) and defined.isdisjoint(imported)

    def needs_no_graph(self, path: str) -> bool:
        """Says whether a file holds only definitions, and imports none of the submission's other files."""
        program = self.program
        imports = (each for statement in program.files[path].statements for each in statement.imports)
        is_plain = not self.program.is_support(path) and self.only_defines(path)
        return is_plain and all(program.means_library(each, path) for each in imports)

    def asked_of(self, path: str) -> set[str]:
        """Returns the names, beside the answers, that examples and tests use in a file."""
        in_examples = provided_by(self.setup.stubs).in_examples if self.program.files[path].may_answer else ()
        return set(in_examples).difference(self.setup.questions) | self.tested.get(path, set())

    def self_contained(self, path: str) -> list[Statement] | None:
        """Returns all that a file's answers need, if that can be told without its graph."""
        if path not in self.contained:
            is_plain = not self.setup.figures and not self.program.is_support(path)
            self.contained[path] = self_contained_answers(self.program, path, self.asked_of(path)) if is_plain else None
        return self.contained[path]

    def graph(self, path: str) -> FileGraph:
        if path not in self.graphs:
            self.graphs[path] = FileGraph(self.program.files[path], self.program)
        return self.graphs[path]

    @cached_property
    def slice(self) -> Slice:
        return Slice(self)

    @cached_property
    def needed(self) -> set[Statement]:
        return self.slice.needed

    @cached_property
    def paths(self) -> list[str]:
        """Returns the files that are expected to be loaded."""
        return list(self.slice.wanted)

    def chosen(self) -> Chosen:
        """Returns what this selection has worked out, for another child to `adopt`."""
        rebound = {
            path: [(each.statement.number, each.name, each.questions) for each in self.rebound_in(path)]
            for path in self.paths
        }
        return Chosen([each.number for each in self.needed], self.paths, rebound)

    def adopt(self, chosen: Chosen) -> None:
        """Takes over what an earlier child worked out from the same source."""
        statements = self.program.statements
        self.needed, self.paths = {statements[number] for number in chosen.needed}, chosen.paths
        for path, found in chosen.rebound.items():
            self.rebound[path] = [Rebound(statements[number], name, questions) for number, name, questions in found]

    def runs(self, statement: Statement) -> bool:
        """Says whether to run a statement, if its file is loaded."""
        if statement.role is Role.MAIN_GUARD or statement in self.too_late:
            return False
        if self.runs_everything or statement.error or self.program.is_support(statement.path):
            return True
        return self.needs(statement) or statement.path in self.program.tests

    def needs(self, statement: Statement) -> bool:
        """Says whether an answer depends on a statement. All of a file that is imported unexpectedly counts."""
        return statement in self.needed or statement.path not in self.paths

    def expects_to_load(self, path: str) -> bool:
        return self.runs_everything or self.program.is_support(path) or path in self.paths

    def expected(self) -> list[Statement]:
        """Returns the statements that will run, as far as can be told beforehand."""
        statements = self.program.statements
        if self.runs_everything:
            return [statement for statement in statements if statement.role is not Role.MAIN_GUARD]
        return [each for each in statements if each in self.needed or self.program.is_support(each.path)]

    def rebound_in(self, path: str) -> list[Rebound]:
        """Finds the built-ins and imports that a file rebinds after an answer that uses them was defined."""
        if path not in self.rebound:
            tested, is_plain = self.tested.get(path, set()), self.needs_no_graph(path) or self.self_contained(path)
            self.rebound[path] = [] if is_plain else find_rebound(self.graph(path), self.setup, tested)
        return self.rebound[path]
