"""What guards a grading run beside confinement, which `test_conformance.py` tests."""

import os
import subprocess

import psutil
from harness import (
    ANNOUNCE,
    GRADER,
    RIGHT,
    announced_process,
    grade_class,
    run,
    said,
    small_course,
    with_second,
    write,
    zip_bytes,
)


def test_archive_entries_stay_inside(tmp_path):
    environment = os.environ | {"TMPDIR": str(write(tmp_path / "temporary", {"x": ""}))}
    files = {"s/a.txt": "", "s/hw.zip": zip_bytes({"hw.py": RIGHT, "../../escaped.txt": "x"})}
    result = grade_class(tmp_path, small_course(tmp_path / "course"), files, env=environment)["s"]
    assert result["score"] == 7 and "escaped.txt" in said(result) and "points outside" in said(result)
    assert not list(tmp_path.rglob("escaped.txt"))


def memory_of(process):
    chunks = []
    with open(f"/proc/{process.pid}/maps") as maps, open(f"/proc/{process.pid}/mem", "rb", 0) as memory:
        for start, end in (line.split()[0].split("-") for line in maps if line.split()[1].startswith("rw")):
            memory.seek(int(start, 16))
            chunks.append(memory.read(int(end, 16) - int(start, 16)))
    return b"".join(chunks)


def test_nothing_secret_is_in_the_childs_memory_descriptors_environment_or_arguments(tmp_path):
    reference = (
        small_course(tmp_path / "course", call_seconds=600, question_seconds=600) / "reference/hw/work.py"
    ).read_text()
    extra = (
        "\n@question(points=1, inputs={})\ndef word():\n    return 'expected-' + 'value'\nHIDDEN = 'reference-source'\n"
    )
    write(tmp_path / "course", {"reference/hw/work.py": reference + extra})
    waits = with_second(f"{ANNOUNCE}\nimport time; time.sleep(600)", "own = 'own-marker'")
    write(tmp_path / "class", {"a.py": RIGHT + "def word(): return 'classmate-marker'", "b.py": waits})
    command = [
        *GRADER,
        "batch",
        tmp_path / "class",
        "--out",
        tmp_path / "out",
        "--course",
        tmp_path / "course",
        "--jobs=1",
    ]
    with subprocess.Popen(
        command, env=os.environ | {"PLATFORM_TOKEN": "token-marker", "TMPDIR": str(tmp_path)}
    ) as grading:
        try:
            child, judge = announced_process(tmp_path), psutil.Process(grading.pid)
            seen, known = memory_of(child), memory_of(judge)
            descriptors = {int(path.name): os.readlink(path) for path in os.scandir(f"/proc/{child.pid}/fd")}
            arguments = " ".join([*child.cmdline(), *child.environ().values()])
        finally:
            grading.terminate()
    secrets = [b"expected-value", b"reference-source", b"classmate-marker", b"token-marker"]
    assert b"own-marker" in seen and all(secret in known for secret in secrets)
    assert [secret for secret in secrets if secret in seen] == []
    assert [descriptors.pop(n) for n in range(3)] == [os.devnull] * 3 and list(descriptors) == [3]
    assert not any(str(tmp_path / name) in arguments for name in ("course", "class", "out"))


def test_links_in_a_submission_are_not_followed(tmp_path):
    link = write(tmp_path / "class/s", {"notes.txt": ""}) / "hw.py"
    link.symlink_to(tmp_path / "class/honest.py")
    results = grade_class(tmp_path, small_course(tmp_path / "course"), {"honest.py": RIGHT})
    assert link.read_text() == RIGHT and results["honest"]["score"] == 7
    assert results["s"]["score"] is None and "hw.py is a link" in said(results["s"])


def test_a_students_text_stays_text(tmp_path):
    work = write(tmp_path / "class", {"=1+1.py": with_second("raise ValueError('<img>')"), "\x1b[2J.py": RIGHT})
    done = run("batch", work, "--out", tmp_path / "out", "--course", small_course(tmp_path / "course"))
    pages = "".join(path.read_text("utf-8") for path in (tmp_path / "out/feedback").iterdir())
    table = (tmp_path / "out/scores.csv").read_text("utf-8")
    assert "&lt;img&gt;" in pages and "<img>" not in pages
    assert "\n'=1+1" in table and "\n=1+1" not in table
    assert "\\x1b[2J" in table and "\x1b" not in done.stdout + table
