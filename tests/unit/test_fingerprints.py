"""An edit redraws and verifies again the questions that it could affect, and no others."""

import pytest
from harness import small_course, write

from grader.authoring import fingerprints
from grader.authoring.fingerprints import WHOLE, Fingerprints
from grader.cases.digests import StrategySources
from grader.cases.lock import Lock
from grader.course.layout import open_course
from grader.course.modules import deactivate
from grader.questions.reference import load_reference

WORK, TOOLS, OTHER = (f"reference/hw/{name}.py" for name in ("work", "tools", "other"))
STUB, DATA, SETTINGS = "exercises/hw/work.py", "exercises/hw/data.txt", "reference/course.toml"
SHARED_MODULE, SHARED_DATA, SUPPORT = "reference/common.py", "reference/table.csv", "exercises/hw/given.py"
FILES = {
    SHARED_MODULE: "def less(n): return n - 1\n",
    SHARED_DATA: "1",
    SUPPORT: "def half(n): return n // 2\n",
    TOOLS: """from hypothesis import strategies as st
TOP = 99
SMALL = st.integers(0, TOP)
def inner(n): return n + 1
def outer(n): return inner(n)
def triple(n): return n * 3
def unused(n): return 0
""",
    WORK: """import tools
from hypothesis import strategies as st
from tools import outer as step
from common import less
from given import half
from grader import question

@question(points=1, inputs={"n": tools.SMALL})
def first(n):
    return step(n)

@question(points=2, inputs={"n": st.integers(0, 50)})
def second(n):
    return tools.triple(less(half(n)))

@second.mistake("Not twice.")
def twice(n):
    return n * 2
""",
    OTHER: "LIMIT = 7\n",
    DATA: "1",
}
BOTH = {"first", "second"}


def digests(root):
    reference = load_reference(open_course(root).assignment())
    vars(reference)["lock"] = Lock(1, "", {})  # so that only the source can tell
    sources = StrategySources(reference.assignment, reference.source_graph)
    drawn = {each.name: sources.digests(each.check_suite.inputs) for each in reference.questions}
    verified = {name: each.digest for name, each in Fingerprints(reference).all().items() if name != WHOLE}
    deactivate()
    return drawn, verified


def changed_by(root, file, old, new):
    before = digests(root)
    text = (root / file).read_text()
    assert old in text
    after = digests(write(root, {file: text.replace(old, new, 1)}))
    return [{name for name in one if one[name] != other[name]} for one, other in zip(before, after, strict=True)]


@pytest.mark.parametrize(
    ("file", "old", "new", "redrawn", "verified"),
    [
        (WORK, "import tools", "# A comment.\n\nimport math\nimport tools", set(), set()),
        (OTHER, "LIMIT = 7", "from hypothesis import strategies as st\nTOP = 5\ndef inner(n): pass", set(), set()),
        (TOOLS, "return 0", "return 1", set(), set()),
        (TOOLS, "n + 1", "n + 2", set(), {"first"}),
        (TOOLS, "n * 3", "n * 4", set(), {"second"}),
        (TOOLS, "TOP = 99", "TOP = 98", {"first"}, {"first"}),
        (WORK, "0, 50", "0, 51", {"second"}, {"second"}),
        (WORK, "points=1", "points=3", set(), {"first"}),
        (WORK, "n * 2", "n * 5", set(), {"second"}),
        (WORK, "import outer as", "import inner as", set(), {"first"}),
        (STUB, "def first(n)", "def first(m)", set(), {"first"}),
        (OTHER, "LIMIT = 7", "import tools\ntools.triple = abs", set(), BOTH),
        (OTHER, "LIMIT = 7", "import numpy as np\nnp.seterr()", set(), BOTH),
        (OTHER, "LIMIT = 7", "import random\n_ = random.seed(1)", set(), BOTH),
        (OTHER, "LIMIT = 7", "class Box:\n    size = 2\n    def get(self): return abs(1)", set(), set()),
        (SHARED_MODULE, "n - 1", "n - 2", set(), {"second"}),
        (SUPPORT, "n // 2", "n // 3", set(), {"second"}),
        (SHARED_DATA, "1", "2", set(), BOTH),
        (DATA, "1", "2", set(), BOTH),
        (SETTINGS, "[limits]", "[limits]\ncall_seconds = 9", set(), BOTH),
    ],
)
def test_what_an_edit_affects(tmp_path, file, old, new, redrawn, verified):
    assert changed_by(small_course(tmp_path, FILES), file, old, new) == [redrawn, verified]


@pytest.mark.parametrize(
    ("above", "call"),
    [
        ("def hidden(n): return n + 10", "globals()['hidden'](n)"),
        ("def hidden(n): return n + 10\nTABLE = []\n_ = TABLE.append(hidden)", "TABLE[0](n)"),
        ("TABLE = []\ndef keep(f): TABLE.append(f)\n@keep\ndef hidden(n): return n + 10", "TABLE[0](n)"),
        ("import heapq\nTABLE = []\n_ = heapq.heappush(TABLE, lambda n: n + 10)", "TABLE[0](n)"),
        ("TABLE = []\nclass Unused:\n    TABLE.append(lambda n: n + 10)", "TABLE[0](n)"),
        ("TABLE = []\ndef unused(_=TABLE.append(lambda n: n + 10)): pass", "TABLE[0](n)"),
        (
            "import tools\nfrom grader import question\nTABLE = []\ndef keep(f): return TABLE.append(f) or f\n"
            "@question(points=1, inputs={'n': tools.SMALL})\n@keep\ndef third(n): return n + 10",
            "TABLE[0](n)",
        ),
        ("class Base:\n    def go(self, n): return n + 10\nclass Kind(Base): pass", "Kind().go(n)"),
        ("def hidden(n): return n + 10\ndef late(n):\n    import work\n    return work.hidden(n)", "late(n)"),
    ],
)
def test_a_helper_counts_however_it_is_reached(tmp_path, above, call):
    course = small_course(tmp_path, FILES | {WORK: f"{above}\n" + FILES[WORK].replace("step(n)", call)})
    assert "first" in changed_by(course, WORK, "n + 10", "n + 11")[1]


def test_a_library_counts_by_its_version_or_its_code(tmp_path, monkeypatch):
    course = small_course(tmp_path / "course", FILES | {OTHER: "import sample_library"})
    monkeypatch.syspath_prepend(write(tmp_path / "site", {"sample_library.py": "A = 1"}))
    seen = {digests(course)[1]["first"]}
    for files in ({"sample_library.py": "A = 2"}, {"sample-2.0.dist-info/METADATA": ""}):
        write(tmp_path / "site", files)
        seen.add(digests(course)[1]["first"])
    assert len(seen) == 3


def test_the_graders_own_code_and_the_version_of_python_count(tmp_path, monkeypatch):
    course = small_course(tmp_path / "course", FILES)
    monkeypatch.setattr(fingerprints, "PACKAGE", write(tmp_path / "grader", {"checks/compare.py": "A = 1"}))
    seen = {digests(course)[1]["first"]}
    write(tmp_path / "grader", {"checks/compare.py": "A = 2"})
    seen.add(digests(course)[1]["first"])
    monkeypatch.setattr("sys.version", "3.99.0")
    assert len({*seen, digests(course)[1]["first"]}) == 3
