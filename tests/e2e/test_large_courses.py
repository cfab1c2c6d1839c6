"""Many questions are shared out between the cores and remembered, and large inputs are kept once."""

import os
import shutil
import sys
import zipfile

import pytest
from harness import REFERENCE, ROOT, SMALL, STUB, grade_source, read_lock, run, small_course, write

LOCK = "reference/hw/cases.lock"
SPAWNING = "from grader.cases import workers; workers.FORKS = False; from grader.cli import main; main()"
# `first` says which process runs it, and `second` gives a set, whose order differs between processes.
TELLING = "import multiprocessing, os\n" + SMALL[REFERENCE].replace("99)}, cases=5", "10**6)}, cases=30").replace(
    "return n + 1", "os.write(2, type(multiprocessing.current_process()).__name__.encode())\n    return n + 1"
).replace("n * 3", "{f'{n}{letter}' for letter in 'abcdef'}")


def test_the_lock_is_the_same_however_the_work_is_shared_out(tmp_path):
    locks = []
    for name, jobs, keywords in (
        ("_MainProcess", 1, {}),
        ("ForkProcess", 2, {}),
        ("SpawnProcess", 2, {"command": (sys.executable, "-c", SPAWNING)}),
    ):
        # Hypothesis would draw these constants, though no question uses them.
        unrelated = {"reference/hw/other.py": f"SIZES = {list(range(1000 * jobs, 1000 * jobs + 50))}"}
        course = small_course(tmp_path / name, {REFERENCE: TELLING} | unrelated)
        assert name in run("lock", "--course", course, "--jobs", jobs, **keywords).stderr
        locks.append(read_lock(course)["questions"] if jobs == 1 else (course / LOCK).read_bytes())
    assert locks[1] == locks[2] and locks[0] == read_lock(course)["questions"]


def test_verify_works_without_fork(tmp_path):
    mistake = "@second.mistake('Hint.')\ndef same(n):\n    return 3 * n\n"
    course = small_course(tmp_path, {REFERENCE: SMALL[REFERENCE] + mistake})
    said = run("verify", "--course", course, "--jobs", 2, command=(sys.executable, "-c", SPAWNING), status=1)
    assert "the mistake `same` of `second` gets full marks" in said.stdout


def test_verify_in_workers_leaves_no_temporary_files(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    run(
        "verify",
        "--course",
        small_course(tmp_path / "course"),
        "--jobs",
        2,
        env=os.environ | {"TMPDIR": str(temporary)},
    )
    assert not list(temporary.iterdir())


def test_lock_lists_a_question_that_fails_in_a_worker(tmp_path):
    course = small_course(tmp_path, {REFERENCE: SMALL[REFERENCE].replace("n * 3", "n / 0")})
    assert (
        "line 11: the reference raised ZeroDivisionError"
        in run("lock", "--course", course, "--jobs", 2, status=1).stdout
    )


def test_verify_repeats_warnings_at_their_new_lines_and_never_remembers_a_problem(tmp_path):
    text = SMALL[REFERENCE].replace("n + 1", "int(n / 1) + 1")
    course = small_course(tmp_path, {REFERENCE: text})
    first = run("verify", "--course", course)
    assert "line 7: on" in first.stdout and "unchanged" not in first.stderr
    moved = run("verify", "--course", write(course, {REFERENCE: "# A comment.\n" + text}))
    assert "unchanged since the last verify: 3." in moved.stderr
    fresh = run("verify", "--course", course, "--fresh")
    assert "line 8: on" in moved.stdout and moved.stdout == fresh.stdout and "unchanged" not in fresh.stderr
    write(course, {REFERENCE: text + "@second.mistake('Hint.')\ndef same(n):\n    return 3 * n\n"})
    for _ in range(2):
        said = run("verify", "--course", course, status=1)
        assert "gets full marks" in said.stdout and "unchanged since the last verify: 2." in said.stderr


def test_verify_finds_a_problem_that_an_edit_of_a_helper_brings(tmp_path):
    mistake = "import tools\n@second.mistake('Hint.')\ndef slip(n):\n    return n * tools.FACTOR\n"
    course = small_course(tmp_path, {REFERENCE: SMALL[REFERENCE] + mistake, "reference/hw/tools.py": "FACTOR = 2"})
    run("verify", "--course", course)
    said = run("verify", "--course", write(course, {"reference/hw/tools.py": "FACTOR = 1 + 2"}), status=1)
    assert "the mistake `slip` of `second` gets full marks" in said.stdout


def test_what_verify_remembers_is_never_released(tmp_path):
    course, out, autograder = small_course(tmp_path / "course"), tmp_path / "out", tmp_path / "autograder.zip"
    run("release", "--course", course, "--out", out, "--gradescope", autograder)
    assert (course / "reference/hw/__pycache__/verified.msgpack").exists()
    archives = [autograder, *out.rglob("*.whl")]
    names = [*map(str, out.rglob("*")), *(name for each in archives for name in zipfile.ZipFile(each).namelist())]
    assert len(archives) > 1 and not [name for name in names if "verified" in name]


def test_batch_updates_a_stale_lock_without_fork(tmp_path):
    course = small_course(tmp_path / "course", {REFERENCE: TELLING})
    students = write(tmp_path / "class", {"sample-1/work.py": "def first(n): return n + 1"})
    options = ("--course", course, "--out", tmp_path / "out", "--jobs", 2)
    assert "SpawnProcess" in run("batch", students, *options, command=(sys.executable, "-c", SPAWNING)).stderr
    assert "sample-1,1," in (tmp_path / "out/scores.csv").read_text("utf-8-sig")


def test_a_lock_of_the_first_release_keeps_its_cases_through_unrelated_edits(tmp_path):
    course = shutil.copytree(ROOT / "tests/courses/stored", tmp_path / "stored")

    def inputs():
        checks = (check for part in read_lock(course)["questions"].values() for check in part["checks"].values())
        return [check["scored"]["inputs"] for check in checks]

    before = inputs()
    for name in ("one", "two"):
        write(course, {f"reference/hw/{name}.py": "from hypothesis import strategies as st\n"})
        assert "Updating" in run("lock", "--course", course).stderr
        assert inputs() == before and read_lock(course)["format"] == 1


SIDE, CASES = 520, 4
GRIDS = f"""
import numpy as np
from hypothesis import strategies as st
from grader import question

def grid(seed):
    return np.random.default_rng(seed).random(({SIDE}, {SIDE}))

@question(points=1, inputs={{"n": st.integers(0, 999).map(grid)}}, cases={CASES})
def first(n):
    return n[0, 1]

@first.check
def ignores_the_last_row(student, n):
    "The last row does not count."
    assert student(n[:-1]) == student(n)

@question(points=2, inputs={{"n": st.integers(0, 999).map(lambda seed: grid(seed).tolist())}}, cases={CASES})
def second(n):
    return n[0]
"""
RIGHT_ON_GRIDS = (
    "def first(n): return n[0][1]\ndef second(n):\n    assert type(n[0][0]) is float\n    return n[0] + []\n"
)


@pytest.fixture(scope="module")
def grids(tmp_path_factory):
    course = small_course(
        tmp_path_factory.mktemp("grids"), {REFERENCE: GRIDS, STUB: "def first(n): ...\ndef second(n): ...\n"}
    )
    run("lock", "--course", course, "--jobs", 2)
    return course


def test_large_inputs_are_stored_once_and_kept_through_an_edit(grids, tmp_path):
    before = (grids / LOCK).read_bytes()
    assert read_lock(grids)["format"] == 2 and len(before) < 1.05 * 2 * CASES * SIDE**2 * 8
    course = shutil.copytree(grids, tmp_path / "course")
    for text in (GRIDS + "# A comment.\n", GRIDS):
        run("lock", "--course", write(course, {REFERENCE: text}), "--jobs", 1)
    assert (course / LOCK).read_bytes() == before


def test_large_inputs_are_graded(grids, tmp_path):
    assert grade_source(tmp_path, grids, RIGHT_ON_GRIDS)["score"] == 3
    wrong = grade_source(tmp_path, grids, RIGHT_ON_GRIDS.replace("n[0] + []", "n[1]"))
    assert wrong["score"] == 1 and f"<list of length {SIDE}, too large to show>" in str(wrong)


@pytest.mark.parametrize("kept", [0.5, 0.999])
def test_a_large_lock_that_is_cut_short_is_reported(grids, tmp_path, kept):
    course, data = shutil.copytree(grids, tmp_path / "course"), (grids / LOCK).read_bytes()
    (course / LOCK).write_bytes(data[: int(kept * len(data))])
    assert "is damaged" in run("lock", "--course", course, status=2).stderr


MAKES_GRIDS = f"""
import numpy as np
from hypothesis import strategies as st
from grader import question

@question(points=1, inputs={{"n": st.integers(0, 999)}}, cases=COUNT)
def first(n):
    return np.random.default_rng(n).random(({SIDE}, {SIDE}))
"""
GRID = f"import numpy as np\ndef first(n):\n    grid = np.random.default_rng(n).random(({SIDE}, {SIDE}))\n    "
# Runs the command, and ends by printing the most bytes that it held.
TRACED = (
    "import atexit, tracemalloc; from grader.cli import main; tracemalloc.start(); "
    "atexit.register(lambda: print(tracemalloc.get_traced_memory()[1], flush=True)); main()"
)


def course_of_grid_results(folder, count, reply_mb=100):
    files = {REFERENCE: MAKES_GRIDS.replace("COUNT", str(count)), STUB: "def first(n): ...\n"}
    settings = f'id = "grids"\ntitle = "Grids"\nlibraries = ["numpy"]\n[limits]\nreply_mb = {reply_mb}\n'
    return small_course(folder, files | {"reference/course.toml": settings})


@pytest.fixture(scope="module")
def grid_results(tmp_path_factory):
    return course_of_grid_results(tmp_path_factory.mktemp("results"), 3)


@pytest.mark.parametrize(
    ("ending", "score", "words"),
    [
        ("return grid", 1, ""),
        ("return (grid + 1e-12).tolist()", 1, ""),
        ("grid[400, 7] += 1; return grid", 0, "[400][7]"),
        ("return grid[1:]", 0, str(SIDE - 1)),
        ("return grid[:, :, None]", 0, "[0][0]"),
        ("return grid.astype(str)", 0, "a string"),
    ],
)
def test_large_results_are_compared_whole(grid_results, tmp_path, ending, score, words):
    result = grade_source(tmp_path, grid_results, GRID + ending)
    assert result["score"] == score and words in result["questions"][0]["checks"][0]["message"]


def test_the_limit_on_results_is_for_all_cases_together(tmp_path):
    said = run("lock", "--course", course_of_grid_results(tmp_path, 3, reply_mb=5), status=1)
    assert "take more than 5 MB over all its cases" in said.stdout


def test_large_results_are_held_once(tmp_path):
    def peak(count):
        course = course_of_grid_results(tmp_path / str(count), count)
        run("lock", "--course", course)
        return int(run("verify", "--course", course, command=(sys.executable, "-c", TRACED)).stdout.split()[-1])

    growth = peak(19) - peak(13)  # both of which fill the verdict cache
    assert 0.8 < growth / (6 * SIDE**2 * 8) < 1.2
