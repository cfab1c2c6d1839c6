"""A later input never silently contradicts or drops what the output folder knows."""

import csv
import shutil
from datetime import datetime, timedelta

from harness import ONLY_FIRST, RIGHT, run, write

DUE = ("--due", "2026-03-02 23:59 Europe/Paris", "--late-penalty", "10%")
CANVAS = "Student,ID,SIS Login ID,Section,HW (55)\nPoints Possible,,,,20\n" + "".join(
    f"{name},100{number},u{number},A,\n" for number, name in enumerate("abcde", 1)
)
MOODLE = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)\n"


def publish(room, *options):
    return run("publish", room.out, *options, cwd=room.root).stdout


def cells(room, column="HW (55)"):
    with open(room.out / "gradebook.csv", encoding="utf-8-sig", newline="") as file:
        return [row[column] for row in csv.DictReader(file) if row.get("Student") != "Points Possible"]


def test_a_refreshed_table_of_times_and_open_deadlines_are_listed(room):
    write(room.work, {"a_1001_71_work.py": RIGHT})
    write(room.root, {"e.csv": CANVAS, "t.csv": "student,submitted\n1001,2026-03-02 10:00\n"})
    room.batch("--gradebook", "e.csv", "--times", "t.csv", *DUE)
    write(room.root, {"t.csv": "student,submitted\n1001,2026-03-05 10:00\n1003,2026-03-03 10:00\n"})
    write(room.out, {"marks.csv": "student,extension\n1004,2999-01-01 10:00\n1005,1\n"})
    said = publish(room, "--gradebook", "e.csv", "--zero-missing")
    assert "now has 2026-03-05 10:00 for the same work" in said and "1003 (c): the table of times shows work" in said
    assert "1004 (d): their deadline" in said and cells(room) == ["20.00", "0.00", "", "", "0.00"]
    write(room.out, {"marks.csv": "student,days_late\n1001,3\n"})
    assert "Needs a look" not in publish(room) and room.scores() == {"1001": "14"}


def test_a_standing_extension_holds_back_a_zero(room):
    write(room.work, {"a_1001_71_work.py": RIGHT})
    write(room.root, {"e.csv": CANVAS, "x.csv": "student,extension\nu2,9\nu3,1\n"})
    due = f"{datetime.now() - timedelta(days=4):%Y-%m-%d} 12:00 Europe/Paris"
    said = room.batch("--gradebook", "e.csv", "--extensions", "x.csv", "--due", due, "--zero-missing")
    assert "1002 (b): their deadline" in said and cells(room)[1:3] == ["", "0.00"]


def test_an_older_worksheet_removes_no_penalty(room):
    def sheet(*days):
        times = [f'"Monday, {day} March 2026, 9:15 AM"' if day else "-" for day in days]
        rows = "".join(f"Participant {at},N{at},Submitted,,20,{time}\n" for at, time in enumerate(times, 1))
        extended = '"No submission - Extension granted until: Friday, 6 March 2099, 11:59 PM"'
        return f"{MOODLE}{rows}Participant 4,N4,{extended},,20,-\n"

    write(room.work, {f"N{at}_{at}_assignsubmission_file_work.py": RIGHT for at in (1, 2, 3)})
    write(room.root, {"new.csv": sheet(4, 4, None), "old.csv": sheet(2, None, None)})
    assert "3 (N3): Its row in the grade file shows no submission" in room.batch("--gradebook", "new.csv", *DUE)
    said = publish(room, "--gradebook", "old.csv", "--zero-missing")
    assert "1 (N1): The grade file now has" in said and "2 (N2): The grade file no longer has" in said
    assert "their deadline, 2099" in said and cells(room, "Grade") == ["16.00", "16.00", "20.00", ""]
    assert "Needs a look (1)" in publish(room, "--gradebook", "new.csv")


def test_an_attempt_that_counted_and_left_is_listed_until_settled(room):
    first, second = (f"HW_a_attempt_2026-03-0{day}-09-00-00_work.py" for day in (1, 9))
    write(room.work, {first: RIGHT, second: ONLY_FIRST})
    room.batch(*DUE)
    (room.work / first).unlink()
    item = "The attempt of 2026-03-01 09:00, which counted and earned 20, is no longer"
    assert item in room.batch() and item in publish(room)
    write(room.out, {"marks.csv": "student,override\na,20\n"})
    assert "Needs a look" not in publish(room)


def test_a_teams_repository_fills_its_members_rows_in_another_grade_file(room):
    roster = "identifier,github_username,group_name\nu1,al,Team One\nu2,bo,Team One\nu3,cy,Owls\nu4,di,Owls\nu5,ed,\n"
    write(room.work, {"classroom_roster.csv": roster, "hw-team-one/work.py": RIGHT, "hw-owls/work.py": RIGHT})
    times = "student,submitted\nhw-team-one,2026-03-03 10:00\nhw-owls,2026-03-03 10:00\n"
    write(room.root, {"e.csv": CANVAS, "x.csv": "student,extension\nu2,1\n", "t.csv": times})
    room.batch("--platform", "github", "--gradebook", "e.csv", "--extensions", "x.csv", "--times", "t.csv", *DUE)
    assert cells(room) == ["20.00", "20.00", "18.00", "18.00", ""]


def test_a_cell_that_is_lowered_by_other_work_is_listed(room):
    write(room.work, {"team_1001_71_work.py": RIGHT})
    write(room.root, {"e.csv": CANVAS})
    room.batch("--gradebook", "e.csv")
    write(room.out, {"marks.csv": "student,gradebook_id,bonus\n1001,1001;1002,2\n"})
    publish(room, "--gradebook", "e.csv")
    shutil.move(room.work / "team_1001_71_work.py", room.work / "team_1002_71_work.py")
    assert "1002 (b): 22 -> 20, as its cell" in room.batch("--gradebook", "e.csv")
    write(room.out, {"marks.csv": "student,override\n1002,5\n"})
    assert "Scores that moved (1)" in publish(room, "--gradebook", "e.csv")


def test_one_members_open_extension_holds_back_the_whole_groups_zero(room):
    header = "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Last modified (submission)\n"
    rows = ['Participant 1,N1,n1@example.org,Submitted,Owls,,20,"Monday, 2 March 2026, 9:15 AM"\n']
    rows += [
        f"Participant {at},N{at},n{at}@example.org,No submission,{group},,20,-\n"
        for at, group in ((2, "Larks"), (3, "Larks"), (4, "Wrens"))
    ]
    write(room.work, {"Owls_71_assignsubmission_file_work.py": RIGHT})
    write(room.root, {"w.csv": header + "".join(rows)})
    room.batch("--gradebook", "w.csv", *DUE)
    write(room.out, {"marks.csv": "student,extension\n2,2999-01-01 10:00\n"})
    assert "waiting for another member of Larks" in publish(room, "--gradebook", "w.csv", "--zero-missing")
    assert cells(room, "Grade") == ["20.00", "", "", "0.00"]


def test_a_score_that_may_have_been_set_back_by_hand_is_listed(room):
    def export(cell):
        write(room.root, {"e.csv": CANVAS.replace("u1,A,", f"u1,A,{cell}")})
        return publish(room, "--gradebook", "e.csv")

    write(room.work, {"a_1001_71_work.py": RIGHT})
    room.batch()
    export("")
    write(room.out, {"marks.csv": "student,override\n1001,5\n"})
    export("20")
    assert "1001 (a): has 20, and gets 5" in export("20")
    assert "Lowers a score" not in export("5")


def test_work_that_left_the_download_is_listed_until_checked(room):
    write(room.work, {"a.py": RIGHT, "b.py": RIGHT})
    room.batch()
    (room.work / "b.py").unlink()
    assert "Not in this download" in room.batch()
    write(room.out, {"marks.csv": "student,bonus,checked\nb,1,yes\n"})
    said = publish(room)
    assert "Not in this download" not in said and "Not used" not in said
