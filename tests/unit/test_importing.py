"""What the readers of `grader import` make of a source, before anything is written or run."""

import ast
import json

import pytest
from harness import write
from hypothesis import given, settings
from hypothesis import strategies as st
from moving.cells import PICTURE, code, graded, raw, saved, text

from grader.course.cells import join_cells, split_cells
from grader.course.layout import open_course
from grader.importing.draft import Note
from grader.importing.source import read_source
from grader.importing.writing import write_assignment
from grader.model.errors import UsageError

ANSWER = graded(
    code("def f(x):\n    ### BEGIN SOLUTION\n    return x + 4242\n    ### END SOLUTION"), "f", solution=True
)
MODULE, TEST = "def f(x):\n    return x + 4242\n", "from calc import f\n\ndef test_f():\n    assert f(1) == 4243\n"


def check(source, name="check"):
    return graded(code(source), name, grade=True, points=1)


def otter(*tests, settings="", solution="x = 4242 # SOLUTION", before=()):
    blocks = (raw("# BEGIN SOLUTION"), code(solution), raw("# END SOLUTION"), raw("# BEGIN TESTS"), *tests)
    return saved(
        *before, raw(f"# BEGIN QUESTION\nname: q\n{settings}"), *blocks, raw("# END TESTS"), raw("# END QUESTION")
    )


@pytest.fixture
def read(tmp_path):
    return lambda files, **options: read_source(
        write(tmp_path / "course/source/hw", files), tmp_path / "new", **options
    )


def handed_out(draft):
    return b"\n".join(draft.public.values()).decode(errors="replace")


def notes(draft):
    return {(place, finding.code) for place, finding in draft.notes}


@settings(derandomize=True, database=None, max_examples=200)
@given(st.lists(st.sampled_from(["%%", "# %%", "%% [markdown]", "> a", "#> b", "", "  c", "coding: d"]), min_size=1))
def test_any_text_survives_a_stub(lines):
    prose = "\n".join(["start", *lines, "end"])
    stub = join_cells([("markdown", prose), ("code", "x = 1")])
    assert list(split_cells(stub)) == [("markdown", prose), ("code", "x = 1")]
    compile(stub.encode(), "stub", "exec")


def test_a_formatter_may_put_a_space_in_the_mark_of_a_verbatim_line():
    stub = "# %% [markdown]\n# > A quotation.\n# %%\n# > for ... in ...:\n# >\n# >     ...\n# >= 1\n"
    assert list(split_cells(stub)) == [("markdown", "> A quotation."), ("code", "for ... in ...:\n\n    ...\n# >= 1")]


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\nimport os",
        "%%time\nx = 1",
        "for ... in ...:\n    ...",
        "x = 1\n# %%\n#> y",
        "# > 0 is a gain\n# >\nx = 1",
        "if True:\n    !ls",
        "from __future__ import annotations",
        "len?",
    ],
)
def test_any_cell_survives_a_stub(read, cell):
    draft = read({"hw.ipynb": saved(text("Huffman coding: one"), code(cell), ANSWER, check("assert f(0)"))})
    for half in (draft.public, draft.secret):
        compile(half["hw.py"], "hw.py", "exec")
    assert list(split_cells(draft.public["hw.py"].decode()))[1] == ("code", cell)


def test_a_test_gets_its_own_libraries_and_helpers_but_never_an_answer(read):
    cells = [
        code("import numpy as np\nfrom math import *\nfrom nose.tools import assert_equal\ndata = [1]"),
        code("def near(a, b):\n    return np.isclose(a, b)\n\ndef first():\n    return data[0]"),
        graded(code("from statistics import mean"), "mean", solution=True),
        check("### BEGIN HIDDEN TESTS\nsecret = 4242\n### END HIDDEN TESTS\nresult = mean([])", "earlier"),
        check("result = mean(data)\nassert_equal(near(result, first()), sqrt(secret) > 0)"),
    ]
    draft = read({"hw.ipynb": saved(*cells)})
    first_lines = draft.secret["tests/check.py"].decode().partition("\n\nresult")[0]
    assert first_lines.split("\n") == [
        "import numpy as np",
        "from nose.tools import assert_equal",
        "def near(a, b):",
        "    return np.isclose(a, b)",
        "secret = 4242",
        "from math import sqrt",
    ]
    assert "4242" not in handed_out(draft)


def test_a_hidden_value_that_an_answer_reads_is_listed_and_stays_secret(read):
    hidden = check("### BEGIN HIDDEN TESTS\nk = f(77)\n### END HIDDEN TESTS", "sets")
    draft = read({"hw.ipynb": saved(ANSWER, hidden, graded(code("y = k"), "y", solution=True), check("assert y == k"))})
    assert notes(draft) == {("hw.ipynb, cell 2", Note.WITHHELD), ("hw.ipynb, cell 4", Note.REPEATED)}
    assert "77" not in handed_out(draft)


def test_what_nbgrader_would_leak_stays_secret(read, tmp_path):
    write(
        tmp_path / "course",
        {
            "nbgrader_config.py": "c.ClearHiddenTests.begin_test_delimeter = 'HIDE'\n"
            "c.ClearHiddenTests.end_test_delimeter = 'SHOW'\n"
        },
    )
    pictured = text("![](attachment:a.png)", attachments={"a.png": {"image/png": PICTURE}})
    cells = [
        ANSWER,
        code("### begin solution\nunmarked = 4242\n### end solution"),
        graded(pictured, "why", solution=True, grade=True, points=1),
        check("# HIDE\nassert f(0) == 4242\n# SHOW"),
    ]
    files = {
        "hw.ipynb": saved(*cells),
        "solutions.csv": "4242",
        "old/hw.ipynb": saved(*cells),
        "copy.py": MODULE,
        "hw.pdf": "4242",
    }
    draft = read(files | {"data.csv": "1,2", ".ipynb_checkpoints/hw.ipynb": saved(*cells)})
    assert set(draft.public) == {"hw.py", "data.csv"} and "4242" not in handed_out(draft)
    assert notes(draft) == {(path, Note.KEPT_SECRET) for path in files if path != "hw.ipynb"}


def test_a_test_that_cannot_run_is_listed_and_earns_nothing(read):
    draft = read(
        {"hw.ipynb": saved(ANSWER, check("### AUTOTEST f(None)", "a"), check("out = !ls", "b"), check("assert f(0)"))}
    )
    assert notes(draft) == {("hw.ipynb, cell 2", Note.AUTOTEST), ("hw.ipynb, cell 3, line 1", Note.TEST_NOT_PYTHON)}
    assert draft.secret["hw.py"].count(b"suite(") == 1 and not draft.has_all_points
    assert "TypeError" in str(draft.notes[0][1])


def test_autotests_without_templates_check_the_type_and_the_value(read):
    cells = ANSWER, check("# AUTOTEST f(1); f(1 / 3); {f(0), 8}"), code("# AUTOTEST f(2)")
    draft = read({"hw.ipynb": saved(*cells)})
    tests = [node.test for node in ast.parse(draft.public["tests/check.py"]).body if isinstance(node, ast.Assert)]
    values = [test.comparators[0].value for test in tests]
    assert values == ["<class 'int'>", "4243", "<class 'float'>", "4242.333333", "<class 'set'>", "['4242', '8']"]
    assert notes(draft) == {("hw.ipynb, cell 3", Note.STRAY_AUTOTEST)}


def test_names_that_clash_are_changed(read):
    draft = read(
        {"random.ipynb": saved(ANSWER, check("assert f(0)", "1")), "week 2.ipynb": saved(check("assert f(0)", "f"))}
    )
    assert draft.exercises == ["random_notebook.py", "week_2.py"]
    assert {"tests/q_1.py", "tests/f_tests.py"} < set(draft.public)


@pytest.mark.parametrize(
    ("settings", "own", "points"),
    [
        ("", [None, None], [0.5, 0.5]),
        ("", [0, None], [0, 1]),
        ("", [2, None], [2, 0]),
        ("points: 5", [1, None, None], [1, 2, 2]),
        ("points: [1, 3]", [None, None], [1, 3]),
        ("points: {each: 2}", [None, None], [2, 2]),
    ],
)
def test_otters_points(read, settings, own, points):
    cells = [
        code(f'""" # BEGIN TEST CONFIG\npoints: {json.dumps(each)}\n""" # END TEST CONFIG\nassert x') for each in own
    ]
    file = read({"hw.ipynb": otter(*cells, settings=settings)}).public["tests/q.py"]
    assert [case["points"] for case in ast.literal_eval(ast.parse(file).body[-1].value)["suites"][0]["cases"]] == points


@pytest.mark.parametrize("saved_as", ["True", "np.True_"])
def test_a_comparison_passes_with_either_kind_of_boolean(read, saved_as):
    file = read({"hw.ipynb": otter(code("x == 1", saved_as))}).public["tests/q.py"].decode()
    assert ">>> print(x == 1)\\nTrue\\n" in file


@pytest.mark.parametrize("config", ["tests: {ok_format: false}", ""])
def test_otters_functions_import_their_libraries(read, config):
    before = (raw(f"# ASSIGNMENT CONFIG\n{config}"), code("import numpy as np"))
    test = code("def check(np, x):\n    assert np.isclose(x, 1)\n\ncheck(np, x) # IGNORE")
    file = read({"hw.ipynb": otter(test, before=before)}).public["tests/q.py"].decode()
    assert "import numpy as np\n" in file and "def test_1_check(x):" in file


def test_otters_files(read):
    config = "# ASSIGNMENT CONFIG\nfiles: [data, ../outside.txt]\nautograder_files: [truth.csv]\nseed: {variable: s}"
    notebook = otter(code("assert x"), before=(raw(config), text("![](a%20b.png) truth.csv")))
    draft = read(
        {"hw.ipynb": notebook}
        | dict.fromkeys(["data/1.csv", "a b.png", "truth.csv", "notes.txt", "../outside.txt"], "1")
    )
    assert set(draft.public) == {"hw.py", "tests/q.py", "data/1.csv", "a b.png"}
    assert notes(draft) == {
        ("hw.ipynb, cell 1", Note.MISSING_FILE),
        ("hw.ipynb, cell 1", Note.SETTING),
        ("notes.txt", Note.UNUSED_FILE),
    }
    assert "tests/truth.csv" in draft.secret


def test_what_otter_does_with_files_and_seeds_that_cannot_be_done_here_is_listed_by_cell(read):
    config = raw("# ASSIGNMENT CONFIG\nautograder_files: [truth.csv]\nstudent_files: [mine.csv]")
    solution = "seed(1) # SEED\nx = open('truth.csv') # SOLUTION"
    notebook = otter(code("assert open('mine.csv')"), solution=solution, before=(config, code("seed(2) # SEED")))
    draft = read({"hw.ipynb": notebook, "truth.csv": "1", "mine.csv": "2"})
    assert notes(draft) == {
        ("hw.ipynb, cell 5", Note.SEED),
        ("hw.ipynb, cell 5", Note.TESTS_FILE),
        ("hw.ipynb, cell 8", Note.STUDENT_FILE),
    }
    assert "seed(2)" in handed_out(draft) and "seed(1)" not in handed_out(draft)


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({"hw.ipynb": "{"}, "hw.ipynb is not a notebook that Jupyter can open"),
        (
            {"hw.ipynb": saved(graded(code("x = 1\n### END SOLUTION"), "x", solution=True))},
            "cell 1: each BEGIN SOLUTION",
        ),
        ({"hw.ipynb": saved(graded(code("assert x"), "x", grade=True, points="two"))}, "cell 1: mend its nbgrader"),
        ({"hw.ipynb": saved(ANSWER)}, "could be made a question"),
        ({"hw.ipynb": otter(code("x"), settings="points: [")}, "cell 1: mend these settings"),
        ({"hw.ipynb": otter(code("x"), settings="points: [1, 2]")}, "cell 1: give one number"),
        ({"hw.ipynb": otter(raw("# END SOLUTION"))}, "cell 6: a cell `# END TESTS` must come before"),
        ({"hw.ipynb": otter().replace('"python"', '"R"')}, "a notebook in R"),
        ({"hw.ipynb": otter(before=[raw("# ASSIGNMENT CONFIG\ngenerate: {seed: -1}")])}, "cell 1: mend these"),
        ({"hw.ipynb": saved(check("# AUTOTEST 1")), "autotests.yml": "ir: {}"}, "under the key `python3`"),
        ({"hw.ipynb": saved(check("# AUTOTEST 1")), "autotests.yml": "python: {dispatch: '{{'}"}, "mend the template"),
        ({"calc.py": MODULE}, "holds no test file"),
        ({"test_calc.py": TEST}, "it imports `calc`, which is neither"),
        ({"calc.py": "def f(:", "test_calc.py": TEST}, "calc.py, line 1: "),
    ],
)
def test_a_malformed_source_is_refused_at_its_place(read, files, error):
    with pytest.raises(UsageError, match=error):
        read(files)


def test_a_stub_has_signatures_and_docstrings_only(read):
    solution = '''"""Sums."""
import heapq
from dataclasses import dataclass
STEP, TABLE = 1, [4242]
ANSWER = 4242
LIMIT = 9
def _trick(x): return 4242
@dataclass
class Point:
    x: int = 0
    def norm(self):  # 4242
        """The length."""
        return 4242
def f(x, limit=LIMIT):
    return _trick(x)
'''
    draft = read({"calc.py": solution, "test_calc.py": TEST + "    assert ANSWER\n"})
    expected = '''"""Sums."""
from dataclasses import dataclass
ANSWER = None
LIMIT = 9
@dataclass
class Point:
    x: int = 0
    def norm(self):
        """The length."""
        raise NotImplementedError
def f(x, limit=LIMIT):
    raise NotImplementedError
'''
    assert draft.public["calc.py"].split() == expected.encode().split()
    assert notes(draft) == {("calc.py, line 4", Note.VALUE_LEFT_OUT), ("calc.py, line 5", Note.VALUE_LEFT_OUT)}


@pytest.mark.parametrize(
    ("solution", "starter"),
    [
        ("calc.py", "starter/calc.py"),
        ("src/solution/calc.py", "src/framework/calc.py"),
        ("solutions/calc.py", "calc.py"),
        ("calc_solution.py", "calc.py"),
        ("calc.py", "calc_starter.py"),
        (".meta/example.py", "calc.py"),
    ],
)
def test_starters_are_told_from_solutions(read, solution, starter):
    draft = read({solution: MODULE, starter: "def f(x):\n    pass  # To do.\n", "tests/test_calc.py": TEST})
    assert draft.public == {"calc.py": b"def f(x):\n    pass  # To do.\n"}
    assert set(draft.secret) == {"calc.py", "tests/test_calc.py"} and b"4242" in draft.secret["calc.py"]


def test_tests_are_hidden_unless_named_as_public(read):
    files = dict.fromkeys(
        ["test_public.py", "test_not_public.py", "public/test_hidden.py", "test_publication.py"], TEST
    )
    draft = read(files | {"calc.py": MODULE, "tests/test_empty.py": ""})
    assert set(draft.public) == {"calc.py", "tests/test_public.py"}
    assert notes(draft) == {("tests/test_empty.py", Note.NO_TEST_FOUND)}


def test_a_copy_of_the_solution_is_no_starter(read):
    draft = read({"calc.py": MODULE, "solution/calc.py": MODULE, "test_calc.py": TEST})
    assert draft.public == {"calc.py": b"def f(x):\n    raise NotImplementedError\n"}


def test_packages_given_modules_and_data(read, tmp_path):
    given = {"shop/__init__.py": "", "shop/items.py": "RATE = 2\n"}
    solution = given | {"shop/cart.py": "from .items import RATE\n\ndef f():\n    return open('prices.csv'), RATE\n"}
    starter = write(tmp_path / "given", given | {"shop/cart.py": "def f(): ...\n"})
    tests = {
        "tests/test_cart.py": "from shop import cart\n\ndef test(): open('expected.txt')\n",
        "tests/conftest.py": "",
    }
    draft = read(solution | tests | {"prices.csv": "1", "expected.txt": "2", "README.md": "Write f."}, starter=starter)
    assert set(draft.public) == {*solution, "prices.csv", "statement.md"}
    assert set(draft.secret) == {"shop/cart.py", *tests, "tests/expected.txt"}


def test_libraries_are_added_only_where_no_other_assignment_would_get_them(read, tmp_path):
    files, root = {"calc.py": f"import scipy.stats, no_such_library\n{MODULE}", "test_calc.py": TEST}, tmp_path / "new"
    write_assignment(first := read(files), root, "first")
    write_assignment(second := read(files | {"calc.py": f"import pandas\n{MODULE}"}), root, "second")
    assert set(open_course(root).settings.libraries) == {"numpy", "matplotlib", "scipy"}
    assert [finding.data for draft in (first, second) for _, finding in draft.notes] == [
        {"names": '"no_such_library"'},
        {"names": '"pandas"'},
    ]
