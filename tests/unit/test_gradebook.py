"""Filling in a grade file: its form stays, and no score is lost or given to the wrong student."""

import pytest
from harness import write

from grader.model.errors import UsageError
from grader.model.result import Result
from grader.platforms.download import Wanted, read_download
from grader.platforms.filling import fill
from grader.platforms.gradebook import read_gradebook
from grader.reports.scores import row_of

CANVAS = "Student,ID,Section,HW (5)\n    Points Possible,,,10.00\nSample A,1001,One,{}\nSample B,1002,One,{}\n"
CANVAS_FILES = ("a_1001_71_sums.py", "b_1002_72_sums.py")
MOODLE = "Identifier,Full name,Group,Grade,Maximum grade,Last modified (grade)\n"


def filled(tmp_path, content, files=CANVAS_FILES, column=None):
    """The first submission has 17 of 20, and the others 5."""
    download = read_download(write(tmp_path / "class", dict.fromkeys(files, "")), Wanted("hw", []))
    book = read_gradebook(write(tmp_path, {"book.csv": content}) / "book.csv", column, "hw", download, {})
    rows = [
        row_of(Result(student=each.student, course="tiny", assignment="hw", score=5 if index else 17, max_score=20))
        for index, each in enumerate(download.submissions)
    ]
    return fill(book, rows, {}, overwrite=False).data


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: ("\ufeff" + text.replace(",", "\t")).encode("utf-16-be"),
        lambda text: text.replace("Sample", "\u00c9l\u00e8ve").encode("cp1252"),
        lambda text: text.replace(",", ";").replace(".", ",").encode(),
        lambda text: text.replace(",", ";").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.upper().encode(),
        lambda text: ('"' + text.replace(",", '","').replace("\n", '"\r\n"'))[:-1].encode(),
    ],
)
def test_the_form_of_the_file_stays(tmp_path, saved):
    assert filled(tmp_path, saved(CANVAS.format("", ""))) == saved(CANVAS.format("8.50", "2.50"))


def test_titles_and_empty_rows_do_not_reach_the_importer(tmp_path):
    untidy = "Student list\n\n" + CANVAS.format("", "").replace("\n", ",\n,,,,\n")
    assert filled(tmp_path, untidy) == CANVAS.format("8.50", "2.50").encode()


@pytest.mark.parametrize(
    ("content", "files", "column", "expected"),
    [
        ("No.,Login\n2,S1\n1,s2\n", ["s1.py", "s2.py"], None, "No.,Login,hw\n2,S1,17.00\n1,s2,5.00\n"),
        ("Student,ID,Section\nA,s1,1\n", ["s1.py"], None, "Student,ID,Section,hw\nA,s1,1,17.00\n"),
        ("id,Score,Out of\n7,,40\n", ["007.py"], None, "id,Score,Out of\n7,34.00,40\n"),
        ("name,A,B\nSample Z,1,\n", ["sample_z.py"], "b", "name,A,B\nSample Z,1,17.00\n"),
        ("id,name\n1,Sample Z\ns1,x\n", ["s1.py", "z sample.py"], None, "id,name,hw\n1,Sample Z,\ns1,x,17.00\n"),
        (
            MOODLE + "Participant 1,A,Blue,,20,-\nParticipant 2,B,Red,,20,-\nParticipant 3,C,Red,,20,-\n",
            ["Red_1_assignsubmission_file_a.py"],
            None,
            MOODLE + "Participant 1,A,Blue,,20,-\nParticipant 2,B,Red,17.00,20,-\nParticipant 3,C,Red,17.00,20,-\n",
        ),
        (
            'Identifiant,Nom,Statut,Note,Note maximale,Date\nParticipant1,A,Remis,,"10,00",-\n',
            ["A_1_assignsubmission_file_a.py"],
            "Note",
            'Identifiant,Nom,Statut,Note,Note maximale,Date\nParticipant1,A,Remis,"8,50","10,00",-\n',
        ),
    ],
)
def test_rows_and_columns_are_found(tmp_path, content, files, column, expected):
    assert filled(tmp_path, content, files, column).decode() == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CANVAS.format("", "").replace("10.00", "0"), "row 2: 'HW' is worth '0'"),
        (CANVAS.format("", "8,5"), "row 4: 5 cells under 4 headers"),
        (CANVAS.format('"', ""), "row 3: a quote"),
        (CANVAS.format("", "")[:-6], "row 4: it has fewer cells"),
        (CANVAS.format("", "").replace("1002", "1001"), "row 4: 1001 is in row 3 too"),
        (CANVAS.format("", "").replace("100", "900"), "no submission matches"),
        ("Student,ID,Section,A (1),B (2)\nPoints Possible,,,1,1\n", r"--column, one of: 'A \(1\)', 'B \(2\)'"),
        ("1001\n1002\n", "no header"),
        ("", "no header"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_fault_names_the_file_the_row_and_the_cause(tmp_path, content, cause):
    with pytest.raises(UsageError, match=f"book.csv.*{cause}"):
        filled(tmp_path, content)
