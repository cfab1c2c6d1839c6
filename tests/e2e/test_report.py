"""report.html, in a real browser."""

import shutil

import pytest
from harness import HINT, MISTAKEN, ONLY_FIRST, RIGHT, TRIPLED, write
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
