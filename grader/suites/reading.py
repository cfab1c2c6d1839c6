"""Works out, from source, which of an assignment's names a suite's tests are about."""

import ast
import dis
import re
from collections.abc import Collection, Iterator, Mapping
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


def read_suite(
    assignment: Assignment, exercise: str, files: list[str], variables: bool, questions: Collection[str]
) -> tuple[Suite, dict[str, list[str]]]:
    """Returns a suite, and the names that it may use of each exercise. `questions` names the suites themselves."""
    paths = [find_file(assignment, name) for name in files]
    words = _words(paths, assignment)
    secret = assignment.secret_modules()
    own = {module_name(each) for each in assignment.exercises()} | {name.partition(".")[0] for name in secret}
    names, imports, shared, is_of_data = {}, {}, set[str](), False
    scored = _words(paths, assignment, only_scored=True)
    solutions = (ast.parse((assignment.secret / f"{each}.py").read_bytes()) for each in assignment.exercises())
    lines = (
        ast.unparse(node) for tree in solutions for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)
    )
    reached = words.union(re.findall(r"\w+", " ".join(lines)))  # an exercise may be tested only through another
    for each in assignment.exercises():
        if each != exercise and each.rpartition("/")[2] not in reached:
            continue
        stub, solution = (ast.parse((at / f"{each}.py").read_bytes()) for at in (assignment.public, assignment.secret))
        libraries = dict(_imports([*stub.body, *solution.body], own | {"grader", "otter", "__future__"}))
        bound = {name for tree in (stub, solution) for name in _bound(tree)} - libraries.keys() - set(questions)
        # The handout's finished code may call what the student writes.
        uses = {node.name: names_used(node) & bound for node in stub.body if isinstance(node, DEFINITIONS)}
        used, tested = (closure(bound & some, uses) for some in (words, scored))
        names[each] = sorted(used) + [FIGURES] * bool(_holding_figures(solution, libraries).intersection(used))
        imports[module_name(each)] = [line for name, line in libraries.items() if name in words or name[0] == "*"]
        if each == exercise:
            if variables and _are_given(tested, stub, solution):
                names[each].append(ANY_WORK)
                is_of_data = uses.keys().isdisjoint(tested)
            defined = {node.name for node in solution.body if isinstance(node, DEFINITIONS)}
            shared = bound & words & (defined | set(_globals_read(compile(solution, each, "exec", dont_inherit=True))))
    every = sorted({name for some in names.values() for name in some} - {FIGURES, ANY_WORK})
    modules = [module_name(each) for each in assignment.exercises()]
    support = list(assignment.support_modules())
    suite = Suite(files, module_name(exercise), modules, support, every, variables, sorted(shared), imports, is_of_data)
    return suite, names


def _are_given(names: Collection[str], stub: ast.Module, solution: ast.Module) -> bool:
    """Says whether the solution defines some names only as the handout does."""
    given = set(map(ast.dump, stub.body))
    own = [node for node in solution.body if ast.dump(node) not in given]
    return _bound(ast.Module(own, [])).isdisjoint(names)


def _words(paths: list[Path], assignment: Assignment, only_scored: bool = False) -> set[str]:
    """Returns the words in some tests, and in the helpers that they mention. A name can be in a doctest or a string."""
    folders = (assignment.public / TESTS, assignment.secret / TESTS)
    helpers: Mapping[Path, str] = {path: path.stem for folder in folders for path in sorted(folder.rglob("*.py"))}
    words, paths = {"conftest"}, list(paths)
    for path in paths:  # grows as it goes
        text = path.read_text("utf-8", "replace")
        text = _without_unscored(text) if only_scored and "unscored()" in text and path.suffix == ".py" else text
        words.update(re.findall(r"[^\W\d]\w*", text.replace("\\n", " ")))
        paths += [
            other for other, name in helpers.items() if name in words and other not in paths and not _is_test(other)
        ]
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
