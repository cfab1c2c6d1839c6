"""Times each feature through its command, at the usual size and at ten times that: python -m bench.features [PART]...

The parts are `classes`, `imports` and `scripts`.
"""

import csv
import json
import shutil
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from bench import classes
from bench.measure import measure
from grader.disk import write_files
from tests.moving.cells import code, graded, raw, saved, text

GRADER = (sys.executable, "-m", "grader")
ROOT = Path(__file__).parents[1]
STUDENTS, QUESTIONS, EXPERIMENTS = 24, 10, 30
COURSES = {
    "programs and rules": ("tests/courses/first", "week1"),
    "tables, plots and models": ("tests/courses/datalab", "bikes"),
    "packages and students' tests": ("tests/courses/networks", "backprop"),
    "simulations and written answers": (".", "learning"),
}
SOLUTION = "return [each * K for each in items]"
ASSERTS = "assert times_K([1, 2]) == [K, 2 * K]\nassert not times_K([])"
EXPERIMENT = """
flips_K = np.random.default_rng(K).random(1000) < 0.5
shares.append(flips_K.mean())
print(coin_interval(flips_K, 0.05), single_hypothesis_radius(len(shares), 0.05))
"""


def cpu(folder, *arguments):
    return measure([*GRADER, *arguments], folder).cpu


def write(folder, files):
    write_files(folder, {path: content.encode() for path, content in files.items()})


def write_class(folder, samples, count):
    """Repeats the samples, wrong ones included. A comment makes each script differ from the others."""
    for number, sample in zip(range(count), cycle(sorted(samples.iterdir()))):
        for path in [sample] if sample.is_file() else sample.rglob("*.*"):
            name = path.name if path == sample else path.relative_to(sample)
            comment = f"\n# sample {number}\n" if path.suffix == ".py" else ""
            write_files(folder, {f"sample{number}/{name}": path.read_bytes() + comment.encode()})


def time_classes(folder, scale):
    count = STUDENTS * scale
    write(folder, {"roster.csv": "student\n" + "".join(f"sample{number}\n" for number in range(count))})
    for name, (course, assignment) in COURSES.items():
        write_class(folder / assignment, ROOT / course / "reference" / assignment / "samples", count)
        for half in ("exercises", "reference"):  # a copy, since a stale lock is written again
            shutil.copytree(ROOT / course / half, folder / f"{assignment}-course" / half)
        options = ("--course", f"{assignment}-course", "--assignment", assignment)
        cpu(folder, "lock", *options)
        yield f"batch: {name}", cpu(folder, "batch", assignment, "--out", f"{assignment}-out", *options)
    with open(folder / "learning-out/scores.csv", encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == count
    write(folder, {"learning-out/marks.csv": "student,bonus\n" + "".join(f"sample{n},1\n" for n in range(count))})
    yield "publish: every score changed", cpu(folder, "publish", "learning-out", "--gradebook", "roster.csv")
    yield "similar", cpu(folder, "similar", "learning-out")


def numbered(template, count):
    return [template.replace("K", str(number)) for number in range(2, count + 2)]


def sources(count):
    """Returns the same questions as each other tool holds them."""
    marked = numbered(f"def times_K(items):\n    ### BEGIN SOLUTION\n    {SOLUTION}\n    ### END SOLUTION", count)
    nbgrader, otter, tests = [], [raw("# ASSIGNMENT CONFIG\ngenerate: true")], "from work import *\n"
    for number, (answer, asserts) in enumerate(zip(marked, numbered(ASSERTS, count), strict=True)):
        nbgrader += [text("Multiply each item."), graded(code(answer), f"a{number}", solution=True)]
        nbgrader += [graded(code(asserts), f"q{number}", grade=True, locked=True, points=1)]
        otter += [raw(f"# BEGIN QUESTION\nname: q{number}"), text("Multiply each item."), raw("# BEGIN SOLUTION")]
        otter += [code(answer.replace("###", "#")), raw("# END SOLUTION"), raw("# BEGIN TESTS"), code(asserts)]
        otter += [raw("# END TESTS"), raw("# END QUESTION")]
        tests += f"\n\ndef test_{number}():\n    " + asserts.replace("\n", "\n    ")
    return {
        "nbgrader": {"work.ipynb": saved(*nbgrader)},
        "otter": {"work.ipynb": saved(*otter)},
        "pytest": {
            "work.py": "\n\n".join(numbered(f"def times_K(items):\n    {SOLUTION}\n", count)),
            "test_work.py": tests,
        },
    }


def time_imports(folder, scale):
    count = QUESTIONS * scale
    for tool, files in sources(count).items():
        write(folder / tool / "source", files)
        (course := folder / tool / "course").mkdir()
        yield f"import: {tool}", cpu(course, "import", "../source", "--assignment", "hw")
        yield f"release: {tool}", cpu(course, "release", "--out", "../released")
        graded_work = measure([*GRADER, "grade", "../source", "--json"], course)
        assert json.loads(graded_work.output[graded_work.output.index("{") :])["score"] == count
        yield f"grade: {tool}", graded_work.cpu


def time_scripts(folder, scale):
    """Times one student's commands on answers that have experiments below them. One answer is wrong."""
    experiments = "\nshares = []\n" + "".join(numbered(EXPERIMENT, EXPERIMENTS * scale))
    write_files(folder, classes.HANDOUT)
    write(folder, {"pac.ipynb": classes.as_notebook(classes.answers(1), 1, experiments)})
    yield "check: a long notebook", cpu(folder, "check", "pac.ipynb")
    yield "submit: a long notebook", cpu(folder, "submit", "pac.ipynb")
    write(folder, {"pac.ipynb": classes.as_notebook(classes.answers(1, faulty=True), 1, experiments)})
    yield "grade: a long notebook", cpu(folder, "grade", "pac.ipynb")


PARTS = {
    "classes": (time_classes, f"{STUDENTS} students"),
    "imports": (time_imports, f"{QUESTIONS} questions"),
    "scripts": (time_scripts, f"{EXPERIMENTS} experiments"),
}


def main():
    for part in sys.argv[1:] or PARTS:
        time_part, size = PARTS[part]
        runs = []
        for scale in (1, 1, 10):  # the first run caches bytecode
            with tempfile.TemporaryDirectory(prefix="bench-") as folder:
                runs.append(dict(time_part(Path(folder), scale)))
        print(f"\n| CPU | {size} | Ten times that | Ratio |\n|---|---|---|---|")
        for name, usual in runs[1].items():
            print(f"| {name} | {usual:.2f} s | {runs[2][name]:.2f} s | {runs[2][name] / usual:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
