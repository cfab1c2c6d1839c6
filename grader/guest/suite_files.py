"""Finds, before any student code runs, the files that test suites are about and the places at which they run."""

import ast
import posixpath
from collections.abc import Iterator

from grader.guest.program import Program
from grader.guest.statements import Statement
from grader.guest.stubs import Stubs
from grader.model.packages import module_name
from grader.wire.messages import Absence, Lack, Setup

# Listed among the names that a suite uses if it tests only what the handout gives. Any work then counts as an answer.
ANY_WORK = "<any work>"


class SuiteFiles:
    """Says which of a submission's files answers each exercise."""

    def __init__(self, program: Program, setup: Setup, stubs: Stubs) -> None:
        self.program, self.suites, self.stubs = program, setup.suites, stubs
        self.names: dict[str, set[str]] = {}  # that tests use, by exercise
        for suite in self.suites.values():
            for exercise, names in suite.names.items():
                self.names.setdefault(exercise, set()).update(names)
        self.paths = {exercise: path for exercise in self.names if (path := self.best_file(exercise))}

    def best_file(self, exercise: str) -> str:
        """Prefers the file with the most work on the exercise, and then the one that is named like it."""
        program, names = self.program, self.names[exercise]
        named = program.files_for(module_name(exercise), "")
        taken = {f"{posixpath.basename(other)}.py" for other in self.names}
        others = (
            path for path, file in program.files.items() if file.may_answer and posixpath.basename(path) not in taken
        )
        paths = [path for path in dict.fromkeys([*named, *others]) if not program.is_support(path)]
        if len(paths) < 2:
            return "".join(paths)
        return max(paths, key=lambda path: len(names & {_bound(each) for each in self.own_work(path)}))

    def own_work(self, path: str) -> Iterator[Statement]:
        """Yields a file's statements that are not the handout's."""
        for statement in self.program.files[path].statements:
            if statement.is_import:
                is_own = any(self.program.files_imported(each, path) for each in statement.imports)
                is_own = is_own and statement.text.strip() not in self.stubs.text
            else:
                is_own = not self.stubs.is_unchanged(statement)
            if is_own:
                yield statement

    def absence(self, suite: str) -> Absence | None:
        """Says why there is nothing for a suite to test, if that is so."""
        used = {self.paths[each]: names for each, names in self.suites[suite].names.items() if each in self.paths}
        for path, names in used.items():
            for statement in self.own_work(path):
                if (
                    not names
                    or ANY_WORK in names
                    or statement.is_import
                    or any(name in statement.text for name in names)
                ):
                    return None
        return Absence(Lack.NOT_STARTED)

    def wanted(self, only: str) -> dict[str, set[str]]:
        """Returns the names that one suite uses, or else all of them, by path."""
        wanted: dict[str, set[str]] = {}
        for exercise, names in (self.suites[only].names if only else self.names).items():
            if exercise in self.paths:
                wanted.setdefault(self.paths[exercise], set()).update(names)
        return wanted

    def after(self, suite: str) -> set[Statement]:
        """Returns the statements that come after the place at which a suite runs."""
        if (
            not suite
            or not (path := self.paths.get(self.suites[suite].exercise))
            or not (place := self.suites[suite].after)
        ):
            return set()
        blocks = next(source.blocks for source in self.program.all_sources if source.path == path)
        statements = self.program.files[path].statements
        checks = (f'grader_check("{suite}")', f"grader_check('{suite}')")  # the handout's, which is never run
        marks = [(index, 0) for index, block in enumerate(blocks) if place in block.follows] or [
            (index, number)
            for index, block in enumerate(blocks)
            for number, line in enumerate(block.text.split("\n"), 1)
            if line.startswith(checks)
        ]
        if marks:
            order = {block.label: index for index, block in enumerate(blocks)}
            return {each for each in statements if (order.get(each.block_label, 0), each.line) >= marks[-1]}
        calls = [index for index, each in enumerate(statements) if place in each.text and _checks(each.node, place)]
        return set(statements[calls[-1] :]) if calls else set()


def _bound(statement: Statement) -> str:
    match statement.node:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
    return statement.imports[0].bound_name if statement.is_import else getattr(statement.node, "name", "")


def _checks(node: ast.stmt | None, place: str) -> bool:
    """Says whether a statement calls otter's `grader.check(place)`, or is the reference's `suite(after=place)`."""
    for part in ast.walk(node) if isinstance(node, ast.Expr | ast.Assign) else ():
        match part:
            case ast.Call(ast.Attribute(attr="check"), [ast.Constant(name)]) if name == place:
                return True
            case ast.Call(ast.Name("suite") | ast.Attribute(attr="suite"), keywords=keywords):
                return any(each.arg == "after" and getattr(each.value, "value", None) == place for each in keywords)
    return False
