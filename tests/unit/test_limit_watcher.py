"""Each limit, on a fake child and a fake clock."""

import itertools
import math
from types import SimpleNamespace

import pytest
from harness.fakes import MOMENT, FakeClock, FakeProcess

from grader.model.errors import GraderFault
from grader.model.settings import MB, Limits
from grader.sandbox.limits import FREE_SECONDS, LimitWatcher
from grader.sandbox.stops import Position, StopCode, Stopped
from grader.wire.messages import Job


@pytest.fixture
def watching(tmp_path):
    def start(own_seconds=None, placed_bytes=0, **limits):
        child = FakeProcess(FakeClock())
        watcher = LimitWatcher(Limits(**limits), own_seconds or {}, child.clock)
        watcher.watch(child, str(tmp_path), placed_bytes)
        return watcher, child

    return start


def job(question="f", is_first=True, **options):
    return Job(question, b"", 100, is_first, **options)


def work(watcher, seconds):
    for _ in range(int(seconds / MOMENT)):
        watcher.process.work(MOMENT)
        watcher.tick()


def idle(watcher, seconds):
    for _ in range(int(seconds / MOMENT)):
        watcher.clock.now += MOMENT
        watcher.tick()


def stop_of(spend, watcher, seconds=1000):
    with pytest.raises(Stopped) as caught:
        spend(watcher, seconds)
    return caught.value


def test_a_call_is_stopped_at_its_limit(watching):
    watcher, child = watching(call_seconds=2)
    watcher.begin_calls([job("f"), job("g")], [5, 5])
    child.go_to(1, 3)
    work(watcher, 2)
    stop = stop_of(work, watcher, 0.1)
    assert (stop.code, stop.position, stop.status) == (StopCode.TOO_SLOW, Position(1, 3), "timeout")
    assert str(stop.finding) == "was stopped after 2 s"


def test_a_questions_limit_covers_all_its_rounds(watching):
    watcher, child = watching(call_seconds=3, question_seconds=5)
    for question, is_first in (("f", True), ("g", True), ("f", False)):
        watcher.begin_calls([job(question, is_first)], [2])
        child.go_to(0)
        work(watcher, 2.5)
    child.go_to(0, 1)
    assert stop_of(work, watcher, 0.1).code is StopCode.QUESTION_TOO_SLOW


def test_a_questions_own_limit_replaces_the_courses(watching):
    watcher, child = watching({"f": 8}, call_seconds=1, question_seconds=2, submission_seconds=3)
    watcher.begin_calls([job("f")], [1])
    child.go_to(0)
    work(watcher, 8)
    assert stop_of(work, watcher, 0.1).finding.data == {"seconds": 8}


def test_a_calls_limit_covers_its_callbacks(watching):
    watcher, child = watching(call_seconds=2)
    watcher.begin_calls([job(may_call_back=True)], [1])
    child.go_to(0)
    work(watcher, 2)
    watcher.begin_calls([job(is_first=False, may_call_back=True, is_mid_call=True)], [1])
    assert stop_of(work, watcher, 0.1).code is StopCode.TOO_SLOW


def test_each_statement_has_a_limit_of_its_own(watching):
    watcher, child = watching(statement_seconds=2)
    watcher.begin_loading(3, math.inf)
    for step in range(3):
        child.go_to(step, call=77)
        work(watcher, 2)
    stop = stop_of(work, watcher, 0.1)
    assert (stop.code, stop.position) == (StopCode.TOO_SLOW, Position(2))


def test_loading_has_a_limit_as_a_whole(watching):
    watcher, child = watching()
    watcher.begin_loading(3, 2)
    for step in range(2):
        child.go_to(step)
        work(watcher, 1)
    assert stop_of(work, watcher, 0.1).code is StopCode.SLOW_TO_LOAD


def test_the_submissions_limit_covers_every_child_and_the_judge(watching, tmp_path):
    watcher, child = watching(submission_seconds=5)
    for _ in range(2):
        watcher.watch(FakeProcess(child.clock), str(tmp_path), 0)
        watcher.begin_calls([job()], [1])
        work(watcher, 2)
    watcher.charge(1)
    assert not watcher.is_out_of_time
    assert stop_of(work, watcher, 0.1).code is StopCode.OUT_OF_TIME


@pytest.mark.parametrize(
    ("positions", "most_seconds"),
    [
        (((step, 0) for step in itertools.count(1)), 1),
        (((0, -call) for call in itertools.count(1)), 1),
        (itertools.cycle([(0, 0), (0, 1), (0, 2), (9, 9)]), 4),
    ],
    ids=["steps that do not exist", "calls that do not exist", "real calls in turn"],
)
def test_false_positions_buy_no_time(watching, positions, most_seconds):
    watcher, child = watching(call_seconds=1)
    watcher.begin_calls([job()], [3])
    with pytest.raises(Stopped) as caught:
        for position in positions:
            child.go_to(*position)
            work(watcher, MOMENT)
    assert caught.value.code is StopCode.TOO_SLOW
    assert watcher.spent <= most_seconds + 5 * MOMENT


def test_preparing_is_free_but_only_once(watching, tmp_path):
    watcher, child = watching(submission_seconds=1)
    work(watcher, FREE_SECONDS)
    assert watcher.spent == 0
    watcher.watch(FakeProcess(child.clock), str(tmp_path), 0)
    assert stop_of(work, watcher, 1.1).code is StopCode.OUT_OF_TIME


def test_sleep_is_charged(watching):
    watcher, child = watching(call_seconds=1)
    watcher.begin_calls([job()], [1])
    child.is_asleep = True
    idle(watcher, 1)
    assert stop_of(idle, watcher, 0.1).code is StopCode.TOO_SLOW


def test_waiting_for_a_core_is_free_and_ends_as_the_graders_fault(watching):
    watcher, _ = watching(call_seconds=1)
    watcher.begin_calls([job()], [1])
    idle(watcher, 60)
    with pytest.raises(GraderFault, match="too busy"):
        idle(watcher, 60)
    assert watcher.spent == 0


def test_a_suspended_grader_costs_a_sleeping_child_next_to_nothing(watching):
    watcher, child = watching()
    watcher.begin_calls([job()], [1])
    child.is_asleep = True
    child.clock.now += 3600
    watcher.tick()
    assert watcher.spent < 0.1


def test_threads_are_limited(watching):
    watcher, child = watching(threads=4)
    child.threads = 4
    work(watcher, MOMENT)
    child.threads = 5
    assert stop_of(work, watcher, MOMENT).code is StopCode.TOO_MANY_THREADS


def test_scratch_counts_unlinked_files_but_not_those_that_were_placed(watching, tmp_path):
    watcher, child = watching(placed_bytes=MB, scratch_mb=1)
    (tmp_path / "data").write_bytes(bytes(2 * MB))
    work(watcher, MOMENT)
    child.unlinked_bytes = 1
    assert stop_of(work, watcher, MOMENT).code is StopCode.OUT_OF_SCRATCH


@pytest.mark.parametrize(("free", "written", "is_full"), [(MB, 0, False), (0, MB, False), (MB // 2, 0, True)])
def test_a_disk_is_full_if_it_lacks_space_that_the_child_may_use(
    watching, tmp_path, monkeypatch, free, written, is_full
):
    watcher, _ = watching(scratch_mb=1)
    (tmp_path / "data").write_bytes(bytes(written))
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=free))
    work(watcher, MOMENT)
    assert watcher.disk_was_full == is_full


def test_a_hurry_shortens_the_limit_while_it_lasts(watching):
    watcher, _ = watching({"f": 8})
    with watcher.hurried(1):
        watcher.begin_calls([job()], [1])
        assert stop_of(work, watcher).finding.data == {"seconds": 1}
    watcher.begin_calls([job()], [1])
    assert stop_of(work, watcher).finding.data == {"seconds": 8}


def test_work_that_may_be_given_up_leaves_half_of_the_time(watching):
    watcher, _ = watching(submission_seconds=4)
    watcher.charge(2)
    watcher.begin_calls([job()], [1])
    with watcher.half_the_rest():
        assert stop_of(work, watcher).code is StopCode.OUT_OF_TIME
    assert watcher.spent == 3 + MOMENT and not watcher.is_out_of_time
