"""Chooses the files of a student's folder that `grader submit` packs."""

import posixpath
from collections.abc import Iterable, Iterator

from grader.guest.program import Program
from grader.guest.recovery import UNPARSABLE
from grader.guest.script_files import conftests_of
from grader.guest.statements import Statement
from grader.guest.stubs import Stubs
from grader.guest.usage import Usage
from grader.model.public import PublicAssignment
from grader.submission.files import Gathered
from grader.submission.read import read_submission, without_common_folder
from grader.submission.written import Handout


def files_that_count(work: Gathered, public: PublicAssignment, only: str | None = None) -> dict[str, bytes]:
    """Returns the files with an answer in them, or else `only`; and whatever those import or name."""
    submission = read_submission(work, public.exercise_by_question(), public.support, public.settings.limits)
    program, stubs = Program(submission.sources, public.settings.libraries), Stubs(public.stubs.values())
    files = {name: data for name, data in without_common_folder(work.files).items() if name not in public.support}
    kept = [
        path
        for path, file in program.files.items()
        if path in files and file.may_answer and only in (None, path)
        if any(_is_students_own(statement, stubs) for statement in file.statements)
    ]
    handout = Handout(public.stubs.values(), {question.name: question.kind for question in public.questions})
    by_hand = {path for work in handout.find_work(submission.originals).values() for path in work.paths}
    kept += [path for path in by_hand - set(kept) if only in (None, path)]
    for path in kept:  # grows as it goes
        used = set(_files_used(program, path, list(files), public.support)) if path in program.files else set()
        used.update(conftests_of(path, program) if posixpath.basename(path).startswith("test") else ())
        kept += [other for other in files if other in used and other not in kept]
    return {path: files[path] for path in sorted(kept)}


def _is_students_own(statement: Statement, stubs: Stubs) -> bool:
    try:
        return not statement.is_import and not stubs.has_statement(statement.compile())
    except UNPARSABLE:
        return True


def _files_used(program: Program, path: str, candidates: list[str], support: Iterable[str]) -> Iterator[str]:
    """Yields the files that one file imports, or whose name or folder is in one of its strings."""
    texts: set[str] = set()
    for statement in program.files[path].statements:
        yield from (other for each in statement.imports for other in program.files_imported(each, path))
        usage = Usage(statement)
        texts.update(usage.now.texts, usage.later.texts)
    parts = {part for text in texts for part in text.replace("\\", "/").split("/")}
    known = set(map(posixpath.basename, (*candidates, *support)))
    # A name that is put together, as in f"run{i}.dat" or "*.csv", shows only its ending.
    endings = {f".{part.rpartition('.')[2]}" for part in parts - known if "." in part}
    for candidate in candidates:
        folder, name = posixpath.split(candidate)
        is_named = name in parts or posixpath.splitext(name)[1] in endings
        if not name.endswith((".py", ".ipynb")) and (is_named or (folder and posixpath.basename(folder) in parts)):
            yield candidate
