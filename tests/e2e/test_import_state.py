"""What one of an imported notebook's test cells does to the student's variables reaches the next, as in nbgrader."""

import re
from contextlib import suppress

import pytest
from harness import grade_class, lost, run, write
from moving.cells import code, graded, saved

GIVEN = "log, count, data, rate = [], 0, [3, 1, 2], 1"
RIGHT = {
    "bump": "def bump():\n    global count\n    count += rate\n    return count",
    "note": "def note(text):\n    log.append(text)",
    "clear": "def clear():\n    log.clear()",
    "ticket": "class Ticket:\n    made = 0\n    def __init__(self):\n        Ticket.made += 1",
    "tick": "import itertools\ntick = itertools.count(1).__next__",
    "least": "def least(items):\n    return min(items)",
    "first": "def first(items):\n    return items[0]",
}
TESTS = {
    "bumps": "assert bump() == 1",
    "bumps_again": "step = 2\nlast = bump()\nassert last == step",
    "counted": "assert count == last == 2",
    "sets_rate": "rate = 10",
    "uses_rate": "assert bump() == 12",
    "notes": "def twice(text):\n    note(text)\n    note(text)\ntwice('a')",
    "appends": "log.append(step)",
    "noted": "assert log == ['a', 'a', 2]",
    "clears": "clear()\nnote('b')",
    "cleared": "assert log == ['b']",
    "makes": "one = Ticket()\nassert tick() == 1",
    "made": "Ticket()\nassert Ticket.made == tick() == 2",
    "finds": "assert least(data) == 1",
    "keeps": "assert data == [3, 1, 2]",
    "piles": "pile = [5, 4]\nassert least(pile) == 4",
    "piled": "assert first(pile) in (4, 5)",
}
WORKS = {
    "right": RIGHT,
    "local": RIGHT | {"bump": "def bump():\n    return count + rate"},
    "sorts": RIGHT | {"least": "def least(items):\n    items.sort()\n    return items[0]"},
    "unwritten": RIGHT | {"least": "def least(items):\n    raise NotImplementedError()"},
    "misnamed": RIGHT | {"least": "def lest(items):\n    return min(items)"},
}
HANGS = RIGHT | {"least": "def least(items):\n    while 5 in items: pass\n    return min(items)"}


def notebook(work, shown):
    """`shown` gives what stands in a test's cell."""
    answers = (graded(code(source), f"answer_{name}", solution=True) for name, source in work.items())
    tests = (graded(code(shown(source)), name, grade=True, points=1) for name, source in TESTS.items())
    return saved(code(GIVEN), *answers, *tests)


def lost_in_a_plain_run(work):
    scope, passed = {}, set()
    for name, source in {"": GIVEN, **work, **TESTS}.items():
        with suppress(Exception):
            exec(source, scope)
            passed.add(name)
    return TESTS.keys() - passed


@pytest.mark.parametrize("is_hidden", [True, False])
def test_the_same_cells_fail_as_in_a_run_from_top_to_bottom(tmp_path, is_hidden):
    form = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS" if is_hidden else "{}"
    source, course = write(tmp_path / "source", {"ps.ipynb": notebook(RIGHT, form.format)}), tmp_path / "course"
    write(course, {"reference/course.toml": "id = 'c'\ntitle = 'C'\n[limits]\ncall_seconds = 1\n"})
    said = run("import", source, "--assignment", "hw", "--course", course).stdout
    assert "`keeps` tests only variables that are handed out" in said
    works, expected = dict(WORKS), {student: lost_in_a_plain_run(work) for student, work in WORKS.items()}
    if is_hidden:
        works["hangs"], expected["hangs"] = HANGS, {"piles"}
    files = {f"{name}/ps.ipynb": notebook(work, lambda test: "" if is_hidden else test) for name, work in works.items()}
    results = grade_class(tmp_path, course, files)
    assert {student: lost(result) for student, result in results.items()} == expected
    assert expected["right"] == set() and expected["sorts"] == {"keeps"}
    assert bool(re.search(r"^last = bump", (course / "exercises/hw/ps.py").read_text(), re.M)) != is_hidden
