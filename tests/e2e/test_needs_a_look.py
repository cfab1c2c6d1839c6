"""What is listed for a TA, and how it is settled."""

from harness import FIRST, MISTAKEN, ONLY_FIRST, REFERENCE, RIGHT, THIRD, run, small_course, write

DUE = ("--due", "2026-03-02 09:15 Europe/Paris", "--late-penalty", "10%")


def listed(room, student):
    """The codes of a student's open items."""
    return [item["code"] for item in room.result(student)["marking"]["items"] if not item["is_settled"]]


def publish(room, marks, *options):
    write(room.out, {"marks.csv": marks})
    return run("publish", room.out, *options, cwd=room.root).stdout


def attempts(student, **by_day):
    return {f"HW_{student}_attempt_2026-03-{day[1:]}-09-00-00_work.py": text for day, text in by_day.items()}


def test_the_attempt_that_earns_most_counts_and_is_chosen_again_without_grading(room):
    write(room.work, attempts("a", d01=RIGHT, d09=RIGHT) | attempts("b", d01=ONLY_FIRST, d03=RIGHT))
    write(room.work, attempts("c", d01=RIGHT, d02=MISTAKEN) | attempts("d", d01=ONLY_FIRST, d09=RIGHT))
    said = room.batch(*DUE)
    assert room.scores() == {"a": "20", "b": "18", "c": "8", "d": "12"}
    assert [listed(room, each) for each in "abcd"] == [
        ["earlier_attempt_counts"],
        [],
        ["earlier_attempt_better"],
        ["earlier_attempt_counts"],
    ]
    assert "a: An earlier attempt (2026-03-01 09:00) counts" in said
    before = room.snapshot()
    assert "Graded 0 of 4" in room.batch() and room.snapshot() == before

    assert "d: 12 -> 20, as the attempt that counts changed" in publish(room, "student,extension\nd,7\n")
    assert listed(room, "d") == [] and room.rows()["d"]["submitted"] == "2026-03-09T09:00:00"
    publish(room, "student\n", "--late-penalty", "none")
    assert room.scores() == {"a": "20", "b": "20", "c": "8", "d": "20"} and listed(room, "a") == []

    write(room.work, attempts("c", d03=RIGHT))  # its files have a verdict already
    assert "Graded 0 of 4" in room.batch() and room.scores()["c"] == "20"


def test_accidents_are_listed_until_they_are_settled(room):
    small_course(room.course, extra='default_assignment = "hw"\nfollow_through = false', libraries=(), call_seconds=0.3)
    endless = FIRST + THIRD + "def second(n):\n    while True: pass\n"
    unloaded = "def first(n):\n    return (\n\n\nthird = 1 / 0\n"
    spread = "def first(n):\n    return n\ndef second(n):\n    return 3 * (first(n) - 1)\n" + THIRD
    prints = RIGHT.replace("return n + 1", "print(n + 1)").replace("return n * 3", "print(n * 3)")
    write(room.work, {"s1.py": endless, "s2.py": unloaded, "s3.py": spread, "s4.py": prints, "s5.py": ONLY_FIRST})
    assert "s1: It ran out of time" in room.batch().partition("Needs a look")[2]
    codes = [listed(room, f"s{number}") for number in range(1, 6)]
    assert codes == [["stopped_at_limit"], ["load_failure"], ["spread_from_answer"], ["same_accident"], []]
    scores = room.scores()

    marks = "student,checked,first,third,override\ns1,ta,,,\ns2,,0,0,\ns3,,,,4\ns4,ta,,,\n"
    assert "Needs a look" not in publish(room, marks) and room.scores() == scores
    assert "Needs a look" not in room.batch("--regrade")
    write(room.work, {"s1.py": endless + "# again\n"})
    room.batch()
    assert "Needs a look (1)" in room.batch() and listed(room, "s1") == ["stopped_at_limit"]
    assert "Needs a look" not in publish(room, marks.replace("s1,ta", "s1,ta again"))
    assert "Needs a look (1)" in publish(room, marks.replace("s1,ta", "s1,"))


def test_a_regrade_overtakes_a_mark_that_raised_a_score(room):
    write(room.work, dict.fromkeys(("s1.py", "s2.py", "s4.py"), RIGHT.replace("n * 3", "n * 4")) | {"s3.py": RIGHT})
    room.batch()
    marks = "student,second,first,override\ns1,1.5,,\ns3,,6,\ns4,,,18\n"
    publish(room, marks)
    assert room.scores() == {"s1": "18.5", "s2": "17", "s3": "14", "s4": "18"}
    reference = room.course / REFERENCE
    reference.write_text(reference.read_text().replace("n * 3", "n * 4"))
    write(room.out, {"marks.csv": marks + "s2,1,,\n"})  # entered before the regrade, and not yet published
    room.batch()
    assert "overtaken the mark of 1.5" in room.batch()
    assert room.scores() == {"s1": "20", "s2": "20", "s3": "11", "s4": "18"}
    assert [listed(room, f"s{each}") for each in "1234"] == [["mark_overtaken"]] * 2 + [[], ["override_overtaken"]]
    assert "1.5" not in (room.out / "feedback/s1.html").read_text().partition("</style>")[2]
    publish(room, marks.replace("1.5", "2"))  # now it lowers the score, knowingly
    assert room.scores()["s1"] == "19" and listed(room, "s1") == []


def test_a_class_that_answered_another_assignment_is_blank_in_the_grade_file(room):
    write(room.work, {"s1.py": "answer = 4242\n", "s2.py": "answer = 1\n", "s3.py": RIGHT})
    write(room.root, {"roster.csv": "student,score\ns1,\ns2,\ns3,\ns4,\n"})
    options = ("--gradebook", "roster.csv", "--zero-missing")
    assert "Most of the class answered no question of hw" in room.batch(*options)
    assert (room.out / "gradebook.csv").read_text() == "student,score\ns1,\ns2,\ns3,20.00\ns4,\n"
    assert "Most of the class" not in publish(room, "student,checked\ns1,x\ns2,x\n", *options)
    assert (room.out / "gradebook.csv").read_text() == "student,score\ns1,0.00\ns2,0.00\ns3,20.00\ns4,0.00\n"


def test_an_empty_written_answer_is_settled_by_its_mark(room):
    write(room.work, {"s1.py": 'answer = 4242\nwhy = ""\n'})
    assert "Needs a look" in room.batch("--assignment", "essay")
    assert "Not answered" in (room.out / "feedback/s1.html").read_text()
    assert "Needs a look" not in publish(room, "student,why\ns1,1.5\n")
    assert room.scores() == {"s1": "9.5"} and room.result("s1")["attention"] == []
    assert "Not answered" not in (room.out / "feedback/s1.html").read_text()
