"""The replay, which every graded result passes through, notices untrue feedback. Known mistakes are replayed here."""

import copy
import shutil
from collections import Counter

import pytest
from harness import ROOT, grade_folder, question
from harness.replay import DESCRIPTIONS, untrue_claims
from harness.replay.claims import is_value, outcome

from grader.checks.dialogue import hold_here
from grader.course.layout import open_course
from grader.judge.plan import hidden_plan
from grader.questions.reference import load_reference

COURSES = {"pac": ROOT, "learning": ROOT, "basics": ROOT / "tests/courses/intro"}
FIRST = ROOT / "tests/courses/first"
# A question of the sample, a part of its counterexample, and a change that makes that part untrue.
LIES = {
    "got": ("to_minutes", "got", lambda shown: f"{shown} + 1"),
    "expected": ("to_minutes", "expected", lambda shown: f"{shown} + 1"),
    "transcript": ("verdict", "transcript", lambda shown: shown.replace("fail", "pass")),
    "missing line": ("verdict", "difference", lambda shown: shown.replace("- pass", "- passed")),
    "extra line": ("verdict", "difference", lambda shown: shown.replace("+ fail", "+ failed")),
}


@pytest.fixture(scope="module")
def slips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slips")
    course = shutil.copytree(FIRST, folder / "course", ignore=shutil.ignore_patterns("*_30"))
    graded = grade_folder(course / "reference/week1/samples", folder / "out", course)
    return graded["sample-slips_6.5"]


@pytest.mark.parametrize("lie", LIES)
def test_the_replay_notices_an_untrue_claim(slips, lie, monkeypatch):
    monkeypatch.setattr("harness.replay.TALLY", Counter())
    name, part, change = LIES[lie]
    changed = copy.deepcopy(slips)
    example = question(changed, name)["checks"][0]["counterexample"]
    example[part] = change(example[part])
    (untrue,) = untrue_claims([(changed, None)], FIRST)
    assert untrue.startswith(f"sample-slips_6.5, {name}, value")


def test_the_replay_is_confined(slips, tmp_path, monkeypatch):
    monkeypatch.setattr("harness.replay.TALLY", Counter())
    changed = copy.deepcopy(slips)
    question(changed, "to_minutes")["checks"][0]["counterexample"]["code"] = f"open({str(tmp_path / 'made')!r}, 'w')"
    assert "PermissionError" in untrue_claims([(changed, None)], FIRST)[0] and not (tmp_path / "made").exists()


def lies_in(result, judge, answer):
    """Yields, for each value that a question's feedback shows, whether it is false, and where it stands."""
    judge.modules.activate()
    for check in result.checks:
        example = check.counterexample
        if example and example.code and not any(words in example.code for words in DESCRIPTIONS):
            got = "" if check.name.endswith("follows_rng") else example.got  # such an answer never repeats itself
            for shown, source in ((got, answer), (example.expected, judge.question.check_suite.reference)):
                if shown:
                    scope = {result.name: source}
                    yield not is_value(outcome(example.code, scope), shown, scope), (check.name, example.code, shown)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("assignment", COURSES)
def test_the_known_mistakes(assignment):
    plan = hidden_plan(load_reference(open_course(COURSES[assignment]).assignment(assignment)))
    found, count = [], 0
    for judge in (judge for judge in plan.judges if judge.question.check_suite):
        for mistake in judge.question.mistakes:
            verdict = hold_here(judge.score(), mistake.answer, judge.modules, judge.byte_budget)
            explained = hold_here(judge.explain(verdict, False), mistake.answer, judge.modules, judge.byte_budget)
            found += [*lies_in(verdict.result, judge, mistake.answer), *lies_in(explained, judge, mistake.answer)]
            count += 1
    assert len(found) > count
    assert [where for is_false, where in found if is_false] == []
