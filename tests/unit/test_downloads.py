"""Telling a download's platform and students from its file names."""

from datetime import datetime, timezone
from zoneinfo import ZoneInfo

import pytest
from harness import write, zipped

from grader.model.errors import UsageError
from grader.platforms.download import Wanted, read_download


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
        (
            [f"H_{each}_尝试_2026-03-01-10-00-00{end}" for each in "ab" for end in ("_a.py", "_b.py", ".txt")],
            "Blackboard",
            ["a", "b"],
        ),
        (
            ["a_b_hw_2026-03-01-10-00-00_a.py", "c_d_hw_2026-03-01-10-00-00_a.py"],
            "plain",
            ["a_b_hw_2026-03-01-10-00-00_a", "c_d_hw_2026-03-01-10-00-00_a"],
        ),
        (["hw-a/.git/HEAD", "hw-b-c/.git/HEAD", "classroom_roster.csv"], "GitHub Classroom", ["hw-a", "hw-b-c"]),
        (["a/.git/HEAD", "b/.git/HEAD"], "plain", ["a", "b"]),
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


def test_every_attempt_with_files_is_given_oldest_first(tmp_path):
    ends = ("09-10-00-00_b.py", "01-10-00-00_a.py", "05-10-00-00.txt")
    work = write(tmp_path, {f"H_s_attempt_2026-03-{end}": "" for end in ends})
    (only,) = read_download(work, Wanted("hw", [])).submissions
    assert [(each.label, each.entry.parts[0].name) for each in only.attempts] == [
        ("2026-03-01 10:00", "a.py"),
        ("2026-03-09 10:00", "b.py"),
    ]
    assert (only.entry, only.submitted) == (only.attempts[-1].entry, datetime(2026, 3, 9, 10))


def test_a_translated_receipt_parts_the_title_from_the_user(tmp_path):
    start = "H_1_sample_a_Versuch_2026-03-01-10-00-00"
    work = write(tmp_path, {f"{start}_a.py": "", f"{start}.txt": "Nom : Sample A (sample_a)\n"})
    assert [(each.student, each.name) for each in read_download(work, Wanted("hw", [])).submissions] == [
        ("sample_a", "Sample A")
    ]


@pytest.mark.parametrize(
    ("middle", "name", "login"),
    [
        ("N0123456 - Sample A- 12 March, 2026 915 AM", "Sample A", "N0123456"),
        ("2026123 - Sample A-B - Mar 12, 2026 915 AM", "Sample A-B", "2026123"),
        ("Sample A - 2026 - Mar 12, 2026 0915", "Sample A", "2026"),
        ("Sample - A - Mar 12, 2026 9_15 AM", "Sample - A", ""),
    ],
)
def test_brightspace_names_are_read_by_their_shape(tmp_path, middle, name, login):
    work = write(tmp_path, {f"123456-654321 - {middle} - hw - 2 of 2026.py": ""})
    (only,) = read_download(work, Wanted("hw", [])).submissions
    assert (only.student, only.name, only.login) == ("123456", name, login)
    assert (only.submitted, only.entry.parts[0].name) == (datetime(2026, 3, 12, 9, 15), "hw - 2 of 2026.py")


@pytest.mark.parametrize(
    ("stamp", "zone", "hour"),
    [
        ("2026-03-02 09:00:00.000000 EST", "America/New_York", 14),
        ("2026-07-02 09:00:00.000000 EST", "America/New_York", 14),
        ("2026-07-02 09:00:00.000000 EDT", "America/New_York", 13),
        ("2026-03-02 09:00:00.000000 CST", "Asia/Shanghai", 1),
        ("2026-03-02 09:00:00.000000", "Asia/Shanghai", 9),
        ("2026-03-02 09:00:00.000000 EST", "Europe/Paris", None),
    ],
)
def test_an_abbreviation_is_read_in_the_due_dates_zone(tmp_path, stamp, zone, hour):
    work = write(tmp_path / "submitted", {"s1/hw/timestamp.txt": stamp, "s1/hw/a.py": ""})
    (only,) = read_download(work, Wanted("hw", [], zone=ZoneInfo(zone))).submissions
    assert (only.submitted and only.submitted.astimezone(timezone.utc).hour) == hour
    assert bool(only.attention) == (hour is None)
