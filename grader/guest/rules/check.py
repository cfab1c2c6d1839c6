"""Sets each answer against its question's rules."""

import ast
import copy
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property

from grader.guest.aliases import closure
from grader.guest.program import Program
from grader.guest.rules.agenda import Visit
from grader.guest.rules.index import Index
from grader.guest.rules.names import Names, TooTangled
from grader.guest.rules.reach import Reach
from grader.guest.rules.recursion import recursive_calls
from grader.guest.rules.syntax import DEFINITIONS, is_idle
from grader.guest.rules.uses import Use, Uses
from grader.guest.rules.values import Values
from grader.guest.selection import Selection
from grader.guest.statements import ParsedFile, Statement
from grader.model.rules import Breach, Rule, unseen
from grader.model.source import Block, Source
from grader.wire.messages import Setup

MAX_ROUTE = 8


class RuleChecker:
    """Checks one submission.

    `hidden` has the rebindings that earlier functions do not see, and `failed` the statements that raised an exception.
    `scripts` has the file of each question whose answer is a whole program.
    """

    def __init__(
        self,
        program: Program,
        setup: Setup,
        hidden: Collection[tuple[Statement, str]] = (),
        failed: Collection[int] = (),
        scripts: Mapping[str, str] = {},
    ) -> None:
        self.program, self.setup, self.scripts = program, setup, scripts
        program.questions, program.support = setup.questions, setup.support
        self.index = Index(program, failed, scripts.values())
        self.hidden = hidden
        self.support = set(filter(program.is_support, program.files))

    def all_breaches(self) -> dict[str, dict[str, list[Breach]]]:
        """Returns, for each question with rules, the breaches in each file that answers it."""
        found: dict[str, dict[str, list[Breach]]] = {name: {} for name in self.setup.rules}
        for name, by_path in found.items():
            for path in [self.scripts[name]] if name in self.scripts else self.program.files:
                if path not in self.support and (breaches := self.breaches(name, path)) is not None:
                    by_path[path] = breaches
        return found

    def breaches(self, name: str, path: str) -> list[Breach] | None:
        """Returns the first breach of each rule by one file's answer, or None if the file has no answer to be seen."""
        try:
            return self.follow(name, path, self.setup.rules[name])
        except (TooTangled, RecursionError):
            return unseen(self.setup.rules[name])

    def follow(self, name: str, path: str, rules: tuple[Rule, ...]) -> list[Breach] | None:
        # A program runs from top to bottom, so its functions see each name as it is when they are called.
        names = Names(self.index, self.setup.questions, () if name in self.scripts else self.hidden)
        reach = Reach(Values(names), name in self.setup.variables or name in self.scripts)
        if name in self.scripts:
            for statement in self.script_statements(path):
                if not isinstance(statement, DEFINITIONS):
                    reach.add(statement, ())
        elif not reach.add_answer(name, path):
            return None
        reach.run()
        found = [Breach(rule) for rule in rules if rule.is_required and not any(self.uses_of(rule, reach))]
        if name in self.scripts:  # nothing in a program may break a rule, whether or not it is called
            for statement in self.script_statements(path):
                for node in ast.walk(statement):
                    if node in self.index.places and isinstance(node, DEFINITIONS):
                        reach.add(node, ())
            reach.run()
        for rule in rules:
            if not rule.is_required and (uses := list(self.uses_of(rule, reach))):
                found.append(self.breach(rule, *min(uses, key=lambda pair: pair[1].is_unclear)))
        return found

    def script_statements(self, path: str) -> list[ast.stmt]:
        """Returns the statements of a program, and of the modules that it imports, but for other exercises."""
        program = self.program
        imports = {
            file.path: {
                other
                for one in file.statements
                for each in one.imports
                for other in program.files_imported(each, file.path)[:1]
                if not program.questions_imported(each.module, file.path)
            }
            for file in program.files.values()
        }
        paths = closure([path], imports) - self.support
        return [
            each.node
            for each in program.statements
            if each.path in paths and each.node in self.index.places and each.node
        ]

    def uses_of(self, rule: Rule, reach: Reach) -> Iterator[tuple[Visit, Use]]:
        """Yields the places in the student's own code that use what a rule names."""
        uses = Uses(reach, self.support, self.provided)
        if (rule.kind, rule.name) == ("construct", "recursion"):
            calls = recursive_calls(reach, or_likely=rule.is_required)
            yield from ((each, Use("construct", rule.name)) for each in calls if each.node not in self.provided)
        for visit in reach.visits:
            if visit.node not in self.provided:
                yield from ((visit, use) for use in uses.at(visit) if use.fits(rule))

    def breach(self, rule: Rule, visit: Visit, use: Use) -> Breach:
        statement = self.index.places[visit.node].statement
        node = visit.node
        line = (node.end_lineno if isinstance(node, ast.Attribute) else getattr(node, "lineno", 0)) or statement.line
        code = "".join(statement.lines[line - 1 : line]).strip()[:80]
        return Breach(rule, statement.label, line, code, visit.route[:MAX_ROUTE], use.is_unclear)

    @cached_property
    def provided(self) -> set[ast.AST]:
        """Returns the nodes of the course's own code: support modules, and what is left as the stubs have it."""
        given, found = _handout_code(self.setup.stubs), set[ast.AST]()
        for statement in self.program.statements:
            for node in _units(statement):
                if statement.path in self.support or (_head(node) in given and _shape(node) in given[_head(node)]):
                    found.update(ast.walk(node))
        return found


def keep_own_definitions(selection: Selection) -> None:
    """Lets answers see the student's own function that is named like a forbidden one, even if it stands below them.

    The loader would give them the built-in, as it does after `sum = 0`.
    """
    rules = selection.setup.rules
    for path in () if selection.runs_everything else selection.program.files:
        selection.rebound[path] = [
            each
            for each in selection.rebound_in(path)
            if not _defines_code(each.statement)
            or not any(rule.name.endswith(f".{each.name}") for name in each.questions for rule in rules.get(name, ()))
        ]


def submission_breaches(
    selection: Selection, failed: Collection[int], scripts: Mapping[str, str]
) -> dict[str, dict[str, list[Breach]]]:
    """Returns the breaches of a submission that is about to load, by question and file."""
    paths = () if selection.runs_everything else selection.program.files
    hidden = {(each.statement, each.name) for path in paths for each in selection.rebound_in(path)}
    try:
        return RuleChecker(selection.program, selection.setup, hidden, failed, scripts).all_breaches()
    except RecursionError:  # then no answer can be seen, which the judge reports
        return {}


def _defines_code(statement: Statement) -> bool:
    node = statement.node
    return statement.is_import or isinstance(node, DEFINITIONS) or isinstance(getattr(node, "value", None), ast.Lambda)


@cache
def _handout_code(stubs: tuple[str, ...]) -> dict[str, set[str]]:
    """Returns the shapes of the stubs' statements and methods, by their heads."""
    shapes: dict[str, set[str]] = {}
    for text in stubs:
        for statement in ParsedFile(Source("<stub>", [Block("<stub>", text)], True)).statements:
            for node in _units(statement):
                shapes.setdefault(_head(node), set()).add(_shape(node))
    return shapes


def _units(statement: Statement) -> list[ast.stmt]:
    node = statement.node
    return [] if node is None else [node, *node.body] if isinstance(node, ast.ClassDef) else [node]


def _head(node: ast.stmt) -> str:
    """Returns something quick to compare that equal statements share."""
    return f"{type(node).__name__} {getattr(node, 'name', '')} {len(getattr(node, 'targets', ()))}"


def _shape(node: ast.stmt) -> str:
    """Returns a statement's code without its docstring, which the handout's notebook leaves out."""
    if isinstance(node, DEFINITIONS):
        node = copy.copy(node)
        node.body = [each for each in node.body if not is_idle(each)]
    try:
        return ast.dump(node)
    except RecursionError:  # no stub is so deep
        return ""
