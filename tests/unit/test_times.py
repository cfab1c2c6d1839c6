"""A TA's table of submission times."""

from datetime import datetime, timezone

import pytest
from harness import write

from grader.model.errors import UsageError
from grader.platforms.download import Wanted, read_download
from grader.platforms.times import with_times


def timed(tmp_path, table):
    work = write(tmp_path / "class", dict.fromkeys(("a_1001_71_a.py", "b_1002_72_a.py"), ""))
    return with_times(read_download(work, Wanted("hw", [])), write(tmp_path, {"t.csv": table}) / "t.csv").submissions


@pytest.mark.parametrize(
    ("table", "zone"),
    [
        ("student,submitted\n1001,2026-03-02 09:15\n1002,\n9,soon\n", None),
        ("Name;SIS User ID;User ID;Date;Submitted At\nA;7;1001;x;2026-03-02T09:15:00Z\n", timezone.utc),
        ("id,time\n\uff11\uff10\uff10\uff11,2026-03-02 09:15\n", None),
        ("id,time\n1001.0,2 March 2026 9:15 am\n1001.0,2 March 2026 9:15 am\n", None),
    ],
)
def test_times_are_matched_on_ids(tmp_path, table, zone):
    first, second = timed(tmp_path, table)
    assert first.submitted == first.attempts[-1].submitted == datetime(2026, 3, 2, 9, 15, tzinfo=zone)
    assert (second.submitted, second.missing_from) == (None, "t.csv")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,time\n1001,03/02/2026 09:15\n", "row 2: .* more than one date"),
        ("id,time\n1001,26-03-04 10:00\n", "row 2: .* four digits"),
        ("id,time\n1001,13/3/26 10:00\n", "row 2: .* four digits"),
        ("id,time\n1001,5 March 10:00\n", "row 2: .* has no year"),
        ("id,time\n1001,2026-03-02\n", "row 2: .* no time of day"),
        ("id,time\n1001,2026-03-02 09:15\n1001,2026-03-03 09:15\n", "row 3: 1001 is in row 2 too"),
        ("id,date,time\n1001,2026-03-02,09:15\n", "'date' or 'time'"),
        ("id,when\n1001,2026-03-02 09:15\n", "Call it submitted"),
        ("id,time\na,2026-03-02 09:15\n", "such as 1001"),
        ("id,login,time\n1001,1002,2026-03-02 09:15\n1002,1001,2026-03-03 09:15\n", "Keep one column of ids"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, table, cause):
    with pytest.raises(UsageError, match=f"t.csv.*{cause}"):
        timed(tmp_path, table)
