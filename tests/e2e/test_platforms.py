"""Each platform's download, from its file names to the files that go back up."""

import ast
import io
import tarfile

import nbformat
import pytest
from classroom import MISTAKEN, NO_ANSWER, RIGHT, Classroom, unzipped, write, zipped

from grader.model.errors import UsageError
from grader.platforms.download import Wanted, read_download

DUE = ("--due", "2026-03-02 09:15 Europe/Paris", "--late-penalty", "10%")


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


def test_canvas(room):
    notebook = nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(MISTAKEN)]))
    files = {
        "samplea_1001_70001_sums.py": RIGHT,
        "samplea_1001_70011_notes.pdf": "%PDF",
        "sample_b2_LATE_1002_70002_my_sums-2.ipynb": notebook,
        "samplec_1003_70003_work.zip": zipped(room.root / "inner.zip", {"sums.py": NO_ANSWER}).read_bytes(),
        "sampled_1004_text.html": "<p>See my email</p>",
        "samplee_1005_70005_sums.py": RIGHT,
        "samplef_1006_70006_work.tar.gz": "damaged",
    }
    export = (
        "Student,ID,SIS User ID,Section,Notes,Quiz (5500),HW 1 (5501),Current Score\n"
        ",,,,,,Manual Posting,\n"
        "    Points Possible,,,,,5.00,10.00,(read only)\n"
        '"Sample, A",1001,1002,One,keen,4.00,,80\n"Sample, B",1002,1001,One,,,,\n"Sample, C",1003,,One,,,ex,\n'
        '"Sample, D",1004,,One,,,3.00,\n"Sample, F",1006,,One,,,,\n"Sample, G",1007,,One,,,1.00,\n'
    )
    write(room.root, {"export.csv": export})
    options = ("--gradebook", "export.csv", "--column", "hw 1", *DUE)
    download = zipped(room.root / "submissions.zip", files)
    said = room.batch(*options, work=download)
    assert (room.out / "gradebook.csv").read_text() == (
        "Student,ID,SIS User ID,Section,HW 1 (5501)\n,,,,Manual Posting\n    Points Possible,,,,10.00\n"
        '"Sample, A",1001,1002,One,10.00\n"Sample, B",1002,1001,One,4.00\n"Sample, C",1003,,One,ex\n'
        '"Sample, D",1004,,One,3.00\n"Sample, F",1006,,One,\n"Sample, G",1007,,One,1.00\n'
    )
    listed = {"Flagged late": 1002, "excused": 1003, "no score yet": 1004, "Not in the gradebook": 1005}
    for title, student in (listed | {"no submission": 1007, "Not in the feedback zip": 1004}).items():
        assert said.partition(title)[2].splitlines()[1].startswith(f"  {student} ")
    feedback = unzipped(room.out / "feedback.zip")
    python = feedback["samplea_1001_70001_feedback.py"]
    assert ast.parse(python).body == [] and b"20 / 20" in python
    cells = nbformat.reads(feedback["sample_b2_LATE_1002_70002_feedback.ipynb"].decode(), 4)
    nbformat.validate(cells)
    assert "Doubling multiplies." in cells.cells[0].source
    assert list(unzipped(io.BytesIO(feedback["samplec_1003_70003_feedback.zip"]))) == ["feedback.html"]
    with tarfile.open(fileobj=io.BytesIO(feedback["samplef_1006_70006_feedback.tar.gz"]), mode="r:gz") as archive:
        assert archive.getnames() == ["feedback.html"]

    before = room.snapshot()
    room.batch(*options, work=download)
    assert room.snapshot() == before
    write(room.out, {"marks.csv": "student,days_late,gradebook_id\n1002,2,\n"})
    room.batch(*options, work=download)
    assert room.scores()["1002"] == "4"
    assert list(unzipped(room.out / "feedback-changed-1.zip")) == ["sample_b2_LATE_1002_70002_feedback.ipynb"]
    assert unzipped(room.out / "feedback.zip").keys() == feedback.keys()


def test_moodle(room):
    write(room.work, {"Sample A_4201_assignsubmission_file/src/sums.py": RIGHT})
    write(room.work, {f"Sample B_{each}_assignsubmission_file_/sums.py": RIGHT for each in (4202, 4203)})
    write(room.work, {"Sample D_4204_assignsubmission_file_sums.py": NO_ANSWER})
    worksheet = (
        "\ufeffIdentifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission),"
        "Last modified (grade),Feedback comments\r\n"
        'Participant 4201,Sample A,Submitted,{},50.00,Yes,"Monday, 2 March 2026, 9:15 AM",-,"Two\nlines"\r\n'
        'Participant 4202,Sample B,Submitted - 1 min late,{},50.00,Yes,"Monday, 2 March 2026, 9:16 AM",-,\r\n'
        'Participant 4203,Sample B,Submitted - Extension granted,{},50.00,Yes,"Friday, 6 March 2026, 1:00 PM",-,\r\n'
        'Participant 4204,Sample D,Draft (not submitted),,50.00,No,"Sunday, 1 March 2026, 1:00 PM",-,\r\n'
    )
    write(room.root, {"sheet.csv": worksheet.format("", "", "")})
    assert "--gradebook" in room.batch(*DUE, status=2)
    said = room.batch("--gradebook", "sheet.csv", *DUE)
    assert (room.out / "gradebook.csv").read_bytes() == worksheet.format("50.00", "45.00", "50.00").encode()
    assert "4204 (Sample D): Moodle has it as not yet submitted" in said and "locked" in said
    assert "Sample D_4204_assignsubmission_file/feedback.html" in unzipped(room.out / "feedback.zip")


def test_blackboard(room):
    files = {
        "HW_1_sample_a_attempt_2026-03-01-10-00-00_sums.py": MISTAKEN,
        "HW_1_sample_a_attempt_2026-03-01-10-00-00_extra.py": "",
        "HW_1_sample_a_attempt_2026-03-03-10-00-00_sums.py": RIGHT,
        "HW_1_sample_a_attempt_2026-03-03-10-00-00.txt": "Name: Sample A (sample_a)\nAssignment: HW_1\n",
        "HW_1_sample_b_attempt_2026-03-01-10-00-00.txt": "Name: Sample B (sample_b)\r\nComments: none\r\n",
    }
    export = (
        '\ufeff"Last Name"\t"Username"\t{}"HW_1 [Total Pts: 10 Score] |88012"\r\n'
        '"\u00c5"\t"sample_a"\t{}"{}"\r\n"B"\t"sample_b"\t{}"Needs Grading"\r\n'
    )
    total = '"Total [Total Pts: up to 10 Score] |88001"\t'
    write(room.root, {"gc.xls": export.format(total, '""\t', "Needs Grading", '""\t').encode("utf-16-le")})
    said = room.batch("--gradebook", "gc.xls", *DUE, work=zipped(room.root / "gradebook_hw.zip", files))
    assert (room.out / "gradebook.xls").read_bytes() == export.format("", "", "8.00", "").encode("utf-16-le")
    assert room.scores() == {"sample_a": "16", "sample_b": ""}
    assert "Only an earlier attempt, which was not graded, has extra.py" in said
    assert "2026-03-01-10-00-00_sums.py: another attempt was graded" in said
    assert room.result("sample_a")["notes"] == ["Of 2 attempts, the one of 2026-03-03 10:00 was graded."]


def test_brightspace(room):
    files = {
        "30001-8801 - Sample A - Mar 1, 2026 1015 AM - sums.py": RIGHT,
        "30001-8801 - Sample A - Mar 1, 2026 915 AM - sums.py": MISTAKEN,
        "30002-8801 - Sample Twin - Mar 2, 2026 1205 AM/sums.py": NO_ANSWER,
        "30003-8801 - Sample Twin - Mar 2, 2026 1205 PM/sums.py": RIGHT,
        "index.html": "",
    }
    export = (
        "OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\n"
        "#30002,A,Sample,{},#\n#02,Twin,Sample,{},#\n#03,Twin,Sample,{},#\n"
    )
    write(room.root, {"export.csv": export.format("", "", "")})
    options, download = ("--gradebook", "export.csv", *DUE), zipped(room.root / "HW Download.zip", files)
    assert "30002 (Sample Twin): rows 3, 4 have its name" in room.batch(*options, work=download)
    assert (room.out / "gradebook.csv").read_text() == export.format("10.00", "", "")
    write(room.out, {"marks.csv": "student,gradebook_id\n30002,3\n30003,#02\n"})
    room.batch(*options, work=download)
    assert (room.out / "gradebook.csv").read_text() == export.format("10.00", "9.00", "6.00")
    assert "30002-8801 - Sample Twin - Mar 2, 2026 1205 AM/feedback.html" in unzipped(room.out / "feedback.zip")


def test_nbgrader(room):
    work = room.root / "submitted"
    write(work, {"s1/ps1/sums.py": RIGHT, "s1/ps1/timestamp.txt": "2026-03-02 08:15:59.000000 UTC"})
    write(work, {"s2/ps1/sums.py": RIGHT, "s2/ps1/timestamp.txt": "2026-03-02 08:16:00.000000 UTC"})
    write(work, {"s3/ps1/sums.py": RIGHT, "s3/ps1/timestamp.txt": "soon", "s1/ps2/sums.py": MISTAKEN})
    write(work, {"s4/ps2/sums.py": RIGHT, "s5/ps1/timestamp.txt": "2026-03-01 08:16:00.000000 UTC"})
    (work / "s5/ps1/sums.py").symlink_to(work / "s1/ps1/sums.py")
    assert "--folder, one of: ps1, ps2" in room.batch(work=work, status=2)
    said = room.batch("--folder", "ps1", *DUE, work=work)
    assert room.scores() == {"s1": "20", "s2": "18", "s3": "20", "s5": ""}
    assert "s3: Its timestamp.txt was not used" in said and "s4: it has no folder ps1" in said


@pytest.mark.parametrize(
    ("names", "platform", "students"),
    [
        (["class/s1.py", "class/s2/sums.py", "__MACOSX/class/._s1.py"], "plain", ["s1", "s2"]),
        (["s1/sums.py", "s1/helper.py"], "plain", ["s1"]),
        (["s1.tar.gz", "s2.py.txt", "s3.ipynb.json", "s.4.PY", "../s5.py"], "plain", ["s.4", "s1", "s2", "s3"]),
        (["a_2026_11_hw.py", "b_2026_11_hw.py"], "plain", ["a_2026_11_hw", "b_2026_11_hw"]),
        (["LATE_anon_aB3xZ_70003_hw.py", "anon_12345_70004_hw.py"], "Canvas", ["anon_12345", "anon_aB3xZ"]),
        (["all/a_1_7_2_3.py", "all/b_2_8_hw.py", "all/emailed.py"], "Canvas", ["1", "2", "emailed"]),
        (["A_1_assignsubmission_file/a.py", "A_1_assignsubmission_onlinetext/a.html"], "Moodle", ["1"]),
        (["Default group_assignsubmission_file/a.py"], "Moodle", ["Default group"]),
        ([f"H_1_{each}_attempt_2026-03-01-10-00-00_a.py" for each in ("a_b", "c")], "Blackboard", ["a_b", "c"]),
        (["1-9 - A - B - Mar 2, 2026 915 AM - a - 2026.py", "index.html"], "Brightspace", ["1"]),
        (["source/hw/a.ipynb", "submitted/s1/hw/a.ipynb", "submitted/s1/other/b.ipynb"], "nbgrader", ["s1"]),
    ],
)
def test_a_download_is_recognised_by_its_names(tmp_path, names, platform, students):
    download = read_download(zipped(tmp_path / "d.zip", dict.fromkeys(names, "")), Wanted("hw", ["sums"]))
    assert download.platform.title == platform
    assert [each.student for each in download.submissions] == students


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\x03\x04cut", "whole zip"), (b"PK\x05\x06" + bytes(18), "holds no")]
)
def test_a_bad_download_is_refused(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause):
        read_download(write(tmp_path, {"d.zip": content}) / "d.zip", Wanted("hw", []))


def test_canvas_ids_are_told_from_numbers_in_names(tmp_path):
    room = Classroom(tmp_path)
    names = ("sample_1001_70001_hw.py", "red_2_1002_70002_hw.py", "blue_2_1003_70003_hw.py", "sam_1004_70004_2_hw.py")
    write(room.work, dict.fromkeys(names, RIGHT))
    assert "1003 was taken as the id" in room.batch()
    assert room.scores() == dict.fromkeys(("1001", "1002", "1003", "1004"), "20")
