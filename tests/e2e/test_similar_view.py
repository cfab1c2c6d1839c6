"""The marking app's view of similar work, in a real browser."""

import json
import random
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from copying import beginners, make_class
from harness import GRADER, grade_folder, run, write
from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)>"
WHY = f"I timed {MARKUP} against twelve large primes on my old laptop, and each of them took longer than the one " + (
    "before it, while every even number that I tried came back at once with no wait that anybody could notice"
)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    root = tmp_path_factory.mktemp("view")
    files, _ = make_class(beginners, 10, (2,), seed=9, forms=("notebook",))
    for seed, opening in enumerate(["Well,", "Honestly"]):
        rng = random.Random(seed)
        answers = beginners.own_answers(rng) | {"why": f"why = '{opening} {WHY}'\n"}
        files[f"sample-writer-{seed}.py"] = f"{beginners.script(answers, rng)}# never {MARKUP} in a page\n"
    grade_folder(write(root / "class", files), root / "out", write(root / "course", beginners.COURSE))
    command = [*GRADER, "mark", str(root / "out"), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            link = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            yield SimpleNamespace(out=root / "out", link=link, browser=browser)
        finally:
            server.terminate()


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_the_class_is_compared_and_each_pair_is_read_from_the_keyboard(app):
    (app.out / ".similar.json").unlink(missing_ok=True)
    page = app.browser.new_page()
    page.goto(app.link)
    with page.expect_navigation():
        page.get_by_role("link", name="Similar").press("Enter")
    expect(page.locator("main")).to_contain_text("has not been compared")
    press(page, "c")
    expect(page.locator(".pairs tbody tr")).to_have_count(2)
    assert "sample-" not in page.content() and (app.out / "similar.csv").exists()

    press(page, "j")
    left, right = (side.locator(".shared") for side in page.locator("section .sides").first.locator("> div").all())
    assert left.count() == right.count() > 1
    assert left.first.bounding_box()["x"] + left.first.bounding_box()["width"] < right.first.bounding_box()["x"]
    assert "sample-" not in page.content()

    press(page, "j")
    assert page.locator("mark").all_inner_texts() == [WHY, WHY] and page.locator("main img").count() == 0
    press(page, "v")
    assert page.locator(".who a").all_inner_texts() == ["sample-writer-0", "sample-writer-1"]
    press(page, "k")
    expect(page.locator("h1")).to_have_text("Pair 1 of 2")
    page.keyboard.press("w")
    expect(page.locator("#whole .shared").first).to_be_visible()


def test_a_pair_whose_work_has_changed_is_not_shown(app):
    run("similar", app.out)
    page = app.browser.new_page()
    page.goto(f"{app.link}similar")
    pair = page.locator(".pairs a").last.evaluate("link => link.href")
    path = app.out / "results" / "sample-writer-0.json"
    before = path.read_bytes()
    result = json.loads(before)
    result["digests"]["submission"] = "other work"
    try:
        write(app.out, {"new.json": json.dumps(result)})
        (app.out / "new.json").replace(path)
        page.reload()
        expect(page.locator(".pairs tbody tr")).to_have_count(1)
        expect(page.locator(".notice.warn")).to_contain_text("Some work has changed")
        assert page.goto(pair).status == 404
    finally:
        path.write_bytes(before)
