"""What a student reads after grading, in the terminal and in a browser."""

import re
import shutil

import pytest
from answers import compose, pac
from harness import ROOT, grade_class, pac_course, question, run
from playwright.sync_api import sync_playwright

RIGHT = pac.STYLES["short_math"]
MARKUP = "<img src=x onerror=document.title=1>\x1b[2J"
FAULTS = {
    "tightest_rectangle": RIGHT["tightest_rectangle"].replace(" if label == 1", ""),
    "single_hypothesis_radius": RIGHT["single_hypothesis_radius"].replace("2 / delta", "1 / delta"),
    "erm": f"def erm(predictions, labels):\n    raise ValueError({MARKUP!r})\n",
    "corrected_radius": "corrected_radius = 0.048\n",
}
WORK = compose((RIGHT | FAULTS).values())


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feedback")
    return folder, grade_class(folder, ROOT, {"sample.py": WORK})["sample"]


def test_the_failing_call_can_be_pasted_and_run(graded):
    for name in ("tightest_rectangle", "single_hypothesis_radius"):
        example, scope = question(graded[1], name)["checks"][0]["counterexample"], {}
        *before, call = example["code"].splitlines()
        exec("\n".join([WORK, *before]), scope)
        assert eval(call, scope) == eval(example["got"]) != eval(example["expected"])


def test_the_terminal_gets_text_and_no_numeric_answer(graded):
    said = run("grade", graded[0] / "class/sample.py").stdout
    assert said.startswith("sample, pac: ") and "Hint: The bound is two-sided" in said
    assert "\\x1b[2J" in said and "\x1b" not in said and "0.068" not in said and "0.0678" not in said


@pytest.mark.parametrize(
    ("level", "shown"),
    [("scores", []), ("hints", ["two-sided"]), ("counterexamples", ["two-sided", "0.83255", "<svg"])],
)
def test_the_course_sets_how_much_is_revealed(tmp_path, graded, level, shown):
    result = grade_class(tmp_path, pac_course(tmp_path / "course", f"feedback = '{level}'"), {"sample.py": WORK})[
        "sample"
    ]
    page = (tmp_path / "out/feedback/sample.html").read_text("utf-8")
    assert [word for word in ("two-sided", "0.83255", "<svg") if word in page] == shown
    assert result["score"] == graded[1]["score"]


def test_the_page_in_a_browser(graded):
    folder, result = graded
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, fetched = browser.new_page(viewport={"width": 340, "height": 700}, offline=True), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((folder / "out/feedback/sample.html").as_uri())
        assert page.inner_text("body").startswith(f"{result['score']:g} / 100")
        assert len(fetched) == 1 and page.locator("img").count() == 0 and MARKUP[:30] in page.inner_text("#erm")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        for name in ("tightest_rectangle", "single_hypothesis_radius"):
            assert page.locator(f"#{name} figure > svg").bounding_box()["width"] > 250
        assert re.search(r"✗ erm\s+0 / 6", page.inner_text("table"))
        page.emulate_media(media="print")
        assert page.locator("#corrected_radius .hint").is_visible()
        browser.close()
