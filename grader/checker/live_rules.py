"""Applies the rules about the code to a notebook's live check."""

from collections.abc import Iterable
from importlib.util import decode_source
from pathlib import Path

from grader.guest.program import Program
from grader.guest.rules.check import RuleChecker
from grader.judge.rules import with_breaches
from grader.model.result import QuestionResult
from grader.model.rules import unseen
from grader.model.source import Block, Source
from grader.wire.messages import Setup


def under_rules(results: Iterable[QuestionResult], cells: list[Source], setup: Setup) -> tuple[QuestionResult, ...]:
    """Returns the results, with the rules applied to the cells that have run and to the files that they import."""
    sources, program = list(cells), Program(cells, setup.libraries)
    while paths := _imported_files(program) - program.files.keys():
        sources += [
            Source(path, [Block(path, decode_source(Path(path).read_bytes()))], False) for path in sorted(paths)
        ]
        program = Program(sources, setup.libraries)
    checker, ruled = RuleChecker(program, setup), []
    for result in results:
        # A script was checked from its file, rules and all.
        if result.name in setup.rules and result.is_answered and result.name not in setup.programs:
            breaches = checker.breaches(result.name, cells[0].path)
            result = with_breaches(result, unseen(setup.rules[result.name]) if breaches is None else breaches)
        ruled.append(result)
    return tuple(ruled)


def _imported_files(program: Program) -> set[str]:
    imports = [each for statement in program.statements for each in statement.imports]
    stems = {name.replace(".", "/") for each in imports for name in (each.module, f"{each.module}.{each.member}")}
    paths = (path for stem in stems if stem[:1].isidentifier() for path in (f"{stem}.py", f"{stem}/__init__.py"))
    return {path for path in paths if Path(path).is_file()}
