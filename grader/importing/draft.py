"""Defines what an import makes before it writes anything, and what it can have to report."""

import ast
import sys
from dataclasses import dataclass, field

from grader.model.findings import Audience, Code, Finding

# These need no place in `libraries`: the old tools, and what the sandbox provides in its own way.
_NO_LIBRARIES = {"otter", "nbgrader", "nose", "gradescope_utils", "pytest", "IPython", "google", "grader"}


class Note(Code):
    """Something that was not brought over as it stood."""

    AUTOTEST = (
        Audience.TA,
        "the solution gave its AUTOTEST lines no values ({reason}), so this cell and its points are left out.",
    )
    STRAY_AUTOTEST = Audience.TA, "it is no test cell, so its AUTOTEST lines test nothing."
    TEST_NOT_PYTHON = Audience.TA, "this test cannot run here ({reason}), so it and its points are left out."
    REPEATED = (
        Audience.TA,
        "this test repeats lines of {cells} on the student's variables as they stand here. Its score may differ from "
        "nbgrader's if a cell between them changes what those lines use or set.",
    )
    WITHHELD = Audience.TA, "its hidden lines set or change {names}, which the notebook's cells below will not see."
    NO_TESTS = Audience.TA, "`{name}` has no tests and is not marked by hand, so it earns no points."
    NO_POINTS = Audience.TA, "`{name}` is marked by hand and has no points, so it was given 1."
    NO_OUTPUT = Audience.TA, "this test's saved output is what it expects, and it has none. Run the notebook and save."
    NOT_PYTHON = Audience.TA, "this cell is not Python ({reason}), so the reference leaves it out."
    NO_QUESTION = Audience.TA, "nothing in it earns points, so it is handed out as it is, less any solution."
    SEED = (
        Audience.TA,
        "its `# SEED` line is left out, as it is for students, and no `generate: seed` stands in for it.",
    )
    SETTING = Audience.TA, "the setting `{name}` has no effect here."
    OLD_TOOL = Audience.TA, "the lines that call otter are left out."
    MISSING_FILE = Audience.TA, "`{name}` is no file in the source's folder, so it is left out."
    STUDENT_FILE = (
        Audience.TA,
        "`{name}` is for students to write, and only a module that the code imports can be graded. It is left out.",
    )
    TESTS_FILE = (
        Audience.TA,
        "it names `{name}`, which only tests may read. Pass its path from a test, or list it in `files`.",
    )
    OTHER_TEST_NAMES = (
        Audience.TA,
        "it gives pytest other names to take for tests, and those tests are left out. Start their names with `test`.",
    )
    UNUSED_FILE = Audience.TA, "nothing names this file, so it is left out."
    LARGE_FILE = Audience.TA, "it is over {limit} MB, so it is left out."
    LINKED_FOLDER = Audience.TA, "it is a link to a folder, so it is left out."
    OLD_RUNNER = Audience.TA, "it sets up or starts the old grader, so it is left out."
    KEPT_SECRET = Audience.TA, "it may hold answers, so it is kept secret. If students need it, move it to exercises/."
    KEPT_HIDDEN = (
        Audience.TA,
        "it may need a secret helper, such as conftest.py, so it is hidden. To hand it out, move both to exercises/.",
    )
    VALUE_LEFT_OUT = Audience.TA, "the value of `{name}` may be an answer, so the stub does not have it."
    NO_TEST_FOUND = Audience.TA, "it defines no test, so it is no question."
    NO_SOLUTION = Audience.TA, "it imports `{name}`, which is neither in the folder nor installed."
    ADD_LIBRARIES = Audience.TA, "add {names} to `libraries`, which permits them in the other assignments too."
    NOT_INSTALLED = Audience.TA, "install {names}, and add to `libraries` there."


_COST_POINTS = (Note.AUTOTEST, Note.STRAY_AUTOTEST, Note.TEST_NOT_PYTHON, Note.OTHER_TEST_NAMES)


@dataclass
class Draft:
    """An assignment's files, by their paths in its public and its secret folder."""

    tool: str
    public: dict[str, bytes] = field(default_factory=dict)
    secret: dict[str, bytes] = field(default_factory=dict)
    exercises: list[str] = field(default_factory=list)  # their files
    imported: set[str] = field(default_factory=set)  # the top-level names that solutions and stubs import
    notes: list[tuple[str, Finding]] = field(default_factory=list)  # each with its file, and its cell or line

    def note(self, place: object, code: Note, **data: object) -> None:
        self.notes.append((str(place), code.found(**data)))

    def add_imports(self, tree: ast.AST) -> None:
        self.imported |= {name.partition(".")[0] for name in imported_names(tree)}

    @property
    def libraries(self) -> list[str]:
        """Lists what students must be permitted to import."""
        own = {path.partition("/")[0].removesuffix(".py") for path in (*self.public, *self.secret)}
        return sorted(self.imported - own - _NO_LIBRARIES - sys.stdlib_module_names - {""})

    @property
    def listed_notes(self) -> str:
        """Returns the notes as a list to end a message with, each on a line of its own."""
        return "".join(f"\n  - {place}: {finding}" for place, finding in self.notes)

    @property
    def has_all_points(self) -> bool:
        return not any(finding.code in _COST_POINTS for _, finding in self.notes)


def imported_names(tree: ast.AST) -> list[str]:
    """Lists each dotted name that some code may import as a module. A relative one starts with its dots."""
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                names += [alias.name for alias in node.names]
            case ast.ImportFrom():
                base = "." * node.level + (node.module or "")
                names += [base, *(f"{base}{'.' * bool(node.module)}{alias.name}" for alias in node.names)]
            case ast.Call(args=[ast.Constant(str(name)), *_]):
                names += [name] * ast.unparse(node.func).endswith(("import_module", "__import__"))
    return names
