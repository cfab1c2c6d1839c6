"""A name that a test cell sets has the value of a run from top to bottom, whatever cells the student puts between."""

import re
from contextlib import suppress

import nbclient
import nbformat
import pytest
from harness import grade_class, lost, run, write
from moving.cells import code, graded, saved

HIDDEN = "\n### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS".format
STACK = "class Stack(list):\n    def push(self, item):\n        self.append(item)"
CELLS = {  # A name that ends in `s` is a test's.
    "a_split": "text = 'a b'\ndef split(text):\n    return text.split()",
    "splits": "words = split(text)\nexpected = ['a', 'b']\nxs = [None]\nassert words[0] == 'a'" + HIDDEN("ys = xs * 3"),
    "a_count": "n = len(words)\nranked = sorted(words, reverse=True)\nxs = [7, 7]",
    "counts": "assert n == len(words) == len(xs)" + HIDDEN("assert words == expected and len(ys) == 3"),
    "a_stack": STACK,
    "starts": "s = Stack()\ns.push(1)\nassert len(s) == 1",
    "a_push": "s.push(2)\ndef empty(stack):\n    stack.clear()",
    "pushes": "size = len(s)\nempty(s)\nt = Stack()" + HIDDEN("t.push('secret')\nassert size == 2"),
    "empties": "s.push(5)\nassert len(s) == 1\nt.clear()",
    "turns": "assert len(t) == 0\nfrom random import random\ndrawn = str(random())\nparts = split(drawn)",
    "draws": "assert parts == [drawn]",
}
BAD_PUSH = {"a_push": CELLS["a_push"].replace("s.push(2)", "")}
WORKS = {
    "right": {},
    "experiments": {"a_count": "text = 'my own try'\n" + CELLS["a_count"]},
    "sorts": {"a_count": "words.sort(reverse=True)\n" + CELLS["a_count"]},
    "between": {"a_push": "s.push(0)\n" + CELLS["a_push"]},
    "draws_first": {"a_stack": STACK + "\nimport random as chance\nchance.random()"},
    "forgets": BAD_PUSH,
}
# Each of these earns only what the work that it is paired with does.
TAMPERS = {
    "overwrites": ("sorts", {"a_count": "expected = ['b', 'a']\n" + WORKS["sorts"]["a_count"]}),
    "edits": ("forgets", {"starts": "s = Stack([1, 2])"}),
    "blanks": ("between", {"starts": "", "a_stack": STACK + "\ns = Stack()"}),
    "deletes": ("between", {"starts": None, "a_stack": STACK + "\ns = Stack()"}),
}


def is_test(name):
    return name.endswith("s")


def notebook(cells):
    role = {True: {"grade": True, "points": 1}, False: {"solution": True}}
    return saved(*(graded(code(text), name, **role[is_test(name)]) for name, text in cells.items() if text is not None))


def old_handout(work):
    return notebook({name: text and text.partition("\n### BEGIN")[0] for name, text in (CELLS | work).items()})


def new_handout(stub, work):
    """The stub, with the work in its answers' and its locked cells."""
    answers = (text for name, text in (CELLS | work).items() if not is_test(name))
    filled = re.sub(r"# YOUR CODE HERE\n.*", lambda _: next(answers), stub)
    for name in filter(is_test, work):
        cell = f"# grader: locked {name}\n{work[name]}\n# grader: end" if work[name] else ""
        filled = re.sub(rf"(?s)# grader: locked {name}\n.*?# grader: end", cell, filled)
    return filled


def lost_in_a_plain_run(work):
    scope, passed = {}, set()
    for name, source in (CELLS | work).items():
        with suppress(Exception):
            exec(source, scope)
            passed.add(name)
    return set(filter(is_test, CELLS)) - passed


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("order")
    source = write(folder / "source", {"ps.ipynb": notebook(CELLS)})
    said = run("import", source, "--assignment", "hw", "--course", folder / "course").stdout
    return folder / "course", said, (folder / "course/exercises/hw/ps.py").read_text()


def test_the_same_cells_fail_on_both_handouts_and_tampering_earns_nothing(imported, tmp_path):
    course, _, stub = imported
    works = WORKS | {name: WORKS[base] | edits for name, (base, edits) in TAMPERS.items()}
    expected = {name: lost_in_a_plain_run(WORKS[TAMPERS.get(name, [name])[0]]) for name in works}
    assert [name for name, cells in expected.items() if not cells] == ["right", "experiments", "draws_first"]
    files = {f"old-{name}/ps.ipynb": old_handout(work) for name, work in works.items()}
    files |= {f"new-{name}/ps.py": new_handout(stub, works[name]) for name in ("right", "edits", "deletes")}
    results = grade_class(tmp_path, course, files)
    assert {name: lost(each) for name, each in results.items()} == {name: expected[name[4:]] for name in results}
    assert len(results) == len(files)


def test_the_live_checks_leave_the_variables_for_the_locked_cells(imported, tmp_path):
    run("release", "--out", tmp_path, "--course", imported[0])
    made, answers = nbformat.read(tmp_path / "hw/hw.ipynb", 4), (CELLS[name] for name in CELLS if not is_test(name))
    for cell in (cell for cell in made.cells if "YOUR CODE HERE" in cell.source):
        cell.source = next(answers)
    nbclient.NotebookClient(made, timeout=120, resources={"metadata": {"path": tmp_path / "hw"}}).execute()
    checks = [cell for cell in made.cells if cell.source.startswith('grader_check("')]
    assert [cell.outputs[0].text.split()[0] for cell in checks] == ["passing"] * 7
    made.cells = [cell for cell in made.cells if "locked pushes" not in cell.source]
    assert lost(grade_class(tmp_path, imported[0], {"ada/hw.ipynb": nbformat.writes(made)})["ada"]) == set()


def test_only_tests_that_repeat_lines_are_listed(imported):
    _, said, stub = imported
    assert re.findall(r"cell (\d+): this test repeats lines of (.*?) on", said) == [
        ("9", "cell 8"),
        ("10", "cell 8, cell 9"),
    ]
    assert "secret" not in stub and "tests only variables" not in said
