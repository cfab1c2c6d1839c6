"""Finds the file that answers each program question, or the reason why there is none."""

import re

from grader.guest.loader import syntax_failure
from grader.guest.program import Program, copy_numbers, is_side_file, likely_name
from grader.guest.statements import ParsedFile, Statement
from grader.guest.stubs import Stubs
from grader.guest.usage import Usage
from grader.model.packages import module_name
from grader.wire.messages import Absence, Lack, Setup, StatementFailure


def find_scripts(program: Program, setup: Setup, stubs: Stubs) -> dict[str, list[str]]:
    """Returns the paths of the files that may be each program, the likeliest first. Untouched stubs come last.

    Such a file is not loaded for other answers, unless it defines one.
    """
    own = [file for path, file in program.files.items() if module_name(path) not in setup.support]
    own = [file for file in own if file.path not in program.written.earlier]
    found = {}
    for name in setup.programs:
        named = [file for file in own if _may_be(name, file.path, setup)]
        if all(is_untouched(file, stubs) for file in named):  # the work may be under another name
            named += _by_content(name, [file for file in own if file not in named], setup, program)
        named.sort(key=lambda file: _rank(name, file, stubs), reverse=True)
        found[name] = [file.path for file in named]
    scripts = {path for paths in found.values() for path in paths}
    for file in own:
        if not setup.questions or file.path in scripts:
            file.may_answer &= any(_defines(each, setup) for each in file.statements)
    return found


def conftests_of(path: str, program: Program) -> list[str]:
    """Returns the `conftest.py` files that pytest would read for a file of tests, the outermost first."""
    found = (each for each in program.files if f"/{each}".endswith("/conftest.py") and not program.is_support(each))
    return sorted((each for each in found if path.startswith(each.removesuffix("conftest.py"))), key=len)


def names_imported(program: Program) -> dict[str, set[str]]:
    """Returns, for each file of answers that a program or a test imports, the names that may be taken from it."""
    wanted: dict[str, set[str]] = {}
    for path in (*program.scripts, *program.tests):
        statements = program.files[path].statements
        words = {word for each in statements for word in re.findall(r"\w+", each.text)}
        for imported in (one for each in statements for one in each.imports):
            for other in program.files_imported(imported, path):
                if program.files[other].may_answer and other != path:
                    wanted.setdefault(other, set()).update(words)
    return wanted


def _defines(statement: Statement, setup: Setup) -> bool:
    is_named = not statement.is_import and any(name in statement.text for name in setup.questions)
    return is_named and not Usage(statement).binds.isdisjoint(setup.questions)


def script_absence(file: ParsedFile | None, stubs: Stubs) -> Absence | None:
    """Says why a program cannot be run, if it cannot. `file` is None where none was found."""
    if file is None:
        return Absence(Lack.NO_FILE)
    if is_untouched(file, stubs):
        return Absence(Lack.NOT_STARTED)
    for statement in file.statements:
        if statement.error:
            _, cause, traceback = syntax_failure(statement, statement.error)
            return Absence(Lack.FAILED_TO_LOAD, "", StatementFailure(statement.excerpt(), cause, traceback, True))
    return None


def rival_scripts(files: list[ParsedFile], stubs: Stubs) -> list[str]:
    """Returns the paths of the files, after the first, that hold another attempt at a program."""
    texts = {file.path: [each.text for each in file.statements] for file in files if not is_untouched(file, stubs)}
    return [path for path, text in texts.items() if text != texts[files[0].path]][:5]


def is_untouched(file: ParsedFile, stubs: Stubs) -> bool:
    """Says whether a file holds only imports and the handout's own statements."""
    return all(stubs.is_unchanged(each) for each in file.statements if not each.is_import)


def _may_be(name: str, path: str, setup: Setup) -> bool:
    """Says whether a file is named after a program, as `Verdict (1).py` and `kim_verdict.py` are."""
    stem = likely_name(path)
    exercises = [likely_name(each) for each in (*setup.programs, *setup.questions.values())]
    return max((each for each in exercises if each in stem), key=len, default="") == likely_name(name) and (
        stem == likely_name(name) or not path.endswith(".ipynb")
    )


def _by_content(name: str, files: list[ParsedFile], setup: Setup, program: Program) -> list[ParsedFile]:
    """Returns the files that still hold the longest line of the program's stub, or else the only candidate."""
    paths = {file.path: file for file in files if not any(_may_be(each, file.path, setup) for each in setup.programs)}
    scripts = (source for source in program.sources if source.path in paths and len(source.blocks) == 1)
    line = setup.programs[name]
    is_telling = line and list(setup.programs.values()).count(line) == 1
    if kept := [paths[source.path] for source in scripts if is_telling and line in source.blocks[0].text]:
        return kept
    is_only = len(setup.programs) == 1 and not setup.questions
    imported = {
        path for each in program.statements for one in each.imports for path in program.files_imported(one, each.path)
    }
    mains = [file for file in files if file.path not in imported and not file.written]
    return mains if is_only and len(mains) == 1 else []


def _rank(name: str, file: ParsedFile, stubs: Stubs) -> tuple[bool, bool, bool, int, list[int]]:
    """Ranks a file that may be a program; the highest wins. A later copy beats an earlier one."""
    path = file.path
    is_named, is_side = likely_name(path) == likely_name(name), is_side_file(path.lower().replace(name, ""))
    return not is_untouched(file, stubs), not is_side, is_named, -path.count("/"), copy_numbers(path)
