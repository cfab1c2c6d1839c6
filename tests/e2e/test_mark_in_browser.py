"""`grader mark`, in a real browser."""

import csv
import re
import shutil

import pytest
from harness import run, write
from harness.marking import GUIDE, WORK, marking_course, serving
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("marking")
    run("batch", write(root / "class", WORK), "--out", root / "out", "--course", marking_course(root / "course"))
    return root / "out"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


@pytest.fixture
def app(out):
    with serving(out) as app:
        yield app


@pytest.fixture
def page(browser, app):
    with browser.new_context() as context:
        context.set_default_timeout(15_000)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(app.link) or faults.append(request.url))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.goto(app.link)
        yield page
        assert not faults


def go(page, key):
    """Presses a key that leads to a new page."""
    with page.expect_navigation():
        page.keyboard.press(key)


def fill_in(page, text):
    for index, part in enumerate(text.split("\t")):
        if index:
            page.keyboard.press("Tab")
        page.keyboard.type(part)


def add_item(page, points, text):
    fill_in(page, f"r{points}\t{text}")
    go(page, "Enter")


def scores(out):
    return {row["student"]: row["score"] for row in csv.DictReader((out / "scores.csv").read_text().splitlines())}


def test_a_question_is_marked_and_published_by_keyboard(page, app, out):
    go(page, "n")
    assert GUIDE in page.inner_text(".statement") and page.locator(".statement math").count() == 1
    assert not any(name in page.content() + page.url for name in ("Søren", "ann.py", "cy.py"))
    add_item(page, 3, "Names the variance")
    add_item(page, -1, "Too short")
    first = page.url
    page.keyboard.type("12")
    go(page, "n")  # at once: the save must not be lost
    page.keyboard.type("1cWell put.")
    go(page, "Control+Enter")
    page.keyboard.press("0")
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(page.locator("#done")).to_have_text("3")
    go(page, "u")
    expect(page.locator("#done")).to_have_text("2")
    page.keyboard.press("f")
    expect(page.locator("#score")).to_have_text("4")
    page.keyboard.press("1")
    expect(page.locator("#score")).to_have_text("3")
    page.keyboard.press("f")
    expect(page.locator("#score")).to_have_text("4")

    page.go_back()
    expect(page.locator("#score")).to_have_text("3")
    page.go_back()
    expect(page.locator("#score")).to_have_text("2")
    expect(page).to_have_url(first)
    expect(page.locator("#mark :checked")).to_have_count(2)
    fill_in(page, "e2.5")
    go(page, "Enter")
    expect(page.locator("#score")).to_have_text("1.5")
    go(page, "p")
    go(page, "P")
    assert "Published 4" in page.inner_text("#summary")
    marks = [row["why"] for row in csv.DictReader((out / "scores.csv").read_text().splitlines())]
    assert sorted(marks) == ["", "1.5", "2.5", "4"]
    pages = "".join(path.read_text() for path in (out / "feedback").iterdir())
    assert "+2.5: Names the variance" in pages and "From your TA: Well put." in pages and "pelican" not in pages


def test_a_students_text_is_typeset_and_never_runs(page, app):
    page.goto(app.link + app.answer("ann"))
    assert page.inner_text(".written strong") == "variance" and page.locator(".written mfrac").count() == 1
    go(page, "v")
    assert "ann" in page.inner_text("#answer h2")
    page.goto(app.link + app.answer("cy"))
    assert "<script>" in page.inner_text(".written") and "<b>x</b>" in page.inner_text(".written")
    assert page.locator(".written :is(script, img, a, b)").count() == 0 and page.title().startswith("why")


def test_keys_that_are_pressed_while_an_answer_loads_act_on_it_in_order(page):
    go(page, "n")
    add_item(page, 3, "Names the variance")
    first, waiting = page.url, []
    page.route("**/next?*", lambda route: waiting.append(route), times=1)
    with page.expect_request("**/next?*"):
        page.keyboard.type("fn")
    page.keyboard.type("1cbut a full prooff")
    for key in ("Backspace", "Control+Enter", "0"):
        page.keyboard.press(key)
    assert page.url == first and page.input_value("#comment") == ""
    waiting[0].continue_()
    expect(page.locator("#done")).to_have_text("3")
    assert page.inner_text("#score") == "0"
    go(page, "k")
    assert (page.inner_text("#score"), page.input_value("#comment")) == ("3", "but a full proof")
    go(page, "k")
    assert page.inner_text("#score") == "4"


def test_typing_is_saved_on_leaving_a_group_or_a_student_or_holds_the_page(page, app, out):
    page.keyboard.type("gna0.5")
    page.keyboard.press("Escape"), page.keyboard.press("h")
    expect(page.locator("#toast")).to_contain_text("Saved for 2 of 2")
    page.goto(app.link + app.student("ann"))
    page.keyboard.type("o12")
    page.keyboard.press("Escape"), page.keyboard.press("h")
    expect(page.locator("#toast")).to_contain_text("Not saved. Under override")
    page.keyboard.type("o9")
    page.keyboard.press("Escape"), go(page, "h")
    run("publish", out)
    assert scores(out)["ann"] == "9"
    page.goto(app.link + app.student("ann"))
    page.get_by_text("Their feedback page").click()
    page.wait_for_url("**/feedback")
    assert page.locator("#toast").count() == 0


def test_two_tabs_conflict_and_a_dead_app_is_not_taken_for_a_save(page, app):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(app.link + app.answer("ann"))
    page.keyboard.press("f")
    expect(page.locator("#saved")).to_have_text("Saved")
    go(other, "0")
    assert other.locator(".conflict b").all_inner_texts() == ["4 points", "0 points"]
    with other.expect_navigation():
        other.get_by_role("button", name="Keep this").first.click()
    assert other.inner_text("#score") == "4"

    app.process.kill(), app.process.wait()
    other.keyboard.type("cNot lost")
    other.keyboard.press("Control+Enter")
    expect(other.locator("#saved")).to_have_text("Not saved")
    assert other.input_value("#comment") == "Not lost"


def test_items_groups_and_a_students_page(page, app, out):
    with page.expect_navigation():
        page.get_by_role("button", name="Settle").click()
    assert "Nothing does." in page.inner_text("#needs-a-look")
    go(page, "g"), go(page, "n")
    fill_in(page, "a0.5\tAdd, do not multiply.")
    go(page, "Control+Enter")
    assert "Saved for 2 of 2" in page.inner_text("#toast")
    assert page.inner_text("#mistake").startswith("@first.mistake('Add, do not multiply.', credit=0.5)\ndef first_")

    page.keyboard.type("/muller soren")
    go(page, "Enter")
    expect(page.locator("#students a")).to_be_focused()
    go(page, "Enter")
    assert page.inner_text("#total") == "6.5 / 11 so far" and "Add, do not multiply." in page.inner_text("#history")
    page.keyboard.type("o12\n")
    expect(page.locator("#toast")).to_contain_text("Under override")
    page.fill("#override", "9")
    go(page, "Enter")
    page.click("#files summary")
    expect(page.locator("#files .listing")).to_be_visible()
    page.reload()
    expect(page.locator("#files .listing")).to_contain_text("It just does.")
    expect(page.locator("#files .listing")).to_be_visible()
    run("publish", out)
    assert scores(out)["Søren Müller"] == "9"


def test_an_extension_chooses_another_attempt_and_a_grade_file_gives_sections(browser, graded, tmp_path):
    work = {
        "hw_ann_attempt_2026-03-01-10-00-00_work.py": WORK["cy.py"],
        "hw_ann_attempt_2026-03-09-10-00-00_work.py": WORK["ann.py"],
        "hw_bo_attempt_2026-03-01-10-00-00_work.py": WORK["ann.py"],
    }
    rule = ["--due", "2026-03-02 23:59 UTC", "--late-penalty", "2", "--platform", "blackboard"]
    out, course = tmp_path / "out", graded.parent / "course"
    run("batch", write(tmp_path / "class", work), "--out", out, "--course", course, *rule)
    write(tmp_path, {"roster.csv": "student,section,score\nann,Mon,\nbo,Tue,\n"})
    with serving(out) as app, browser.new_page() as page:
        page.goto(app.link + app.student("ann"))
        assert page.inner_text("#total") == "6 / 11 so far" and "counts" in page.inner_text(".attempts a >> nth=0")
        assert "handed in 01 Mar" in page.inner_text(".heading")
        page.fill("#extension", "10 March 2026")
        go(page, "Enter")
        assert page.inner_text("#total") == "7 / 11 so far" and "counts" in page.inner_text(".attempts a >> nth=1")
        app.mark("ann", adjustment=3)
        assert re.search("10 / 11 <span[^>]*>counts", app.get(app.student("ann")))
        go(page, "p")
        page.set_input_files("#gradebook", tmp_path / "roster.csv")
        go(page, "P")
        assert "ann,Mon,10" in (out / "gradebook.csv").read_text() and "Needs a look" not in page.inner_text("#summary")
        go(page, "h")
        with page.expect_navigation():
            page.select_option("select", "Tue")
        assert "0 of 1" in page.inner_text("#questions tr >> nth=1")
        with page.expect_navigation():
            page.get_by_label("Take or leave Tue").click()
        assert "Leave" in page.inner_text("#questions tr >> nth=4")


def test_typing_that_a_conflict_interrupts_stays_text(page, app):
    page.goto(app.link + app.answer("ann"))
    app.mark("ann", adjustment=2)
    page.keyboard.type("cGood, but")
    expect(page.locator(".conflict")).to_be_visible()
    page.keyboard.type(" not finished")
    expect(page.locator("#spare")).to_have_value("Good, but not finished")
    page.get_by_role("button", name="Keep this").first.click()
    expect(page.locator("#score")).to_have_text("2")
    assert page.inner_text("#done") == "1" and page.input_value("#spare") == "Good, but not finished"


def test_undo_takes_back_one_quick_key_and_a_comment_is_continued(page, app):
    for points in (1, 2):
        app.post("question/why/rubric", points=points, text="Clear")
    page.keyboard.type("n12u")
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert page.inner_text("#score") == "1"
    app.mark("ann", comment="Good")
    page.goto(app.link + app.answer("ann"))
    page.keyboard.type("c work")
    assert page.input_value("#comment") == "Good work"
