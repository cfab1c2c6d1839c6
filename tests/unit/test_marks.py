"""Reading marks.csv, and the arithmetic of the late rule."""

from datetime import datetime

import pytest
from harness import write

from grader.marking.lateness import late_rule
from grader.marking.marks import Marks, read_marks
from grader.marking.new_rows import add_students
from grader.model.errors import UsageError
from grader.platforms.hand_in import HandIn
from grader.submission.entry import Entry
from grader.tables.values import parse_deadline

RULE = late_rule({"due": "2026-03-28 12:00 Europe/Paris", "late-penalty": "10%"}, 20)  # the clocks change that night
CLEAN = "student,why,override,comment\n007,1.5,,Good\ns2,,9,\n"


def marks(tmp_path, content):
    write(tmp_path, {"marks.csv": content})
    return read_marks(tmp_path, {"answer": 8, "why": 2}, RULE, ["007", "s2"], ["gone"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ", "),
        "Marks for hw\n\n" + CLEAN.replace("\n", "\r\n,,,\r\n"),
        " Comment ,WHY,Student,Override,Notes\nGood,1.5,7\n,,S2,9,ask again\n,,somebody\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert marks(tmp_path, content).marks == {"007": Marks({"why": 1.5}, comment="Good"), "s2": Marks(override=9)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("1.5", "2.5"), "row 2: under why, 2.5 is not between 0 and 2"),
        (CLEAN.replace("9", "nan"), "row 3: under override, 'nan' is not a number"),
        (CLEAN.replace("9", "-1"), "row 3: under override, -1 is not between"),
        (CLEAN.replace("s2", "s3"), "row 3: no submission is from 's3'"),
        (CLEAN.replace("s2", "7"), "row 3: 007 has entries in row 2 too"),
        (CLEAN.replace("override", "overide"), "row 1: the column 'overide'"),
        (CLEAN.replace("Good", "Tr\u00e8s").encode("cp1252"), "row 2: under comment, the text is not UTF-8"),
        ("student,extension\ns2,04/05/2026\n", "row 2: .* more than one date"),
        ("student,extension\ns2,5 April\n", "row 2: .* has no year"),
        ("student,extension\ns2,2025-04-05\n", "row 2: .* before the due date"),
    ],
)
def test_a_fault_names_the_file_the_row_and_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=f"marks.csv, {cause}"):
        marks(tmp_path, content)


def test_whatever_counts_for_nothing_is_listed(tmp_path):
    unused = marks(tmp_path, "student,override,extension,Seen by\ngone,3,,me\nnew,,2\n").unused
    assert unused == (
        "the column 'Seen by'",
        "row 2: gone has no submission (for a group, use the group's row)",
        "row 3: new has no submission (for a group, use the group's row)",
    )


def test_marks_saved_as_a_workbook_are_not_ignored(tmp_path):
    with pytest.raises(UsageError, match="marks.xlsx"):
        read_marks(write(tmp_path, {"marks.xlsx": ""}), {}, RULE, [], [])


def test_new_students_are_appended_in_the_tables_own_form(tmp_path):
    write(tmp_path, {"marks.csv": "why;student\n1;7"})
    add_students(tmp_path, ["why"], [], [HandIn(Entry(each, ())) for each in ("007", "=s2")], ["007", "=s2"])
    assert (tmp_path / "marks.csv").read_text() == "why;student\n1;7\n;'=s2\n"


@pytest.mark.parametrize(
    "text", ["2026-04-13", "13/04/2026", "4/13/2026", "13.4.2026", "13-Apr-26", "April 13th, 2026"]
)
def test_a_date_means_all_of_that_day(text):
    assert parse_deadline(text) == datetime(2026, 4, 13, 23, 59, 59, 999999)


@pytest.mark.parametrize(
    ("submitted", "extension", "days"),
    [
        ("2026-03-28 12:00:59", 0.0, 0),
        ("2026-03-28 12:01:00", 0.0, 1),
        ("2026-03-28 11:01:00+00:00", 0.0, 1),
        ("2026-03-29 10:00:59+00:00", 0.0, 1),
        ("2026-03-29 10:01:00+00:00", 0.0, 2),
        ("2026-03-30 12:00:00", 2.0, 0),
        ("2026-04-02 00:00:00", parse_deadline("1 April 2026"), 1),
    ],
)
def test_days_late(submitted, extension, days):
    assert RULE.days_late(datetime.fromisoformat(submitted), None, [extension]) == days


def test_grace_and_limit():
    rule = late_rule({"due": "2 March 2026 5 pm UTC+1", "late-penalty": "1,5", "grace": "10", "late-limit": "2"}, 20)
    times = [datetime.fromisoformat(f"2026-03-02 16:{minute}:30+00:00") for minute in (10, 11)]
    assert [rule.days_late(time, None) for time in times] == [0, 1]
    assert [rule.penalty(days, 19) for days in (None, 2, 3)] == [0, 3, 19]


@pytest.mark.parametrize(
    ("due", "cause"),
    [("2026-03-02 17:00", "no time zone"), ("2026-03-02 17:00 CST", "several"), ("2026-03-02 Mars/Base", "not a time")],
)
def test_a_due_date_needs_a_certain_zone(due, cause):
    with pytest.raises(UsageError, match=f"--due: .*{cause}"):
        late_rule({"due": due}, 20)
