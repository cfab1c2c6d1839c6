"""Decisions are applied to stored verdicts: by `grader publish`, and at the end of `grader batch`."""

import csv
import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from harness import MISTAKEN, ONLY_FIRST, RIGHT, ROOT, notebook, run, unzipped, write

SLOW = "import time\n" + RIGHT.replace("424242", "time.sleep(2) or 424242")
CANVAS = "Student,ID,Section,HW (5)\n    Points Possible,,,20.00\n"
CANVAS += '"García, Sample",1001,Lab 1,{}\n"B, Sample",1002,Lab 2,{}\n'
FILES = ("garcasample_1001_71_work.py", "bsample_1002_72_work.py")
DUE = ("--due", "2026-03-02 09:15 Europe/Paris", "--late-penalty", "10%")


def grader_with(change):
    """The real command, in a Python that this statement has changed first."""
    return (sys.executable, "-c", f"import os, sys\n{change}\nfrom grader.cli import main\nmain()")


NO_SANDBOX = grader_with(
    "import grader.sandbox.opening as opening, types\n"
    "opening.sys = types.SimpleNamespace(platform='darwin'); sys.version += ' another build'"
)


def publish(room, *options, **keywords):
    done = run("publish", room.out, *options, cwd=room.root, **keywords)
    return done.stdout + done.stderr


def cells(room):
    with open(room.out / "gradebook.csv", encoding="utf-8", newline="") as file:
        return [row[-1] for row in list(csv.reader(file))[2:]]


def test_publish_needs_only_the_output_folder(room):
    write(room.work, dict.fromkeys(FILES, MISTAKEN))
    write(room.root, {"export.csv": CANVAS.format("", "")})
    room.batch("--gradebook", "export.csv")
    before = room.snapshot()
    publish(room, "--gradebook", "export.csv")
    assert room.snapshot() == before

    shutil.rmtree(room.work)
    shutil.rmtree(room.course)
    room.out = room.out.rename(room.root / "laptop")
    write(room.out, {"marks.csv": "student,first,days_late,bonus\n1001,6,0.5,\n1002,12,,+2\n"})
    said = publish(room, "--gradebook", "export.csv", *DUE, command=NO_SANDBOX)
    assert cells(room) == ["12.00", "22.00"] and "1001: 8 -> 12" in said
    assert b"Bonus from your TA: 2." in unzipped(room.out / "feedback.zip")["bsample_1002_72_feedback.py"]


def test_publish_refuses_what_is_not_a_whole_output_folder(room):
    write(room.work, {"s1.py": RIGHT, "s2.py": RIGHT})
    assert "not an output folder" in run("publish", room.work, status=2).stderr
    room.batch()
    write(room.out, {"results/s2.json": "{", "marks.csv": "student,override\ns1,1\n"})
    before = room.snapshot()
    assert "s2 is missing or damaged" in publish(room, status=2)
    assert room.snapshot() == before


def test_a_machine_with_no_sandbox_applies_marks_and_otherwise_changes_nothing(room):
    write(room.work, {"s1.py": MISTAKEN})
    batch = ("batch", room.work, "--out", room.out, "--course", room.course)
    assert "cannot be confined" in run(*batch, command=NO_SANDBOX, status=2).stderr
    assert not room.out.exists()
    room.batch()
    write(room.out, {"marks.csv": "student,first\ns1,6\n"})
    assert "Graded 0 of 1" in run(*batch, command=NO_SANDBOX).stdout and room.scores() == {"s1": "14"}

    write(room.work, {"s1.py": RIGHT, "s2.py": RIGHT})
    before = room.snapshot()
    assert "cannot be confined" in run(*batch, *DUE, "--jobs", 2, command=NO_SANDBOX, status=2).stderr
    assert room.snapshot() == before
    room.batch()
    assert "Graded 2 of 2" in room.batch("--regrade")


def test_marks_saved_during_a_run_count(room):
    write(room.work, {"s1.py": MISTAKEN, "s2.py": SLOW})
    with subprocess.Popen(room.command("batch", room.work, "--out", room.out, "--jobs", 1)) as running:
        while not (room.out / "feedback/s1.html").exists():
            assert running.poll() is None
            time.sleep(0.02)
        write(room.out, {"marks.csv": "student,override\ns1,15\n"})
    assert running.returncode == 0 and room.scores() == {"s1": "15", "s2": "20"}


def test_a_mark_saved_during_a_regrade_is_for_the_score_before_it(room):
    write(room.work, {"s1.py": MISTAKEN, "s2.py": RIGHT})
    room.batch()
    write(room.work, {"s1.py": RIGHT, "s2.py": SLOW})
    with subprocess.Popen(room.command("batch", room.work, "--out", room.out, "--jobs", 1)) as running:
        while not ((room.out / "earlier/s2.json").exists() and (room.out / "feedback/s1.html").exists()):
            assert running.poll() is None
            time.sleep(0.02)
        write(room.out, {"marks.csv": "student,first\ns1,6\n"})
    assert running.returncode == 0 and room.scores()["s1"] == "20"
    assert "mark_overtaken" in [item["code"] for item in room.result("s1")["marking"]["items"]]


@pytest.mark.parametrize("file", ["results/s3.json", "feedback/s3.html"])
def test_a_killed_regrade_loses_no_change_and_repeats_none(room, file):
    students = [f"s{index}" for index in range(8)]
    write(room.work, {f"{each}.py": MISTAKEN for each in students})
    room.batch()
    write(room.work, {f"{each}.py": RIGHT for each in students})
    dying = grader_with(
        "replace = os.replace\n"
        f"os.replace = lambda old, new: os.kill(os.getpid(), 9) if str(new).endswith({file!r}) else replace(old, new)"
    )
    run("batch", room.work, "--out", room.out, "--course", room.course, "--jobs", 1, command=dying, status=-9)
    assert "not finished" in publish(room, status=2)
    room.batch()
    rows = [line.split(",")[1:4] for line in (room.out / "changes.csv").read_text().splitlines()[1:]]
    assert sorted(rows) == [[each, "8", "20"] for each in students]


def test_one_zip_has_what_changed_since_the_last_upload(room):
    write(room.work, dict.fromkeys(FILES, MISTAKEN))
    room.batch()
    for marks in ("1001,1", "1001,2", "1001,2\n1002,3"):
        write(room.out, {"marks.csv": f"student,override\n{marks}\n"})
        publish(room)
    assert [path.name for path in room.out.glob("feedback-*")] == ["feedback-changed.zip"]
    assert unzipped(room.out / "feedback-changed.zip") == unzipped(room.out / "feedback.zip")
    publish(room, "--uploaded")
    assert not list(room.out.glob("feedback-*"))
    write(room.out, {"marks.csv": "student,override\n1001,2\n1002,4\n"})
    room.batch()
    assert list(unzipped(room.out / "feedback-changed.zip")) == ["bsample_1002_72_feedback.py"]


def test_the_grade_files_names_and_sections_reach_the_tables(room):
    write(room.work, dict.fromkeys(FILES, RIGHT))
    write(room.root, {"export.csv": CANVAS.format("", "")})
    room.batch()
    room.batch("--gradebook", "export.csv")
    publish(room)
    row = room.rows()["1001"]
    assert "García" in row["name"] and row["section"] == "Lab 1"
    with open(room.out / "marks.csv", encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["name"], first["section"]) == (row["name"], "Lab 1")


def test_times_and_standing_extensions_are_remembered(room):
    write(room.work, dict.fromkeys(FILES, RIGHT))
    times = "student,submitted\n1001,2026-03-05 09:00\n1002,2026-03-05 09:00\n"
    write(room.root, {"times.csv": times, "term.csv": "student,extension\n1002,2\nabsent,1\n"})
    said = room.batch(*DUE, "--times", "times.csv", "--extensions", "term.csv")
    assert room.scores() == {"1001": "14", "1002": "18"} and "no submission is from 'absent'" in said
    write(room.root, {"term.csv": "student,extension\n1002,3\n"})
    room.batch()
    (room.root / "term.csv").unlink()
    (room.root / "times.csv").unlink()
    write(room.out, {"marks.csv": "student,extension\n1001,1\n1002,1\n"})
    publish(room)
    assert room.scores() == {"1001": "16", "1002": "20"}
    publish(room, "--extensions", "none")
    assert room.scores() == {"1001": "16", "1002": "16"}
    assert "term.csv is not a file" in publish(room, "--extensions", "term.csv", status=2)
    write(room.root, {"term.csv": "student,extension\n1002,5 March\n"})
    assert "term.csv, row 2: under extension" in publish(room, "--extensions", "term.csv", status=2)


def test_moodles_own_deadline_and_a_standing_extension_by_email(room):
    write(room.work, {f"Sample {each}_420{each}_assignsubmission_file/work.py": RIGHT for each in "123"})
    sheet = "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,Due date,"
    sheet += "Last modified (submission),Last modified (grade)\n"
    for each, day in zip("123", ("Friday, 6", "Monday, 2", "Monday, 2"), strict=True):
        sheet += f"Participant 420{each},Sample {each},s{each}@example.org,Submitted for grading,,20.00,Yes,"
        sheet += f'"{day} March 2026, 9:15 AM","Friday, 6 March 2026, 9:15 AM",-\n'
    write(room.root, {"sheet.csv": sheet, "term.csv": "email,days\ns3@example.org,3\n"})
    room.batch("--gradebook", "sheet.csv", "--extensions", "term.csv", *DUE)
    assert room.scores() == {"4201": "20", "4202": "12", "4203": "18"}
    publish(room, "--late-penalty", "5%")
    assert room.scores() == {"4201": "20", "4202": "16", "4203": "19"}


def test_zero_missing(room):
    write(room.work, {FILES[0]: RIGHT})
    write(room.root, {"export.csv": CANVAS.format("", "")})
    assert "need --gradebook" in room.batch("--zero-missing", status=2)
    room.batch("--gradebook", "export.csv", "--zero-missing")
    assert cells(room) == ["20.00", "0.00"]


def test_the_graded_text_is_kept(room):
    write(room.work, {"s1.py": RIGHT, "s2.ipynb": notebook("x = 1", ONLY_FIRST)})
    room.batch()
    assert room.result("s1")["attempts"] == [{"verdict": None, "text": {"s1.py": RIGHT}}]
    assert [text.strip() for text in room.result("s2")["attempts"][0]["text"].values()] == ["x = 1", ONLY_FIRST.strip()]


def test_text_that_is_not_unicode_does_not_stop_the_run(room):
    write(
        room.work, {"s1.ipynb": notebook("# \ud800", RIGHT), "s2.py": RIGHT.encode() + b"# \xff\n", "søren.py": RIGHT}
    )
    room.batch()
    assert room.scores()["s2"] == "20" and RIGHT in room.result("s2")["attempts"][0]["text"]["s2.py"]
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "PYTHONUTF8=1" in publish(room, env=ascii_only, status=2)


def test_a_folder_of_the_first_release_is_published(room):
    shutil.copytree(ROOT / "tests/courses/stored/graded", room.out)
    marks = (room.out / "marks.csv").read_bytes()
    write(room.root, {"roster.csv": "student\nsample-a\nsample-b\n"})
    said = publish(room, "--gradebook", "roster.csv")
    assert room.scores() == {"sample-a": "7", "sample-b": "6.5"} and "Needs a look" not in said
    assert "sample-b,6.50" in (room.out / "gradebook.csv").read_text()
    assert "Right on paper." in (room.out / "feedback/sample-b.html").read_text()
    assert (room.out / "marks.csv").read_bytes() == marks
    write(room.out, {"marks.csv": marks.replace(b"3.5", b"")})
    publish(room)
    assert room.scores()["sample-b"] == "3"


def test_the_first_releases_numbered_zips_become_one(room):
    write(room.work, dict.fromkeys(FILES, MISTAKEN))
    room.batch()
    (room.out / "feedback.zip").rename(room.out / "feedback-changed-1.zip")
    room.batch()
    assert [path.name for path in room.out.glob("feedback-*")] == ["feedback-changed.zip"]
    assert len(json.loads((room.out / ".state.json").read_bytes())["feedback_changed"]) == 2

    for name in (".class.json", "feedback-changed.zip"):  # the first release had neither
        (room.out / name).unlink()
    shutil.copy(room.out / "feedback.zip", room.out / "feedback-changed-2.zip")
    write(room.root, {"export.csv": CANVAS.format("", ""), "out/marks.csv": "student,override\n1001,5\n"})
    assert "Give --platform" in publish(room, "--gradebook", "export.csv", status=2)
    assert "Run `grader batch`" in publish(room, "--gradebook", "export.csv", "--platform", "canvas")
    assert cells(room) == ["5.00", "8.00"] and not list(room.out.glob("*.zip"))


def open_items(room, student):
    return [item["code"] for item in room.result(student)["marking"]["items"] if not item["is_settled"]]


def test_a_resubmission_is_listed_until_its_time_is_new(room):
    write(room.work, {FILES[0]: MISTAKEN})
    write(room.root, {"t.csv": "student,submitted\n1001,2026-03-02 09:00\n"})
    room.batch(*DUE, "--times", "t.csv")
    (room.work / FILES[0]).unlink()
    write(room.work, {"garcasample_LATE_1001_73_work.py": RIGHT})
    room.batch()
    publish(room)
    assert open_items(room, "1001") == ["time_unchanged", "late_but_on_time"]
    write(room.root, {"t.csv": "student,submitted\n1001,2026-03-03 09:00\n"})
    publish(room)
    assert (room.scores(), open_items(room, "1001")) == ({"1001": "18"}, [])


def test_days_late_and_a_bonus_are_each_listed_when_the_work_changes(room):
    write(room.work, {"s1.py": MISTAKEN})
    room.batch(*DUE)
    write(room.out, {"marks.csv": "student,days_late,bonus\ns1,0,1\n"})
    assert "Needs a look" not in publish(room)
    write(room.work, {"s1.py": RIGHT})
    assert "after its days_late was entered" in room.batch()
    write(room.out, {"marks.csv": "student,days_late,bonus\ns1,2,1\n"})
    said = publish(room)
    assert "after its bonus was entered" in said and "after its days_late" not in said


def test_days_late_settles_a_missing_time_and_a_mistyped_year(room):
    write(room.work, dict.fromkeys(("s1.py", "s2.py", "s3.py"), RIGHT))
    write(room.root, {"t.csv": "student,submitted\ns1,2025-03-05 09:00\ns2,2027-03-01 09:00\n"})
    said = room.batch(*DUE, "--times", "t.csv")
    assert said.count("Check the year") == 2 and "s3: t.csv has no time for it." in said
    write(room.out, {"marks.csv": "student,days_late\ns1,3\ns2,0\ns3,1\n"})
    assert "Needs a look" not in publish(room)


def save_worksheet(room, day):
    """Saves a German worksheet in which a group of two handed in on this day of March."""
    sheet = "ID,Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet\n"
    for each in "12":
        sheet += f"Teilnehmer/in{each},Sample {each},s{each}@example.org,Abgegeben,Owls,,20,Ja,"
        sheet += f'"Montag, {day}. März 2026, 09:00",-\n'
    write(room.root, {"sheet.csv": sheet})


@pytest.mark.parametrize("is_download_first", [False, True])
def test_moodles_work_is_never_quietly_charged_for_another_submissions_time(room, is_download_first):
    file = "Owls_7_assignsubmission_file/work.py"
    write(room.work, {file: MISTAKEN})
    save_worksheet(room, 2)
    room.batch("--gradebook", "sheet.csv", *DUE)
    if is_download_first:
        write(room.work, {file: RIGHT})
        assert "its time in the grade file did not" in room.batch("--gradebook", "sheet.csv")
    else:
        save_worksheet(room, 5)
        for said in (publish(room, "--gradebook", "sheet.csv"), room.batch("--gradebook", "sheet.csv"), publish(room)):
            assert "handed in again since the download" in said and "8 / 20" in said
    write(room.work, {file: RIGHT})
    save_worksheet(room, 5)
    room.batch("--gradebook", "sheet.csv")
    assert (room.scores(), open_items(room, "7")) == ({"7": "14"}, [])


def test_a_members_extension_by_email_covers_the_group_in_any_language(room):
    write(room.work, {"Owls_7_assignsubmission_file/work.py": RIGHT})
    save_worksheet(room, 5)
    write(room.root, {"term.csv": "student,extension\ns2@example.org,2\n"})
    room.batch("--gradebook", "sheet.csv", "--extensions", "term.csv", *DUE)
    assert room.scores() == {"7": "18"}


def test_publish_asks_for_a_batch_when_a_repositorys_deadline_has_changed(room):
    identity = ("-c", "user.name=Sample", "-c", "user.email=sample@example.org")
    for name in ("hw-a", "hw-b"):
        git = ("git", "-C", write(room.work / name, {"work.py": RIGHT}), *identity)
        for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Work")):
            subprocess.run([*git, *arguments], check=True, env=os.environ | {"GIT_COMMITTER_DATE": "2026-03-05T09:00Z"})
    assert "since its commits were chosen" not in room.batch(*DUE) + publish(room)
    write(room.out, {"marks.csv": "student,extension\nhw-a,1\nhw-b,9\n"})
    assert publish(room).count("since its commits were chosen") == 1
    assert "since its commits were chosen" not in room.batch()
