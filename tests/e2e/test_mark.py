"""`grader mark`: what it stores, and how `batch` and `publish` apply that."""

import csv
import html
import json
import re
import resource
import shutil
import subprocess
import sys

import pytest
from harness import FIRST, GRADER, REFERENCE, RIGHT, ROOT, grade_source, question, run, write
from harness.marking import WORK, marking_course, serving


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("marking")
    run("batch", write(root / "class", WORK), "--out", root / "out", "--course", marking_course(root / "course"))
    return root


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded / "out", tmp_path / "out")


@pytest.fixture
def app(out):
    with serving(out) as app:
        yield app


def scores(out):
    return {row["student"]: row["score"] for row in csv.DictReader((out / "scores.csv").read_text().splitlines())}


def published(out):
    return run("publish", out).stdout, scores(out)


def choose(app, side):
    fields = app.fields("conflicts")
    app.post("conflicts", key=fields["key"], shown=fields["shown"], side=side)


def test_only_the_link_works_and_only_from_its_own_pages(app):
    tunnel = {"Host": "localhost:9", "Origin": "http://localhost:9"}
    assert app.ask(**tunnel)[0] == app.ask("preferences", {}, **tunnel)[0] == 200
    assert app.ask("/")[0] == app.ask("/static/app.css")[0] == app.ask("/wrong/")[0] == 403
    assert app.ask(Host="example.test")[0] == app.ask(Origin="http://example.test")[0] == 403
    assert {app.ask("undo", {}, Origin=each)[0] for each in ("", "null", "http://127.0.0.1:9")} == {403}
    assert app.ask("files/.state.json")[0] == 404


def test_other_commands_do_not_import_the_app(graded, out):
    arguments = ["batch", graded / "class", "--out", out, "--course", graded / "course"]
    imports = run(*arguments, command=[sys.executable, "-X", "importtime", "-m", "grader"]).stderr
    assert "grader.runs.publish" in imports and not re.search("flask|latex2mathml|grader.app", imports)


def test_the_app_publishes_as_the_commands_do(app, out, graded, tmp_path):
    roster = write(tmp_path, {"roster.csv": "student,score\nann,\ncy,\n"}) / "roster.csv"
    run("publish", out, "--gradebook", roster)
    app.mark("ann", adjustment="2,5", comment="Good <b>start</b>.")
    app.mark("ann", "first", comment="Neat.")
    app.decide("cy", override="3", comment="See me.")
    app.decide("ann", bonus="1")
    copies = [shutil.copytree(out, tmp_path / name) for name in ("published", "batched")]
    app.post("publish")
    run("publish", copies[0])
    run("batch", graded / "class", "--out", copies[1], "--course", graded / "course", "--gradebook", roster)
    for name in ("scores.csv", "gradebook.csv", "feedback/ann.html", "results/ann.json", "results/cy.json"):
        assert len({(each / name).read_bytes() for each in (out, *copies)}) == 1
    assert "ann,10.5" in app.get("files/gradebook.csv") and scores(out)["cy"] == "3"
    page = (out / "feedback/ann.html").read_text()
    assert "Good &lt;b&gt;start" in page and "From your TA: Neat." in page


def test_copies_merge_by_copying_and_a_conflict_keeps_the_total_blank(app, out, tmp_path):
    app.mark("soren", adjustment=1)
    with serving(shutil.copytree(out, tmp_path / "copy")) as other:
        other.mark("ann", adjustment=4), other.mark("cy", adjustment=1), other.mark("soren", adjustment=2)
    app.mark("ann", adjustment=2), app.mark("cy", adjustment=1)
    shutil.copytree(tmp_path / "copy/marking", out / "marking", dirs_exist_ok=True)
    said, found = published(out)
    assert (found["ann"], found["cy"], found["Søren Müller"]) == ("", "7", "8") and "why disagree" in said
    assert "with `grader mark`" not in app.get()
    app.decide("dee", override="0")
    said = published(out)[0]
    assert "Settle these with `grader mark`." in said and "under checked" not in said
    choose(app, 0)
    assert published(out)[1]["ann"] == "11"
    app.post("undo")
    assert published(out)[1]["ann"] == ""


def test_marks_csv_works_beside_the_app(app, out):
    (out / "marks.csv").write_text("student,why,comment\nann,1,Typed.\ncy,1,\n")
    app.mark("cy", adjustment=2)  # its page showed the 1
    app.mark("soren", adjustment=3)
    app.decide("ann", comment="Clicked.")
    said, found = published(out)
    assert (found["ann"], found["cy"]) == ("8", "8") and "cy: why, which a TA replaced" in said
    assert "Typed.\nClicked." in (out / "feedback/ann.html").read_text()
    (out / "marks.csv").write_text("student,why,checked\ncy,4,yes\n")
    said, found = published(out)
    assert found["cy"] == "" and "marks.csv" in app.get("conflicts")
    choose(app, "table")
    assert published(out)[1]["cy"] == "10"


def test_a_mark_on_work_that_was_replaced_is_listed_or_overtaken(app, out, graded, tmp_path):
    stale = {name: app.fields(app.answer("cy", name))["shown"] for name in ("why", "first")}
    app.mark("ann", adjustment=3)
    changed = {"cy.py": RIGHT + "why = 'Now better.'", "ann.py": FIRST + WORK["ann.py"]}
    run("batch", write(tmp_path / "class", WORK | changed), "--out", out, "--course", graded / "course")
    app.post(app.answer("cy"), shown=stale["why"], adjustment=1)  # from pages that showed the old work
    app.post(app.answer("cy", "first"), shown=stale["first"], adjustment=0.5, comment="Nearly.")
    said, found = published(out)
    assert (found["ann"], found["cy"]) == ("10", "8") and "Nearly." not in (out / "feedback/cy.html").read_text()
    assert "overtaken the mark of 0.5" in said and "changed after its mark for why" in said and "  ann:" not in said
    assert "changed after its mark for first" not in said
    app.mark("cy", adjustment=1), app.mark("cy", "first")
    assert "  cy:" not in published(out)[0]


def test_a_group_leaves_a_members_own_mark_and_is_undone_at_once(app, out):
    app.mark("cy", adjustment=0), app.mark("soren", adjustment=0)
    group = re.search(r"groups/\w+", app.get("groups"))[0]
    app.post(group, **app.fields(group) | {"score": 0.5})
    app.mark("cy", "first", adjustment=0.25)
    app.post(group, **app.fields(group) | {"score": 0.75})
    assert [published(out)[1][each] for each in ("cy", "Søren Müller")] == ["6.25", "6.75"]
    app.post("undo"), app.post("undo"), app.post("undo")
    assert [published(out)[1][each] for each in ("cy", "Søren Müller")] == ["6", "6"]


def test_confirming_or_commenting_after_a_regrade_keeps_the_score(app, out, graded, tmp_path):
    app.mark("ann", "first", adjustment=-0.25), app.mark("cy", "first", adjustment=0.5)
    swapped = {"ann.py": WORK["cy.py"], "cy.py": WORK["ann.py"]}
    run("batch", write(tmp_path / "class", WORK | swapped), "--out", out, "--course", graded / "course")
    for name, adjustment, score in [("ann", "0.75", "0.75"), ("cy", "", "1")]:
        assert app.fields(app.answer(name, "first"))["adjustment"] == adjustment
        assert app.mark(name, "first", adjustment=adjustment, comment="Seen.")["score"] == score


def test_a_comment_on_an_overtaken_mark_is_no_mark(app, out, graded, tmp_path):
    def regrade(work):
        run("batch", write(tmp_path / "class", WORK | {"cy.py": work}), "--out", out, "--course", graded / "course")

    path = app.answer("cy", "first")
    app.mark("cy", "first", adjustment=0.5)
    regrade(WORK["ann.py"])
    assert "overtaken the mark, so their 1 counts" in app.get(path)
    assert app.mark("cy", "first", adjustment=app.fields(path)["adjustment"], comment="Seen.")["score"] == "1"
    regrade(WORK["cy.py"])
    assert '<output id="score">0</output>' in app.get(path) and "Seen." in (out / "feedback/cy.html").read_text()


def test_a_comment_alone_leaves_a_member_in_the_group(app, out):
    group = re.search(r"groups/\w+", app.get("groups"))[0]
    assert ">Adjustment <" in app.get(app.answer("cy", "first"))
    app.mark("cy", "first", comment="See me.")
    assert "Save for 2 answers" in app.get(group) and ">marked<" not in app.get("groups")
    app.post(group, **app.fields(group) | {"score": 0.5, "hint": "Add."})
    app.mark("soren", "first", adjustment=0.5, comment="Then test.")
    app.post(group, **app.fields(group) | {"score": 0.75, "hint": "Sum."})
    assert "0.75 / 1" in app.get("groups") and " to 0.75" not in app.get("groups")
    assert re.search("away: Sum.<.*>Then test.</textarea>", app.get(app.answer("soren", "first")), re.S)
    run("publish", out)
    assert "Sum.\nSee me." in (out / "feedback/cy.html").read_text()
    app.mark("cy", "first", adjustment=0.25)
    assert "0.25 to 0.75 / 1" in app.get("groups")


def test_the_history_says_what_was_decided_at_the_time(app):
    app.post("question/why/rubric", points=3, text="Clear")
    item = app.fields(app.answer("ann"))["item"]
    app.mark("ann", item=item)
    shown = html.unescape(re.findall('name="shown" value="([^"]*)"', app.get(app.answer("ann")))[-1])
    app.post(f"question/why/rubric/{item}", shown=shown, points=2, text="Clear")
    app.mark("cy", adjustment=0), app.post("undo")
    history = app.get("history")
    assert "3 points (+3 Clear)" in history and "back to no mark, from 0 points" in history


def test_the_late_rule_counts_in_the_singular(out):
    said = run("publish", out, "--due", "2026-03-02 23:59 UTC", "--late-penalty", "1", "--late-limit", "1").stdout
    assert "1 point a started day, no points after 1 day." in said


def test_a_mark_that_cannot_be_written_is_refused_and_harms_no_other(app, out):
    app.mark("ann", adjustment=1)
    resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (100, 100))  # as a full disk cuts a write short
    path = app.answer("ann")
    status, reply = app.ask(path, {"shown": app.fields(path)["shown"], "adjustment": 2})
    assert status == 507 and "too large" in reply
    app.process.kill()
    assert published(out)[1]["ann"] == "8" and len(list((out / "marking").iterdir())) == 1


def test_a_store_that_cannot_be_read_stops_the_run(app, out):
    app.mark("ann", adjustment=1)
    (path,) = (out / "marking").iterdir()
    action = json.loads(path.read_bytes())
    for text, words in [(json.dumps(action | {"format": 2}), "later release"), ("{", "damaged")]:
        path.write_text(text)
        said = run("publish", out, status=2).stderr
        assert path.name in said and words in said


def test_a_folder_of_the_first_release_opens(tmp_path):
    out = shutil.copytree(ROOT / "tests/courses/stored/graded", tmp_path / "out")
    with serving(out) as app:
        links = {link for page in ("", "students") for link in re.findall(r'<a[^>]* href="(/[^"]*)"', app.get(page))}
        assert len(links) > 8 and all(map(app.get, links))
        app.decide("sample-b", override="1")
        app.post("publish")
    assert scores(out)["sample-b"] == "1"


def test_the_offered_mistake_gives_the_group_its_credit_and_hint(app, out, graded, tmp_path):
    group = re.search(r"groups/\w+", app.get("groups"))[0]
    app.post(group, **app.fields(group) | {"score": 0.5, "hint": "Don't triple it."})
    source = html.unescape(re.sub("<[^>]*>", "", re.search('id="mistake">(.*?)</pre>', app.get(group), re.S)[1]))
    course = shutil.copytree(graded / "course", tmp_path / "course")
    write(course, {REFERENCE: (course / REFERENCE).read_text() + source})
    answer = question(grade_source(tmp_path, course, WORK["cy.py"]), "first")
    assert answer["score"] == 0.5 and answer["checks"][0]["hint"] == "Don't triple it."


def test_marks_made_during_a_regrade_are_kept(app, out, graded):
    arguments = ["batch", graded / "class", "--out", out, "--course", graded / "course", "--regrade"]
    path, saves = app.answer("ann"), 0
    with subprocess.Popen([*GRADER, *arguments], stdout=subprocess.DEVNULL) as batch:
        while batch.poll() is None:
            saves += 1
            app.post(path, shown=app.fields(path)["shown"], adjustment=saves % 4)
    assert batch.returncode == 0 and len(list((out / "marking").iterdir())) == saves
    assert published(out)[1]["ann"] == str(7 + saves % 4)


def test_new_points_keep_full_marks_and_list_any_other_mark(app, out, graded, tmp_path):
    app.mark("ann", adjustment=4), app.mark("cy", adjustment=2)
    (out / "marks.csv").write_text("student,why\nSøren Müller,3\n")
    run("publish", out)
    course = shutil.copytree(graded / "course", tmp_path / "course")
    write(course, {REFERENCE: (course / REFERENCE).read_text().replace("written(points=4", "written(points=6")})
    said = run("batch", graded / "class", "--out", out, "--course", course).stdout
    assert "ann: 11 -> 13, as the course changed" in said and said.count("made out of 4") == 2
    assert app.fields(app.answer("ann"))["adjustment"] == "6" and "made out of 4" in app.get(app.answer("cy"))
    app.mark("cy", adjustment=2)
    said = published(out)[0]
    assert "as 3 out of 6" in said and "as 2 out of 6" not in said


def test_an_item_is_removed_for_all_or_for_none(app):
    app.post("question/why/rubric", points=3, text="Clear")
    path = app.answer("ann")
    form = {name: app.fields(path)[name] for name in ("shown", "item")}
    assert app.ask(path, form, Cookie="grader-browser=other")[0] == 200
    assert "Not undone" in app.post("undo")["message"] and "Clear" in app.get(app.answer("cy"))
    app.post("question/why/rubric", points=1, text="Short")
    item = re.findall(r'name="item" value="([^"]*)"', app.get(path))[-1]
    app.post("undo")
    assert app.ask(path, {"shown": app.fields(path)["shown"], "item": item})[0] == 409


def test_a_hint_goes_with_a_mark_of_ones_own_or_with_corrected_work(app, out, graded, tmp_path):
    group = re.search(r"groups/\w+", app.get("groups"))[0]
    app.post(group, **app.fields(group) | {"hint": "Do not triple."})
    assert 'data-key="c"></textarea>\n<button hidden>' in app.get(app.answer("soren", "first"))
    app.mark("soren", "first", adjustment=0.25)
    run("batch", write(tmp_path / "class", WORK | {"cy.py": RIGHT}), "--out", out, "--course", graded / "course")
    assert not any("Do not triple." in path.read_text() for path in (out / "feedback").iterdir())
