"""Students' own tests may use all that pytest offers, and score by what pytest itself would say of them."""

import shutil
import zipfile

import pytest
from harness import ROOT, grade_class, question, run, said, write

HEAD = "import numpy as np, pytest\nfrom layers import relu\n"
# Each row tells one of the three wrong versions from the right one, and is worth a point.
HEAD += "ROWS = [(-1.0, 0), (0.5, 0.5), (9.0, 9)]\ndef one(x): return relu(np.array([x]))[0]\n"
CHECK = "assert [one(x) for x, _ in ROWS] == [y for _, y in ROWS]"
EACH = "assert one(x) == y"

# Each of these earns all 3 points.
THOROUGH = {
    "tmp_path": """
def test_file(tmp_path):
    assert not list(tmp_path.iterdir())
    np.save(tmp_path / "out.npy", relu(np.array([-1, 0.5, 9])))
    assert np.load(tmp_path / "out.npy").tolist() == [0, 0.5, 9]
def test_another_folder(tmp_path, tmpdir, tmp_path_factory):
    assert not list(tmp_path.iterdir()) and tmpdir.exists() and tmp_path_factory.mktemp("a").is_dir()
""",
    "capsys": """
def test_print(capsys):
    print(*[one(x) for x, _ in ROWS])
    assert capsys.readouterr().out == "0.0 0.5 9.0\\n"
    with capsys.disabled():
        print("shown")
""",
    "capfd": """
def test_print(capfd):
    print(*[one(x) for x, _ in ROWS])
    out, err = capfd.readouterr()
    assert out == "0.0 0.5 9.0\\n"
""",
    "caplog-and-recwarn": f"""
import logging, warnings
def test_log(caplog, recwarn):
    logging.warning("hello")
    warnings.warn("careful")
    assert "hello" in caplog.text and len(recwarn) == 1
    {CHECK}
""",
    "monkeypatch": f"""
import os
def test_patched(monkeypatch, tmp_path):
    monkeypatch.setattr("builtins.input", lambda: "9")
    monkeypatch.setenv("X", "1")
    monkeypatch.chdir(tmp_path)
    assert one(float(input())) == 9
def test_put_back():
    assert "X" not in os.environ
    {CHECK}
""",
    "approx-and-raises": """
def test_close():
    assert relu(np.array([-1, 0.5, 9])) == pytest.approx([0, 0.5, 9])
    with pytest.raises(TypeError):
        relu()
""",
    "parametrize": f"@pytest.mark.parametrize('x, y', ROWS, ids=str)\ndef test_row(x, y):\n    {EACH}",
    "marked-rows": f"""
@pytest.mark.parametrize(("x", "y"), [*ROWS, pytest.param(1.0, 7, marks=pytest.mark.xfail)])
def test_row(x, y):
    {EACH}
""",
    "indirect": """
@pytest.fixture
def row(request):
    return ROWS[request.param]
@pytest.mark.parametrize("row", range(3), indirect=True)
def test_row(row):
    assert one(row[0]) == row[1]
""",
    "fixture-with-params": """
@pytest.fixture(params=ROWS, name="row")
def make_row(request):
    return request.param
def test_row(row):
    assert one(row[0]) == row[1]
""",
    "yield-and-scope": f"""
log = []
@pytest.fixture(scope="module")
def shared():
    log.append("shared")
@pytest.fixture
def fresh(shared):
    yield
    log.append("done")
def test_first(fresh): pass
def test_second(fresh):
    assert log == ["shared", "done"]
    {CHECK}
""",
    "autouse": f"""
rows = []
@pytest.fixture(autouse=True)
def fill():
    rows[:] = ROWS
def test_rows():
    assert rows
    {CHECK}
""",
    "usefixtures": f"""
rows = []
@pytest.fixture
def fill():
    rows[:] = ROWS
@pytest.mark.usefixtures("fill")
def test_rows():
    assert rows
    {CHECK}
""",
    "classes": f"""
class TestRelu:
    @classmethod
    def setup_class(cls):
        cls.log = []
    def teardown_method(self):
        self.log.append(1)
    def test_z_first(self):
        assert not self.log
    @staticmethod
    def test_static():
        assert one(9.0) == 9
    def test_a_last(self):
        assert len(self.log) == 2
class TestOuter:
    class TestInner:
        @pytest.mark.parametrize("x, y", ROWS[:2])
        def test_row(self, x, y):
            {EACH}
class TestData:
    def __init__(self, x): pass
    def test_never(self): assert False
""",
    "setup-module": f"r = []\ndef setup_module():\n    r[:] = ROWS\ndef test_rows():\n    assert r\n    {CHECK}",
    "plain-class": f"class TestRelu:\n    def test_rows(self):\n        {CHECK}",
    "mock": f"""
from unittest import mock
@mock.patch("builtins.input", return_value="9")
def test_mocked(fake):
    assert input() == "9"
    {CHECK}
""",
    "fixture-named-like-a-test": f"@pytest.fixture\ndef test_data():\n    assert False\ndef test_rows():\n    {CHECK}",
    "skips": f"""
@pytest.mark.skipif("False", reason="a condition may be a string")
def test_rows():
    {CHECK}
@pytest.mark.skip
def test_later(): assert False
def test_much_later(): pytest.skip()
""",
    "unittest": """
import unittest
class Rows(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.log = []
    def test_a(self):
        self.log.append(1)
    def test_b(self):
        self.assertEqual(self.log, [1])
        for x, y in ROWS:
            with self.subTest(x=x):
                self.assertEqual(one(x), y)
    @unittest.expectedFailure
    def test_c(self):
        self.fail()
if __name__ == "__main__":
    unittest.main()
""",
    "own-copy": f"""
def relu(x): return x
TABLE = list(ROWS)
@pytest.mark.parametrize("x, y", TABLE)
def test_row(x, y):
    {EACH}
""",
    "runs-itself": f"def test_rows(tmp_path):\n    {CHECK}\nif __name__ == '__main__':\n    pytest.main([__file__])",
}
BESIDE = {
    "helper/layers.py": "def relu(x):\n    return x\nBIG = [9.0]\n",
    "helper/test_relu.py": HEAD + "from layers import BIG\ndef test_big():\n    assert one(*BIG) == 9\n",
    "conftest/conftest.py": "import pytest  # for relu\n@pytest.fixture\ndef big():\n    return 9.0\n",
    "conftest/test_relu.py": HEAD + "def test_big(big):\n    assert one(big) == big\n",
}
# Each of these, and its score.
FLAWED = {
    "one-row": (f"@pytest.fixture\ndef x(): return 9.0\ndef test_row(x, y=9):\n    {EACH}", 1),
    "only-skips": (f"@pytest.mark.skip\ndef test_rows():\n    {CHECK}", 0),
    "skipped-file": (f"pytestmark = pytest.mark.skip\ndef test_rows():\n    {CHECK}", 0),
    "expected-to-fail": (f"@pytest.mark.xfail\ndef test_rows():\n    {CHECK}", 0),
    "missing-fixture": (f"def test_rows(rows):\n    {CHECK}", 0),
    "bad-parameters": (f"@pytest.mark.parametrize('x, y, z', ROWS)\ndef test_row(x, y):\n    {EACH}", 0),
    "wrong-in-teardown": (
        f"@pytest.fixture\ndef after():\n    yield\n    assert one(1.0) == 2\ndef test_rows(after):\n    {CHECK}",
        0,
    ),
    "wrong-in-a-class": ("class TestRelu:\n    def test_one(self, tmp_path):\n        assert one(1.0) == 2", 0),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("networks")
    course = shutil.copytree(ROOT / "tests/courses/networks", folder / "course")
    texts = THOROUGH | {name: text for name, (text, _) in FLAWED.items()}
    files = {f"{name}/test_relu.py": f"{HEAD}{text}\n" for name, text in texts.items()}
    return grade_class(folder, course, files | BESIDE)


SCORES = (
    dict.fromkeys(THOROUGH, 3) | {name: score for name, (_, score) in FLAWED.items()} | {"conftest": 1, "helper": 1}
)


@pytest.mark.parametrize("name", SCORES)
def test_the_score(results, name):
    assert question(results[name], "test_relu")["score"] == SCORES[name], said(results[name])


def test_feedback_names_the_test_and_its_line(results):
    assert "`TestRelu.test_one` fails on a correct `relu`" in said(results["wrong-in-a-class"])
    (passing, *_) = question(results["wrong-in-a-class"], "test_relu")["checks"]
    assert "assert one(1.0) == 2" in passing["counterexample"]["traceback"]
    assert "no fixture named 'rows'" in said(results["missing-fixture"])
    assert "No test ran" in said(results["only-skips"])


def test_students_check_and_hand_in_tests_that_need_pytest(tmp_path):
    course = shutil.copytree(ROOT / "tests/courses/networks", tmp_path / "course")
    run("release", "--course", course, "--out", tmp_path)
    files = {name: BESIDE[f"conftest/{name}"].replace("  # for relu", "") for name in ("conftest.py", "test_relu.py")}
    handout = write(tmp_path / "backprop", files | {"layers.py": "def relu(x):\n    return x.clip(0)\n"})
    assert "passing" in run("check", "test_relu", cwd=handout).stdout
    run("submit", cwd=handout, status=1)  # the other questions are not started
    assert "conftest.py" in zipfile.ZipFile(handout / "submission.zip").namelist()
