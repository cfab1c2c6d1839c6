"""Suites, graded away from the course's own folder: on a cluster, and from a Gradescope autograder's files."""

import json
import shutil

import pytest
from harness import ROOT, grade_folder, run, unzipped, write
from test_cluster import cluster  # noqa: F401

COURSE = ROOT / "tests/courses/suites"
TILL = (COURSE / "reference/shop/till.py").read_text().replace("from grader import suite", "").split("with_unittest")[0]
OFF_BY_ONE = TILL + "def total(prices):\n    return sum(prices) + (31337 in prices)\n"
EXITS = TILL + "import os\ndef total(prices):\n    return os._exit(3) if 31337 in prices else sum(prices)\n"
CLASS = {"right/till.py": TILL, "off-by-one/till.py": OFF_BY_ONE, "exits/till.py": EXITS}
SCORES = {"right": 26, "off-by-one": 25, "exits": 25}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A folder that holds the locked course, its class and its autograder."""
    folder = tmp_path_factory.mktemp("released")
    shutil.copytree(COURSE, folder / "course")
    write(folder / "class", CLASS)
    run("release", "--assignment", "shop", "--gradescope", folder / "autograder.zip", cwd=folder / "course")
    return folder


def test_a_cluster_gives_the_same_scores(released, tmp_path, cluster):  # noqa: F811
    cluster.start_workers(1)
    options = ("--assignment", "shop", "--cluster", cluster.address)
    results = grade_folder(released / "class", tmp_path / "out", released / "course", *options)
    assert {student: result["score"] for student, result in results.items()} == SCORES


def test_the_autograders_own_files_give_the_same_score_and_show_no_test(released, tmp_path):
    source, path = write(tmp_path / "source", unzipped(released / "autograder.zip")), tmp_path / "results.json"
    packed = next(source.rglob("course.toml")).parents[1]
    run("grade", released / "class/off-by-one", "--course", packed, "--gradescope", path)
    assert sum(test.get("score", 0) for test in json.loads(path.read_text())["tests"]) == SCORES["off-by-one"]
    assert "total([40, 31337])" in path.read_text() and "31377" not in path.read_text()
