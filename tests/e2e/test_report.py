"""report.html, in a real browser."""

import io
import json
import shutil
from base64 import b64encode

import pytest
from harness import HINT, MISTAKEN, ONLY_FIRST, RIGHT, TRIPLED, run, write
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

from grader.model.result import Result
from grader.reports.class_report import Tally, class_report
from grader.reports.scores import row_of

MARKUP = "<img src=x onerror=document.title=1>#%"


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


def shown(page, column=1):
    return page.locator(f"#students tbody td:nth-child({column})").all_inner_texts()


def test_the_report_of_a_class(room, page):
    answers = [RIGHT, MISTAKEN, MISTAKEN, TRIPLED, TRIPLED + "# the same, differently\n", ONLY_FIRST, ""]
    write(room.work, {f"s{index}.py": answer for index, answer in enumerate(answers)} | {f"{MARKUP}.py": RIGHT})
    room.batch()
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((room.out / "report.html").as_uri())
    assert fetched == [page.url] and page.title() == "Small: hw: class report"
    assert page.locator(".histogram b").all_inner_texts() == list("00004010002")
    assert page.locator("#questions tbody tr").first.inner_text().split()[:5] == ["first", "42.9%", "3", "0", "4"]
    assert HINT in page.inner_text("#mistakes") and "2 students" in page.inner_text("#mistakes")
    assert page.locator("#behaviours a").all_text_contents() == ["s3", "s4"]
    assert "s6:" in page.inner_text("#to-do")

    page.get_by_role("button", name="Score").click()
    assert shown(page, 3) == ["8", "8", "8", "8", "12", "20", "20", ""]
    page.get_by_role("button", name="Score").click()
    assert shown(page, 3) == ["20", "20", "12", "8", "8", "8", "8", ""]
    page.fill("input", "ONERROR")
    assert shown(page) == [MARKUP]
    page.click("#students tbody a")
    assert "20 / 20" in page.inner_text("body")


def test_a_large_class_is_shown_a_page_at_a_time(tmp_path, page):
    results = (Result(student=f"s{n}", course="", assignment="", score=n / 50, max_score=100) for n in range(5000))
    rows = list(map(row_of, results))
    write(tmp_path, {"report.html": class_report("Large", rows, Tally(), {row.student: "x" for row in rows}, [], [])})
    page.goto((tmp_path / "report.html").as_uri())
    assert len(shown(page)) == 100
    page.click("#more")
    assert len(shown(page)) == 400
    page.get_by_role("button", name="Score").dblclick()
    assert shown(page)[0] == "s4999"
    page.fill("input", "s4321")
    assert shown(page) == ["s4321"]


def test_back_returns_to_the_same_search_and_order(room, page):
    long_id = "x" * 120
    write(room.work, {"Søren.py": MISTAKEN, "Sorensen.py": RIGHT, f"{long_id}.py": ""})
    room.batch()
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((room.out / "report.html").as_uri())
    score = page.get_by_role("button", name="Score")
    assert score.bounding_box()["x"] + score.bounding_box()["width"] <= 360
    page.click("#to-do li a")
    assert long_id in page.title()
    page.go_back()
    page.fill("input", "soren")
    score.dblclick()
    page.click("nav a[href='#students']")
    page.click("#students tbody a")
    assert "20 / 20" in page.inner_text("h1")
    page.go_back()
    assert page.input_value("input") == "soren" and shown(page) == ["Sorensen", "Søren"]


def test_totals_that_wait_for_marks_count_provisionally(room, page):
    write(room.work, {"a.py": "answer = 4242\nwhy = 'Because.'\n", "b.py": "answer = 1\n"})
    room.batch("--assignment", "essay")
    page.goto((room.out / "report.html").as_uri())
    assert "Mean 4, " in page.inner_text(".lead") and "Provisional" in page.inner_text(".lead")
    assert "provisional" in page.inner_text("#scores") and shown(page, 3) == ["8 so far", "0"]
    assert room.scores() == {"a": "", "b": "0"}


def test_a_students_plots_are_reached_from_the_report(room, page):
    write(room.work, {"a.py": RIGHT})
    room.batch()
    stored, png = room.result("a"), io.BytesIO()
    Figure(figsize=(1, 1), dpi=50).savefig(png)
    stored["questions"][0]["images"] = [b64encode(data).decode() for data in (png.getvalue(), MARKUP.encode())]
    write(room.out, {"results/a.json": json.dumps(stored), "marks.csv": "student,comment\na,Nice.\n"})
    run("publish", room.out)
    page.goto((room.out / "report.html").as_uri())
    page.get_by_role("link", name="Plots").click()
    page.wait_for_load_state()
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [50, 0]
    assert page.title() == "a: plots"
