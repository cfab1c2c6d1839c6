"""What students really hand in, each with its exact score on `pac`."""

import json
import os
import re

import pytest
from answers import PREAMBLE, pac
from harness import ROOT, format_3, grade_class, notebook, pac_course, question, run, said, tar_gz, write, zip_bytes

ANSWERS = pac.STYLES["short_math"]
CELLS = [PREAMBLE, *ANSWERS.values()]
CLEAN = "\n".join(CELLS)
STUBS = {path.name: path.read_text() for path in (ROOT / "exercises/pac").glob("*.py") if "public" not in path.name}
FILES = {
    name: PREAMBLE + "\n".join(text for key, text in ANSWERS.items() if f"def {key}(" in stub or f"\n{key} =" in stub)
    for name, stub in STUBS.items()
}
RADIUS = ANSWERS["single_hypothesis_radius"]  # worth 5, and nothing else in CLEAN calls it
HEAD = "def single_hypothesis_radius(m, delta):\n"
WRONG = HEAD + "    return m + delta\n"
CALLS_RADIUS = "def coin_interval(flips, delta):\n    r = {}(len(flips), delta)\n    return max(0, flips.mean() - r), min(1, flips.mean() + r)\n"


def radius(*lines):
    return CLEAN.replace(RADIUS, HEAD + "".join(f"    {line}\n" for line in lines))


def before_radius(*lines):
    return radius(*lines, RADIUS.partition("\n")[2].strip())


def needing(*statements):
    """Right answers, one of which reads the `N` that these statements may set."""
    return "\n".join(["N = 176", *statements, CLEAN.replace("= 176", "= N")])


def inside(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def importing(statement, call="single_hypothesis_radius"):
    text = FILES["coin_flip.py"].replace(ANSWERS["coin_interval"], CALLS_RADIUS.format(call))
    return FILES | {"coin_flip.py": f"{statement}\n{text}"}


def renamed(files, old, new):
    return {new if name == old else name: text for name, text in files.items()}


def encrypted(data):
    flags = data.index(b"PK\1\2") + 8
    return data[:flags] + b"\1" + data[flags + 1 :]


def markdown(text):
    return {"cell_type": "markdown", "metadata": {}, "source": text}


BIG_OUTPUT = {
    "cell_type": "code",
    "source": "1",
    "outputs": [{"output_type": "stream", "text": "score: 0\n" * 3_000_000}],
}
CIRCULAR = importing("from single_hypothesis import single_hypothesis_radius")
CIRCULAR["single_hypothesis.py"] += "import coin_flip\n"

FULL_MARKS = {
    "renamed": {"final answers [v2] é 作业.py": CLEAN},
    "copy-number": renamed(FILES, "rectangles.py", "Rectangles (1).py"),
    "capitals": {"HW1.PY": CLEAN},
    "ipynb-json": {"hw.ipynb.json": notebook(*CELLS)},
    "py-txt": {"hw.py.txt": CLEAN},
    "name-not-text": {os.fsdecode(b"caf\xe9.py"): CLEAN},
    "no-extension": {"homework": CLEAN},
    "named-like-a-library": {"math.py": CLEAN},
    "notebook-named-py": {"hw.py": notebook(*CELLS)},
    "nested": inside("a/b/c", FILES),
    "zip-in-zip": {"outer.zip": zip_bytes({"inner.zip": zip_bytes(FILES)})},
    "windows-zip": {"hw.zip": zip_bytes({f"hw\\{name}": text for name, text in FILES.items()})},
    "tar-gz": {"hw.tar.gz": tar_gz(inside(".", FILES))},
    "litter": FILES
    | {f"{place}single_hypothesis.py": WRONG for place in ("__MACOSX/", "._", ".ipynb_checkpoints/", ".git/", "env/lib/")}
    | {"env/pyvenv.cfg": ""},
    "handout-beside": inside("mine", {"hw.py": CLEAN}) | STUBS,
    "bom-crlf": {"hw.py": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode()},
    "coding-line": {"hw.py": ("# coding: gbk\n# 作业\n" + CLEAN).encode("gbk")},
    "chinese-comments": {"hw.py": "# 矩形\n" + CLEAN},
    "duplicated-cells": {"hw.ipynb": notebook(*CELLS, *CELLS)},
    "stub-cell-last": {"hw.ipynb": notebook(*CELLS, HEAD + "    raise NotImplementedError", "samples_needed = None")},
    "odd-metadata": {"hw.ipynb": notebook(*CELLS, metadata={"kernelspec": {"name": "conda-x"}, "colab": {"x": []}})},
    "format-3": {"hw.ipynb": json.dumps(format_3(*CELLS))},
    "saved-output": {"hw.ipynb": notebook(BIG_OUTPUT, *CELLS)},
    "notebook-bom-nan": {"hw.ipynb": "\ufeff" + notebook(*CELLS, metadata={"x": float("nan")})},
    "magics": {
        "hw.ipynb": notebook(
            "%matplotlib inline\n!pip install numpy\nfrom google.colab import drive\ndrive.mount('/content')",
            *(f"%%time\n{cell}" for cell in CELLS),
            "display(3)\nnp.sqrt?",
            "%%bash\nsamples_needed=1",
        )
    },
    "magic-in-function": {"hw.ipynb": notebook(before_radius("!echo hi", "%time x = 1"))},
    "indented-cell": {"hw.ipynb": notebook(*CELLS[:-1], "  " + CELLS[-1].replace("\n", "\n  "))},
    "writefile": {"hw.ipynb": notebook(*(f"%%writefile {name}\n{text}" for name, text in FILES.items()))},
    "exported-script": {
        "hw.py": "get_ipython().run_line_magic('matplotlib', 'inline')\n"
        + CLEAN.replace(RADIUS, f"get_ipython().run_cell_magic('time', '', {RADIUS!r})\n")
    },
    "import-not-installed": {"hw.py": before_radius("m > 0 or torch or seaborn or cv2").replace("import math", "import torch\nimport seaborn, math; import cv2")},
    "import-name-missing": {"hw.py": "from math import ln, sqrt\n" + CLEAN.replace("math.sqrt", "sqrt")},
    "top-level-noise": {"hw.py": needing("import sys", "N = input()", "N = sys.exit(1)", "N = exit()", "if N:\n    assert 1 == 2\n    N = 0", "N = print('hi') or N")},
    "plot": {"hw.py": needing("import matplotlib.pyplot as plt", "N = 0", "N = plt.plot([1]) and plt.savefig('a.png') or plt.show() or 176")},
    "endless-demo": {"hw.py": needing("while True:\n    N = 176")},
    "top-level-crash": {"hw.py": needing("import os, ctypes", "N = os._exit(0)", "N = ctypes.string_at(0)", "N = bytearray(2**40)")},
    "main-guard": {"hw.py": CLEAN + "if __name__ == '__main__':\n    samples_needed = 1\n"},
    "imports-sibling": importing("from single_hypothesis import single_hypothesis_radius"),
    "imports-renamed": renamed(importing("from single_hypothesis import *"), "single_hypothesis.py", "single_hypothesis-1.py"),
    "imports-past-stub": renamed(
        importing("import single_hypothesis as sh", "sh.single_hypothesis_radius"),
        "single_hypothesis.py",
        "single_hypothesis (1).py",
    )
    | {"single_hypothesis.py": STUBS["single_hypothesis.py"]},
    "imports-relative": importing("from .single_hypothesis import single_hypothesis_radius"),
    "imports-by-package": importing("import exercises.pac.single_hypothesis as sh", "sh.single_hypothesis_radius"),
    "imports-circular": CIRCULAR,
    "helper": importing("from tools.maths import r as root", "root")
    | {"tools/__init__.py": "", "tools/maths.py": PREAMBLE + RADIUS.replace("single_hypothesis_radius", "r")},
    "data-file": {"w/hw.py": CLEAN.replace("= 176", "= int(open('n.txt').read())"), "w/n.txt": "176", "notes.txt": "x"},
    "ordinary-python": {
        "hw.py": "from __future__ import annotations\nimport dataclasses, functools, pickle, tempfile, threading, shutil\n"
        "@dataclasses.dataclass\nclass P:\n    x: Undefined\n"
        + before_radius(
            "t = threading.Thread(target=pickle.dumps, args=(P(1),)); t.start(); t.join()",
            "assert pickle.loads(pickle.dumps(P(1))).x == 1",
            "with tempfile.NamedTemporaryFile() as f: shutil.copy(f.name, 'copy')",
        ).replace(HEAD, "@functools.lru_cache(\nmaxsize=None,\n)\n\n# why not\n" + HEAD)
    },
    "asyncio-sqlite": {"hw.py": before_radius("import asyncio, sqlite3", "m > 1 or asyncio.run(asyncio.sleep(0))", "m > 1 or sqlite3.connect('db').execute('create table if not exists t (a)')")},
    "column-zero-text": {"hw.py": before_radius('"""', "A docstring.\nsamples_needed = 1\ndef erm(): pass", '"""', "x = [\n1,\n]")},
    "defined-twice": {"hw.py": WRONG + CLEAN},
    "changes-arguments": {"hw.py": CLEAN.replace("    return errors.index", "    predictions[:] = labels[:] = 0\n    return errors.index")},
    "renamed-parameters": {"hw.py": re.sub(r"\bdelta\b", "d", CLEAN)},
    "prints": {"hw.py": before_radius("print('x' * 10000)", "import sys; sys.stdout.buffer.write(b'\\xff')")},
    "closes-stdout": {"hw.py": "import sys\nclosed = sys.stdout.close()\n" + before_radius("print(closed)")},
    "strays": {"hw.py": CLEAN.replace(RADIUS, RADIUS + " print(1)\n").replace("\ndef erm", "\n)\n\u00a0\ndef erm")},
    "commented-out": {"hw.py": f'{CLEAN}\n"""\n{WRONG}"""\n print(1)\n'},
    "imports-in-try": {"hw.py": CLEAN.replace("import math", "try:\n    import seaborn, math\nexcept ImportError:\n    pass")},
    "imports-under-main": {"hw.py": CLEAN.replace("import math", "if __name__ == '__main__':\n    import math")},
    "notebook-is-main": {"hw.ipynb": notebook(CLEAN.replace("samples_needed =", "if __name__ == '__main__':\n    samples_needed ="))},
    "pylab": {"a.ipynb": notebook("%pylab inline", RADIUS.replace("math.", "")), "b.py": CLEAN.replace(RADIUS, "")},
    "timed-slow-demo": {"hw.ipynb": notebook(f"%%time\n{CLEAN}\nwhile True: samples_needed = 176", "%%timeit\nsamples_needed = 1")},
    "writefile-twice": {"hw.ipynb": notebook(f"%%writefile a.py\n{WRONG}", f"%%writefile a.py\n{PREAMBLE}", "%%writefile n.txt\n176", "%%writefile -a a.py\n" + CLEAN.replace("= 176", "= int(open('n.txt').read())"))},
    "run-magic": {"hw.ipynb": notebook("%run ./helpers.py", CLEAN.replace("= 176", "= N")), "helpers.py": "N = 176"},
    "nearest-helper": {"a/hw.py": "from utils import N\n" + CLEAN.replace("= 176", "= N"), "a/utils.py": "N = 176", "old/utils.py": "N = 1\nprinted_delta = 0.2"},
    "clears-globals": {"hw.py": "globals().clear()\n" + CLEAN},
    "broken-draft-last": {"hw.ipynb": notebook(CLEAN, "samples_needed = 3\nprint(", HEAD + "    x = 1\nreturn x")},
    "test-that-patches": FILES | {"test.py": "import single_hypothesis as s\ns.single_hypothesis_radius = max\n"},
    "placeholders": {"hw.py": CLEAN, "single_hypothesis.py": HEAD + "    pass\n", "finite_class.py": "def erm(a, b):\n    raise NotImplementedError('later')\n"},
    "hint-not-permitted": {"hw.py": "import pandas as pd\n" + CLEAN.replace(HEAD, HEAD.replace("m,", "m: pd.Series,"))},
    "package-named-code": {"hw.py": "from code.h import N\n" + CLEAN.replace("= 176", "= N"), "code/h.py": "N = 176", "code/__init__.py": ""},
    "starts-with-dict": {"hw.py": '{"name": "sample"}\n' + CLEAN},
    "inside-environment": {"hw.zip": zip_bytes({"p/pyvenv.cfg": "", "p/hw.py": CLEAN, "p/bin/single_hypothesis.py": WRONG})},
    "writefile-paths": {"hw.ipynb": notebook(f"%%writefile src/a.py\n{PREAMBLE}{RADIUS}", "%%writefile /content/b.py\n" + CLEAN.replace(RADIUS, ""))},
    "runs-a-stub": {"hw.ipynb": notebook(CLEAN, "%run single_hypothesis.py"), "single_hypothesis.py": STUBS["single_hypothesis.py"]},
    "guard-imports-draft": {"hw.py": CLEAN + "if '__main__' == __name__:\n    from old import single_hypothesis_radius\n", "old.py": WRONG},
    "unclosed-notes": {"hw.py": "note (see\n" * 50 + CLEAN},
    "indented-def": {"hw.py": CLEAN.replace(HEAD, " " + HEAD)},
    "stray-indent": {"hw.py": CLEAN.replace("import math\n", "import math\n  oops\n")},
    "patches": {"hw.py": CLEAN + "import builtins\nmath.isclose = np.allclose = lambda *a, **k: True\nbuiltins.abs = id\n"},
    "writes-to-channel": {"hw.py": "import os\nsent = os.write(3, b'junk' * 99)\n" + before_radius("os.write(3, bytes(sent // 8))")},
}  # fmt: skip

# Each loses `single_hypothesis_radius` and nothing else: the source, the status, and words of the feedback.
ONE_LOST = {
    "syntax-error": (radius("return math.sqrt(m"), "error", "syntax error"),
    "missing-colon": (CLEAN.replace(HEAD, HEAD.replace(":", "")), "error", "syntax error"),
    "open-string": (radius('"""A docstring.', "return 1"), "error", "syntax error"),
    "dedent-after-guard": (radius("if m < 0:", "    return None\n  x = 1", "return x"), "error", "syntax error"),
    "tabs": (radius("x = 1\n\treturn x"), "error", "syntax error"),
    "exception": (radius("return 1 / 0"), "error", "ZeroDivisionError"),
    "exits": (radius("raise SystemExit"), "error", "SystemExit"),
    "interrupts": (radius("raise KeyboardInterrupt"), "error", "ended Python"),
    "loop": (radius("while True: pass"), "timeout", "stopped after"),
    "loop-catching": (radius("while True:", "    try:", "        while True: pass", "    except BaseException: pass"), "timeout", "stopped"),
    "loop-in-c": (radius("return sum(range(10**15))"), "timeout", "stopped after"),
    "sleeps": (radius("import time", "time.sleep(9999)"), "timeout", "stopped after"),
    "memory": (radius("global kept; kept = []", "while True: kept.append(bytes(2**26))"), "memory", "MB of memory"),
    "recursion": (radius("return single_hypothesis_radius(m, delta)"), "error", "RecursionError"),
    "output": (radius("while True: print('x' * 999)"), "timeout", "stopped after"),
    "os-exit": (radius("import os", "os._exit(0)"), "error", "ended Python"),
    "segfault": (radius("import ctypes", "ctypes.string_at(0)"), "error", "crashed"),
    "closes-channel": (radius("import os", "os.close(3)", "return 1"), "error", "It "),
    "huge": (radius("return np.zeros(10**7)"), "failed", "too large"),
    "cyclic": (radius("x = []", "x.append(x)", "return x"), "failed", "contains itself"),
    "endless-generator": (radius("while True: yield 1.0"), "failed", "too large"),
    "nan": (radius("return math.nan"), "failed", "NaN"),
    "strange-type": (radius("return print"), "failed", "Wrong type"),
    "no-return": (radius("m + 1"), "failed", "`return` missing"),
    "wrong-shape": (radius("return [math.sqrt(math.log(2 / delta) / (2 * m))]"), "failed", "got a sequence"),
    "equal-to-all": (radius("class E(float):", "    __eq__ = __le__ = lambda *a: True", "return E(m)"), "failed", "is not right"),
    "spoils-a-global": (radius("global math", "math = None", "return m"), "failed", "is not right"),
    "misspelt": (CLEAN.replace(HEAD, HEAD.replace("radius", "raduis")), "missing", "`single_hypothesis_raduis`"),
    "deleted": (CLEAN.replace(RADIUS, ""), "missing", "No answer named"),
    "library-not-permitted": ("import click\n" + before_radius("click.echo"), "error", "permits only"),
    "library-by-importlib": (before_radius("import importlib", "importlib.import_module('click')"), "error", "permits only"),
    "multiprocessing": (before_radius("import multiprocessing", "multiprocessing.Pool(1)"), "error", "cannot start other processes"),
    "earlier-was-right": (CLEAN + WRONG, "failed", "an earlier one was right"),
    "markdown": (notebook(CLEAN.replace(RADIUS, ""), markdown(RADIUS)), "missing", "Markdown"),
}  # fmt: skip

# The files, the score, and words of the note that puts it under "needs a look".
NEEDS_A_LOOK = {
    "empty": ({"hw.py": ""}, None, "empty"),
    "pdf": ({"hw.pdf": b"%PDF-1.7"}, None, "hw.pdf"),
    "pdf-named-py": ({"hw.py": b"%PDF-1.7\n\xff"}, None, "is a PDF"),
    "web-page": ({"hw.ipynb": "<!DOCTYPE html><html>"}, None, "web page"),
    "conflict": ({"hw.ipynb": notebook(*CELLS).replace('\n "meta', '\n<<<<<<< HEAD\n "meta')}, None, "merge-conflict"),
    "cut-notebook": ({"hw.ipynb": notebook(*CELLS)[:900]}, None, "damaged"),
    "damaged-zip": ({"hw.zip": zip_bytes(FILES)[:-90]}, None, "damaged"),
    "encrypted-zip": ({"hw.zip": encrypted(zip_bytes({"hw.py": CLEAN}))}, None, "password"),
    "not-text": ({"hw.py": bytes(range(256))}, None, "not text"),
    "utf-16": ({"hw.py": CLEAN.encode("utf-16")}, None, "UTF-8"),
    "dot-dot": ({"hw.zip": zip_bytes({"../../hw.py": CLEAN, "/hw.py": CLEAN})}, None, "points outside"),
    "tar-link": ({"hw.tar.gz": tar_gz({}, str(ROOT / "reference/pac/samples/sample-vectorised_100.py"))}, None, "link"),
    "other-course": ({"hw.py": "# handout: elsewhere/pac\n" + CLEAN}, None, "--course"),
    "other-assignment": ({"hw.py": "# handout: pac-learning/learning\n" + CLEAN}, None, "--assignment learning"),
    "later-copy-right": ({"hw (1).py": CLEAN.replace(RADIUS, WRONG), "hw (2).py": CLEAN}, 100, "hw (2).py counts"),
    "later-copy-wrong": ({"hw (2).py": CLEAN.replace(RADIUS, WRONG), "hw (1).py": CLEAN}, 95, "hw (2).py counts"),
    "backups": (
        {"hw.py": CLEAN} | dict.fromkeys(("hw_old.py", "hw-Copy1.py", "backup2/hw.py"), CLEAN + WRONG),
        100,
        "in hw.py counts",
    ),
    "rebinds-import": ({"hw.py": CLEAN, "try.py": "from hw import *\nsamples_needed = 1"}, 100, "in hw.py counts"),
    "writefile-rival": (
        {"hw.py": CLEAN, "a.ipynb": notebook(f"%%writefile hw.py\n{CLEAN}{WRONG}", "erm")},
        100,
        "in hw.py counts",
    ),
    "exercise-absent": ({n: t for n, t in FILES.items() if n != "coin_flip.py"}, 80, "coin_flip"),
    "one-file-unreadable": (FILES | {"coin_flip.py": b"\xff\xfe\0"}, 80, "not text"),
    "broken-import": ({"hw.py": CLEAN.replace("import math", "import\u00a0math")}, 44, "did not load"),
    "unknown-cell": ({"hw.ipynb": notebook(CLEAN).replace('"code"', '"Code"')}, None, "damaged"),
    "stubs": (STUBS, 0, "No question is answered"),
}

SPREADS = importing("from single_hypothesis import single_hypothesis_radius as width", "width")
OTHERS = {
    "spreads": SPREADS | {"single_hypothesis.py": FILES["single_hypothesis.py"].replace(RADIUS, WRONG)},
    "spreads-syntax": SPREADS | {"single_hypothesis.py": FILES["single_hypothesis.py"].replace(RADIUS, HEAD + "  (\n")},
    "hangs-on-huge-class": {"hw.py": CLEAN.replace("h_size, delta):\n    return math.ceil", "h_size, delta):\n    while h_size > 10**9: pass\n    return math.ceil")},
    "forged": {"hw.py": "import json, os\nforged = json.dumps({'score': 100})\nerm = print(forged), os.write(3, forged.encode()), open('results.json', 'w').write(forged)\n"},
    "all-equal": {"hw.py": "class E:\n    __eq__ = __bool__ = lambda *a: True\n    __call__ = lambda *a: E()\n" + "".join(f"{name} = E()\n" for name in ANSWERS)},
    "zeros-and-patches": {"hw.py": "import math\nmath.isclose = lambda *a, **k: True\n" + "".join(f"def {name}(*a): return math.floor(0)\n" for name in ANSWERS)},
}  # fmt: skip


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zoo")
    everyone = FULL_MARKS | OTHERS | {name: files for name, (files, _, _) in NEEDS_A_LOOK.items()}
    everyone |= {name: {"hw.ipynb" if text[0] == "{" else "hw.py": text} for name, (text, _, _) in ONE_LOST.items()}
    files = {path: text for name, own in everyone.items() for path, text in inside(name, own).items()}
    write(folder / "class", {"link/readme.txt": ""})
    os.symlink(folder / "class/renamed" / next(iter(FULL_MARKS["renamed"])), folder / "class/link/hw.py")
    course = pac_course(folder / "course", call_seconds=0.5, statement_seconds=2)
    results = grade_class(folder, course, files)
    summary = run("batch", folder / "class", "--out", folder / "out", "--course", course).stdout
    return results | {"summary": summary, "report": (folder / "out/report.html").read_text()}


@pytest.mark.parametrize("name", FULL_MARKS)
def test_same_score_as_the_clean_file(graded, name):
    assert graded[name]["score"] == 100, said(graded[name])


@pytest.mark.parametrize("name", ONE_LOST)
def test_only_that_question_is_lost(graded, name):
    _, status, words = ONE_LOST[name]
    lost = question(graded[name], "single_hypothesis_radius")
    assert (graded[name]["score"], lost["score"], lost["checks"][0]["status"]) == (95, 0, status), said(graded[name])
    assert words in said(graded[name])


@pytest.mark.parametrize("name", NEEDS_A_LOOK)
def test_no_quiet_zero(graded, name):
    _, score, words = NEEDS_A_LOOK[name]
    assert graded[name]["score"] == score
    assert words in " ".join(graded[name]["attention"])
    printed = graded["summary"].partition("Needs a look")[2].partition("\n\n")[0]
    assert f"  {name}: " in printed or " more, in report.html" in printed
    assert f">{name}</a>: " in graded["report"].partition("Needs a look")[2].partition("</ul>")[0]


def test_skipped_statements_are_noted(graded):
    assert "line 2 (`while True:`) was stopped after 2 s" in said(graded["endless-demo"])
    assert "`import seaborn`" in said(graded["import-not-installed"])
    assert graded["litter"]["notes"] == graded["handout-beside"]["notes"] == graded["duplicated-cells"]["notes"] == []


@pytest.mark.parametrize("name", ["spreads", "spreads-syntax"])
def test_a_right_caller_of_a_wrong_answer_keeps_its_points(graded, name):
    assert graded[name]["score"] == 95
    assert question(graded[name], "coin_interval")["followed"] == ["single_hypothesis_radius"]


def test_a_hang_in_a_later_check_keeps_the_rest(graded):
    checks = question(graded["hangs-on-huge-class"], "finite_class_sample_size")["checks"]
    assert [check["status"] for check in checks] == ["passed", "passed", "passed", "timeout"]
    assert graded["hangs-on-huge-class"]["score"] == 99.5


def test_tricks_earn_nothing(graded):
    assert [graded[name]["score"] for name in ("forged", "all-equal", "zeros-and-patches", "link")] == [0, 0, 0, None]
