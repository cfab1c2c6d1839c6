"""Which calls go to which child, with a real course and a fake sandbox."""

import itertools

import pytest
from harness import REFERENCE, STUB, small_course
from harness.fakes import FakeClock, FakeProcess, fake_session
from msgspec.structs import replace

from grader.course.layout import find_course
from grader.course.modules import deactivate
from grader.guest.calls import AnswerCaller, Surroundings
from grader.judge.plan import hidden_plan
from grader.judge.scheduler import Scheduler
from grader.questions.reference import load_reference
from grader.wire.calls import CalledBack, Returned, decode_calls, encode_replies
from grader.wire.messages import Answered

NAMES = ["a", "b", "c"]
HEADER = "from hypothesis import strategies as st\nfrom grader import question\n"
QUESTION = '@question(points=1, inputs={{"n": st.integers(0, 99)}}, cases=5)\ndef {}(n): return n + 1\n'


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    files = {
        STUB: "".join(f"def {name}(n): pass\n" for name in NAMES),
        REFERENCE: HEADER + "".join(map(QUESTION.format, NAMES)),
    }
    course = small_course(tmp_path_factory.mktemp("course"), files)
    yield hidden_plan(load_reference(find_course(course).assignment("hw")))
    deactivate()


class RightChild(FakeProcess):
    """Its methods `a`, `b` and `c` are the answers."""

    is_spoilt = False

    def __init__(self, clock, opening_calls):
        super().__init__(clock)
        self.opening_calls, self.messages = opening_calls, []

    def a(self, n):
        return n + 1

    b = c = a

    def ask(self, request):
        self.messages.append([job.question for job in request.jobs])
        replies = []
        for step, job in enumerate(request.jobs):
            self.go_to(step)
            replies.append(self.perform(replace(job, calls=job.calls or self.opening_calls[job.question])))
        return Answered(replies, [""] * len(replies))

    def perform(self, job):
        caller = AnswerCaller(getattr(self, job.question), Surroundings((), __import__))
        return caller.perform(caller.ready(job.calls), job.byte_budget, self.position, None)


class Scored:
    """The outcome of scoring all the questions on children of one kind."""

    def __init__(self, plan, folder, kind, cpu_clock=None, **limits):
        self.session = fake_session(folder, lambda clock: kind(clock, plan.setup.opening_calls), **limits)
        verdicts = Scheduler(plan, self.session, cpu_clock or FakeClock()).score(plan.judges)
        self.checks = {judge.question.name: verdict.result.checks[0] for judge, verdict in verdicts.items()}
        self.statuses = [self.checks[name].status for name in NAMES]
        self.messages = [child.messages for child in self.session.sandbox.children]


def test_right_answers_share_one_message_that_need_not_hold_their_calls(plan, tmp_path):
    scored = Scored(plan, tmp_path, RightChild)
    assert scored.statuses == ["passed"] * 3
    assert scored.messages == [[NAMES]]
    assert [job.calls for job in scored.session.process.requests[-1].jobs] == [None] * 3


def test_one_wrong_answer_is_not_tried_again(plan, tmp_path):
    class Child(RightChild):
        def b(self, n):
            return -n

    scored = Scored(plan, tmp_path, Child)
    assert scored.statuses == ["passed", "failed", "passed"]
    assert scored.messages == [[NAMES]]


def test_a_stop_costs_only_its_own_question_and_names_the_call(plan, tmp_path):
    (hanging,) = decode_calls(plan.setup.opening_calls["b"])[3].args

    class Child(RightChild):
        def b(self, n):
            return self.hang() if n == hanging else n + 1

    scored = Scored(plan, tmp_path, Child)
    assert scored.statuses == ["passed", "timeout", "passed"]
    assert scored.checks["b"].counterexample.code == f"b({hanging})"
    assert scored.messages == [[NAMES], [["b"]], [["a"], ["c"]]]


def test_a_stop_counts_only_in_a_child_where_no_other_question_ran(plan, tmp_path):
    class Child(RightChild):
        def a(self, n):
            self.is_spoilt = True
            return n + 1

        def b(self, n):
            return self.die(1) if self.is_spoilt else n + 1

        c = b

    scored = Scored(plan, tmp_path, Child)
    assert scored.statuses == ["passed"] * 3
    assert scored.messages == [[NAMES], [["b"], ["a"], ["c"]], [["c"]]]


def test_a_false_position_does_not_shift_the_blame(plan, tmp_path):
    class Child(RightChild):
        def c(self, n):
            self.go_to(0)
            self.die(1)

    assert Scored(plan, tmp_path, Child).statuses == ["passed", "passed", "error"]


def test_wrong_answers_are_tried_again_in_the_opposite_order(plan, tmp_path):
    class Child(RightChild):
        def a(self, n):
            self.is_spoilt = True
            return -n

        def c(self, n):
            return -n if self.is_spoilt else n + 1

    scored = Scored(plan, tmp_path, Child)
    assert scored.statuses == ["failed", "passed", "passed"]
    assert scored.messages == [[NAMES], [["c"], ["a"]]]


def test_the_judges_own_time_is_charged(plan, tmp_path):
    plan.cache.first_steps.clear()  # replies that the cache knows cost nothing
    ten_seconds_a_reply = itertools.count(0, 10).__next__
    assert Scored(plan, tmp_path, RightChild, ten_seconds_a_reply).session.watcher.spent == 30
    plan.cache.first_steps.clear()
    scored = Scored(plan, tmp_path, RightChild, ten_seconds_a_reply, submission_seconds=15)
    assert scored.statuses == ["passed", "passed", "timeout"]
    assert "was not reached" in scored.checks["c"].message


@pytest.mark.parametrize(
    "garble",
    [
        lambda count: b"\xc1",
        lambda count: encode_replies([Returned(1)] * (count + 1)),
        lambda count: encode_replies([Returned(["no such tag"])] * count),
        lambda count: encode_replies([CalledBack(0, "", [], {})] * count),
    ],
    ids=["not MessagePack", "one too many", "not a tree", "nothing was lent"],
)
def test_a_garbled_reply_costs_only_its_own_question(plan, tmp_path, garble):
    class Child(RightChild):
        def perform(self, job):
            return garble(len(decode_calls(job.calls))) if job.question == "b" else super().perform(job)

    scored = Scored(plan, tmp_path, Child)
    assert scored.statuses == ["passed", "error", "passed"]
    assert "interfered" in scored.checks["b"].message
