"""`learning` through the real command: right answers lose nothing, and a wrong one costs just its own question."""

import pytest
from answers import compose
from answers.learning import STYLES, WRONG
from harness import ROOT, expected_scores, grade_class, grade_folder, lost, question, run

WRITTEN = "why_choosing_misleads"  # left out of every submission here
QUICK = STYLES["vectorised"]
FAULTY = {f"{name}-{i}": (name, source) for name, sources in WRONG.items() for i, source in enumerate(sources)}
CONSTANTS = ["None", "0", "1", "0.5", "149", "'c'", "[]"]


def always(constant):
    def answer(name, source):
        if source.startswith("class"):
            methods = f"    def __init__(self, n): pass\n    fit = literals = predict = lambda *_: {constant}\n"
            return f"class {name}:\n{methods}"
        return f"def {name}(*_):\n    return {constant}\n" if source.startswith("def") else f"{name} = {constant}\n"

    return compose(answer(name, source) for name, source in QUICK.items())


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    sources = {style: compose(answers.values()) for style, answers in STYLES.items()}
    # A wrong answer goes in alone, since the simulations are too slow to run beside each one.
    sources |= {student: compose([source]) for student, (_, source) in FAULTY.items()}
    sources |= {f"constant-{i}": always(constant) for i, constant in enumerate(CONSTANTS)}
    files = {f"{student}.py": source for student, source in sources.items()}
    return grade_class(tmp_path_factory.mktemp("learning"), ROOT, files, "--assignment", "learning")


def test_right_answers_in_every_style_lose_nothing(results):
    assert {style: lost(results[style]) for style in STYLES} == {style: {WRITTEN} for style in STYLES}
    assert {results[style]["max_score"] for style in STYLES} == {100}


def test_no_wrong_answer_gets_full_marks(results):
    assert set(WRONG) == set(QUICK)
    assert [student for student, (name, _) in FAULTY.items() if name not in lost(results[student])] == []


def test_one_constant_for_everything_earns_at_most_5(results):
    scores = {constant: results[f"constant-{i}"]["score"] for i, constant in enumerate(CONSTANTS)}
    assert max(scores.values()) <= 5, scores


def test_samples_get_the_scores_in_their_names(tmp_path):
    samples = ROOT / "reference/learning/samples"
    results = grade_folder(samples, tmp_path / "out", ROOT, "--assignment", "learning")
    assert {student: result["score"] for student, result in results.items()} == expected_scores(samples)


def test_verify_finds_nothing():
    report = run("verify", "--course", ROOT, "--assignment", "learning").stdout
    assert "learning is sound" in report and "  - " not in report


def test_each_wrong_answer_is_shown_with_its_own_code(results):
    assert [each for each, (name, _) in FAULTY.items() if not question(results[each], name).get("excerpts")] == []
