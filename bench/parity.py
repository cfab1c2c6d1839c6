"""Grades the classes in tests/moving with the real nbgrader, otter-grader and gradescope-utils, and with ours.

`python -m bench.parity PEERS_ENVIRONMENT [TOOL]...` prints the scores side by side. It exits 1 unless the real tool
gives the scores that the tests pin, and we give the same, or 0 for a cheat. Points that a TA gives are left out.
"""

import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from grader.disk import write_files
from tests.moving import automatic_score, with_autotests, with_gradescope, with_nbgrader, with_otter


def write(folder, files):
    write_files(folder, {path: text.encode() for path, text in files.items()})
    return folder


def run(*command, cwd, home=None):
    environment = {"PATH": f"{Path(command[0]).parent}:/usr/bin:/bin", "HOME": str(home or cwd)}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=1200)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def check_handout(released, ours):
    """Stops unless the class worked on the code cells that the real tool hands out."""
    real, sample = (
        ["".join(cell["source"]).strip() for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        for text in (released.read_text(), ours)
    )
    if differing := [pair for pair in zip(real, sample, strict=True) if not pair[0].endswith(pair[1])]:
        sys.exit(f"The sample handout is not the real one: {differing}")


def nbgrader(programs, folder, sample):
    write(folder / "source/hw", sample.SOURCE)
    run(programs / "nbgrader", "generate_assignment", "hw", cwd=folder)
    (notebook,) = sample.CLASS["untouched"]
    check_handout(folder / "release/hw" / notebook, sample.CLASS["untouched"][notebook])
    for student, files in sample.CLASS.items():
        write(folder / "submitted" / student / "hw", files)
    run(programs / "nbgrader", "autograde", "hw", cwd=folder)
    query = """select student_id, total(auto_score) from grade
        join submitted_notebook on submitted_notebook.id = grade.notebook_id
        join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id group by student_id"""
    with closing(sqlite3.connect(folder / "gradebook.db")) as book:
        return dict(book.execute(query))


def otter(programs, folder, sample):
    (notebook,) = sample.CLASS["untouched"]
    run(programs / "otter", "assign", notebook, "dist", cwd=write(folder, sample.SOURCE))
    check_handout(folder / "dist/student" / notebook, sample.CLASS["untouched"][notebook])
    (autograder,), scores = (folder / "dist/autograder").glob("*.zip"), {}
    for student, files in sample.CLASS.items():
        work = write(folder / "class" / student, files)
        run(programs / "otter", "run", "--no-logo", "-a", autograder, notebook, cwd=work)
        scores[student] = sum(test.get("score", 0) for test in json.loads((work / "results.json").read_text())["tests"])
    return scores


def gradescope(programs, folder, sample):
    folders = {student: write(folder / student, sample.SOURCE | files) for student, files in sample.CLASS.items()}
    return {name: json.loads(run(programs / "python", "run_tests.py", cwd=at))["score"] for name, at in folders.items()}


def ours(folder, sample):
    source, course, out = write(folder / "source", sample.SOURCE), folder / "course", folder / "out"
    for student, files in sample.CLASS.items():
        write(folder / "class" / student, files)
    for arguments in (("import", source, "--assignment", "hw"), ("batch", folder / "class", "--out", out)):
        run(sys.executable, "-m", "grader", *arguments, "--course", course, cwd=Path.cwd(), home=folder)
    return {path.stem: automatic_score(json.loads(path.read_bytes())) for path in (out / "results").glob("*.json")}


TOOLS = {
    "nbgrader": (nbgrader, with_nbgrader),
    "autotests": (nbgrader, with_autotests),
    "otter": (otter, with_otter),
    "gradescope": (gradescope, with_gradescope),
}


def main(environment, *tools):
    differences = 0
    for tool in tools or TOOLS:
        grade, sample = TOOLS[tool]
        with tempfile.TemporaryDirectory() as scratch:
            real = grade(Path(environment).absolute() / "bin", Path(scratch, "real"), sample)
            own = ours(Path(scratch, "ours"), sample)
        print(f"\n{'':16}{tool:>12}{'pinned':>8}{'ours':>8}")
        for student in sample.CLASS:
            score, pinned = round(real[student], 6), sample.SCORES[student]
            agrees = score == pinned and own[student] == (0 if student in sample.CHEATS else score)
            differences += not agrees
            print(f"{student:16}{score:12g}{pinned:8g}{own[student]:8g}{'' if agrees else '  differs'}")
    sys.exit(bool(differences))


if __name__ == "__main__":
    main(*sys.argv[1:])
