"""Each platform's download, from its file names to the files that go back up."""

import ast
import io
import tarfile

import nbformat
from harness import HINT, MISTAKEN, ONLY_FIRST, RIGHT, unzipped, write, zipped

DUE = ("--due", "2026-03-02 09:15 Europe/Paris", "--late-penalty", "10%")


def test_canvas(room):
    notebook = nbformat.writes(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(MISTAKEN)]))
    files = {
        "samplea_1001_70001_work.py": RIGHT,
        "samplea_1001_70011_notes.pdf": "%PDF",
        "sample_b2_LATE_1002_70002_my_work-2.ipynb": notebook,
        "samplec_1003_70003_work.zip": zipped(room.root / "inner.zip", {"work.py": ONLY_FIRST}).read_bytes(),
        "sampled_1004_text.html": "<p>See my email</p>",
        "samplee_1005_70005_work.py": RIGHT,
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
    assert HINT in cells.cells[0].source
    assert list(unzipped(io.BytesIO(feedback["samplec_1003_70003_feedback.zip"]))) == ["feedback.html"]
    with tarfile.open(fileobj=io.BytesIO(feedback["samplef_1006_70006_feedback.tar.gz"]), mode="r:gz") as archive:
        assert archive.getnames() == ["feedback.html"]

    before = room.snapshot()
    room.batch(*options, work=download)
    assert room.snapshot() == before
    write(room.out, {"marks.csv": "student,days_late,gradebook_id\n1002,2,\n"})
    room.batch(*options, work=download)
    assert room.scores()["1002"] == "4"
    assert list(unzipped(room.out / "feedback-changed.zip")) == ["sample_b2_LATE_1002_70002_feedback.ipynb"]
    assert unzipped(room.out / "feedback.zip").keys() == feedback.keys()


def test_moodle(room):
    write(room.work, {"Sample A_4201_assignsubmission_file/src/work.py": RIGHT})
    write(room.work, {f"Sample B_{each}_assignsubmission_file_/work.py": RIGHT for each in (4202, 4203)})
    write(room.work, {"Sample D_4204_assignsubmission_file_work.py": ONLY_FIRST})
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


def test_moodles_own_deadlines_hold_in_a_translation(room):
    write(room.work, {f"Sample {each}_{each}_assignsubmission_file/work.py": RIGHT for each in (1, 2)})
    worksheet = (
        "ID,Vollständiger Name,Status,Abgabebeginn,Fälligkeitsdatum,Letzte Abgabemöglichkeit,Bewertung,Bestwertung,"
        "Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar\n"
        'Teilnehmer/in1,Sample 1,Abgegeben,,"Freitag, 6. März 2026, 09:15",,{},"10,00",Ja,'
        '"Freitag, 6. März 2026, 09:15",-,{}\n'
        'Teilnehmer/in2,Sample 2,Abgegeben,,"Montag, 2. März 2026, 09:15",,{},"10,00",Ja,'
        '"Freitag, 6. März 2026, 09:15",-,\n'
        'Teilnehmer/in3,Sample 3,Keine Abgabe,,"Montag, 2. März 2026, 09:15",,{},"10,00",Ja,-,-,\n'
    )
    write(room.root, {"sheet.csv": worksheet.format("", "", "", "")})
    write(room.out, {"marks.csv": "student,bonus,comment\n1,2,<b> is bold\n"})
    assert "Capped" in room.batch("--gradebook", "sheet.csv", "--zero-missing", *DUE)
    expected = worksheet.format('"10,00"', "&lt;b&gt; is bold", '"6,00"', '"0,00"')
    assert (room.out / "gradebook.csv").read_text("utf-8") == expected


def test_canvas_takes_times_from_a_table_and_names_from_the_gradebook(room):
    write(room.work, {"smplea_LATE_1001_71_work.py": RIGHT})
    export = 'Student,ID,Section,HW (5)\nPoints Possible,,,20\n"Sámple, A",1001,Lab 2,\n'
    write(room.root, {"export.csv": export, "times.csv": "id,submitted\n1001,2026-03-03T08:16:00Z\n"})
    room.batch("--gradebook", "export.csv", "--times", "times.csv", *DUE)
    assert {"score": "16", "name": "Sámple, A", "section": "Lab 2"}.items() <= room.rows()["1001"].items()


def test_blackboard(room):
    files = {
        "HW_1_sample_a_attempt_2026-03-01-10-00-00_work.py": MISTAKEN,
        "HW_1_sample_a_attempt_2026-03-01-10-00-00_extra.py": "",
        "HW_1_sample_a_attempt_2026-03-03-10-00-00_work.py": RIGHT,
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
    assert "Only an earlier attempt has extra.py" in said
    assert room.result("sample_a")["notes"] == ["Of 2 attempts, this one counts: 2026-03-03 10:00."]


def test_brightspace(room):
    files = {
        "30001-8801 - Sample A - Mar 1, 2026 1015 AM - work.py": RIGHT,
        "30001-8801 - Sample A - Mar 1, 2026 915 AM - work.py": MISTAKEN,
        "30002-8801 - Sample Twin - Mar 2, 2026 1205 AM/work.py": ONLY_FIRST,
        "30003-8801 - Sample Twin - Mar 2, 2026 1205 PM/work.py": RIGHT,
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
    write(work, {"s1/ps1/work.py": RIGHT, "s1/ps1/timestamp.txt": "2026-03-02 08:15:59.000000 UTC"})
    write(work, {"s2/ps1/work.py": RIGHT, "s2/ps1/timestamp.txt": "2026-03-02 08:16:00.000000 UTC"})
    write(work, {"s3/ps1/work.py": RIGHT, "s3/ps1/timestamp.txt": "soon", "s1/ps2/work.py": MISTAKEN})
    write(work, {"s4/ps2/work.py": RIGHT, "s5/ps1/timestamp.txt": "2026-03-01 08:16:00.000000 UTC"})
    (work / "s5/ps1/work.py").symlink_to(work / "s1/ps1/work.py")
    write(work, {"s6/ps1/work.py": RIGHT, "s6/ps1/timestamp.txt": "2026-03-02 09:16:00.000000 CET"})
    assert "--folder, one of: ps1, ps2" in room.batch(work=work, status=2)
    said = room.batch("--folder", "ps1", *DUE, work=work)
    assert room.scores() == {"s1": "20", "s2": "18", "s3": "20", "s5": "", "s6": "18"}
    assert "s3: Its timestamp.txt was not used" in said and "s4: it has no folder ps1" in said


def test_canvas_ids_are_told_from_numbers_in_names(room):
    names = ("sample_1001_70001_hw.py", "red_2_1002_70002_hw.py", "blue_2_1003_70003_hw.py", "sam_1004_70004_2_hw.py")
    write(room.work, dict.fromkeys(names, RIGHT))
    assert "1003 was taken as the id" in room.batch()
    assert room.scores() == dict.fromkeys(("1001", "1002", "1003", "1004"), "20")


def test_only_scores_that_this_folder_wrote_are_replaced(room):
    book = "Student,ID,Section,HW (5)\n    Points Possible,,,10.00\nSample A,1001,One,{}\nSample B,1002,One,{}\n"
    names = ("a_1001_71_work.py", "b_1002_72_work.py")

    def upload(exported, *options):
        write(room.root, {"book.csv": book.format(*exported)})
        said = room.batch("--gradebook", "book.csv", *options)
        return said, [line.split(",")[3] for line in (room.out / "gradebook.csv").read_text().splitlines()[2:]]

    write(room.work, dict.fromkeys(names, MISTAKEN))
    said, cells = upload(("", "7.00"))
    assert cells == ["4.00", "7.00"] and "1002 (Sample B): has 7.00, and would get 4" in said
    write(room.work, dict.fromkeys(names, ONLY_FIRST))
    assert upload(("4.00", "4.00"))[1] == ["6.00", "4.00"]
    write(room.work, dict.fromkeys(names, RIGHT))
    assert upload(("4", "4.00"))[1] == ["10.00", "4.00"]  # the second upload never happened
    assert upload(("10.00", "4.00"), "--overwrite")[1] == ["10.00", "10.00"]
    assert upload(("4.00", "10.00"))[1] == ["4.00", "10.00"]  # put back by hand
    assert "would be overwritten" in room.batch("--gradebook", room.out / "gradebook.csv", status=2)

    write(room.work, {names[0]: MISTAKEN})
    room.batch()
    assert not (room.out / "gradebook.csv").exists()
