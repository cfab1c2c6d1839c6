"""Prints the tables of docs/similar.md: `PYTHONPATH=tests python -m bench.similar PEERS_ENVIRONMENT [PART]...`."""

import ast
import csv
import statistics
import sys
import tempfile
from pathlib import Path

from copying import beginners, make_class, pac
from harness.files import write

from bench import classes
from bench.measure import measure
from grader.course.syntax import named_statements

GRADER = (sys.executable, "-m", "grader")
REPEATS = 5


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def graded(folder, files, *options):
    measure([*GRADER, "batch", write(folder / "class", files), "--out", folder / "out", *options])
    return folder / "out"


def cpu_seconds(out):
    return statistics.median(measure([*GRADER, "similar", out]).cpu for _ in range(REPEATS))


def listed_pairs(out):
    measure([*GRADER, "similar", out])
    with open(out / "similar.csv", encoding="utf-8") as file:
        return [(line["student"], line["other"]) for line in csv.DictReader(file)]


def in_handout(source):
    """The handout's four files, with a script's answers in place of the stubs."""
    answers = {name: ast.unparse(node) + "\n" for name, node in named_statements(ast.parse(source).body)}
    return classes.as_files(answers, 0)


def speed(folder, environment):
    """Beside copydetect, which reads no notebook, on one script for each student and on the handout's four files."""
    files, _ = make_class(pac, 156, (2,) * 6, forms=("script",), notebook_share=0)
    layouts = {
        "One script each": files,
        "The handout's files": {
            f"{name[:-3]}/{file}": text for name, source in files.items() for file, text in in_handout(source).items()
        },
    }
    row("Class of 156 with 6 copies", "Our CPU s", "Pairs", "copydetect's CPU s", "Pairs of files", "Ratio")
    for number, (title, work) in enumerate(layouts.items()):
        out = graded(place := folder / str(number), work)
        peer = measure(
            [Path(environment).absolute() / "bin" / "copydetect", "-t", "class", "--disable-autoopen"], cwd=place
        )
        flagged = (place / "report.html").read_text("utf-8").count("Test file:")
        ours = cpu_seconds(out)
        row(title, f"{ours:.2f}", len(listed_pairs(out)), f"{peer.cpu:.1f}", flagged, f"{peer.cpu / ours:.0f}x")


def scale(folder, _):
    row("Students", "CPU s", "ms a student", "Planted pairs listed", "Other pairs listed")
    for count in (200, 2000):
        files, planted = make_class(pac, count, (2,) * 8)
        out = graded(folder / str(count), files)
        seconds, listed = cpu_seconds(out), set(listed_pairs(out))
        found = f"{len(listed & planted.keys())} of {len(planted)}"
        row(count, f"{seconds:.2f}", f"{1000 * seconds / count:.1f}", found, len(listed - planted.keys()))


def accuracy(folder, _):
    row("Subject", "Students", "Rings", "Whole copies listed", "Half copies listed", "Others", "Above a copy")
    course = ("--course", write(folder / "course", beginners.COURSE))
    for subject, options in ((pac, ()), (beginners, course)):
        for count, rings in ((10, ()), (10, (3,)), (30, ()), (30, (2, 3, 5)), (156, ()), (156, (2,) * 8 + (4,))):
            files, planted = make_class(subject, count, rings, seed=100 + count + len(rings))
            listed = listed_pairs(graded(Path(tempfile.mkdtemp(dir=folder)), files, *options))
            halves = {pair for pair, is_half in planted.items() if is_half}
            found = [f"{len(pairs.intersection(listed))} of {len(pairs)}" for pairs in (set(planted) - halves, halves)]
            last = max((at for at, pair in enumerate(listed) if pair in planted), default=0)
            others = [sum(pair not in planted for pair in pairs) for pairs in (listed, listed[:last])]
            row(subject.__name__.rpartition(".")[2], count, " ".join(map(str, rings)), *found, *others)


if __name__ == "__main__":
    for part in (speed, scale, accuracy):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as temporary:
                part(Path(temporary), sys.argv[1])
