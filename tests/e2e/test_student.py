"""The handout, used as a student would use it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile

import nbclient
import nbformat
import pytest
from answers import compose, pac
from harness import (
    ANNOUNCE,
    GRADER,
    RIGHT,
    ROOT,
    SMALL,
    alive,
    announced_process,
    notebook,
    on_changed_python,
    pac_course,
    run,
    small_course,
    unzipped,
    wait_for,
    with_second,
    write,
)

ANSWERS = pac.STYLES["short_numpy"]
# As on Windows, where a process also keeps the id of a parent that has ended.
NOT_UNIX = """
import signal, subprocess, sysconfig
sysconfig.get_config_vars()  # which are found by the name of the platform
for name in "fcntl resource termios pwd grp pyseccomp py_landlock".split():
    sys.modules[name] = None
for name in "fork memfd_create pidfd_open sysconf geteuid sched_getaffinity killpg pread".split():
    vars(os).pop(name, None)
for name in "setitimer alarm SIGVTALRM SIGALRM".split():
    delattr(signal, name)
os.getppid = lambda parent=os.getppid(): parent
sys.platform = "darwin"
"""


def released(folder, **keywords):
    run("release", "--out", folder / "out", "--course", small_course(folder / "course", **keywords))
    return folder / "out/hw"


@pytest.fixture(scope="module")
def small_handout(tmp_path_factory):
    return released(tmp_path_factory.mktemp("small"), call_seconds=0.5, output_kb=1)


@pytest.fixture
def handout(small_handout, tmp_path):
    return shutil.copytree(small_handout, tmp_path / "hw")


@pytest.fixture(scope="module")
def pac_handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pac")
    run("release", "--out", folder / "out", "--course", pac_course(folder / "course"))
    return folder / "out/pac"


def test_no_secret_changes_the_handout(tmp_path):
    before = released(tmp_path / "before")
    reference = SMALL["reference/hw/work.py"].replace("n + 1", "abs(1 + n)").replace("n * 3", "n + n + n")
    reference = reference.replace("424242", "-1.5").replace("(0, 99)", "(1, 50)").replace("points=2", "points=3")
    reference += '@first.check\ndef big(student, n):\n    "Hidden."\n    assert student(n) > n\n'
    reference += '@first.mistake("Hint.")\ndef less(n):\n    return n\n'
    changed = {"reference/hw/work.py": reference}
    after = released(tmp_path / "after", changed=changed, extra="seed = 99")
    assert before.with_suffix(".zip").read_bytes() == after.with_suffix(".zip").read_bytes()
    assert unzipped(before.with_suffix(".zip")) == {f"hw/{path.name}": path.read_bytes() for path in before.iterdir()}


def test_release_replaces_only_its_own_files(tmp_path):
    folder = released(tmp_path, changed={"exercises/hw/old.txt": "data"})
    write(folder, {"mine.txt": "mine"})
    (tmp_path / "course/exercises/hw/old.txt").unlink()
    released(tmp_path, changed={"exercises/hw/work.py": "# Reworded.\n" + SMALL["exercises/hw/work.py"]})
    assert "Reworded" in (folder / "work.py").read_text() and not (folder / "old.txt").exists()
    write(folder, {"work.py": "edited"})
    refusal = run("release", "--out", folder.parent, "--course", tmp_path / "course", status=2).stderr
    assert "work.py was not written by `release`" in refusal
    assert [(folder / name).read_text() for name in ("work.py", "mine.txt")] == ["edited", "mine"]


def test_a_fresh_environment_needs_only_the_handout(handout, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv/bin"
    subprocess.run(
        [programs / "pip", "install", "-q", "--no-compile", "-r", "requirements.txt"], cwd=handout, check=True
    )
    installed = {path.name.lower() for path in tmp_path.glob("venv/lib/*/site-packages/*")}
    assert not installed & {"hypothesis", "pyseccomp.py", "py_landlock", "jinja2", "scipy"}
    assert not [name for name in zipfile.ZipFile(next(handout.glob("*.whl"))).namelist() if "bundled" in name]
    assert "3 not started" in run("check", command=[programs / "grader"], cwd=handout, status=1).stdout
    assert "3 failed" in run(command=[programs / "pytest"], cwd=handout, status=1).stdout
    write(handout, {"work.py": RIGHT})
    assert "3 passing" in run("check", command=[programs / "python", "-m", "grader"], cwd=handout).stdout
    assert "3 passed" in run(command=[programs / "pytest"], cwd=handout).stdout
    run("submit", command=[programs / "grader"], cwd=handout)
    assert "handout's folder" in run("check", command=[programs / "grader"], cwd=tmp_path, status=2).stderr


def test_a_program_is_written_and_checked_in_the_notebook(tmp_path):
    run("init", "--empty", tmp_path / "course")
    run("new", "hw/square", "--kind", "program", cwd=tmp_path / "course")
    run("release", "--out", tmp_path, cwd=tmp_path / "course")
    book = nbformat.read(tmp_path / "hw/hw.ipynb", 4)
    statement, program = book.cells[1:3]
    assert statement.source.endswith("```text\n$ python square.py\nNumber: 7\n7 squared is 49\n```")
    assert program.source == "%%writefile square.py\n# Write your program here."
    assert "not started  square" in run("check", "hw.ipynb", cwd=tmp_path / "hw", status=1).stdout
    program.source += "\nn = int(input())\nprint(f'{n} squared is {n**2}')"
    (tmp_path / "alone").mkdir()
    nbclient.NotebookClient(book, resources={"metadata": {"path": tmp_path / "alone"}}).execute()
    assert "passing      square" in book.cells[3].outputs[0].text
    nbformat.write(book, tmp_path / "hw/hw.ipynb")
    run("submit", cwd=tmp_path / "hw")
    assert "2 / 2" in run("grade", tmp_path / "hw/submission.zip", cwd=tmp_path / "course").stdout


def test_check_shows_the_first_thing_to_fix_with_traceback_and_prints(handout):
    write(handout, {"work.py": with_second("print('n is', n)\nprint('x' * 5000)\n1 / 0").replace("424242", "1")})
    said = run("check", cwd=handout, status=1).stdout
    assert "2 passing, 1 failing, 0 not started" in said and "First thing to fix: second" in said
    assert "work.py, line 7, in second\n            1 / 0" in said and "hidden checks that go further" in said
    assert "n is 2\n" in said and 1000 < said.count("x") < 1100
    assert "second" not in run("check", "first", "third", cwd=handout).stdout
    assert "Did you mean second?" in run("check", "secnod", cwd=handout, status=2).stderr


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (with_second("while True: pass"), "It was stopped after 0.5 s."),
        (with_second("import click"), "this course permits only the standard library, numpy"),
        (with_second("import not_installed"), "this course permits only the standard library, numpy"),
        (with_second("import os; os._exit(3)"), "ended Python"),
        (RIGHT.replace("424242", "'many'"), "expected a number, got a string"),
    ],
    ids=["loop", "installed", "not installed", "exit", "type"],
)
def test_check_names_the_fault_on_any_system_through_a_cp1252_pipe(handout, tmp_path, source, words):
    # `first` needs the statement that fails, and is right only where Unix's calls are gone.
    above = "import os\nsteps = [1]\nsteps.append(int('δ é'))\n"
    write(handout, {"work.py": above + source.replace("n + 1", "n + steps[0] + hasattr(os, 'fork')")})
    command = [*on_changed_python(tmp_path / "python", NOT_UNIX), "check", handout]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    said = done.stdout.decode("cp1252")
    assert done.returncode == 1 and words in said and "2 passing, 1 failing" in said and "\\u03b4 é" in said, done


@pytest.mark.parametrize("loop", ["while True: pass", "import time; time.sleep(600)"], ids=["loop", "sleep"])
def test_killing_check_ends_its_child_where_a_parents_id_never_changes(tmp_path, loop):
    course = small_course(tmp_path / "course", call_seconds=600, question_seconds=600)
    work = write(tmp_path, {"work.py": with_second(f"{ANNOUNCE}\n{loop}")}) / "work.py"
    command = [*on_changed_python(tmp_path / "python", NOT_UNIX), "check", work, "--course", course]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, cwd=tmp_path) as checking:
        try:
            child = announced_process(tmp_path)
        finally:
            checking.kill()
    try:
        wait_for(lambda: not alive(child), seconds=10)
    finally:
        if alive(child):
            child.kill()


def test_watch_checks_again_on_save(handout, tmp_path):
    log = tmp_path / "log"
    with open(log, "wb") as file, subprocess.Popen([*GRADER, "check", "--watch"], cwd=handout, stdout=file) as watching:
        try:
            wait_for(lambda: "Watching" in log.read_text())
            write(handout, {"work.py": RIGHT})
            wait_for(lambda: "3 passing" in log.read_text())
        finally:
            watching.send_signal(signal.SIGINT)
    assert "3 not started" in log.read_text()


def test_submit_packs_just_what_counts(handout, small_handout):
    assert "no answer" in run("submit", cwd=handout, status=2).stderr
    work = "from helper import read\n" + RIGHT.replace("424242", "read()")
    files = {"work.py": work, "helper.py": "def read(): return int(open('n.txt').read())", "n.txt": "424242"}
    write(handout, files | {"scribbles.py": "x = 1", "lecture.pdf": "%PDF"})
    for arguments in ([], ["work.py"]):
        run("submit", *arguments, cwd=handout)
        assert unzipped(handout / "submission.zip").keys() == files.keys()
    assert "7 / 7" in run("grade", handout / "submission.zip", "--course", small_handout.parents[1] / "course").stdout
    write(handout, {"work.py": SMALL["exercises/hw/work.py"]})
    assert "3 not started" in run("check", cwd=handout, status=1).stdout


def test_submit_packs_data_whose_name_is_put_together(handout):
    work = RIGHT.replace("424242", "sum(int(open(f'run{i}.dat').read()) for i in (1, 2))")
    files = {"work.py": work, "run1.dat": "424000", "run2.dat": "242"}
    write(handout, files | {"lecture.pdf": "%PDF"})
    run("submit", cwd=handout)
    assert unzipped(handout / "submission.zip").keys() == files.keys()


def test_submit_catches_a_notebook_that_works_only_by_leftover_state(handout):
    write(handout, {"hw.ipynb": notebook(RIGHT.replace("n * 3", "n * factor"))})
    assert "name 'factor' is not defined" in run("submit", cwd=handout, status=1).stdout


def test_check_works_in_a_course_and_with_the_bundled_one(tmp_path):
    assert "23 not started" in run("check", cwd=ROOT, status=1).stdout
    write(tmp_path, {"mine.py": compose(ANSWERS.values())})
    assert "23 passing" in run("check", "mine.py", cwd=tmp_path).stdout


def executed(handout, folder, answers):
    """Runs the notebook alone in a real kernel, and gives what each check cell printed."""
    made = nbformat.read(next(handout.glob("*.ipynb")), 4)
    nbformat.validate(made)
    for cell in made.cells:
        for name, source in answers.items():
            if cell.source.startswith((f"def {name}(", f"class {name}", f"{name} = None")):
                cell.source = source
    nbclient.NotebookClient(made, timeout=120, resources={"metadata": {"path": folder}}).execute()
    nbformat.write(made, folder / "answers.ipynb")
    checks = (cell for cell in made.cells if cell.source.startswith("grader_check("))
    return {c.source.partition("(")[2].partition(")")[0].strip("'"): "".join(o.text for o in c.outputs) for c in checks}


def test_the_notebook_works_alone_and_grades_without_a_note(pac_handout, tmp_path):
    shown = executed(pac_handout, tmp_path, ANSWERS)
    assert "23 passing" in shown.pop("") and shown.keys() == ANSWERS.keys()
    result = json.loads(run("grade", tmp_path / "answers.ipynb", "--json").stdout)
    assert (result["score"], result["notes"], result["attention"]) == (100, [], [])
    cells = nbformat.read(tmp_path / "answers.ipynb", 4).cells
    write(tmp_path, {"exported.py": "\n".join(cell.source for cell in cells if cell.cell_type == "code")})
    result = json.loads(run("grade", tmp_path / "exported.py", "--json").stdout)
    assert (result["score"], result["notes"]) == (100, [])
    assert cells[0].metadata.jupyter.source_hidden and "Handing in" in cells[-1].source


def test_check_cells_test_the_live_definitions(handout, tmp_path):
    answers = {
        "first": "def first(n):\n    while True: pass",
        "second": "import click\ndef second(n): return click and 6",
    }
    shown = executed(handout, tmp_path, answers)
    assert "stopped after 0.5 s" in shown["first"] and "permits only" in shown["second"]
    assert "not started" in shown["third"]


def test_a_notebook_carries_its_support_files(tmp_path):
    course = shutil.copytree(ROOT / "tests/courses/intro", tmp_path / "intro")
    run("release", "--out", tmp_path / "out", "--course", course)
    (tmp_path / "alone").mkdir()
    assert "0 passing, 0 failing" in executed(tmp_path / "out/basics", tmp_path / "alone", {})[""]
    assert {path.name for path in (tmp_path / "alone").iterdir()} >= {"curves.py", "words.txt"}
