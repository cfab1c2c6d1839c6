"""Whose row is whose: in Moodle's worksheets of any language, and for zeros, comments and bonuses."""

import csv
import io
from datetime import datetime

import pytest
from harness import write
from msgspec.structs import replace

from grader.model.errors import UsageError
from grader.model.result import Marking, Result
from grader.platforms.download import Wanted, read_download
from grader.platforms.filling import Listed, fill
from grader.platforms.gradebook import read_gradebook, with_gradebook_details
from grader.reports.scores import row_of
from grader.tables.written_times import read_written_time

GROUPS = "Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (grade)\n"
GRUPPEN = "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
CANVAS = 'Student,ID,Section,HW (5)\nPoints Possible,,,20\n"Sámple, A",1,One,\n"Sample, B",2,Two,{}\n'
COMMENTS = "Identifier,Grade,Maximum grade,Feedback comments\nParticipant 1,,10,{}\n"


class Class:
    """A download and its grade file. Every submission has 17 of 20, unless `fill` is told otherwise."""

    def __init__(self, folder, table, files, typed=None):
        download = read_download(write(folder / "class", dict.fromkeys(files, "")), Wanted("hw", []))
        self.book = read_gradebook(write(folder, {"book.csv": table}) / "book.csv", None, "hw", download, typed or {})
        self.submissions = with_gradebook_details(download, self.book).submissions

    def fill(self, score=17, comment="", history=None, overwrite=False, zero_missing=False):
        """Returns the score column's cells."""
        results = (
            Result(student=each.student, course="c", assignment="hw", score=score, max_score=20)
            for each in self.submissions
        )
        rows = [replace(row_of(result), marking=Marking(comment=comment)) for result in results]
        self.filled = fill(self.book, rows, history or {}, overwrite, zero_missing)
        header, *self.rows = csv.reader(io.StringIO(self.filled.data.decode()))
        return [row[header.index(self.book.table.header.cells[self.book.column.index])] for row in self.rows]

    def listed(self, kind):
        return next(each.lines for each in self.filled.sections if each.title == kind.value)


def moodle(*names):
    return [f"{name}_assignsubmission_file/a.py" for name in names]


@pytest.mark.parametrize(("header", "word"), [(GROUPS, "Participant "), (GRUPPEN, "Teilnehmer/in")])
@pytest.mark.parametrize(
    ("groups", "names", "expected"),
    [
        (["Lab 1 Group 2", "Lab 2 Group 1", "Lab 1 Group 2"], ["Lab 1 Group 2_2"], "x-x"),
        (["R&D", "Tue 14:00 Owls", "a_b"], ["RD_3", "Tue 1400 Owls_1"], "xx-"),
        (["R&D", "R&amp;E", "a_b"], ["Ramp;D_3", "Ramp;E_1", "a b_9"], "xxx"),
        (["R&D", "RD", "Owls"], ["RD_1", "Owls_2"], "--x"),
        (["Owls", "R&D", "R&D"], ["RD-Sample 2_2", "RD-Sample 3_3"], "-xx"),
        (["Owls", "Larks", "Larks"], ["Larks_1", "Owls_7"], "xxx"),
    ],
)
def test_a_groups_score_goes_to_its_own_rows(tmp_path, header, word, groups, names, expected):
    rows = "".join(f"{word}{n},Sample {n},Ok,{group},,20,-\n" for n, group in enumerate(groups, 1))
    assert Class(tmp_path, header + rows, moodle(*names)).fill() == [{"x": "17.00", "-": ""}[each] for each in expected]


@pytest.mark.parametrize(("header", "word"), [(GROUPS, "Participant "), (GRUPPEN, "Teilnehmer/in")])
def test_a_groups_id_is_never_taken_for_a_participants(tmp_path, header, word):
    with pytest.raises(UsageError, match="no submission matches"):
        Class(tmp_path, f"{header}{word}1,Sample A,Ok,Owls,,20,-\n", moodle("Renamed_1"))


@pytest.mark.parametrize(
    ("header", "word", "time", "no"),
    [
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet,Text",
            "Teilnehmer/in",
            "Montag, 2. März 2026, 21:15",
            "Nein",
        ),
        (
            "Identificativo,Nome completo,Email,Stato,Valutazione,Massima,Modificabile,Consegna,Valutata,Commenti",
            "Partecipante",
            "lunedì, 2 marzo 2026, 21:15",
            "No",
        ),
        (
            "Идентификатор,Имя,Почта,Статус,Оценка,Максимум,Изменяема,Ответ,Оценено,Отзыв",
            "Участник",
            "понедельник, 2 марта 2026, 21:15",
            "Нет",
        ),
    ],
)
def test_a_translated_worksheet_is_filled_in(tmp_path, header, word, time, no):
    rows = [(1, "Ok", "+"), (2, "Ok - 3 h", "+"), (3, "Draft", no)]
    table = "".join(
        f'{word}{n},Sample Twin,s{n}@example.com,{state},,"10,00",{free},"{time}",-,\n' for n, state, free in rows
    )
    room = Class(tmp_path, f"{header}\n{table}", moodle(*(f"Sample Twin_{n}" for n in (1, 2, 3))))
    assert room.fill(comment="Good") == ["8,50", "8,50", ""] and room.rows[0][-1] == "Good"
    assert {each.attempts[-1].submitted for each in room.submissions} == {datetime(2026, 3, 2, 21, 15)}
    assert [(each.late, bool(each.attention)) for each in room.submissions] == [
        (False, False),
        (True, False),
        (False, True),
    ]


@pytest.mark.parametrize(
    ("header", "word"),
    [
        (
            "Identifier,Full name,Status,Allow submissions from,Due date,Cut-off date,Grade,"
            "Maximum grade,Grade can be changed,Last modified (submission),Last modified (grade)",
            "Participant ",
        ),
        ("ID,Name,Status,Beginn,Fällig,Ende,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet", "Teilnehmer/in"),
    ],
)
def test_a_students_own_deadline_is_read(tmp_path, header, word):
    def day(number):
        return f"Tag, {number} March 2026, 17:00"

    rows = [("Ok", day(2)), ("Ok", day(6)), (f"Ok - Until: {day(8)}", day(2)), ("Ok", "Tag, 6 Unknown 2026, 17:00")]
    table = "".join(
        f'{word}{n},Sample,"{state}",,"{due}","{day(20)}",,10,Yes,"{day(5)}",-\n'
        for n, (state, due) in enumerate(rows, 1)
    )
    room = Class(tmp_path, f"{header}\n{table}", moodle(*(f"Sample_{n}" for n in range(1, 5))))
    assert [each.due for each in room.submissions] == [
        *(datetime(2026, 3, n, 17, 0, 59, 999_999) for n in (2, 6, 8)),
        None,
    ]
    assert [each.submitted for each in room.submissions] == [datetime(2026, 3, 5, 17)] * 3 + [None]


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("Monday, 2 March 2026, 12:15 AM", 0),
        ("Monday, March 2, 2026, 12:15 PM", 12),
        ("martes, 2 de marzo de 2026, 9:15 p. m.", 21),
        ("2026年 03月 2日(月曜日) 21:15", 21),
        ("2026年03月2日 下午 09:15", None),
        ("lundi 2 mars 2026, 9:15", None),
        ("02/03/2026 21:15", None),
        ("2 March 2026, 25:15", None),
    ],
)
def test_a_written_time_is_read_only_if_it_has_one_meaning(text, hour):
    assert read_written_time(text) == (None if hour is None else datetime(2026, 3, 2, hour, 15))


def test_a_translated_blackboard_file_is_filled_in(tmp_path):
    table = "姓,名,用户名,H [总分: 10 分数] |7\nSample,A,a,\nSample,B,b,\n"
    assert Class(tmp_path, table, ["H_b_尝试_2026-03-01-10-00-00_a.py"]).fill() == ["", "8.50"]


def test_brightspace_is_matched_by_the_id_in_its_names(tmp_path):
    table = "OrgDefinedId,Last Name,First Name,HW Points Grade,End-of-Line Indicator\n"
    table += "#N1,Twin,Sample,,#\n#N2,Twin,Sample,,#\n"
    room = Class(tmp_path, table, [f"5-9 - N2 - Sample Twin- {day} March, 2026 915 AM - hw.py" for day in (9, 12)])
    assert room.fill() == ["", "17.00"] and room.submissions[0].submitted.day == 12


def test_a_name_must_have_its_words_in_order(tmp_path):
    table = 'name\nSample Wei Li\n"Sample, Bo"\n'
    assert Class(tmp_path, table, ["sample_li_wei.py", "bo_sample.py"]).fill() == ["", "17.00"]


def test_id_columns_that_disagree_match_nothing(tmp_path):
    room = Class(tmp_path, "id,login\n1,2\n2,1\n3,3\n", ["1.py", "3.py"])
    assert room.fill() == ["", "", "17.00"] and room.listed(Listed.UNMATCHED) == ["1: rows 2, 3 have its id"]


def test_a_canvas_name_with_two_students_ids_is_not_matched(tmp_path):
    room = Class(tmp_path, CANVAS.format("") + "Sample C,3,One,\n", ["lab_1_2_7_a.py", "samplec_3_8_a.py"])
    assert room.fill() == ["20", "", "", "17.00"]


def test_canvas_gives_the_name_and_section(tmp_path):
    (only,) = Class(tmp_path, CANVAS.format(""), ["smplea_1_71_a.py"]).submissions
    assert (only.student, only.name, only.section) == ("1", "Sámple, A", "One")


@pytest.mark.parametrize(
    ("cell", "files", "typed", "history", "expected"),
    [
        ("", ["smplea_1_71_a.py"], {}, {}, "0.00"),
        ("", ["samplea_1_71_a.py"], {}, {}, "0.00"),
        ("EX", ["samplea_1_71_a.py"], {}, {}, "EX"),
        ("4", ["samplea_1_71_a.py"], {}, {}, "4"),
        ("Needs Grading", ["samplea_1_71_a.py"], {}, {}, "Needs Grading"),
        ("", ["samplea_1_71_a.py"], {}, {"2": (9.0,)}, ""),
        ("", ["samplea_1_71_a.py", "emailed.py"], {}, {}, ""),
        ("", ["samplea_1_71_a.py", "emailed.py"], {"emailed": "None"}, {}, "0.00"),
        ("", ["owls_1_71_a.py"], {}, {}, ""),
        ("", ["owls_1_71_a.py"], {"1": "1"}, {}, "0.00"),
    ],
)
def test_a_zero_is_only_for_a_row_that_surely_has_no_work(tmp_path, cell, files, typed, history, expected):
    room = Class(tmp_path, CANVAS.format(cell), files, typed)
    assert room.fill(history=history, overwrite=True, zero_missing=True) == ["20", "17.00", expected]
    assert bool(room.listed(Listed.ZEROED)) == (expected == "0.00")
    assert room.fill()[2] == cell


def test_namesakes_get_no_zero_while_one_of_them_is_unmatched(tmp_path):
    room = Class(tmp_path, "name\nTwin\nTwin\nSample A\nSample B\n", ["twin.py", "sample_a.py"])
    assert room.fill(zero_missing=True) == ["", "", "17.00", "0.00"]


def test_work_that_only_the_worksheet_shows_gets_no_zero(tmp_path):
    table = "Identifier,Grade,Maximum grade,Grade can be changed,Last modified (submission)\nParticipant 1,,20,Yes,-\n"
    table += "Participant 2,,20,Yes,2 March 2026 9:15 AM\nParticipant 3,,20,No,-\nParticipant 4,,20,Yes,-\n"
    assert Class(tmp_path, table, moodle("A_1")).fill(zero_missing=True) == ["17.00", "", "", "0.00"]


def test_a_bonus_is_capped_only_where_it_would_be_refused(tmp_path):
    assert Class(tmp_path / "a", CANVAS.format(""), ["samplea_1_71_a.py"]).fill(22)[1] == "22.00"
    room = Class(tmp_path / "b", COMMENTS.format(""), moodle("A_1"))
    assert room.fill(22) == ["10.00"] and room.listed(Listed.CAPPED) == ["Participant 1: earned 11"]


def test_a_comment_is_text_and_replaces_only_our_own(tmp_path):
    def comment_after(exported, comment, **keywords):
        room = Class(tmp_path, COMMENTS.format(exported), moodle("A_1"))
        room.fill(comment=comment, **keywords)
        return room.rows[0][-1], room.filled.history

    first, history = comment_after("", "-1 as a<b\nR&D")
    assert first == "&#45;1 as a&lt;b<br>R&amp;D"
    assert comment_after("<p>-1 as a&lt;b<br />R&amp;D</p>", "New", history=history)[0] == "New"
    assert comment_after(first, "", history=history)[0] == ""
    assert comment_after("Theirs", "New", history=history)[0] == "Theirs"
    assert comment_after("Theirs", "", overwrite=True)[0] == "Theirs"
    assert comment_after("Theirs", "New", overwrite=True)[0] == "New"


@pytest.mark.parametrize("zero_missing", [False, True])
@pytest.mark.parametrize(("cell", "listed"), [("8.00", ["2 (Sample, B): has 8.00"]), ("7.00", []), ("0.00", [])])
def test_our_score_on_a_row_with_no_work_is_listed_until_it_changes(tmp_path, cell, listed, zero_missing):
    room = Class(tmp_path, CANVAS.format(cell), ["samplea_1_71_a.py"])
    room.fill(history={"2": (0.0, 8.0)}, zero_missing=zero_missing)
    assert room.fill(history=room.filled.history, zero_missing=zero_missing)[2] == cell
    assert room.listed(Listed.STRAY) == listed


@pytest.mark.parametrize("zero_missing", [False, True])
def test_work_that_the_download_lacks_is_not_called_no_submission(tmp_path, zero_missing):
    table = "Identifier,Grade,Maximum grade,Last modified (submission)\nParticipant 1,,20,-\n"
    room = Class(tmp_path, table + "Participant 2,,20,2 March 2026 9:15 AM\n", moodle("A_1"))
    room.fill(zero_missing=zero_missing)
    assert (room.listed(Listed.NOT_DOWNLOADED), room.listed(Listed.ABSENT)) == (["Participant 2"], [])


def test_an_id_that_fits_two_rows_is_explained(tmp_path):
    table = "Student,ID,SIS User ID,HW (5)\nPoints Possible,,,20\nA,1,2,\nB,2,8,\nC,3,9,\n"
    room = Class(tmp_path, table, ["b_2_71_a.py", "c_3_72_a.py"], {"2": "2"})
    assert "fits rows 3 and 4; use another id" in room.book.matches.unmatched["2"]
