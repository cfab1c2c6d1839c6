"""Boolean conjunctions: how many there are, the learner that strikes out literals, and its risk."""

import numpy as np
from hypothesis import strategies as st
from usual_slips import OFF_BY_ONE, ROUNDING, WRONG_BASE, WRONG_FACTOR

from grader import expect, number, question
from grader.strategies import arrays

ORDER = 2

bit_counts = st.integers(1, 300).filter(lambda n: n != 10)  # 10 belongs to the numeric question


@question(points=3, inputs={"n": bit_counts}, pinned=[{"n": 1}, {"n": 300}])
def conjunction_count(n):
    return 3**n


conjunction_count.corner(
    "Is exact when the count is too large for a float or a NumPy integer.",
    when=lambda n: conjunction_count(n) > 2**53,
    hint="Floats keep about 16 digits, and NumPy's integers about 19. Python's own ints are exact at any size.",
)


@conjunction_count.mistake(
    "That counts the contradictory conjunctions as one more. Here they are left out.", credit=0.7
)
def counts_one_contradiction(n):
    return 3**n + 1


@conjunction_count.mistake("That counts every set of literals, contradictory ones too.", credit=0.3)
def counts_contradictions(n):
    return 4**n


@conjunction_count.mistake("A conjunction need not mention every bit.")
def every_bit_mentioned(n):
    return 2**n


@conjunction_count.mistake("A float keeps only about 16 digits. Python's own ints are exact at any size.", credit=0.75)
def through_a_float(n):
    return int(3.0**n)


conjunction_samples_needed = number(
    149,
    points=4,
    mistakes={
        148: ("rounded_down", "Put your answer back into the bound. Is the result really at most δ?", ROUNDING),
        148.98: ("not_rounded", "A sample has a whole number of examples.", ROUNDING),
        156: ("two_sided", "There is only one way to fail here, so δ is not shared between two tails.", WRONG_FACTOR),
        65: ("base_ten", "ln is the natural logarithm, not the one to base 10.", WRONG_BASE),
        215: ("base_two", "ln is the natural logarithm, not the one to base 2.", WRONG_BASE),
        198: ("counts_bits", "ln |H| is a natural logarithm too, not a number of bits.", WRONG_BASE),
        109: ("counts_examples", "|H| counts the conjunctions, not the possible examples.", 0.3),
        111: ("confidence_as_delta", "δ is the chance of failure, not of success.", 0.4),
    },
)


def label(literals, examples):
    meets = np.ones(len(examples), dtype=bool)
    for literal in literals:
        meets &= examples[:, abs(literal) - 1] == (literal > 0)
    return meets.astype(np.int64)


def lesson(n, target, examples, tests):
    """Examples that `target` has labelled, and further rows to predict."""
    examples, tests = (np.array(rows, dtype=np.int64).reshape(-1, n) for rows in (examples, tests))
    return {"n": n, "examples": examples, "labels": label(target, examples), "tests": tests}


@st.composite
def lessons(draw):
    n = draw(st.integers(1, 12))
    signs = draw(st.lists(st.sampled_from([0, 1, -1]), min_size=n, max_size=n))
    target = [sign * bit for bit, sign in enumerate(signs, 1) if sign]
    rows = draw(arrays(st.integers(0, 1), (draw(st.integers(4, 16)), n))).copy()
    # Random rows hardly ever meet a long conjunction, so make most of them positive.
    for row in rows:
        if draw(st.integers(0, 2)) < 2:
            row[[abs(literal) - 1 for literal in target]] = [literal > 0 for literal in target]
    # Rows one bit away from an example tell nearly equal conjunctions apart.
    near = rows[0] ^ np.eye(n, dtype=rows.dtype)
    return lesson(n, target, rows[:-2], [*rows[-3:], *near])


PAIRS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@question(
    points=14,
    compare=False,
    inputs=lessons(),
    pinned=[
        lesson(2, [1], [], PAIRS),
        lesson(2, [1], PAIRS[:2], PAIRS),  # no positive
        lesson(2, [1, -2], PAIRS, PAIRS),  # one positive
        lesson(2, [], PAIRS, PAIRS),  # no literal is left
        lesson(2, [-1], PAIRS, []),
        lesson(12, [12], [[1] * 12] * 70 + [[0] + [1] * 11], [[0] + [1] * 11]),  # only the last of many matters
    ],
)
class ConjunctionLearner:
    def __init__(self, n):
        self.left = {sign * bit for bit in range(1, n + 1) for sign in (1, -1)}

    def fit(self, examples, labels):
        positives = examples[labels == 1]
        self.left = {literal for literal in self.left if label([literal], positives).all()}

    def literals(self):
        return set(self.left)

    def predict(self, examples):
        return label(self.left, examples)


def trained(learner_class, n, examples, labels):
    learner = learner_class(n)
    learner.fit(examples, labels)
    return learner


@ConjunctionLearner.check(weight=4, cases=100)
def literals_left(student, n, examples, labels, tests):
    """After `fit`, just those literals are left that every positive example meets."""
    yours, right = trained(student, n, examples, labels), trained(ConjunctionLearner, n, examples, labels)
    expect(sorted(yours.literals()), sorted(right.literals()))


ConjunctionLearner.corner(
    "With no positive example, every literal is left.",
    when=lambda labels: not labels.any(),
    hint="A sample may have no positive example, or no example at all. It then strikes out nothing.",
)


# The corner above takes those samples from every check, and looks only at the literals.
@ConjunctionLearner.check(inputs={"n": st.integers(1, 12)}, cases=5)
def predicts_without_a_positive(student, n):
    """With no positive example, `predict` labels every row 0."""
    rows, zeros = np.tri(n + 1, n, -1, dtype=np.int64), np.zeros(n + 1, dtype=np.int64)
    for count in (0, n):
        expect(trained(student, n, rows[:count], zeros[:count]).predict(rows), zeros)


@ConjunctionLearner.check(weight=4, cases=100)
def predictions(student, n, examples, labels, tests):
    """After `fit`, `predict` gives 1 to just those rows that meet every remaining literal."""
    yours, right = trained(student, n, examples, labels), trained(ConjunctionLearner, n, examples, labels)
    expect(yours.predict(tests), right.predict(tests))


@ConjunctionLearner.check
def fits_the_sample(student, n, examples, labels, tests):
    """The learner is consistent: it gives its own examples their labels."""
    expect(trained(student, n, examples, labels).predict(examples), labels)


@ConjunctionLearner.check(weight=3)
def keeps_its_state(student, n, examples, labels, tests):
    """A second `fit` goes on from the first, and changes no other learner."""
    half = len(examples) // 2
    learner, bystander = student(n), student(n)
    learner.fit(examples[:half], labels[:half])
    learner.fit(examples[half:], labels[half:])
    expect(sorted(learner.literals()), sorted(trained(ConjunctionLearner, n, examples, labels).literals()))
    expect(sorted(bystander.literals()), sorted(ConjunctionLearner(n).literals()))


class Mistaken:
    """A right learner, for each mistake below to spoil in one way."""

    def __init__(self, n):
        self.n, self.right = n, ConjunctionLearner(n)

    def fit(self, examples, labels):
        self.right.fit(examples, labels)

    def literals(self):
        return self.right.literals()

    def predict(self, examples):
        return label(self.literals(), examples)


@ConjunctionLearner.mistake(
    "A negative example does not say which literal it broke, so it strikes out nothing.", credit=0.3
)
class learns_from_negatives(Mistaken):
    def fit(self, examples, labels):
        super().fit(examples, np.ones_like(labels))


@ConjunctionLearner.mistake("A literal can demand a 0 as well as a 1. Start with both for every bit.", credit=0.3)
class no_negated_literals(Mistaken):
    def literals(self):
        return {literal for literal in super().literals() if literal > 0}


LAST_BIT_HINT = "The literals go up to `n` and down to `-n`, both included. Where does your range stop?"


@ConjunctionLearner.mistake(LAST_BIT_HINT, credit=OFF_BY_ONE)
class lacks_the_last_bit(Mistaken):
    def literals(self):
        return super().literals() - {self.n, -self.n}


@ConjunctionLearner.mistake(LAST_BIT_HINT, credit=OFF_BY_ONE)
class lacks_the_last_literal(Mistaken):
    def literals(self):
        return super().literals() - {self.n}


@ConjunctionLearner.mistake(LAST_BIT_HINT, credit=OFF_BY_ONE)
class lacks_the_last_negation(Mistaken):
    def literals(self):
        return super().literals() - {-self.n}


@ConjunctionLearner.mistake("A row must meet all the literals, not just one of them.")
class any_literal(Mistaken):
    def predict(self, examples):
        return 1 - label({-literal for literal in self.literals()}, examples)


@ConjunctionLearner.mistake("`fit` must not start again: what was struck out stays struck out.")
class starts_again(Mistaken):
    def fit(self, examples, labels):
        self.right = trained(ConjunctionLearner, self.n, examples, labels)


def share(literals):
    """The share of all examples that meet these literals."""
    return 0.0 if any(-literal in literals for literal in literals) else 0.5 ** len(literals)


@st.composite
def conjunction_pairs(draw):
    """Two conjunctions that, bit by bit, mostly agree or say nothing: one clash is enough to keep them wholly apart."""
    n = draw(st.integers(2, 8))
    signs = st.sampled_from([(0, 0), (1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1), (1, -1)])
    both = zip(*draw(st.lists(signs, min_size=n, max_size=n)), strict=True)
    target, hypothesis = ({sign * bit for bit, sign in enumerate(side, 1) if sign} for side in both)
    return {"n": n, "target": target, "hypothesis": hypothesis}


@question(
    points=7,
    weight=7,
    inputs=conjunction_pairs(),
    pinned=[
        {"n": 2, "target": set(), "hypothesis": set()},
        {"n": 1, "target": {1}, "hypothesis": {-1}},
        {"n": 2, "target": {1, -1}, "hypothesis": {2, -2}},
        {"n": 2, "target": {1}, "hypothesis": {2}},
        {"n": 2, "target": {1}, "hypothesis": {1, -1, 2, -2}},
        {"n": 2, "target": {2, -2}, "hypothesis": {1}},
        {"n": 8, "target": set(range(1, 9)), "hypothesis": set(range(-8, 0))},  # the first and last examples
    ],
)
def conjunction_risk(n, target, hypothesis):
    return share(target) + share(hypothesis) - 2 * share(target | hypothesis)


conjunction_risk.corner(
    "Handles a contradictory conjunction.",
    when=lambda target, hypothesis: share(target) == 0 or share(hypothesis) == 0,
    weight=2,
    hint="A conjunction that holds both `i` and `-i` labels every example 0.",
)


@conjunction_risk.check
def is_a_distance(student, n, target, hypothesis):
    """The risk is the same with the two swapped, and is above 0 just when they disagree somewhere."""
    risk = student(n, target, hypothesis)
    assert (risk > 1e-6) == (conjunction_risk(n, target, hypothesis) > 0), "Do the two ever disagree?"
    expect(student(n, hypothesis, target), float(risk), rel=1e-5, abs=1e-8)


@conjunction_risk.mistake("These are any two conjunctions: the hypothesis can make false positives too.", credit=0.4)
def only_false_negatives(n, target, hypothesis):
    return share(target) - share(target | hypothesis)


@conjunction_risk.mistake("Two conjunctions can accept equally many examples, and yet different ones.")
def compares_sizes(n, target, hypothesis):
    return abs(share(target) - share(hypothesis))


@conjunction_risk.mistake(
    "No example meets both `i` and `-i`, whether they come from one conjunction or from the two.", credit=0.5
)
def ignores_contradictions(n, target, hypothesis):
    return 0.5 ** len(target) + 0.5 ** len(hypothesis) - 2 * 0.5 ** len(target | hypothesis)
