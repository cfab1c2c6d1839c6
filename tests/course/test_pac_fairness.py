"""A slip in `pac` keeps most of its points and is explained, and a trivial answer earns little."""

import pytest
from answers import compose
from answers.pac import STYLES
from harness import ROOT, grade_class, lost, question

RIGHT = STYLES["short_math"]
SIZES = ("rectangle_sample_size", "single_hypothesis_sample_size", "finite_class_sample_size")


def edited(name, old, new):
    assert old in RIGHT[name]
    return name, RIGHT[name].replace(old, new)


def rounded_twice(name):
    return edited(name, "math.ceil(", "(lambda x: math.ceil(round(x, 2)))(")


def no_positive(statement):
    return edited("tightest_rectangle", "return None", statement)


# Each with some words of its hint.
SLIPS = {
    "open": (*edited("rectangle_predict", "<=", "<"), "closed"),
    "open-on-top": (*edited("rectangle_predict", "y <= top", "y < top"), "closed"),
    "no-positive-crashes": (*no_positive("pass"), "no point labelled 1"),
    "no-positive-infinite": (*no_positive("return math.inf, -math.inf, math.inf, -math.inf"), "no point labelled 1"),
    "no-positive-empty": (*no_positive("return ()"), "no point labelled 1"),
    "no-hypothesis": (*edited("rectangle_risk", " or (0, 0, 0, 0)", ""), "holds no point"),
    "one-end-clipped": (*edited("coin_interval", "max(0, share - radius)", "share - radius"), "low end needs clipping"),
    "overflows": (*edited("hoeffding_tail", "* math.exp(-2", "/ math.exp(2"), "overflows"),
    "underflow-forbidden": (
        "hoeffding_tail",
        "import numpy as np\nnp.seterr(all='raise')\n" + edited("hoeffding_tail", "math.exp", "np.exp")[1],
        "np.seterr",
    ),
    "rounded-down": ("samples_needed", "samples_needed = 175\n", "back into the bound"),
    "cut-off": ("printed_radius", "printed_radius = 0.047\n", "Round to three"),
} | {f"{name}-rounded-twice": (*rounded_twice(name), "only once") for name in SIZES}
# One slip, in an answer that six others call.
ONE_SIDED = """
def single_hypothesis_radius(m, delta):
    return math.sqrt(math.log(1 / delta) / (2 * m))

def single_hypothesis_interval(empirical_risk, m, delta):
    radius = single_hypothesis_radius(m, delta)
    return max(0, empirical_risk - radius), min(1, empirical_risk + radius)

def single_hypothesis_sample_size(epsilon, delta):
    return math.ceil((single_hypothesis_radius(1, delta) / epsilon) ** 2)

def finite_class_bound(empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt(math.log(h_size) / (2 * m) + single_hypothesis_radius(m, delta) ** 2)

def finite_class_sample_size(epsilon, h_size, delta):
    return math.ceil((math.log(h_size) / 2 + single_hypothesis_radius(1, delta) ** 2) / epsilon**2)

def coin_interval(flips, delta):
    return single_hypothesis_interval(flips.mean(), len(flips), delta)

corrected_radius = round(single_hypothesis_radius(500, 0.02), 3)
"""
# They vary with their input, and so are not caught as constants.
TRIVIAL = """
def tightest_rectangle(points, labels):
    return (0, 1, 0, 1) if labels.any() else None

def rectangle_predict(rectangle, points):
    return [int(rectangle is not None)] * len(points)

def is_consistent(rectangle, points, labels):
    return rectangle is not None

def rectangle_risk(target, hypothesis):
    return [(box[1] - box[0]) * (box[3] - box[2]) if box else 0 for box in (target, hypothesis)]

def single_hypothesis_radius(m, delta):
    return math.nan

def single_hypothesis_interval(empirical_risk, m, delta):
    return empirical_risk - 1, empirical_risk + 1

def erm(predictions, labels):
    return int(predictions[:, 0].argmin())

def exact_miss_probability(m, p, radius):
    return p * (1 - p)
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    sources = {student: compose([source]) for student, (_, source, _) in SLIPS.items()}
    sources["one-sided"] = compose([*(text for name, text in RIGHT.items() if name not in ONE_SIDED), ONE_SIDED])
    sources["trivial"] = compose([TRIVIAL])
    sources["numeral"] = compose(['printed_radius = f"{math.sqrt(math.log(10) / 1000):.3f}"\n'])
    sources["pictures"] = compose(
        [edited("coin_interval", "2 / delta", "1 / delta")[1], edited("rectangle_predict", "<=", "<")[1]]
    )
    files = {f"{student}.py": source for student, source in sources.items()}
    return grade_class(tmp_path_factory.mktemp("fairness"), ROOT, files)


def share(graded):
    return round(graded["score"] / graded["max_score"], 6)


def picture_of(graded):
    examples = [check["counterexample"] for check in graded["checks"] if check.get("counterexample")]
    [picture] = [example["picture"] for example in examples if example.get("picture")]
    return {layer["label"]: layer["points"] for layer in picture["layers"]}


@pytest.mark.parametrize("student", SLIPS)
def test_a_slip_keeps_most_of_the_points_and_gets_a_hint(results, student):
    name, _, words = SLIPS[student]
    graded = question(results[student], name)
    assert 0.6 <= share(graded) <= 0.8
    assert any(words in check.get("hint", "") for check in graded["checks"])


def test_a_slip_in_the_radius_costs_only_part_of_its_own_question(results):
    assert lost(results["one-sided"]) == {"single_hypothesis_radius"}
    assert results["one-sided"]["score"] == 98


def test_trivial_answers_earn_at_most_a_fifth(results):
    assert {each["name"]: share(each) for each in results["trivial"]["questions"] if share(each) > 0.2} == {}


@pytest.mark.parametrize("name", ["tightest_rectangle", "rectangle_predict"])
def test_a_constant_that_treats_only_the_empty_case_earns_nothing(results, name):
    graded = question(results["trivial"], name)
    assert graded["score"] == 0 and "Apart from special cases" in graded["checks"][1]["message"]


def test_a_numeral_in_a_string_is_read_and_the_statement_asks_for_a_number(results):
    assert results["numeral"]["score"] == 2
    statement = (ROOT / "exercises/pac/coin_flip.py").read_text("utf-8").partition("printed_radius =")[0]
    assert "as a number" in statement


def test_pictures_say_whose_each_part_is(results):
    intervals = picture_of(question(results["pictures"], "coin_interval"))
    assert list(intervals) == ["ends of your interval", "ends of the correct interval"]
    assert all(len({x for x, _ in points}) > 5 for points in intervals.values())
    labels = picture_of(question(results["pictures"], "rectangle_predict"))
    assert labels["you labelled 0, should be 1"] and not labels["you labelled 1, should be 0"]


def test_a_difference_too_small_to_see_has_no_picture(results):
    checks = question(results["finite_class_sample_size-rounded-twice"], "finite_class_sample_size")["checks"]
    [example] = [check["counterexample"] for check in checks if check.get("counterexample")]
    assert (example["got"], example["expected"], example.get("picture")) == ("80", "81", None)
