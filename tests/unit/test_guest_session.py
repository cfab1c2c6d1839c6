"""How a session replaces a child that it has lost, on a fake sandbox."""

import signal
from pathlib import Path

import pytest
from harness.fakes import FakeProcess, fake_session

from grader.model.errors import GraderFault
from grader.model.settings import MB
from grader.sandbox.session import MAX_STOPPED_STATEMENTS
from grader.sandbox.stops import Position, StopCode, Stopped
from grader.wire.framing import OUT_OF_MEMORY, OUT_OF_SCRATCH
from grader.wire.messages import Answered, Job, Loaded, Prepare, Prepared

JOB = Job("f", b"", 100, is_first=True)


def loading(statements):
    """A child whose statements, by number, do these things to it unless it was told to skip them."""

    class Child(FakeProcess):
        def load(self, request):
            for number, statement in statements.items():
                if number not in self.requests[0].stopped:
                    self.go_to(number)
                    statement(self)
            return Loaded()

    return Child


def answering(respond):
    class Child(FakeProcess):
        def ask(self, request):
            self.go_to(0, 1)
            return respond(self)

    return Child


def preparations(session):
    return [child.requests[0] for child in session.sandbox.children]


def test_one_child_is_loaded_once_and_answers_every_round(tmp_path):
    session = fake_session(tmp_path)
    session.load()
    assert session.is_fresh
    session.ask([JOB], [1])
    session.ask([JOB], [1])
    (child,) = session.sandbox.children
    assert [type(request).__name__ for request in child.requests] == ["Prepare", "Load", "Ask", "Ask"]
    assert not session.is_fresh


def test_a_statement_that_ends_a_child_is_skipped_and_loading_is_strict_past_the_first(tmp_path):
    session = fake_session(tmp_path, loading({2: FakeProcess.hang, 5: lambda child: child.die(3)}))
    assert session.load() == Loaded()
    assert [(each.stopped, each.strict_from) for each in preparations(session)] == [([], None), ([2], 2), ([2, 5], 2)]
    assert {step: stop.code for step, stop in session.stopped.items()} == {2: StopCode.TOO_SLOW, 5: StopCode.EXITED}


def test_slow_loading_starts_again_strictly_and_then_has_each_statements_full_time(tmp_path):
    session = fake_session(tmp_path, loading({2: FakeProcess.hang}), submission_seconds=20, statement_seconds=5)
    session.load()
    assert [(each.stopped, each.strict_from) for each in preparations(session)] == [([], None), ([], -1), ([2], -1)]
    assert [round(child.cpu_seconds) for child in session.sandbox.children] == [2, 5, 0]


@pytest.mark.parametrize(("step", "children"), [(99, 1), (2, 2)], ids=["no statement", "a skipped statement"])
def test_loading_gives_up_if_skipping_would_not_help(tmp_path, step, children):
    class Child(FakeProcess):
        def load(self, request):
            self.go_to(step)
            self.die(1)

    session = fake_session(tmp_path, Child)
    with pytest.raises(Stopped):
        session.load()
    assert len(session.sandbox.children) == children


def test_only_so_many_statements_are_skipped(tmp_path):
    class Child(loading(dict.fromkeys(range(1000), lambda child: child.die(1)))):
        def prepare(self, request):
            return Prepared(1000, [], True, True)

    session = fake_session(tmp_path, Child)
    with pytest.raises(Stopped):
        session.load()
    assert len(session.stopped) == MAX_STOPPED_STATEMENTS


def test_a_full_folder_is_measured_again_after_each_statement_before_one_is_blamed(tmp_path):
    def fill(child):
        (tmp_path / "big").write_bytes(bytes(2 * MB))
        if child.requests[-1].scratch_budget is not None:
            child.die(OUT_OF_SCRATCH)

    session = fake_session(tmp_path, loading({2: fill, 3: FakeProcess.hang}), scratch_mb=1)
    session.load()
    assert [child.requests[1].scratch_budget for child in session.sandbox.children] == [None, MB, MB, MB]
    assert [stop.code for stop in session.stopped.values()] == [StopCode.OUT_OF_SCRATCH, StopCode.TOO_SLOW]
    assert list(session.stopped) == [2, 3]


def test_what_loading_wrote_is_not_held_against_the_answers(tmp_path):
    session = fake_session(tmp_path, loading({0: lambda _: (tmp_path / "a").write_bytes(bytes(MB))}), scratch_mb=1)
    session.load()
    (tmp_path / "b").write_bytes(bytes(MB))
    session.ask([JOB], [1])
    (tmp_path / "c").touch()
    with pytest.raises(Stopped) as caught:
        session.ask([JOB], [1])
    assert caught.value.code is StopCode.OUT_OF_SCRATCH


def test_each_child_starts_with_only_the_submissions_files(tmp_path):
    session = fake_session(tmp_path, files={"data/a.txt": b"mine", "data/a.txt/b": b"cannot exist"})
    session.load()
    (tmp_path / "data/a.txt").write_text("changed")
    (tmp_path / "litter").touch()
    session.close()
    session.load()
    files = {path.relative_to(tmp_path): path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {Path("data/a.txt"): b"mine"}


@pytest.mark.parametrize(
    ("respond", "code", "position"),
    [
        (FakeProcess.hang, StopCode.TOO_SLOW, Position(0, 1)),
        (lambda child: child.die(OUT_OF_MEMORY), StopCode.OUT_OF_MEMORY, Position(0, 1)),
        (lambda child: child.die(-signal.SIGSEGV), StopCode.CRASHED, Position(0, 1)),
        (lambda child: child.die(-signal.SIGKILL), StopCode.GARBLED, Position(0, 1)),
        (lambda child: child.die(0), StopCode.EXITED, Position(0, 1)),
        (lambda _: "not a response", StopCode.GARBLED, None),
        (lambda _: Answered([], []), StopCode.GARBLED, None),
        (lambda _: Answered([bytes(2 * MB)], [""]), StopCode.GARBLED, None),
    ],
)
def test_a_stop_in_a_call_has_its_cause_and_is_followed_by_a_new_child(tmp_path, respond, code, position):
    session = fake_session(tmp_path, answering(respond))
    with pytest.raises(Stopped) as caught:
        session.ask([JOB], [2])
    assert (caught.value.code, caught.value.position) == (code, position)
    session.load()
    assert session.is_fresh and len(session.sandbox.children) == 2 and not session.stopped


def test_a_flood_is_cut_off(tmp_path):
    def flood(child):
        child.unread = bytes(2 * MB)
        child.hang()

    with pytest.raises(Stopped) as caught:
        fake_session(tmp_path, answering(flood)).ask([JOB], [2])
    assert caught.value.code is StopCode.SENT_TOO_MUCH


def test_a_kill_from_outside_is_the_graders_fault(tmp_path):
    def be_killed(child):
        child.killed_from_outside = True
        child.die(-signal.SIGKILL)

    with pytest.raises(GraderFault, match="from outside"):
        fake_session(tmp_path, answering(be_killed)).ask([JOB], [2])


def test_a_child_that_lacks_a_library_is_replaced_by_one_that_has_it(tmp_path):
    class Child(FakeProcess):
        def prepare(self, request):
            return Prepared(1, ["scipy"], is_ready=request.import_here, is_whole=True)

    session = fake_session(tmp_path, Child)
    session.load()
    assert session.sandbox.libraries == [[], ["scipy"]]


def test_the_analysis_comes_from_a_child_that_loads_nothing(tmp_path):
    session = fake_session(tmp_path)
    session.load()
    session.analyse()
    (request,) = session.sandbox.children[1].requests
    assert isinstance(request, Prepare) and request.analyse


def test_a_whole_run_still_skips_what_was_stopped(tmp_path):
    session = fake_session(tmp_path, loading({2: FakeProcess.hang}))
    session.load()
    session.another(whole=True).load()
    last = preparations(session)[-1]
    assert (last.whole, last.stopped, last.strict_from) == (True, [2], None)
