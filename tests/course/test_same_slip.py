"""One slip keeps one share of the points, in every question of the bundled course where it can be made."""

import pytest
from answers import compose, learning, pac
from harness import ROOT, grade_class, question

RIGHT = {"pac": pac.STYLES["short_math"], "learning": learning.STYLES["vectorised"]}


def wherever(*edits):
    """Makes the slip in each function that holds the old text of one of the edits."""
    return {
        name: source.replace(old, new)
        for answers in RIGHT.values()
        for name, source in answers.items()
        for old, new in edits
        if source.startswith("def") and old in source
    }


def ends_swapped(name):
    *body, last = RIGHT["pac"][name].splitlines()
    return "\n".join([*body, last.replace("return ", "return (") + ")[::-1]\n"])


LEARNER = learning.STYLES["loops"]["ConjunctionLearner"]
# Each slip: its share, the number of questions that it is made in, and the answers that make it.
SLIPS = {
    "floor": (0.7, 5, wherever((".ceil(", ".floor("))),
    "nearest": (0.7, 5, wherever(("math.ceil(", "round("), ("np.ceil(", "round("))),
    "unrounded": (0.7, 5, wherever(("math.ceil(", "("), ("np.ceil(", "("))),
    "log10": (0.6, 11, wherever((".log(", ".log10("))),
    "log2": (0.6, 11, wherever((".log(", ".log2("))),
    "factor": (
        0.6,
        12,
        wherever(
            ("2 / delta", "1 / delta"),
            ("4 / delta", "1 / delta"),
            ("2 * n / delta", "1 / delta"),
            ("2 if two_sided else 1", "1"),
            ("2 * h_size", "h_size"),
            ("4 * math.exp", "math.exp"),
        ),
    ),
    "exponent": (
        0.5,
        12,
        wherever(
            ("-2 * m", "-m"),
            ("(2 * m)", "m"),
            ("(2 * epsilon**2)", "epsilon**2"),
            ("epsilon / 4", "epsilon"),
            ("4 / epsilon", "1 / epsilon"),
            ("4 / m", "1 / m"),
            ("2 * n * np", "n * np"),
        ),
    ),
    "root": (0.5, 4, wherever(("math.sqrt(", "("))),
    "order": (
        0.7,
        8,
        wherever(
            ("max(xs), min(ys)", "min(ys), max(xs)"),
            ("left, right, bottom, top = rectangle", "left, bottom, right, top = rectangle"),
            ("right - dx, bottom + dy", "bottom + dy, right - dx"),
            ("[[0, -1]]", "[[-1, 0]]"),
        )
        | {name: ends_swapped(name) for name in ("rectangle_risk", "single_hypothesis_interval", "coin_interval")},
    ),
    "off-by-one": (
        0.7,
        3,
        wherever(("min(errors))", "min(errors)) + 1"))
        | {"exact_miss_probability": RIGHT["pac"]["exact_miss_probability"].replace("m + 1", "m")}
        | {"ConjunctionLearner": LEARNER.replace("range(-n, n + 1)", "range(-n, n)")},
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    def graded(assignment):
        files = {
            f"{slip}.py": compose(source for name, source in answers.items() if name in RIGHT[assignment])
            for slip, (_, _, answers) in SLIPS.items()
        }
        return grade_class(tmp_path_factory.mktemp(assignment), ROOT, files, "--assignment", assignment)

    return {assignment: graded(assignment) for assignment in RIGHT}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_keeps_the_same_share_everywhere(results, slip):
    share, count, answers = SLIPS[slip]
    graded = [question(results[each][slip], name) for each in RIGHT for name in answers if name in RIGHT[each]]
    assert len(graded) == count
    assert {each["name"]: round(each["score"] / each["max_score"], 6) for each in graded} == dict.fromkeys(
        answers, share
    )
