"""Reads a folder of solution modules with their unittest or pytest files, such as a Gradescope autograder."""

import ast
import re
import sys
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from grader.importing import layout
from grader.importing.draft import Draft, Note
from grader.importing.files import Secrets, is_named_in, list_files, read_files
from grader.importing.layout import File
from grader.importing.names import QuestionNames, declaration, with_solution_below
from grader.importing.scopes import bound_names
from grader.importing.stubs import make_stub, parse_file
from grader.model.errors import UsageError

_RUNNERS = ("run_autograder", "run_tests.py", "setup.sh", "requirements.txt", "make_autograder.sh", "Dockerfile")
_PUBLIC_TESTS = re.compile(r"^(?!.*(?:hidden|private|secret|no[nt][_-])).*(?<![a-z])(?:public|visible)(?![a-z])", re.I)
_TEST_NAMES = re.compile(rb"^python_(?:files|functions|classes)\s*=(.*(?:\n[ \t]+.*)*)", re.MULTILINE)


def read_modules(folder: Path, paths: list[str], course: Path, starter: Path | None) -> Draft:
    """Makes an exercise of each module that the tests import, and a question of each test file."""
    draft = Draft("unittest or pytest")
    if starter:
        paths = [path for path in paths if not (folder / path).resolve().is_relative_to(starter.resolve())]
    files = read_files(folder, paths, draft)
    if starter:
        given = read_files(starter, list_files(starter, course), draft)
        files |= {f"{layout.STARTER_FOLDER}/{path}": data for path, data in given.items()}
    for path in [path for path in files if PurePosixPath(path).name in _RUNNERS]:
        draft.note(path, Note.OLD_RUNNER)
        del files[path]
    for path, data in files.items():
        if path.endswith((".ini", ".toml", ".cfg")) and any(map(_names_other_tests, _TEST_NAMES.findall(data))):
            draft.note(path, Note.OTHER_TEST_NAMES)
    files = layout.with_example_named(files)
    code = [File(path, *parse_file(path, data)) for path, data in files.items() if path.endswith(".py")]
    reader = _Reader(draft, code)
    if not reader.tests:
        raise UsageError(f"{folder} holds no test file, such as test_NAME.py, and no nbgrader or otter notebook.")
    for file in (file for file in code if file.is_named_as_test and not file.has_tests):
        draft.note(file.path, Note.NO_TEST_FOUND)
    reader.add_modules()
    if not reader.solutions:
        advice = "Put your solution beside them."
        raise UsageError(f"The tests in {folder} import no solution from it. {advice}{draft.listed_notes}")
    reader.add_tests()
    reader.add_references()
    _add_other_files(draft, {path: data for path, data in files.items() if path not in reader.used})
    return draft


class _Reader:
    """Follows the imports from the tests, and writes each module that it reaches into the draft."""

    def __init__(self, draft: Draft, code: list[File]) -> None:
        self.draft, self.code = draft, code
        self.tests = [file for file in code if file.has_tests]
        self.helpers = [file for file in code if file.is_with_tests and not file.has_tests and not file.is_starter]
        self.modules = [file for file in code if file not in self.tests and file not in self.helpers]
        self.tested = {word for file in (*self.tests, *self.helpers) for word in re.findall(r"\w+", file.text)}
        self.used = {file.path for file in (*self.tests, *self.helpers)}
        self.solutions: dict[str, File] = {}  # by exercise, as in `shop.cart`
        self.declarations: dict[str, list[tuple[str, str, int | None]]] = {}  # by exercise: name, file and points

    def add_modules(self) -> None:
        direct = {name: file for file in (*self.tests, *self.helpers) for name in _with_packages(file, "")}
        waiting, seen = sorted(direct, key=len), set(direct)
        for name in waiting:  # which grows
            found = sorted(
                (file for file in self.modules if file.is_module(name)), key=lambda file: (-file.role, len(file.parts))
            )
            if found:
                self.add_module(name, found, is_tested=name in direct)
                more = {each for file in (found[0], found[-1]) for each in _with_packages(file, name)} - seen
                waiting += sorted(more, key=len)
                seen |= more
            elif name in direct and self.is_missing(name):
                self.draft.note(direct[name].path, Note.NO_SOLUTION, name=name)

    def is_missing(self, name: str) -> bool:
        if "." in name or name in ("", "gradescope_utils", *sys.stdlib_module_names):
            return False
        return not any(name in file.parts for file in self.code) and not find_spec(name)

    def add_module(self, name: str, found: list[File], is_tested: bool) -> None:
        """Adds a module as an exercise, as code that students are given, or as a secret helper."""
        solution, draft = found[0], self.draft
        starter = found[-1] if found[-1].role < solution.role or layout.is_starter(solution.path) else None
        if starter and is_tested and not starter.is_starter and starter.text == solution.text:
            starter = None  # a copy, kept beside the tests in order to run them
        path = name.replace(".", "/") + ("/__init__.py" if solution.parts[-1] == "__init__" else ".py")
        self.used |= {solution.path, found[-1].path}
        draft.add_imports(solution.tree)
        if solution in self.solutions.values():  # the tests import it under a second name, to compare with
            draft.secret[f"tests/{path}"] = solution.text.encode()
            return
        stub = (
            starter.text
            if starter
            else make_stub(solution.path, solution.text, self.tested, draft if is_tested else Draft(""))
        )
        tree = ast.parse(stub)
        draft.add_imports(tree)
        is_package = path.endswith("__init__.py")
        has_no_code = all(isinstance(node, ast.Import | ast.ImportFrom | ast.Expr) for node in solution.tree.body)
        if ast.dump(tree) == ast.dump(solution.tree) or (is_package and has_no_code):
            draft.public[path] = (starter or solution).text.encode()
        elif is_package:
            raise UsageError(
                f"{solution.path}: a package's __init__.py cannot be an exercise. Move its code to a module."
            )
        elif is_tested or starter:
            draft.public[path], self.solutions[name] = stub.encode(), solution
        else:
            draft.secret[path] = solution.text.encode()
            draft.note(solution.path, Note.KEPT_SECRET)

    def add_tests(self) -> None:
        """Makes each test file a question. It is hidden, unless it is a starter file or is named as public."""
        draft, names = self.draft, QuestionNames(node for file in self.solutions.values() for node in file.tree.body)
        for file in self.helpers:
            draft.secret[layout.test_path(file.path)] = file.text.encode()
        for file in sorted(self.tests, key=lambda file: file.is_starter):
            path = layout.test_path(file.path)
            if not file.is_starter and (path in draft.secret or path in draft.public):
                path = f"tests/{'_'.join(file.parts)}.py"
            is_new = path not in draft.secret and path not in draft.public
            needs_helper = any(
                each.parts[-1] == "conftest" or any(map(each.is_module, file.imports())) for each in self.helpers
            )
            is_meant_public = bool(_PUBLIC_TESTS.search(file.path))
            is_public = file.is_starter or (is_meant_public and not needs_helper)
            if is_meant_public and not is_public:
                draft.note(file.path, Note.KEPT_HIDDEN)
            (draft.public if is_public else draft.secret)[path] = file.text.encode()
            if is_new:
                own = [name for name in self.solutions if name in set(file.imports())] or list(self.solutions)
                exercise = min(
                    own, key=lambda name: (name.rpartition(".")[2] not in file.parts[-1], name in self.declarations)
                )
                # On Gradescope, a test with no weight earns nothing.
                points = 0 if any(each.has_weights for each in self.tests) and not file.has_weights else None
                name = names.take(PurePosixPath(path).stem, "suite")
                self.declarations.setdefault(exercise, []).append((name, path, points))

    def add_references(self) -> None:
        for exercise, file in self.solutions.items():
            suites = self.declarations.get(exercise, ())
            lines = [declaration(name, "suite", path, points=points) for name, path, points in suites]
            declarations = "\n".join(["from grader import suite", "", *lines]) if lines else ""
            # The judge imports a reference, so one that does things as it loads is left to the sandbox.
            if any(map(_acts, file.tree.body)):
                text = with_solution_below(declarations, file.text)
            else:
                text = f"{file.text.rstrip()}\n\n\n{declarations}".rstrip() + "\n"
            self.draft.secret[path := f"{exercise.replace('.', '/')}.py"] = text.encode()
            self.draft.exercises.append(path)


def _with_packages(file: File, own_name: str) -> list[str]:
    """Lists the modules that a file may import, with the packages above them."""
    parts = (name.split(".") for name in file.imports(own_name))
    return [".".join(each[:count]) for each in parts for count in range(1, len(each) + 1)]


def _names_other_tests(setting: bytes) -> bool:
    patterns = re.findall(rb"[\w*.]+", setting.lower())
    return not all(each.startswith(b"test") or each == b"*_test.py" for each in patterns)


def _acts(node: ast.stmt) -> bool:
    """Says whether a top-level statement may do more than define a name, or defines one that a reference needs."""
    if bound_names(node) & {"suite", "ORDER", "HELPERS"}:
        return True
    is_guard = isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)
    is_definition = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    return not (is_guard or is_definition) and any(isinstance(part, ast.Call) for part in ast.walk(node))


def _add_other_files(draft: Draft, files: dict[str, bytes]) -> None:
    """Hands out starter files, the statement and the data that the code names. What lies with the tests is secret."""
    solutions = b"\n".join(draft.secret[path] for path in draft.exercises).decode()
    tests = b"\n".join(
        data for path, data in (draft.public | draft.secret).items() if path.startswith("tests/")
    ).decode()
    starters = [data for path, data in files.items() if layout.is_starter(path)]
    secrets = Secrets(draft.secret.values(), [*draft.public.values(), *starters])
    for path, data in files.items():
        name, is_statement = layout.student_path(path), PurePosixPath(path).stem.lower() == "readme"
        name = f"statement{PurePosixPath(path).suffix}" if is_statement else name  # the handout has its own README
        is_read = is_named_in(path, solutions + secrets.shown) and not path.endswith(".py")
        is_tested = is_named_in(path, tests) and not path.endswith(".py")
        if layout.is_starter(path):
            draft.public[name] = data
        elif layout.is_in_tests(path):
            draft.secret[layout.test_path(path)] = data
        elif not (is_read or is_tested or is_statement):
            draft.note(path, Note.UNUSED_FILE)
        elif secrets.may_be_in(name, data):
            draft.secret[f"tests/{name}"] = data
            draft.note(path, Note.KEPT_SECRET)
        else:
            draft.public.setdefault(name, data)
            draft.secret |= {f"tests/{name}": data} if is_tested else {}  # for a test that looks beside itself
