"""`pac` through the real command: right answers lose nothing, and a wrong one costs just its own question."""

import pytest
from answers import compose
from answers.pac import SHORT, STYLES, WRONG
from harness import ROOT, expected_scores, grade_class, grade_folder, lost, run

QUICK = {name: sources[0] for name, sources in SHORT.items()}
FAULTY = {f"{name}-{i}": (name, source) for name, sources in WRONG.items() for i, source in enumerate(sources)}
CONSTANTS = ["None", "0", "1", "-1", "0.5", "176", "0.068", "0.2", "True", "[]", "(0, 0)", "(0, 1)", "(0, 1, 0, 1)"]


def always(constant):
    return compose(
        f"def {name}(*arguments):\n    return {constant}\n" if source.startswith("def") else f"{name} = {constant}\n"
        for name, source in QUICK.items()
    )


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    sources = {style: compose(answers.values()) for style, answers in STYLES.items()}
    sources |= {student: compose((QUICK | {name: source}).values()) for student, (name, source) in FAULTY.items()}
    sources |= {f"constant-{i}": always(constant) for i, constant in enumerate(CONSTANTS)}
    sources["stubs"] = compose(
        path.read_text("utf-8") for path in sorted(ROOT.glob("exercises/pac/*.py")) if is_stub(path)
    )
    files = {f"{student}.py": source for student, source in sources.items()}
    return grade_class(tmp_path_factory.mktemp("pac"), ROOT, files, "--assignment", "pac")


def is_stub(path):
    return (ROOT / "reference/pac" / path.name).exists()


def test_right_answers_in_every_style_score_100(results):
    assert {style: lost(results[style]) for style in STYLES} == {style: set() for style in STYLES}
    assert {results[style]["score"] for style in STYLES} == {100}


def test_each_wrong_answer_costs_its_own_question_and_no_other(results):
    assert len(FAULTY) >= 60 and set(WRONG) == set(QUICK)
    assert {student: lost(results[student]) for student in FAULTY} == {s: {name} for s, (name, _) in FAULTY.items()}


def test_no_wrong_answer_is_a_known_mistake(results):
    def named(student):
        return {question["checks"][0]["mistake"] for question in results[student]["questions"]}

    assert {student: named(student) for student in FAULTY if named(student) != {None}} == {}


def test_stubs_score_0(results):
    assert results["stubs"]["score"] == 0


def test_one_constant_for_everything_earns_at_most_5(results):
    scores = {constant: results[f"constant-{i}"]["score"] for i, constant in enumerate(CONSTANTS)}
    assert max(scores.values()) <= 5, scores


def test_the_exercises_are_worth_40_20_20_and_20(results):
    points = {}
    for question in results["stubs"]["questions"]:
        points[question["exercise"]] = points.get(question["exercise"], 0) + question["max_score"]
    assert list(points.items()) == [
        ("rectangles", 40),
        ("single_hypothesis", 20),
        ("finite_class", 20),
        ("coin_flip", 20),
    ]


def test_samples_get_the_scores_in_their_names(tmp_path):
    samples = ROOT / "reference/pac/samples"
    results = grade_folder(samples, tmp_path / "out", ROOT, "--assignment", "pac")
    assert {student: result["score"] for student, result in results.items()} == expected_scores(samples)
    [copied] = [q for q in results["sample-misprint_97"]["questions"] if q["name"] == "corrected_radius"]
    assert copied["checks"][0]["mistake"] == "misprint"


def test_verify_finds_nothing():
    report = run("verify", "--course", ROOT, "--assignment", "pac").stdout
    assert "pac is sound" in report and "  - " not in report


def test_each_wrong_answer_is_shown_with_its_own_code(results):
    assert all(
        each.get("excerpts")
        for student in FAULTY
        for each in results[student]["questions"]
        if each["score"] < each["max_score"]
    )
