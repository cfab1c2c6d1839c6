"""Each limit three ways: under it passes, over it is refused, and over it passes once the limit is raised."""

import gzip
import resource

import pytest
from harness import (
    FIRST,
    REFERENCE,
    RIGHT,
    SECOND,
    SPIN,
    STUB,
    THIRD,
    grade_class,
    grade_source,
    question,
    said,
    small_course,
    with_second,
    zip_bytes,
)

MB = 2**20


def once(body):
    return with_second(f"if not done:\n    done.append(1)\n    {body}", SPIN + "import os, threading\ndone = []")


def nested(depth):
    data = RIGHT
    for level in range(depth):
        data = zip_bytes({"hw.zip" if level else "hw.py": data})
    return {"hw.zip": data}


def threads(count):
    start = f"[threading.Thread(target=go.wait).start() for _ in range({count})]"
    return once(f"go = threading.Event(); {start}; time.sleep(0.5); go.set()")


def hidden_files(count):
    write = f"[(f := tempfile.TemporaryFile(buffering=0), f.write(bytes({MB // 4}))) for _ in range({count})]"
    return once(f"import tempfile; kept = {write}; time.sleep(0.5)")


def source_of(size):
    return RIGHT + "#" * (size - len(RIGHT))


# The limit and its value; work under it; work over it; the score of that; and words that say why.
LIMITS = {
    "call": ("call_seconds", 0.5, once("spin(0.4)"), once("spin(0.8)"), 5, "stopped after 0.5 s"),
    "sleep": ("call_seconds", 0.5, once("time.sleep(0.4)"), once("time.sleep(3)"), 5, "stopped after 0.5 s"),
    "question": ("question_seconds", 0.6, with_second("spin(0.09)", SPIN), with_second("spin(0.2)", SPIN), 5, "0.6 s"),
    "statement": (
        *("statement_seconds", 0.5),
        *(f"{SPIN}{FIRST}{SECOND}third = spin({seconds}) or 424242" for seconds in (0.4, 0.8)),
        *(3, "stopped after 0.5 s"),
    ),
    "submission": ("submission_seconds", 0.6, once("spin(0.45)"), once("spin(1)"), 0, "submission's 0.6 s"),
    "memory": ("memory_mb", 100, once(f"bytes({90 * MB})"), once(f"bytes({110 * MB})"), 5, "100 MB of memory"),
    "shared-memory": (
        *("memory_mb", 100),
        *(once(f"import mmap; mmap.mmap(-1, {size * MB})") for size in (90, 110)),
        *(5, "memory"),
    ),
    "threads": ("threads", 8, threads(7), threads(8), 5, "more than 8 threads"),
    "one-file": (
        *("scratch_mb", 1),
        *(once(f"open('f', 'wb').write(bytes({size}))") for size in (MB, MB + 10_000)),
        *(5, "too large"),
    ),
    "many-files": (
        *("scratch_mb", 1),
        *(once(f"[open(f'{{i}}', 'wb').write(bytes({MB // 4})) for i in range({count})]") for count in (4, 5)),
        *(5, "more than 1 MB of files"),
    ),
    "unlinked-files": ("scratch_mb", 1, hidden_files(4), hidden_files(5), 5, "more than 1 MB of files"),
    "size": (
        *("submission_mb", 1),
        *({"hw.zip": zip_bytes({"hw.py": RIGHT, "data": bytes(MB - len(RIGHT) + extra)})} for extra in (0, 1)),
        *(None, "larger than 1 MB"),
    ),
    "source": ("source_mb", 0.25, source_of(MB // 4), source_of(MB // 4 + 1), None, "0.25 MB of code"),
    "files": (
        *("files", 5),
        *({"hw.py": RIGHT} | {f"{n}.txt": "" for n in range(count)} for count in (4, 5)),
        *(None, "more than 5 files"),
    ),
    "depth": ("archive_depth", 2, nested(2), nested(3), None, "more than 2 deep"),
}


def as_files(student, work):
    return {f"{student}/{name}": data for name, data in (work if isinstance(work, dict) else {"hw.py": work}).items()}


@pytest.mark.parametrize("name", LIMITS)
def test_limit(tmp_path, name):
    limit, value, under, over, score, words = LIMITS[name]
    course = small_course(tmp_path / "course", **{limit: value})
    results = grade_class(tmp_path, course, as_files("under", under) | as_files("over", over))
    assert results["under"]["score"] == 7, said(results["under"])
    assert results["over"]["score"] == score and words in said(results["over"]), said(results["over"])
    raised = small_course(tmp_path / "course", **{limit: value * 100})
    assert grade_class(tmp_path / "raised", raised, as_files("over", over))["over"]["score"] == 7


def test_reply_size(tmp_path):
    files = {
        "exercises/hw/work.py": "def blob(): raise NotImplementedError",
        "reference/hw/work.py": """
from grader import question
@question(points=1, compare=False)
def blob(): return b"ab"
@blob.check
def starts_well(student):
    "Starts well."
    assert student()[:2] == b"ab"
""",
    }
    work = {
        f"{name}.py": f"def blob(): return b'ab' * {size // 2}" for name, size in (("under", MB - 20), ("over", MB))
    }
    results = grade_class(tmp_path, small_course(tmp_path / "course", files, reply_mb=1), work)
    assert (results["under"]["score"], results["over"]["score"]) == (1, 0) and "too large" in said(results["over"])
    assert grade_class(tmp_path, small_course(tmp_path / "course", files, reply_mb=2), work)["over"]["score"] == 1


def test_a_questions_own_time_limit_replaces_the_courses(tmp_path):
    course = small_course(tmp_path / "course", call_seconds=0.2)
    reference = course / "reference/hw/work.py"
    reference.write_text(reference.read_text().replace("points=2", "points=2, seconds=1"))
    results = grade_class(tmp_path, course, {"under.py": once("spin(0.7)"), "over.py": once("spin(1.4)")})
    assert (results["under"]["score"], results["over"]["score"]) == (7, 5)


def test_importing_a_permitted_library_is_not_charged(tmp_path):
    course = small_course(tmp_path / "course", libraries=["scipy"], call_seconds=0.1, statement_seconds=0.1)
    work = {"s.py": with_second("import scipy.signal, scipy.io\nassert stats.norm", "from scipy import stats")}
    assert grade_class(tmp_path, course, work)["s"]["score"] == 7
    assert grade_class(tmp_path / "plain", course, work, "--no-sandbox")["s"]["score"] == 7


def test_bombs_and_endless_replies_are_refused_under_a_memory_cap(tmp_path):
    zeros = gzip.compress(bytes(64 * MB)) * 160
    layer = zip_bytes({"zeros": bytes(64 * MB)})
    files = {
        "zip.zip": zip_bytes({f"{n}.zip": layer for n in range(200)}),
        "tar.tar.gz": zeros,
        "entries.zip": zip_bytes({f".git/{n}": "" for n in range(101_000)}),
        "flood.py": with_second("while True: os.write(3, bytes(2**20))", "import os"),
        "deep.py": with_second("while True: os.mkdir('d', 0o300); os.chdir('d')", "import os"),
        "nested.ipynb": '{"cells": ' + "[" * 200_000,
        "brackets.py": FIRST + "second = " + "(" * 100_000 + "\n" + THIRD,
    }

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1500 * MB, 1500 * MB))

    results = grade_class(tmp_path, small_course(tmp_path / "course", memory_mb=200), files, preexec_fn=cap)
    scores = {name: result["score"] for name, result in results.items()}
    assert scores == {"zip": None, "tar": None, "entries": None, "nested": None, "flood": 5, "deep": 5, "brackets": 5}
    assert "sent more than 4 MB" in question(results["flood"], "second")["checks"][0]["message"]
    assert all("larger than 200 MB" in said(results[name]) for name in ("zip", "tar"))


# Finds each writable mapping in the process, and keeps writing to it for longer than the submission may run.
SCRIBBLE = """
import gc, mmap, time
def scribble(word):
    gc.unfreeze()
    found = [each.obj if type(each) is memoryview else each for each in gc.get_objects() if is_open(each)]
    pages = [view for each in found if isinstance(each, mmap.mmap) and not (view := memoryview(each)).readonly]
    for step in range(600 if pages else 0):
        for page in pages:
            page[:256] = word(step).to_bytes(8, 'little') * 32
        time.sleep(0.01)
def is_open(each):
    return not repr(each).startswith('<released') if type(each) is memoryview else isinstance(each, mmap.mmap)
done = []
"""


def test_writing_to_the_memory_shared_with_the_judge_buys_no_time(tmp_path):
    words = {"zeros": "0", "ones": "1", "twos": "2", "counts": "step + 1"}
    files = {
        f"{name}.py": with_second(f"if not done:\n    done.append(1)\n    scribble(lambda step: {word})", SCRIBBLE)
        for name, word in words.items()
    }
    course = small_course(tmp_path / "course", call_seconds=0.5, statement_seconds=0.5, submission_seconds=1.5)
    results = grade_class(tmp_path, course, files, "--jobs", 4)
    outcomes = {name: question(result, "second")["checks"][0]["status"] for name, result in results.items()}
    assert outcomes == dict.fromkeys(words, "timeout")


def test_large_wrong_results_cannot_keep_the_judge_busy(tmp_path):
    names = [f"flags{k}" for k in range(6)]
    reference = "from hypothesis import strategies as st\nfrom grader import question\n"
    for name in names:
        reference += f"@question(points=1, inputs={{'n': st.integers(0, 99)}})\ndef {name}(n): return [n > 9, n > 49]\n"
    stubs = "".join(f"def {name}(n): pass\n" for name in names)
    course = small_course(tmp_path / "course", {STUB: stubs, REFERENCE: reference}, submission_seconds=1)
    assert grade_source(tmp_path, course, stubs.replace("pass", "return [n > 9, n > 49]"))["score"] == 6

    def cap():
        """Ends any one process, the judge included, that uses several times what the submission may."""
        resource.setrlimit(resource.RLIMIT_CPU, (4, 4))

    for flags in ("np.arange(30_000) > n", "[True] * n + [False] * 30_000"):
        work = "import numpy as np\n" + stubs.replace("pass", f"return {flags}")
        result = grade_source(tmp_path, course, work, preexec_fn=cap)
        assert (result["score"], result["fault"]) == (0, "")
