"""`grader similar`, on classes that the real command has graded."""

import csv
import json
import random
import shutil

import pytest
from copying import beginners, make_class
from harness import grade_folder, notebook, run, write

GIVEN = """def show(table):
    widths = [max(len(str(cell)) for cell in column) for column in zip(*table)]
    for number, line in enumerate(table, 1):
        cells = [str(cell).rjust(width + 2) for cell, width in zip(line, widths)]
        print(str(number).zfill(3), "|".join(cells).rstrip(), sep=": ")
        if number % 5 == 0 and number != len(table):
            print("-" * (sum(widths) + 3 * len(widths) + 4))
    means = [round(sum(column) / max(len(column), 1), 2) for column in zip(*table)]
    spans = [abs(max(column) - min(column)) * 100 // (mean or 1) for column, mean in zip(zip(*table), means)]
    for title, figures in dict(mean=means, span=spans).items():
        print(title.upper().ljust(5), *(format(figure, "g").center(width) for figure, width in zip(figures, widths)))
    return {"rows": len(table), "wide": max(widths, default=0) > 12, "flat": not any(map(bool, spans))}
"""
WHY = "why = 'My loop gives up at the first divisor that it meets, so even inputs finish at once while a prime " + (
    "near one million keeps it busy through every candidate, which felt slow on my old laptop during the lab.'\n"
)
FORMULA = "=1+1"


def rows(out):
    with open(out / "similar.csv", encoding="utf-8", newline="") as file:
        return {(row["student"], row["other"]): row for row in csv.DictReader(file)}


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file() and "similar" not in path.name}


def alone(seed, **answers):
    rng = random.Random(seed)
    return beginners.script(beginners.own_answers(rng) | answers, rng)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    stub = "exercises/hw/work.py"
    return write(tmp_path_factory.mktemp("course"), beginners.COURSE | {stub: GIVEN + beginners.COURSE[stub]})


@pytest.fixture(scope="module")
def graded(tmp_path_factory, course):
    """An output folder with no download beside it, and the pairs that were planted in it."""
    root = tmp_path_factory.mktemp("similar")
    files, planted = make_class(beginners, 14, (2, 3), seed=9)
    files |= {
        "keeps-a.py": GIVEN + alone(1),
        "keeps-b.ipynb": notebook(GIVEN, alone(2)),
        f"{FORMULA}.py": alone(3, why=WHY),
        "writes.py": alone(4, why=WHY),
        "deep.py": "x = 1" + " + 1" * 50_000,
        "empty.py": "",
    }
    grade_folder(write(root / "class", files), root / "out", course)
    shutil.rmtree(root / "class")
    return root / "out", set(planted)


def test_copies_are_listed_and_nothing_else_changes(graded):
    out, planted = graded
    before, said = contents(out), run("similar", out, cwd=out).stdout
    found = rows(out)
    assert found.keys() == planted | {(f"'{FORMULA}", "writes")}
    scores = [float(row["score"]) for row in found.values()]
    assert scores == sorted(scores, reverse=True) and scores[-1] >= 1
    assert all("uncommon statements" in found[pair]["why_look"] for pair in planted)
    assert "answers to why share uncommon wording" in found[f"'{FORMULA}", "writes"]["why_look"]
    assert "deep: deep.py was not compared in full: it is nested too deeply." in said and "proves nothing" in said
    assert contents(out) == before


def test_every_run_writes_the_same_table(graded):
    out, _ = graded
    tables = {(run("similar", out), (out / "similar.csv").read_bytes())[1] for _ in range(2)}
    assert len(tables) == 1


def test_members_named_in_marks_are_not_paired(graded, tmp_path):
    out, (one, other) = shutil.copytree(graded[0], tmp_path / "out"), min(graded[1])
    write(out, {"marks.csv": f"student,gradebook_id\n{one},{one}; {other}\n"})
    run("similar", out)
    assert (one, other) not in rows(out) and rows(out).keys() & graded[1]


def test_a_moodle_groups_folders_are_not_paired_but_two_groups_are(course, tmp_path):
    seeds = {"Owls": 0, "Larks": 0} | {f"Team {seed}": seed for seed in range(1, 7)}
    members = [(group, name) for group in seeds for name in ("Sample A", "Sample B")]
    files = {
        f"{group}-{name}_{number}_assignsubmission_file_work.py": f"{alone(seeds[group])}# {group}\n"
        for number, (group, name) in enumerate(members, 100)
    }
    grade_folder(write(tmp_path / "class", files), tmp_path / "out", course)
    run("similar", tmp_path / "out")
    (row,) = rows(tmp_path / "out").values()
    assert (row["name"], row["other_name"]) == ("Owls-Sample A", "Larks-Sample A")


def test_attempts_are_not_paired_and_a_tiny_class_says_so(course, tmp_path):
    files = {f"hw_sample_attempt_2026-03-0{day}-09-00-00_work.py": f"{alone(0)}# {day}\n" for day in (1, 2)}
    results = grade_folder(write(tmp_path / "class", files), tmp_path / "out", course)
    assert len(results["sample"]["attempts"]) == 2
    assert "It takes the work of 4 students" in run("similar", tmp_path / "out").stdout
    assert rows(tmp_path / "out") == {}


def test_a_folder_that_is_not_fully_graded_is_refused(graded, tmp_path):
    assert "is not an output folder" in run("similar", tmp_path, status=2).stderr
    state = json.loads((graded[0] / ".state.json").read_bytes())
    write(tmp_path, {".state.json": json.dumps(state | {"is_grading": True})})
    assert "is not finished" in run("similar", tmp_path, status=2).stderr


def test_a_folder_without_the_handout_says_so_and_lists_those_who_kept_its_code(graded, tmp_path):
    out = shutil.copytree(graded[0], tmp_path / "out")
    state = json.loads((out / ".state.json").read_bytes())
    del state["stubs"]
    write(out, {".state.json": json.dumps(state)})
    assert "does not hold the handout" in run("similar", out).stdout and ("keeps-a", "keeps-b") in rows(out)
