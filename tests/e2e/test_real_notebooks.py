"""Work as students really write it scores what a plain top-to-bottom run of it deserves."""

import pytest
from harness import grade_class, notebook, question, said, small_course, write
from notebooks.course import FILES, FUNCTIONS, LIBRARIES, NUMBERS, RAIN
from notebooks.habits import HABITS
from notebooks.magics import MAGICS
from notebooks.meant import MEANT
from notebooks.plain import NOTEBOOK, plain_runs
from notebooks.right import RIGHT
from notebooks.unseen import UNSEEN
from notebooks.wrong import SPOILT

CLAIMED = SPOILT | UNSEEN | MAGICS | HABITS  # each with the answers that are wrong
SAMPLES = RIGHT | {name: work for name, (_, work) in (CLAIMED | MEANT).items()}
EXPRESSIONS = {name: f"[{name}(x) for x in {list(table)}]" for name, table in FUNCTIONS.items()}
EXPRESSIONS |= {name: name for name in NUMBERS}
EXPECTED = {name: list(table.values()) for name, table in FUNCTIONS.items()} | NUMBERS


def class_files(beside):
    files = {}
    for sample, work in SAMPLES.items():
        for name, text in (({NOTEBOOK: work} if isinstance(work, str) else work) | beside).items():
            files[f"{sample}/{name}"] = notebook(*text.strip().split("\n# %%\n")) if name == NOTEBOOK else text
    return files


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """Each sample's points under a plain run, by question."""
    root = write(tmp_path_factory.mktemp("plain"), class_files({"rain.csv": RAIN}))
    runs = plain_runs(root, EXPRESSIONS, preload=["pandas", "matplotlib.pyplot"])
    return {
        sample: {name: int(values.get(name) == pytest.approx(right, abs=1e-6)) for name, right in EXPECTED.items()}
        for sample, values in runs.items()
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    return grade_class(folder, small_course(folder / "course", FILES, libraries=LIBRARIES), class_files({}))


def points(result):
    return {name: question(result, name)["score"] for name in EXPECTED}


@pytest.mark.parametrize("sample", [*RIGHT, *CLAIMED])
def test_scores_as_a_plain_run_does(sample, graded, plain):
    assert points(graded[sample]) == plain[sample], said(graded[sample])


@pytest.mark.parametrize("sample", MEANT)
def test_differs_from_a_plain_run_only_as_meant(sample, graded, plain):
    changes, _ = MEANT[sample]
    meant = {name: earned + changes.get(name, 0) for name, earned in plain[sample].items()}
    assert points(graded[sample]) == meant, said(graded[sample])


def test_the_samples_are_right_and_wrong_where_they_claim(plain):
    """Otherwise a slip in a sample would have both sides agree on a zero."""
    for sample in [*RIGHT, *CLAIMED]:
        spoilt = CLAIMED[sample][0] if sample in CLAIMED else []
        named = {name for name in EXPECTED if name in str(SAMPLES[sample])}
        earned = {name for name in EXPECTED if plain[sample][name]}
        assert named - earned == set(spoilt), sample
        assert earned or spoilt, sample


def test_feedback_fits_what_happened(graded):
    assert "`mean_rain` ends up as None" in said(graded["answer_replaced_by_what_print_returns"])
    assert "name 'readings' is not defined" not in said(graded["wrong_after_a_failed_reload"])
    assert "an earlier one was right" not in said(graded["an_error_ends_its_cell"])


@pytest.mark.parametrize("sample", ["precision_lowered", "precision_lowered_by_another_name"])
def test_a_variable_that_is_wrong_either_way_is_shown_as_a_plain_run_leaves_it(graded, sample):
    (check,) = question(graded[sample], "root_digits")["checks"]
    assert check["counterexample"]["got"] == str(sum(map(int, "414213562")))


def test_the_experiment_that_spoilt_an_answer_is_shown_with_it(graded):
    excerpts = question(graded["changed_by_a_returned_default"], "to_inches")["excerpts"]
    assert excerpts[-1]["text"] == "mine[0] = 25"
