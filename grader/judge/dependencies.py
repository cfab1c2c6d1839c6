"""Answers questions about a submission from its analysis: what each answer uses, and what could have changed it."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import takewhile

from grader.guest.aliases import closure
from grader.guest.effects import FIGURES, is_shared_state, library_state, may_hide_state
from grader.guest.graph import BUILTIN_NAMES
from grader.guest.usage import INTROSPECTIVE
from grader.wire.messages import FILES, StatementReport

_SEE_EVERYTHING = INTROSPECTIVE | {library_state("sys"), library_state("inspect")}


class Dependencies:
    """The graph of one submission. A variable is named with its file, as in `work.py:total`.

    `unused_files` has, by question, the files whose answers to it do not count.
    """

    def __init__(self, statements: list[StatementReport], unused_files: Mapping[str, Collection[str]]) -> None:
        self.statements, self.unused_files = statements, unused_files
        self.binders: dict[str, list[StatementReport]] = defaultdict(list)
        self.may_read: dict[str, set[str]] = defaultdict(set)  # through any statement that binds or changes a name
        self.variables: dict[str, list[str]] = defaultdict(list)  # each file's variable of one name
        # A stub never replaces an answer, wherever it stands.
        answered = {
            bare_name(name) for each in statements if not each.is_stub and not each.is_import for name in each.binds
        }
        self.made_from: dict[str, set[str]] = defaultdict(set)  # what any statement that changes a name reads
        for statement in statements:
            for name in statement.binds:
                if not (statement.is_stub and bare_name(name) in answered):
                    self.binders[name].append(statement)
            for name in () if statement.is_skipped else statement.changes:
                self.made_from[name].update(statement.reads)
            for name in (*statement.binds, *(() if statement.is_skipped else statement.changes)):
                self.may_read[name].update(statement.reads, statement.binds)  # what is made together may be linked
        for name in self.binders:
            self.variables[bare_name(name)].append(name)
        self.reads = {name: [read for each in self.steps(name) for read in each.reads] for name in self.binders}

    def steps(self, name: str) -> list[StatementReport]:
        """Returns the statement that last binds a variable, after those that it builds on, as `x = x + 1` does."""
        *earlier, last = self.binders[name]
        steps = [last]
        while earlier and name in steps[0].reads and not steps[0].is_fixed:
            steps.insert(0, earlier.pop())
        return steps

    def changes_to(self, question: str) -> list[int]:
        """Returns the numbers of the statements that ran after an answer was last bound, and may have changed it."""
        return self.changes_after_binding(self.roots(question))

    def changes_after_binding(self, variables: Collection[str]) -> list[int]:
        """Returns the numbers of the statements that ran after each variable was last bound, and may change it."""
        found: list[int] = []
        for name in (name for name in variables if self.binders.get(name)):
            later = self.statements.index(self.binders[name][-1]) + 1
            pairs = enumerate(self.statements[later:], later)
            found += [number for number, each in pairs if name in each.changes and not each.is_skipped]
        return found

    def may_use(self, question: str, is_figure: bool) -> set[str]:
        """Returns the names that an answer uses, and those that reach it through a change, such as `append`."""
        reads = {name: {*self.reads.get(name, ()), *self.made_from.get(name, ())} for name in self.binders}
        drawn = self.made_from.get(FIGURES, ()) if is_figure else ()
        return set(map(bare_name, closure([*self.roots(question), *drawn], reads)))

    def roots(self, question: str) -> list[str]:
        """Returns the variables that hold the answers to a question, one for each file that counts."""
        unused = self.unused_files.get(question, ())
        return [name for name in self.variables.get(question, ()) if name.rpartition(":")[0] not in unused]

    def used_by(self, question: str) -> set[str]:
        """Returns the module-level names that an answer uses, through any helpers, except built-ins and imports."""
        used = set()
        for name in closure(self.roots(question), self.reads):
            binders = self.binders.get(name)
            is_own = not binders[-1].is_import if binders else bare_name(name) not in BUILTIN_NAMES
            if is_own and not is_shared_state(name):
                used.add(bare_name(name))
        return used - {question}

    def variables_used_by(self, question: str) -> set[str]:
        """Returns the variables that an answer reads, through any helpers. Some may be bound nowhere."""
        return {name for name in closure(self.roots(question), self.reads) if not is_shared_state(name)}

    def depends_on(self, question: str, number: int) -> bool:
        """Says whether an answer uses a name that the statement with this number binds."""
        is_known = 0 <= number < len(self.statements)
        used = closure(self.roots(question), self.reads) - set(self.roots(question))
        return is_known and not used.isdisjoint(self.statements[number].binds)

    def may_spoil(self, number: int, question: str) -> bool:
        """Says whether the statement with this number may change a variable that an answer reads."""
        is_known = 0 <= number < len(self.statements)
        return is_known and not self.variables_used_by(question).isdisjoint(self.statements[number].changes)

    def uses_only_fixed(self, question: str) -> bool:
        """Says whether all that an answer uses is constants, plain functions and libraries, and no file."""
        used = closure(self.roots(question), self.may_read)
        return FILES not in used and all(each.is_fixed for name in used for each in self.binders.get(name, ()))

    def uses_files(self, question: str) -> bool:
        return FILES in closure(self.roots(question), self.may_read)

    @cached_property
    def skipped(self) -> list[StatementReport]:
        return [statement for statement in self.statements if statement.is_skipped]

    @cached_property
    def written_differently(self) -> set[str]:
        """Returns the names that a whole run may write differently: it also ends a cell at its first error."""
        names = {name for statement in self.skipped for name in (*statement.binds, *statement.changes)}
        for statement in self.statements if self.skipped else ():
            if statement.follows_in_cell:
                names.update(self.replaced_or_changed(statement))
        return names

    @cached_property
    def touched_by_skipped(self) -> set[str]:
        """Returns all that the skipped statements could reach, whether or not they seem to change it."""
        return closure((name for statement in self.skipped for name in statement.reads), self.may_read)

    def whole_run_could_change(self, question: str, is_variable: bool) -> bool:
        """Says whether a skipped statement could have changed an answer. For a pure function, none could."""
        roots = self.roots(question)
        used = closure(roots, self.may_read)
        if not _SEE_EVERYTHING.isdisjoint(map(bare_name, used)):
            return bool(self.skipped)
        shared = (used & self.touched_by_skipped) - set(roots if is_variable else ())  # printing a number is harmless
        return not used.isdisjoint(self.written_differently) or any(map(self.can_change, shared))

    def error_could_change(self, question: str, number: int) -> bool:
        """Says whether an answer could differ if a cell ended at the statement with this number."""
        rest = takewhile(lambda each: each.follows_in_cell, self.statements[number + 1 :])
        written = {name for each in rest for name in self.replaced_or_changed(each)}
        return bool(written) and not written.isdisjoint(closure(self.roots(question), self.may_read))

    def replaced_or_changed(self, statement: StatementReport) -> list[str]:
        """Returns the names that would have another value, and not just none, without a statement."""
        replaced = (name for name in statement.binds if len(self.binders[name]) > 1)
        return [] if statement.is_import else [*statement.changes, *replaced]

    def can_change(self, name: str) -> bool:
        """Says whether a variable may hold state that other code could change."""
        return may_hide_state(name) or not all(statement.is_fixed for statement in self.binders.get(name, ()))


def bare_name(name: str) -> str:
    """Returns a variable's name without its file's."""
    return name.rpartition(":")[2]
