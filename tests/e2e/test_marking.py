"""marks.csv and the late rule, in a class run."""

import json

from harness import MISTAKEN, RIGHT, run, write

ESSAY = 'answer = 4242\nwhy = "Because <b>{}</b>."\n'


def test_a_written_answer_keeps_the_total_blank_until_it_is_marked(room):
    write(room.work, {"s1.py": ESSAY.format("one"), "s2.py": "answer = 4242\n"})
    assert "s1: why" in room.batch("--assignment", "essay")
    assert room.scores() == {"s1": "", "s2": "8"}
    assert "Because &lt;b&gt;one" in (room.out / "report.html").read_text()
    table = room.out / "marks.csv"
    edited = table.read_bytes().replace(b"s1,,", b"s1,,1.5")
    table.write_bytes(edited)
    assert "s1: blank -> 9.5, as its marks changed" in room.batch("--assignment", "essay")
    assert table.read_bytes() == edited

    write(room.work, {"s1.py": ESSAY.format("two"), "s3.py": "answer = 0\n"})
    room.batch("--assignment", "essay")
    assert "s1: The work changed after it was marked" in room.batch("--assignment", "essay")
    assert table.read_bytes() == edited + b"s3,,,,,,,,,\r\n"
    table.write_text("student,why,comment\ns1,1.5,Read again\n")
    assert "after it was marked" not in room.batch("--assignment", "essay")
    table.write_text("student,why\n")
    assert "Graded 0 of 3" in room.batch("--assignment", "essay")
    assert room.scores()["s1"] == ""


def test_raw_score_penalty_and_override_stay_visible(room):
    write(room.work, {"s1.py": RIGHT, "s2.py": MISTAKEN, "s3.pdf": "%PDF", "s4.py": MISTAKEN})
    write(room.out, {"marks.csv": "student,days_late\ns1,soon\n"})
    assert "marks.csv, row 2: under days_late, 'soon' is not a number" in room.batch(status=2)
    assert not (room.out / "results").exists()
    table = "student,days_late,extension,override,first,comment\ns1,3,1,,,=See me\ns2,9,,15,,\ns3,,,0,,\ns4,,,,6,\n"
    write(room.out, {"marks.csv": table})
    room.batch("--late-penalty", "10%")
    room.batch()  # the rule is remembered
    shown = {
        who: [row[name] for name in ("raw_score", "penalty", "override", "score")] for who, row in room.rows().items()
    }
    assert shown == {
        "s1": ["20", "4", "", "16"],
        "s2": ["8", "8", "15", "15"],
        "s3": ["", "0", "0", "0"],
        "s4": ["14", "0", "", "14"],
    }
    assert room.rows()["s1"]["comment"] == "'=See me" and "=See me" in (room.out / "feedback/s1.html").read_text()
    assert room.result("s4")["marking"]["marks"] == [
        {"question": "first", "score": 6, "automatic": 0, "entered_over": 0, "counts": True, "out_of": 12}
    ]
    assert "s1: 16 -> 20, as the late penalty changed" in room.batch("--late-penalty", "none")


def test_a_part_of_a_day_is_a_started_day(room):
    write(room.work, {"s1.py": RIGHT, "s2.py": RIGHT})
    write(room.out, {"marks.csv": "student,days_late\ns1,0.5\ns2,2.1\n"})
    room.batch("--late-penalty", "10%")
    assert room.scores() == {"s1": "18", "s2": "14"}


def test_a_doubtful_entry_is_asked_about(room):
    write(room.work, {"s1.py": MISTAKEN})
    for table, question in (
        ("student,first\ns1,+2\n", "row 2: under first, +2 could be a score or points to add"),
        ("student,comment,gradebook_id\ns1,Good, but short\n", "row 2: the comment seems to run on into gradebook_id"),
        ("student,comment,gradebook_id\ns1,Good,but short,\n", "row 2: the comment seems to run on into gradebook_id"),
        ("student,override,bonus\ns1,5,1\n", "row 2: an override is the final score"),
    ):
        write(room.out, {"marks.csv": table})
        assert question in room.batch(status=2)


def test_a_question_may_share_its_name_with_a_column(room):
    questions = "from grader import written\ncomment = written(points=2)\nnotes = written(points=3)\n"
    write(
        room.course,
        {"exercises/essay/prose.py": "comment = None\nnotes = None\n", "reference/essay/prose.py": questions},
    )
    write(room.work, {"s1.py": 'comment = "One."\nnotes = "Two."\n'})
    room.batch("--assignment", "essay")
    table = room.out / "marks.csv"
    assert b"student,name,comment (question),notes (question)," in table.read_bytes()
    as_first_release = (
        "student,name,comment,notes,override,days_late,extension,comment,gradebook_id\ns1,,2,1,,,,Good,\n"
    )
    for content in (table.read_bytes().replace(b"s1,,,", b"s1,,2,1").rstrip() + b"Good\r\n", as_first_release):
        write(room.out, {"marks.csv": content})
        room.batch("--assignment", "essay")
        assert (room.result("s1")["score"], room.result("s1")["marking"]["comment"]) == (3, "Good")
    write(room.out, {"marks.csv": "student,comment\ns1,2\n"})
    assert "Add a column 'comment (question)'" in room.batch("--assignment", "essay", status=2)


def test_no_mark_keeps_a_student_from_a_dropped_questions_points(room):
    write(room.work, {"a.py": RIGHT})
    room.batch()
    stored = room.result("a")
    stored["questions"][0]["is_dropped"] = True
    write(room.out, {"results/a.json": json.dumps(stored), "marks.csv": "student,first,second\na,1,1\n"})
    run("publish", room.out)
    assert [room.rows()["a"][column] for column in ("first", "second", "score")] == ["12", "1", "18"]
