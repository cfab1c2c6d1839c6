"""What students are shown stays within the statements, and never gives a numeric answer away."""

import re
import shutil

import msgspec
import pytest
from harness import ROOT, read_lock, run, write

RANGES = {
    "m": (1, 10**6),
    "epsilon": (0.01, 0.99),
    "delta": (1e-6, 0.99),
    "empirical_risk": (0, 1),
    "p": (0, 1),
    "radius": (1e-9, 1 - 1e-9),
    "coins": (1, 1000),
}
# Every numeric question has one of these among its arguments.
SECRET = {"pac": {"delta": {0.02, 0.05, 0.2}, "m": {176, 500}}, "learning": {"delta": {0.02}}}


def locked_cases(assignment):
    """(question, check, case), for the cases that are scored and the shrunk ones that feedback may show."""
    for question, locked in read_lock(ROOT, assignment)["questions"].items():
        for name, check in locked["checks"].items():
            for case in check["scored"]["inputs"] + msgspec.msgpack.decode(check["small"])["inputs"]:
                yield question, name, case


@pytest.mark.parametrize(("course", "name"), [(".", "pac"), (".", "learning"), ("tests/courses/intro", "basics")])
def test_the_committed_lock_is_fresh_and_whole(tmp_path, course, name):
    for half in ("exercises", "reference"):
        shutil.copytree(ROOT / course / half, tmp_path / half)
    lock = read_lock(tmp_path, name)
    work = write(tmp_path, {"student.py": "x = 1"}) / "student.py"
    assert "Updating" not in run("grade", work, "--course", tmp_path, "--assignment", name).stderr
    assert read_lock(tmp_path, name) == lock
    assert [question["broken"] for question in lock["questions"].values() if question["broken"]] == []


def test_every_function_has_at_least_100_cases():
    for name, question in read_lock(ROOT, "pac")["questions"].items():
        counts = {check: len(locked["scored"]["inputs"]) for check, locked in question["checks"].items()}
        in_corners = sum(count for check, count in counts.items() if check.startswith("corner_"))
        assert next(iter(counts.values())) + in_corners >= 100, name


@pytest.mark.parametrize("assignment", ["pac", "learning"])
def test_cases_stay_in_the_stated_ranges(assignment):
    for question, check, case in locked_cases(assignment):
        for name in RANGES.keys() & case.keys():
            assert RANGES[name][0] <= case[name] <= RANGES[name][1], (question, case)
        if check == "huge_class":
            assert case.get("epsilon", 1) >= 0.1, (question, case)
        else:
            assert 1 <= case.get("h_size", 1) <= 10**9, (question, case)
        assert "radius" not in case or case["m"] <= 100, (question, case)


@pytest.mark.parametrize("assignment", ["pac", "learning"])
def test_no_case_uses_a_numeric_questions_arguments(assignment):
    for question, _, case in locked_cases(assignment):
        assert not any(case.get(name) in values for name, values in SECRET[assignment].items()), (question, case)
        assert question != "conjunction_count" or case["n"] != 10


@pytest.mark.parametrize(
    ("assignment", "arguments", "answers"),
    [("pac", r"0\.02|0\.05|500", r"176|0\.04[78]\d*|0\.06[78]\d*"), ("learning", r"0\.02|59049", "149|59049")],
)
def test_no_example_uses_them_and_no_statement_has_their_answers(assignment, arguments, answers):
    text = "".join(path.read_text("utf-8") for path in (ROOT / "exercises" / assignment).glob("*.py"))
    assert re.findall(rf">>> .*\b(?:{arguments})\b.*", text) == []
    assert re.findall(rf"(?<![\d.])(?:{answers})\b", text) == []


@pytest.mark.parametrize("assignment", ["pac", "learning"])
def test_no_statement_prints_a_bound_solved_for_m_or_epsilon(assignment):
    text = "".join(path.read_text("utf-8") for path in (ROOT / "exercises" / assignment).glob("*.py"))
    assert re.findall(r"\\ln[^$]*δ", text) == []  # every such solution has a logarithm of δ
