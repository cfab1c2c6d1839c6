"""GitHub Classroom: repositories, their commits as attempts, and the roster."""

import os
import shutil
import subprocess
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from harness import MISTAKEN, ONLY_FIRST, RIGHT, write

from grader.model.settings import Limits
from grader.platforms.commits import MAX_EARLIER_COMMITS, with_earlier_commits
from grader.platforms.download import Wanted, read_download
from grader.submission.files import gather

DUE = ("--due", "2026-03-02 09:15 Europe/Paris", "--late-penalty", "10%")
DEADLINE = datetime(2026, 3, 2, 9, 15, 59, tzinfo=ZoneInfo("Europe/Paris"))
ROSTER = """\
"identifier","github_username","github_id","name"
"s1","Sample9","11",""
"s2","sample-b","12",""
"s3","","",""
"""


def git(folder, *arguments, **environment):
    who = ("-c", "user.name=Sample", "-c", "user.email=sample@example.com")
    subprocess.run(
        ["git", "-C", folder, *who, *arguments], check=True, env=os.environ | environment, capture_output=True
    )


def repository(folder, *commits):
    """Each commit is its hours past the deadline, and the text of work.py."""
    folder.mkdir(parents=True)
    git(folder, "init")
    for hours, text in commits:
        write(folder, {"src/work.py": text})
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Work", GIT_COMMITTER_DATE=(DEADLINE + timedelta(hours=hours)).isoformat())
    return folder


def hand_in(folder, grace=0):
    download = read_download(folder.parent, Wanted("hw", [], platform="github"))
    download = with_earlier_commits(download, {folder.name: DEADLINE}, timedelta(hours=grace))
    return next(each for each in download.submissions if each.student == folder.name)


def texts(submission):
    return [gather(each.entry, Limits()).files["src/work.py"].decode() for each in submission.attempts]


def test_commits_are_attempts_under_the_late_rule(room):
    repository(room.work / "hw1-sample9", (-9, MISTAKEN), (-1, ONLY_FIRST), (150, RIGHT))
    repository(room.work / "hw1-sample-b", (-1, MISTAKEN), (1, RIGHT))
    write(room.root, {"classroom_roster.csv": ROSTER})
    assert "GitHub Classroom" in room.batch("--gradebook", "classroom_roster.csv", *DUE)
    assert room.scores() == {"hw1-sample9": "12", "hw1-sample-b": "18"}
    lines = (room.out / "gradebook.csv").read_text().splitlines()
    assert [line.split(",")[-1] for line in lines] == ['"hw"', '"12.00"', '"18.00"', '""']


def test_commits_are_chosen_by_the_students_own_deadline(room):
    repository(room.work / "hw1-sample9", (-1, MISTAKEN), (2, RIGHT), (4, ONLY_FIRST))
    write(room.out, {"marks.csv": "student,extension\nhw1-sample9,2026-03-02 12:00\n"})
    room.batch(*DUE)
    assert room.scores() == {"hw1-sample9": "20"}


def test_a_roster_among_the_repositories_leads_to_another_grade_file(room):
    for name, text in {"hw1-sample9": RIGHT, "hw1-sample-b": MISTAKEN}.items():
        repository(room.work / name, (0, text))
    write(room.work, {"classroom_roster.csv": ROSTER})
    export = "Student,ID,SIS User ID,Section,HW (5)\nPoints Possible,,,,20\nB,7,s2,One,{}\nA,8,s1,One,{}\n"
    write(room.root, {"export.csv": export.format("", "")})
    room.batch("--gradebook", "export.csv")
    assert (room.out / "gradebook.csv").read_text() == export.format("8.00", "20.00")


def test_a_teams_score_goes_to_its_members_even_without_histories(room):
    write(room.work, {"hw1-team-1-2/work.py": RIGHT, "hw1-owls/work.py": MISTAKEN})
    roster = "identifier,github_username,group_name\ns1,a,Team 1 2\ns2,b,Team 2 1\ns3,c,Team 1 2\ns4,d,Owls\n"
    write(room.root, {"roster.csv": roster})
    room.batch("--gradebook", "roster.csv")
    lines = (room.out / "gradebook.csv").read_text().splitlines()[1:]
    assert [line.split(",")[-1] for line in lines] == ["20.00", "", "20.00", "8.00"]


@pytest.mark.parametrize("is_packed", [False, True])
def test_the_last_commit_of_each_day_is_an_attempt(tmp_path, is_packed):
    hours = (-30, 0, 0.5, 3, 24, 25, 70, 71)
    folder = repository(tmp_path / "hw-a", *((each, str(each)) for each in hours))
    if is_packed:
        git(folder, "gc")
    assert texts(hand_in(folder)) == ["0", "24", "25", "71"]
    assert texts(hand_in(folder, grace=1)) == ["0.5", "24", "25", "71"]


def test_the_attempts_are_bounded(tmp_path):
    folder = repository(tmp_path / "hw-a", *((day * 24, str(day)) for day in range(14)))
    assert texts(hand_in(folder)) == [*map(str, range(MAX_EARLIER_COMMITS)), "13"]


def test_nothing_in_a_repository_is_executed(tmp_path):
    folder, marker = repository(tmp_path / "class/hw-a", (0, "a"), (1, "b")), tmp_path / "ran"
    script = write(tmp_path, {"script": f"#!/bin/sh\ntouch {marker}\n"}) / "script"
    script.chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "filter.x.smudge", "filter.x.clean", "filter.x.process", "alias.log"):
        git(folder, "config", key, str(script))
    write(folder, {".git/info/attributes": "* filter=x\n"})
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        (folder / ".git/hooks").mkdir(exist_ok=True)
        (folder / ".git/hooks" / hook).symlink_to(script)
    assert texts(hand_in(folder)) == ["a", "b"] and not marker.exists()


@pytest.mark.parametrize("fault", ["link", "gitdir", "alternates", "pipe", "damaged", "absent"])
def test_a_history_that_cannot_be_trusted_is_flagged(tmp_path, fault):
    other, folder = repository(tmp_path / "other", (0, "theirs")), repository(tmp_path / "class/hw-a", (1, "own"))
    repository(tmp_path / "class/hw-b", (0, "b"))
    if fault in ("link", "gitdir", "absent"):
        shutil.rmtree(folder / ".git")
    if fault == "link":
        (folder / ".git").symlink_to(other / ".git")
    elif fault == "pipe":
        os.mkfifo(folder / ".git/packed-refs")
    files = {
        "gitdir": {".git": f"gitdir: {other / '.git'}\n"},
        "alternates": {".git/objects/info/alternates": f"{other / '.git/objects'}\n"},
        "damaged": {".git/HEAD": "0" * 40},
    }
    submission = hand_in(write(folder, files.get(fault, {})))
    assert texts(submission) == ["own"] and submission.submitted is None
    assert "commits were not read" in submission.attention[0]


def test_a_shallow_clone_is_flagged(tmp_path):
    origin = repository(tmp_path / "origin", (0, "a"), (1, "b"))
    git(tmp_path, "clone", "--depth=1", origin.as_uri(), "class/hw-a")
    assert "an earlier one may be on time" in hand_in(tmp_path / "class/hw-a").attention[0]


def test_a_commit_is_read_within_the_usual_limits(tmp_path):
    folder = repository(tmp_path / "hw-a")
    (folder / "link.py").symlink_to("/etc/hostname")
    for hours, text in ((0, "#" * 2**21), (1, "b")):
        git(write(folder, {"work.py": text, ".hidden/x.py": ""}), "add", ".")
        git(folder, "commit", "-m", "Work", GIT_COMMITTER_DATE=(DEADLINE + timedelta(hours=hours)).isoformat())
    entry = hand_in(folder).attempts[0].entry
    whole, limited = gather(entry, Limits()), gather(entry, Limits(submission_mb=1))
    assert (list(whole.files), len(whole.problems)) == (["work.py"], 1)
    assert (limited.files, len(limited.problems)) == ({}, 1)
