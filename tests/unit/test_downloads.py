"""Telling a download's platform and students from its file names."""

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
