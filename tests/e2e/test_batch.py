"""A class run: its output folder, reruns, and runs that are cut short."""

import json
import os
import pty
import resource
import signal
import subprocess
import time

import pytest
from harness import HINT, MISTAKEN, ONLY_FIRST, RIGHT, course_out_of_20, with_second, write, zipped

SLOW = "import time\n" + RIGHT.replace("424242", "time.sleep(4) or 424242")


def test_grade_prints_feedback_or_json(room):
    write(room.work, {"s1.py": MISTAKEN})
    assert HINT in room.run("grade", room.work / "s1.py")
    result = json.loads(subprocess.check_output(room.command("grade", room.work / "s1.py", "--json")))
    assert (result["format"], result["student"], result["score"], result["max_score"]) == (1, "s1", 8, 20)


def test_a_plain_class_accounts_for_every_entry(room):
    write(room.work, {"s1.py": RIGHT, "s2.v1/work.py": ONLY_FIRST, "s3.pdf": "%PDF", ".hidden.py": RIGHT})
    write(room.work, {"s4.py": RIGHT, "s4/notes.txt": "", "=1+1.py": RIGHT, "S1.py": MISTAKEN, "\x1b[2J.py": RIGHT})
    zipped(room.work / "s5.zip", {"work.py": RIGHT})
    (room.work / "s6.py").symlink_to(room.work / "s1.py")
    room.out = room.work / "out"
    said = room.batch()
    expected = {"s1": "20", "S1": "8", "s2.v1": "12", "s3": "", "s4": "20", "s5": "20", "s6": ""}
    assert room.scores() == expected | {"'=1+1": "20", "\\x1b[2J": "20"}
    assert list(room.rows()["s5"])[:6] == ["student", "score", "max_score", "first", "second", "third"]
    look = said.partition("Needs a look")[2]
    assert "s3:" in look and "s4, s4.py" in look and "s6.py is a link" in look and ".hidden.py" in look
    assert "\x1b" not in said
    assert len({name.casefold() for name in os.listdir(room.out / "feedback")}) == 9
    assert "Graded 0 of 9" in room.batch()


def test_a_terminal_gets_a_progress_bar(room):
    write(room.work, {"s1.py": RIGHT})
    ours, theirs = pty.openpty()
    command = room.command("batch", room.work, "--out", room.out)
    subprocess.run(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    drawn = os.read(ours, 2**16)
    os.close(ours)
    os.close(theirs)
    assert b"Grading" in drawn and b"1/1" in drawn


def test_a_rerun_regrades_only_what_changed_and_says_why(room):
    write(room.work, {"s1.py": RIGHT, "s2.py": MISTAKEN, "s3.py": ONLY_FIRST})
    room.batch()
    before = room.snapshot()
    os.utime(room.work / "s1.py", (0, 0))
    assert "Graded 0 of 3" in room.batch()
    assert room.snapshot() == before

    write(room.work, {"s2.py": RIGHT})
    (room.work / "s3.py").rename(room.root / "s3.py")
    said = room.batch()
    assert "Graded 1 of 2" in said and "s2: 8 -> 20, as the submission changed (first)" in said
    assert "s3" in said.partition("not counted")[2]
    assert room.scores() == {"s1": "20", "s2": "20"}
    assert sorted(os.listdir(room.out / "results")) == ["s1.json", "s2.json"]

    (room.root / "s3.py").rename(room.work / "s3.py")
    assert "Graded 0 of 3" in room.batch() and room.scores()["s3"] == "12"

    reference = room.course / "reference/hw/work.py"
    reference.write_text(reference.read_text().replace("points=12", "points=2"))
    assert "s3: 12 -> 2, as the course changed" in room.batch()
    assert (room.out / "changes.csv").read_text().count("\n") == 5


def test_results_that_cannot_be_trusted_are_graded_again(room):
    write(room.work, {"s1.py": RIGHT, "s2.py": RIGHT, "s3.py": RIGHT})
    room.batch("--no-sandbox")
    assert "Graded 3 of 3" in room.batch()
    older = room.result("s1")
    older["digests"]["grader"], older["score"] = "older", 3
    write(room.out, {"results/s1.json": json.dumps(older), "results/s2.json": "{"})
    (room.out / "feedback/s3.html").unlink()
    said = room.batch()
    assert "Graded 2 of 3" in said and "s1: 3 -> 20, as the grader changed" in said
    assert (room.out / "feedback/s3.html").exists()


def test_the_graders_fault_is_blank_and_tried_again(room):
    course_out_of_20(room.course, libraries=["absent_library"])
    write(room.work, {"s1.py": with_second("absent_library.use()", "import absent_library"), "s2.py": RIGHT})
    assert "no fault of the student's" in room.batch(status=1)
    assert room.scores() == {"s1": "", "s2": "20"}
    assert "Graded 1 of 2" in room.batch(status=1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_run_cut_short_leaves_nothing_stale_and_resumes(room, stop):
    write(room.work, {"s1.py": MISTAKEN, "s2.py": MISTAKEN})
    room.batch()
    write(room.work, {"s1.py": RIGHT, "s2.py": SLOW})
    command = room.command("batch", room.work, "--out", room.out, "--jobs", 1)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as running:
        while not ((room.out / "earlier/s2.json").exists() and (room.out / "feedback/s1.html").exists()):
            assert running.poll() is None
            time.sleep(0.02)
        running.send_signal(signal.SIGSTOP)
        try:
            assert "Another run" in room.batch(status=2)
        finally:
            running.send_signal(stop)
            running.send_signal(signal.SIGCONT)
        assert "Traceback" not in running.communicate()[1]
    assert running.returncode == (130 if stop == signal.SIGINT else -stop)
    assert not (room.out / "scores.csv").exists() and not (room.out / "report.html").exists()
    assert os.listdir(room.out / "results") == ["s1.json"]
    write(room.work, {"s2.py": ONLY_FIRST})
    said = room.batch()
    assert "Graded 1 of 2" in said and "s2: 8 -> 12" in said


def test_a_write_that_fails_leaves_no_part_of_a_file(room):
    write(room.work, {"s1.py": RIGHT})
    room.batch()
    write(room.out, {"marks.csv": "student,override\ns1,5\n"})
    said = room.batch(status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400, 400)))
    assert "Error:" in said
    assert not (room.out / "scores.csv").exists() and not list(room.out.rglob("*.part"))
    room.batch()
    assert room.scores() == {"s1": "5"}


def test_an_output_folder_is_not_taken_over(room):
    write(room.work, {"s1.py": RIGHT})
    write(room.out, {"scores.csv": "mine"})
    assert "in the way" in room.batch(status=2)
    assert (room.out / "scores.csv").read_text() == "mine"
    (room.out / "scores.csv").unlink()
    room.batch()
    assert "--assignment hw" in room.batch("--assignment", "essay", status=2)
    assert "students' work" in room.run("batch", room.work, "--out", room.work, status=2)


def test_a_folder_of_the_first_format_still_opens(room):
    write(room.work, {"s1.py": RIGHT})
    result = {"format": 1, "student": "s1", "course": "small", "assignment": "hw", "score": 4, "max_score": 20}
    write(room.out, {".state.json": '{"format": 1, "assignment": "hw"}', "results/s1.json": json.dumps(result)})
    assert "s1: 4 -> 20" in room.batch()
    write(room.out, {".state.json": '{"format": 2, "assignment": "hw"}'})
    assert "later release" in room.batch(status=2)
