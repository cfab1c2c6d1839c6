"""Brings over the files beside an otter master notebook: for everyone, for the tests, and for students to write."""

import ast
import posixpath
from collections.abc import Iterable
from pathlib import Path

from grader.importing.draft import Draft, Note
from grader.importing.files import Secrets, is_named_in, read_files
from grader.importing.names import with_solution_below
from grader.importing.notebook import SourceCell, parse
from grader.importing.otter_settings import Settings
from grader.importing.stubs import parse_file
from grader.model.packages import TESTS

_STUB = '"""Write this file, and hand it in with your notebook."""\n'


class OtterFiles:
    """Sorts a source's other files by the settings that list them. `settings` has each notebook's, with their place."""

    def __init__(self, folder: Path, paths: list[str], settings: list[tuple[str, Settings]], draft: Draft) -> None:
        self.folder, self.paths, self.draft = folder, paths, draft
        self.students = self.listed((place, each.student_files) for place, each in settings)
        self.given = self.listed((place, each.files) for place, each in settings) - self.students
        self.secret = self.listed((place, each.autograder_files) for place, each in settings)
        self.secret -= self.given | self.students
        self.solutions: list[SourceCell] = []  # the cells of code that are no tests
        self.tests: list[SourceCell] = []

    def listed(self, lists: Iterable[tuple[str, list[str]]]) -> set[str]:
        """Returns the files that some lists name, or that lie in a folder which they name."""
        found: set[str] = set()
        for place, name in ((place, name) for place, names in lists for name in names):
            below = {path for path in self.paths if _is_within(path, name)}
            found |= below
            if not below:
                self.draft.note(place, Note.MISSING_FILE, name=name)
        return found

    def point_to_secrets(self, code: Iterable[ast.stmt]) -> bool:
        """Changes the paths of secret files in some code to where they now lie. Says whether it had any."""
        parts = (part for node in code for part in ast.walk(node) if isinstance(part, ast.Constant))
        paths = [part for part in parts if isinstance(part.value, str) and self.is_secret(part.value)]
        for path in paths:
            path.value = f"{TESTS}/{path.value!s}"
        return bool(paths)

    def with_secret_modules(self, test: str) -> str:
        """Returns a test file that can import the secret modules which it names."""
        is_needed = any(path.endswith(".py") and is_named_in(path, test) for path in self.secret)
        return f'import os\nimport sys\n\nsys.path.append(os.path.abspath("{TESTS}"))\n\n' * is_needed + test

    def is_secret(self, text: str) -> bool:
        """Says whether a text is the path of a secret file, or one with a slash into a folder of nothing else."""
        top = posixpath.normpath(text).partition("/")[0]
        beside = {path for path in self.paths if path.startswith(f"{top}/")} if "/" in text else set()
        return posixpath.normpath(text) in self.secret or (bool(beside) and beside <= self.secret)

    def add(self, is_whole: bool) -> None:
        """Hands out the files that the settings list or students' cells name. One that only tests name stays secret."""
        draft = self.draft
        secrets = Secrets(draft.secret.values(), draft.public.values())
        hidden = b"\n".join(draft.secret.values()).decode()
        shown = {path for path in self.paths if is_named_in(path, secrets.shown)} - self.secret
        secret = {path for path in self.paths if is_named_in(path, hidden)} | self.secret
        wanted = (self.given | shown | secret) - self.students
        for path, data in read_files(self.folder, sorted(wanted), draft).items():
            if path in self.given or (path in shown and not secrets.may_be_in(path, data)):
                draft.public[path] = data
            elif path in self.secret:
                self.add_for_tests(path, data)
            else:
                draft.secret[f"{TESTS}/{path}"] = data
                draft.note(path, Note.KEPT_SECRET)
        for path, data in read_files(self.folder, sorted(self.students), draft).items():
            self.add_for_students(path, data)
        for path in self.paths:
            if path not in wanted | self.students and is_whole:
                draft.note(path, Note.UNUSED_FILE)

    def add_for_tests(self, path: str, data: bytes) -> None:
        if path.endswith(".py") and self.point_to_secrets((tree := parse_file(path, data)[1]).body):
            data = f"{ast.unparse(tree)}\n".encode()
        self.draft.secret[f"{TESTS}/{path}"] = data
        for cell in self.solutions:
            if is_named_in(path, cell.source):
                self.draft.note(cell.place, Note.TESTS_FILE, name=path)

    def add_for_students(self, path: str, data: bytes) -> None:
        """Makes an exercise of a module that students write. The instructor's copy is its solution."""
        users = [cell.place for cell in (*self.solutions, *self.tests) if is_named_in(path, cell.source)]
        is_module = path.endswith(".py") and all(part.isidentifier() for part in path[:-3].split("/"))
        if not (users and is_module):
            for place in users or [path]:
                self.draft.note(place, Note.STUDENT_FILE, name=path)
            return
        text = parse_file(path, data)[0]
        self.draft.add_imports(parse(text))
        self.draft.public[path], self.draft.secret[path] = _STUB.encode(), with_solution_below("", text).encode()
        self.draft.exercises.append(path)


def _is_within(path: str, name: str) -> bool:
    return f"{path}/".startswith(f"{posixpath.normpath(name)}/")
