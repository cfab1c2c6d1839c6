"""Answers that a TA marks, however students treat the cells that the handout gives them."""

import base64
import copy
import json

import pytest
from harness import FIRST, REFERENCE, STUB, grade_class, notebook, question, run, said, small_course, unzipped, write

COURSE = {
    STUB: '''"""# Coins"""


# Why is the coin fair?
#
# Give two reasons.
why = None

# How would you test it?
how = None

# Draw the flips.
histogram = None


def tidy(rows):
    """Return the rows, tidied."""
    raise NotImplementedError


def first(n):
    """Return the next number."""
    raise NotImplementedError
''',
    REFERENCE: """
from hypothesis import strategies as st
from grader import question, written

why = written(points=2, guide="Symmetry earns a SECRET point.")
how = written(points=2)
histogram = written(points=1, code=True)
tidy = written(points=1, code=True)

@question(points=1, inputs={"n": st.integers(0, 99)}, cases=5)
def first(n):
    return n + 1
""",
}
BY_HAND = ("why", "how", "histogram", "tidy")
TEXT = 'Each side has $\\frac{1}{2}$, and $\\nu \\neq \\theta$.\n\n$$\nx\n$$\n\n# So\n- it\'s "fair"'
ONE_LINE = TEXT.partition("\n")[0]
PLOT = "import matplotlib.pyplot as plt\n\nplt.hist([0, 1])"
TIDY = "def tidy(rows):\n    # Sorted is tidy.\n\n    return sorted(rows)"
PNG = b"\x89PNG\r\n\x1a\n"

PASTED = base64.b64encode(PNG + bytes(30_000)).decode()


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def shown(*images):
    return [{"output_type": "display_data", "data": {"image/png": base64.b64encode(each).decode()}} for each in images]


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    run("release", "--out", folder / "out", "--course", small_course(folder / "course", COURSE))
    return folder / "out/hw"


def cells_of(handout):
    cells = json.loads((handout / "hw.ipynb").read_text())["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in cells]


def changed(cells, name, change):
    """The cells, with the answer's own replaced by those that `change` makes of it."""
    at = next(at for at, cell in enumerate(cells) if cell["metadata"].get("tags") == [f"answer-{name}"])
    return [*cells[:at], *change(copy.deepcopy(cells[at])), *cells[at + 1 :]]


def typed(cell):
    return cell | {"source": cell["source"].partition("\n")[0] + "\n\n" + TEXT}


def exported(cells, text, code="{}"):
    return "\n\n".join(text(c["source"]) if c["cell_type"] == "markdown" else code.format(c["source"]) for c in cells)


def commented(text):
    return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))


EXPORTS = {
    "colab.py": lambda cells: exported(cells, '"""{}"""'.format).replace('"""\n\n"""', "\n\n"),
    "percent.py": lambda cells: exported(cells, lambda text: "# %% [markdown]\n" + commented(text), "# %%\n{}"),
    "nbconvert.py": lambda cells: exported(cells, commented, "# In[ ]:\n\n\n{}"),
    "myst.md": lambda cells: exported(cells, "+++\n\n{}".format, "```{{code-cell}}\n:tags: [any]\n\n{}\n```"),
    "jupytext.md": lambda cells: exported(cells, str, "```python\n{}\n```"),
}
TREATMENTS = {
    "typed": lambda cell: [typed(cell)],
    "under-prompt": lambda cell: [cell | {"source": cell["source"] + "\n" + TEXT}],
    "no-marker": lambda cell: [cell | {"source": TEXT}],
    "no-metadata": lambda cell: [typed(cell) | {"metadata": {}}],
    "neither": lambda cell: [markdown(TEXT)],
    "duplicated": lambda cell: [cell, typed(cell), typed(cell), cell],
    "below": lambda cell: [cell, markdown(TEXT)],
    "as-code": lambda cell: [typed(cell) | {"cell_type": "code", "outputs": []}],
    "in-comments": lambda cell: [cell, {"cell_type": "code", "source": commented(TEXT)}],
}
STRINGS = {
    "latex.py": (f'why = "{ONE_LINE}"', ONE_LINE),
    "latex-first.py": ('why = "\\frac12\\nand so on"', "\\frac12\nand so on"),
    "escaped.py": (f"why = {TEXT!r}", TEXT),
    "bad-escape.py": ('why = "$\\xi \\times \\underline{x}$"', "$\\xi \\times \\underline{x}$"),
    "three-lines.py": ('why = "One (it\'s\n  two,\nthree."', "One (it's\n  two,\nthree."),
    "unclosed.py": ('why = "One\ntwo', "One\ntwo"),
}


@pytest.fixture(scope="module")
def results(handout):
    cells = cells_of(handout)
    full = changed(cells, "why", lambda cell: [typed(cell)])
    full = changed(full, "histogram", lambda cell: [cell | {"source": PLOT, "outputs": shown(PNG, b"<svg>")}])
    call = {"cell_type": "code", "source": "tidy([1])", "outputs": shown(*(PNG + bytes([n]) for n in range(20)))}
    full = changed(full, "tidy", lambda cell: [cell | {"source": TIDY}, call])
    huge = changed(cells, "histogram", lambda cell: [cell | {"source": PLOT, "outputs": shown(PNG + bytes(2**21))}])
    stub = COURSE[STUB].replace("histogram = None", PLOT)
    files = {f"{name}.ipynb": notebook(*changed(cells, "why", change)) for name, change in TREATMENTS.items()}
    files |= {f"full-{name}": export(full) for name, export in EXPORTS.items()}
    files |= {f"blank-{name}": export(cells) for name, export in EXPORTS.items()}
    files |= {name: f"{code}\n{FIRST}" for name, (code, _) in STRINGS.items()}
    files |= {
        "blank-notebook.ipynb": notebook(*cells),
        "blank-stub.py": COURSE[STUB],
        "full-notebook.ipynb": notebook(*full),
        "huge.ipynb": notebook(*huge),
        "next-cell.ipynb": notebook("why = None", markdown(TEXT), FIRST, markdown("The end.")),
        "pasted.ipynb": notebook("why = None", markdown(f"![sum](data:image/png;base64,{PASTED})\nSo.")),
        "endless.py": f"histogram = max(iter(int, 1))\n{FIRST}",
        "both.ipynb": notebook("why = 'See below.'", markdown(TEXT)),
        "script.py": stub[: stub.index("def tidy")] + f"{TIDY}\n\n\nprint(1)\n{FIRST}",
    }
    return grade_class(handout.parent, handout.parents[1] / "course", files)


@pytest.mark.parametrize("student", [*TREATMENTS, "next-cell"])
def test_the_text_is_found_as_it_was_typed(results, student):
    result = results[student]
    assert [question(result, name)["written"] for name in BY_HAND] == [TEXT, "", "", ""]
    assert result["score"] is None and "`why` has no" not in said(result) and "No question" not in said(result)


@pytest.mark.parametrize("form", ["notebook", "colab", "percent", "nbconvert", "myst", "jupytext"])
def test_an_export_keeps_the_answers_and_an_untouched_prompt_is_none(results, form):
    assert [question(results[f"full-{form}"], name)["written"] for name in BY_HAND] == [TEXT, "", PLOT, TIDY]
    assert [question(results[f"blank-{form}"], name)["written"] for name in BY_HAND] == [""] * 4
    assert results[f"blank-{form}"]["score"] == results["blank-stub"]["score"] == 0


@pytest.mark.parametrize("name", STRINGS)
def test_a_string_is_kept_as_it_was_typed(results, name):
    result = results[name.removesuffix(".py")]
    assert question(result, "why")["written"] == STRINGS[name][1] and question(result, "first")["score"] == 1


def test_a_string_and_a_cell_are_both_kept(results):
    assert question(results["both"], "why")["written"] == f"See below.\n\n{TEXT}"


def test_code_comes_with_its_place_and_its_real_pictures(results):
    histogram, tidy = (question(results["full-notebook"], name) for name in ("histogram", "tidy"))
    assert histogram["excerpts"] == [{"label": "full-notebook.ipynb, cell 8", "line": 1, "text": PLOT}]
    assert list(map(base64.b64decode, histogram["images"])) == [PNG] and len(tidy["images"]) == 8
    assert "images" not in question(results["huge"], "histogram")
    assert [question(results["script"], name)["written"] for name in BY_HAND] == ["", "", PLOT, TIDY]


def test_code_that_a_ta_marks_is_not_run(results):
    assert "iter(int, 1)" in question(results["endless"], "histogram")["written"] and not results["endless"]["notes"]


def test_a_pasted_image_is_kept_apart_from_the_text(results):
    why = question(results["pasted"], "why")
    assert (why["written"], why["images"]) == ("![sum](attachment)\nSo.", [PASTED])


def test_an_assignment_may_be_all_by_hand_and_a_stub_may_start_the_text(tmp_path):
    reference = "from grader import written\nwhy = written(points=1)\nplot = written(points=1, code=True)"
    course = small_course(tmp_path / "course", {STUB: "why = 'Since ...'\nplot = None", REFERENCE: reference})
    run("release", "--out", tmp_path / "handouts", "--course", course)
    cells = cells_of(tmp_path / "handouts/hw")
    done = changed(cells, "why", lambda cell: [cell | {"source": cell["source"].replace("...", "it is.")}])
    results = grade_class(tmp_path, course, {"blank.ipynb": notebook(*cells), "done.ipynb": notebook(*done)})
    assert results["blank"]["score"] == 0 and question(results["done"], "why")["written"] == "Since it is."


def test_the_guide_stays_out_of_the_handout(handout):
    assert not any(b"SECRET" in data for data in unzipped(handout.with_suffix(".zip")).values())
    assert "why" not in " ".join(cell["source"] for cell in cells_of(handout)[1:] if cell["cell_type"] == "code")


def test_check_and_submit_see_a_markdown_answer(handout, tmp_path):
    write(tmp_path, unzipped(handout.with_suffix(".zip")))
    write(tmp_path, {"hw/hw.ipynb": notebook(*changed(cells_of(handout), "why", TREATMENTS["typed"]))})
    assert "passing      why" in run("check", "why", cwd=tmp_path / "hw").stdout
    listed = run("submit", cwd=tmp_path / "hw", status=1).stdout
    assert "passing      why" in listed and "not started  how" in listed and "not started  histogram" in listed
    assert list(unzipped(tmp_path / "hw/submission.zip")) == ["hw.ipynb"]
