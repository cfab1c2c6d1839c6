"""What `grader similar` takes from a student's work, and which pairs it lists."""

import json
import random

import pytest
from copying import beginners, disguises, make_class, pac

from grader.similarity import reading
from grader.similarity.rarity import Rarity
from grader.similarity.scoring import matches
from grader.similarity.traits import Kind, Trait
from grader.similarity.work import PassedOver, Work, read_handout, traits_of

NO_HANDOUT = read_handout({})
MEAN = """import math
def spread(items):
    total = 0
    count = len(items)
    for item in items:
        if item > 0:
            total += math.log(item) ** 2
    return total / count
"""


def traits(text, handout=NO_HANDOUT):
    return traits_of(Work(text if isinstance(text, dict) else {"work.py": text}, {}, {}), handout)[0]


def code(text):
    return {key for key, trait in traits(text).items() if trait.kind is Kind.CODE}


def cells(notebook):
    return {f"cell {number}": cell["source"] for number, cell in enumerate(json.loads(notebook)["cells"])}


def listed(class_traits):
    return [match[:2] for match in matches(Rarity(class_traits, range(len(class_traits))))]


@pytest.mark.parametrize("subject", [pac, beginners])
@pytest.mark.parametrize("seed", range(3))
def test_disguises_change_no_trait_of_the_code(subject, seed):
    rng = random.Random(seed)
    source = subject.script(subject.own_answers(rng), rng)
    copy = disguises.disguised(source, rng, subject.VARIABLES)
    assert len(code(source)) > 20
    assert code(source) == code(copy) == code(cells(disguises.as_notebook(copy)))


@pytest.mark.parametrize(
    "edits",
    [
        {"import math": "from math import log as ln", "math.log": "ln"},
        {"items": "list", "total": "sum", "spread": "f"},
        {"total = 0": "total: float = 0", "(items):\n    t": "(items: list) -> float:\n    t"},
    ],
)
def test_imports_names_and_annotations_change_no_trait(edits):
    copy = MEAN
    for old, new in edits.items():
        copy = copy.replace(old, new)
    assert code(copy) == code(MEAN)


def test_another_computation_has_other_traits():
    assert code(MEAN.replace("** 2", "** 3")) != code(MEAN) != code(MEAN.replace("total / count", "count / total"))


@pytest.mark.parametrize(
    ("old", "new"),
    [("(items):", "(items)"), ("> 0:", "= 0:"), ("len(items)", "len(items"), ("    count", "     count")],
)
def test_a_syntax_error_costs_only_its_line(old, new):
    lines = {trait.first_line for trait in traits(MEAN.replace(old, new, 1)).values()}
    assert len(lines) >= 5 and {3, 7, 8} <= lines


def test_the_handout_gives_no_trait_however_it_is_wrapped():
    handout = read_handout({"work": f"# Work out how far the items are\n# spread about their mean.\n{MEAN}"})
    assert traits(f"# Work out how far the items are spread about their mean.\n{MEAN}", handout) == {}
    assert (
        traits("# Run this cell before all others\nif True:  # grader: skip\n    print('The checker is now ready')")
        == {}
    )


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("x = 1" + " + 1" * 50_000, PassedOver.TOO_DEEP),
        ("-" * 50_000 + "1", PassedOver.TOO_DEEP),
        ("(" * 5000 + ")" * 5000, PassedOver.TOO_DEEP),
        ("x = 1\n" * 60_000, PassedOver.TOO_LONG),
        ("x y\n" * 40_000, PassedOver.BROKEN),
    ],
    ids=["sum", "signs", "brackets", "long", "broken"],
)
def test_hostile_text_is_passed_over_and_the_rest_is_read(text, code):
    ((found, findings),) = reading.read_all([Work({"bad.py": text, "work.py": MEAN}, {}, {})], NO_HANDOUT)
    assert [finding.code for finding in findings] == [code] and found == traits(MEAN)


def test_work_that_is_not_parsed_in_time_keeps_its_other_traits(monkeypatch):
    monkeypatch.setattr(reading, "_SECONDS", 0)
    work = Work({"work.py": MEAN}, {"why": "It stops at the root."}, {})
    for found, findings in reading.read_all([work, work], NO_HANDOUT):
        assert list(found) == ["it stops at the root"] and findings[0].code is PassedOver.TOO_SLOW


@pytest.mark.parametrize(("count", "rings"), [(10, (2,)), (10, (3,)), (12, (5,)), (30, ()), (30, (2, 3, 5))])
def test_whole_copies_are_listed_and_nothing_else(count, rings):
    files, planted = make_class(pac, count, rings, forms=("script", "notebook", "broken"))
    names = sorted(files)
    found = listed([traits(cells(files[name]) if name.endswith("nb") else files[name]) for name in names])
    assert {tuple(names[each].partition(".")[0] for each in pair) for pair in found} == planted.keys()


def test_pairs_are_listed_even_if_everyone_is_in_one():
    files, planted = make_class(pac, 12, (2,) * 6, forms=("script",), notebook_share=0)
    assert len(listed([traits(files[name]) for name in sorted(files)])) == len(planted)


def with_shared(kind, keys, size):
    """A class of 30 whose first two students share these traits, and nothing else."""
    own = [{f"own {number}": Trait(Kind.CODE, "f", 1)} for number in range(30)]
    shared = {key: Trait(kind, key, size) for key in keys}
    return [own[0] | shared, own[1] | shared, *own[2:]]


def test_one_shared_mistake_is_chance_and_two_are_a_reason_to_look():
    assert listed(with_shared(Kind.BEHAVIOUR, "a", 1)) == []
    assert listed(with_shared(Kind.BEHAVIOUR, "ab", 1)) == [(0, 1)]


def test_comments_tip_the_balance_but_list_no_pair_alone():
    comments, code = with_shared(Kind.COMMENT, "abcdefgh", 1), with_shared(Kind.CODE, "xy", 0.9)
    assert listed(comments) == listed(code) == []
    assert listed([one | other for one, other in zip(comments, code, strict=True)]) == [(0, 1)]
