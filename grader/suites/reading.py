"""Works out, from source, which of an assignment's names a suite's tests are about."""

import ast
import dis
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import filterfalse
from pathlib import Path
from types import CodeType

from grader.course.layout import Assignment
from grader.course.modules import CourseError
from grader.course.syntax import DEFINITIONS, names_used
from grader.guest.aliases import closure
from grader.guest.effects import FIGURES
from grader.guest.statements import inner_code
from grader.guest.suite_files import ANY_WORK
from grader.model.packages import TESTS, module_name
from grader.suites.messages import Suite

SUFFIXES = (".py", ".txt", ".rst", ".md")
_PLOTTING = ("matplotlib", "pylab", "seaborn")
_PLOTTING_METHODS = ("plot", "hist", "boxplot")  # of a table, which return axes


def find_file(assignment: Assignment, name: str) -> Path:
    """Returns where a test file is, or raises CourseError."""
    if not name.startswith(f"{TESTS}/") or ".." in name.split("/") or not name.endswith(SUFFIXES):
        raise CourseError(
            f'write a file of {TESTS}/ that ends in {", ".join(SUFFIXES)}, as in suite("tests/test_x.py").'
        )
    for folder in (assignment.secret, assignment.public):
        if (folder / name).is_file():
            return folder / name
    raise CourseError(f"there is no {name} in {assignment.secret} or in {assignment.public}.")


class _Exercise:
    """What an exercise's stub and solution define and use. `not_libraries` names modules, and `suites` questions."""

    def __init__(self, assignment: Assignment, name: str, not_libraries: set[str], suites: set[str]) -> None:
        stub, solution = (ast.parse((at / f"{name}.py").read_bytes()) for at in (assignment.public, assignment.secret))
        self.libraries = dict(_imports([*stub.body, *solution.body], not_libraries))
        self.bound = (_bound(stub) | _bound(solution)) - self.libraries.keys() - suites
        # The handout's finished code may call what the student writes.
        self.uses = {node.name: names_used(node) & self.bound for node in stub.body if isinstance(node, DEFINITIONS)}
        self.holding_figures = _holding_figures(solution, self.libraries)
        given = set(map(ast.dump, stub.body))
        self.not_given = _bound(ast.Module([node for node in solution.body if ast.dump(node) not in given], []))
        defined = {node.name for node in solution.body if isinstance(node, DEFINITIONS)}
        self.shared = defined.union(_globals_read(compile(solution, name, "exec", dont_inherit=True)))


class SuiteReader:
    """Reads any number of an assignment's suites, and each exercise only once. `suites` holds their names."""

    def __init__(self, assignment: Assignment, suites: set[str]) -> None:
        self.assignment, self.exercises = assignment, assignment.exercises()
        self.modules, self.support = list(map(module_name, self.exercises)), list(assignment.support_modules())
        own = {*self.modules, *(name.partition(".")[0] for name in assignment.secret_modules())}
        self.exercise = cache(lambda name: _Exercise(assignment, name, own | {"grader", "otter", "__future__"}, suites))
        solutions = (ast.parse((assignment.secret / f"{each}.py").read_bytes()) for each in self.exercises)
        imports = (node for tree in solutions for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom))
        self.imported = set(re.findall(r"\w+", " ".join(map(ast.unparse, imports))))
        self.helpers: dict[str, list[Path]] = {}  # by the name that a test would mention
        for folder in (assignment.public / TESTS, assignment.secret / TESTS):
            for path in filterfalse(_is_test, folder.rglob("*.py")):
                self.helpers.setdefault(path.stem, []).append(path)

    def read(self, exercise: str, files: list[str], variables: bool) -> tuple[Suite, dict[str, list[str]]]:
        """Returns a suite, and the names that it may use of each exercise."""
        paths = [find_file(self.assignment, name) for name in files]
        words, scored = self.words(paths), self.words(paths, only_scored=True)
        names, imports, shared, is_of_data = {}, {}, set[str](), False
        reached = words | self.imported  # an exercise may be tested only through another
        for each in self.exercises:
            if each != exercise and each.rpartition("/")[2] not in reached:
                continue
            known = self.exercise(each)
            used, tested = (closure(known.bound & some, known.uses) for some in (words, scored))
            names[each] = sorted(used) + [FIGURES] * (not known.holding_figures.isdisjoint(used))
            imports[module_name(each)] = [
                line for name, line in known.libraries.items() if name in words or name[0] == "*"
            ]
            if each == exercise:
                if variables and known.not_given.isdisjoint(tested):
                    names[each].append(ANY_WORK)
                    is_of_data = known.uses.keys().isdisjoint(tested)
                shared = known.bound & words & known.shared
        every = sorted({name for some in names.values() for name in some} - {FIGURES, ANY_WORK})
        own = module_name(exercise)
        return Suite(
            files, own, self.modules, self.support, every, variables, sorted(shared), imports, is_of_data
        ), names

    def words(self, paths: list[Path], only_scored: bool = False) -> set[str]:
        """Returns the words in some tests and in the helpers that they mention, doctests and strings included."""
        words, paths = {"conftest"}, list(paths)
        for path in paths:  # grows as it goes
            text = path.read_text("utf-8", "replace")
            text = _without_unscored(text) if only_scored and "unscored()" in text and path.suffix == ".py" else text
            words.update(re.findall(r"[^\W\d]\w*", text.replace("\\n", " ")))
            paths += [other for word in words for other in self.helpers.get(word, ()) if other not in paths]
        return words


def _without_unscored(text: str) -> str:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):  # which running it will report
        return text
    for node in ast.walk(tree):
        if isinstance(node, ast.With) and ast.unparse(node.items[0]).endswith("unscored()"):
            node.body = [ast.Pass()]
    return ast.unparse(tree)


def _is_test(path: Path) -> bool:
    return path.stem.startswith("test_") or path.stem.endswith("_test")


def public_tests(assignment: Assignment) -> list[str]:
    """Lists the files of tests that students are given."""
    paths = sorted((assignment.public / TESTS).rglob("*.py"))
    return [path.relative_to(assignment.public).as_posix() for path in paths if _is_test(path)]


def _imports(body: list[ast.stmt], own: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yields each name that is imported from a library or a support module, with a statement that imports it."""
    for node in body:
        if isinstance(node, ast.Import):
            for each in (each for each in node.names if each.name.partition(".")[0] not in own):
                yield each.asname or each.name.partition(".")[0], ast.unparse(ast.Import([each]))
        elif isinstance(node, ast.ImportFrom) and not node.level and str(node.module).partition(".")[0] not in own:
            for each in node.names:
                name = f"*{node.module}" if each.name == "*" else each.asname or each.name
                yield name, ast.unparse(ast.ImportFrom(node.module, [each], 0))


def _holding_figures(solution: ast.Module, libraries: Mapping[str, str]) -> set[str]:
    """Returns the variables that may hold part of a figure. A test of one needs the statements that draw to be run."""
    drawing = {name for name, line in libraries.items() if line.split()[1].partition(".")[0] in _PLOTTING}
    variables: set[str] = set()
    for node in solution.body:
        plots = any(isinstance(each, ast.Attribute) and each.attr in _PLOTTING_METHODS for each in ast.walk(node))
        if plots or not names_used(node).isdisjoint(drawing | variables):
            (drawing if isinstance(node, DEFINITIONS) else variables).update(_bound(ast.Module([node], [])))
    return variables


def _bound(tree: ast.Module) -> set[str]:
    """Returns the names that some statements bind at the top level, but for `suite` and the likes of `__doc__`."""
    code = compile(tree, "", "exec", dont_inherit=True)
    names = {each.argval for each in dis.get_instructions(code) if each.opname in ("STORE_NAME", "STORE_GLOBAL")}
    return {name for name in names if not name.startswith("__")} - {"suite"}


def _globals_read(code: CodeType) -> Iterator[str]:
    """Yields the global variables that the functions in some code use."""
    for inner in inner_code(code):
        if code.co_name != "<module>" or not inner.co_name.endswith(("comp>", "genexpr>")):
            yield from (each.argval for each in dis.get_instructions(inner) if each.opname.endswith("_GLOBAL"))
            yield from _globals_read(inner)
