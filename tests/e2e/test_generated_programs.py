"""No generated program scores less than under a plain top-to-bottom run.

Each is run plainly once, and its answers are then shifted by what they gave, which makes them right under that run.
"""

import ast
import re

import pytest
from harness import grade_class, notebook, said, small_course, write
from notebooks.grammar import program
from notebooks.plain import NOTEBOOK, plain_runs

PROGRAMS = {f"sample_{seed:03}": program(seed) for seed in range(400)}
ERRORS = {"first": "first(0) - 1", "second": "second(0)", "third": "third - 424242"}  # 0 for a right answer
NO_ERRORS = dict.fromkeys(ERRORS, 0)


def shifted(statements, offsets):
    return [re.sub(r"OFFSET_(\w+)", lambda found: str(offsets[found[1]]), statement) for statement in statements]


def as_notebooks(programs):
    return {f"{name}/{NOTEBOOK}": notebook(*statements) for name, statements in programs.items()}


def errors_of(folder, programs):
    return plain_runs(write(folder, as_notebooks(programs)), ERRORS, preload=["numpy.random"])


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Those whose answers all give a value, shifted to be right."""
    unshifted = {name: shifted(statements, NO_ERRORS) for name, statements in PROGRAMS.items()}
    errors = errors_of(tmp_path_factory.mktemp("unshifted"), unshifted)
    usable = {name: shifted(PROGRAMS[name], errors[name]) for name in PROGRAMS if errors[name].keys() == ERRORS.keys()}
    assert len(usable) > 0.95 * len(PROGRAMS)
    return usable


def test_no_program_scores_less_than_under_a_plain_run(programs, tmp_path):
    results = grade_class(tmp_path, small_course(tmp_path / "course"), as_notebooks(programs))
    short = [name for name in programs if results[name]["score"] != results[name]["max_score"]]
    assert not short, show_shortest(short, programs, results)


def show_shortest(names, programs, results):
    name = min(names, key=lambda name: len(programs[name]))
    heading = f"{len(names)} lost points. {name} scored {results[name]['score']}: {said(results[name])}"
    return "\n".join([heading, *programs[name]])


def test_many_statements_matter_unseen_and_many_do_not_matter(programs, tmp_path):
    """Each statement of a few programs is left out in turn. It is unseen if it shares no name with an answer."""
    some = dict(list(programs.items())[:8])
    cuts = {f"{name}_{i}": (whole, i) for name, whole in some.items() for i in range(len(whole))}
    errors = errors_of(tmp_path, some | {cut: whole[:i] + whole[i + 1 :] for cut, (whole, i) in cuts.items()})
    assert all(errors[name] == NO_ERRORS for name in some)

    matter = [(whole, i) for cut, (whole, i) in cuts.items() if errors[cut] != NO_ERRORS]
    unseen = [whole[i] for whole, i in matter if not names_in(whole[i]) & names_in_answers(whole)]
    assert 0.25 < len(matter) / len(cuts) < 0.6
    assert len(unseen) >= 2 * len(some)


def names_in(statement):
    used = {node.id for node in ast.walk(ast.parse(statement)) if isinstance(node, ast.Name)}
    return used | set(re.findall(r"(?:def|class|import|as) (\w+)", statement))


def names_in_answers(statements):
    answers = [text for text in statements if text.startswith(("def first", "def second", "def state", "third"))]
    return set().union(*map(names_in, answers))
