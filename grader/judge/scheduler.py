"""Puts a plan's questions to one loaded submission, so that a fault costs only its own question."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from grader.checks.dialogue import Round
from grader.checks.failures import Failure
from grader.judge.cache import CachedDialogue
from grader.judge.findings import AnswerCode
from grader.judge.plan import GradingPlan
from grader.model.result import QuestionResult
from grader.questions.base import QuestionJudge, Verdict, concealed
from grader.sandbox.session import GuestSession
from grader.sandbox.stops import StopCode, Stopped
from grader.wire.decode import Malformed
from grader.wire.messages import Job

EXPLAIN_SECONDS, IMAGE_SECONDS = 1.0, 3.0  # a question
MAX_EARLIER = 3  # definitions of one answer that are tried, beside the last


class Scheduler:
    """Decides which calls go to which child, and in what order. `cpu_clock` times the judge's own work."""

    def __init__(
        self, plan: GradingPlan, session: GuestSession, cpu_clock: Callable[[], float] = time.thread_time
    ) -> None:
        self.plan, self.session, self.watcher, self.cpu_clock = plan, session, session.watcher, cpu_clock
        self.printed: dict[str, str] = {}  # by question, in public checks only
        self.asked: list[QuestionJudge] = []  # in the latest message

    def score(self, judges: Sequence[QuestionJudge]) -> dict[QuestionJudge, Verdict]:
        """Scores the questions together if nothing goes wrong, and otherwise one at a time."""
        dialogues = {judge: self.scoring(judge) for judge in judges}
        running = None
        try:
            self.hold(dialogues)
        except Stopped as stop:
            running = self.asked[stop.position.step] if stop.position and self.asked else None
        verdicts = {judge: dialogue.conclusion for judge, dialogue in dialogues.items() if not dialogue.round}
        unfinished = [judge for judge in judges if judge not in verdicts]
        for judge in sorted(unfinished, key=lambda judge: judge is not running):
            verdicts[judge] = self.score_alone(judge)
        return verdicts | self.retried({judge: verdicts[judge] for judge in judges if _may_be_spoilt(verdicts[judge])})

    def scoring(
        self, judge: QuestionJudge, stops: Sequence[Failure] = (), one_at_a_time: bool = False
    ) -> CachedDialogue[Verdict]:
        key = None if stops or one_at_a_time else judge
        return CachedDialogue(self.plan.cache, key, lambda: judge.score(stops, one_at_a_time))

    def hold(self, dialogues: Mapping[QuestionJudge, CachedDialogue[Any]], earlier: int = 0) -> None:
        """Holds these dialogues to their ends, or gives them all up and raises Stopped."""
        try:
            while rounds := {judge: dialogue.round for judge, dialogue in dialogues.items() if dialogue.round}:
                self.exchange(dialogues, rounds, earlier)
        finally:
            for dialogue in dialogues.values():
                dialogue.close()

    def exchange(
        self, dialogues: Mapping[QuestionJudge, CachedDialogue[Any]], rounds: dict[QuestionJudge, Round], earlier: int
    ) -> None:
        """Sends the pending rounds in one message, and delivers the replies. A call that may call back goes alone."""
        if lender := next((judge for judge, round in rounds.items() if round.may_call_back), None):
            rounds = {lender: rounds[lender]}
        self.asked = []
        self.watcher.check_total()
        self.session.load()
        jobs = []
        for judge, (calls, _, is_first, may_call_back, is_mid_call, *_) in rounds.items():
            name = judge.question.name
            is_ready = self.session.is_fresh and calls == self.plan.setup.opening_calls.get(
                name
            )  # they can be used only once
            budget = judge.byte_budget
            jobs.append(Job(name, None if is_ready else calls, budget, is_first, may_call_back, is_mid_call, earlier))
        self.asked = list(rounds)
        answered = self.session.ask(jobs, [round.call_count for round in rounds.values()])
        self.deliver([dialogues[judge] for judge in rounds], answered.replies)
        for job, printed in zip(jobs, answered.printed, strict=True) if self.plan.is_public else ():
            before = "" if job.is_first else self.printed.get(job.question, "")
            self.printed[job.question] = (before + printed)[: self.plan.setup.output_bytes]

    def deliver(self, dialogues: Sequence[CachedDialogue[Any]], replies: Sequence[bytes]) -> None:
        """Gives each dialogue its replies, and charges the submission for the time that judging them takes."""
        for dialogue, data in zip(dialogues, replies, strict=True):
            if dialogue.knows(data):
                dialogue.reply(data)
                continue
            self.watcher.check_total()
            began = self.cpu_clock()
            try:
                dialogue.reply(data)
            except Malformed:
                self.session.close()
                raise Stopped(StopCode.GARBLED) from None
            finally:
                self.watcher.charge(self.cpu_clock() - began)

    def score_alone(self, judge: QuestionJudge) -> Verdict:
        """Scores one question. A stop counts against it only in a child where no other question has run."""
        stops: list[Failure] = []
        while True:
            dialogue, has_child_to_itself = self.scoring(judge, stops), self.session.is_fresh
            try:
                self.hold({judge: dialogue})
                return dialogue.conclusion
            except Stopped as stop:
                if not has_child_to_itself and stop.code is not StopCode.OUT_OF_TIME:
                    continue
                finding = AnswerCode.STOPPED.found(how=stop.finding)
                trials = dialogue.round_with_trials().trials if stop.position and self.asked else ()
                if not stop.position or not trials:
                    return Verdict(judge.unanswered(stop.status, finding))
                stops.append(Failure(trials[stop.position.call], stop.status, finding))

    def retried(self, wrong: Mapping[QuestionJudge, Verdict]) -> dict[QuestionJudge, Verdict]:
        """Tries wrong answers again where sharing a process may be what failed them, and returns those that improve.

        One faulty answer can spoil later ones, say by changing a global, so a new child takes them in the opposite
        order. And objects that share state, such as the seed of `random`, can be right if their cases do not overlap.
        """
        if len(wrong) < 2 and not any(verdict.is_stateful for verdict in wrong.values()):
            return {}
        self.session.close()
        better = {}
        # One that passed its first check was spoilt in a later round, so by a question on either side.
        for judge in sorted(wrong, key=lambda judge: wrong[judge].result.checks[0].status == "passed")[::-1]:
            dialogue = self.scoring(judge, one_at_a_time=wrong[judge].is_stateful)
            with suppress(Stopped):
                self.hold({judge: dialogue})
                if is_better(dialogue.conclusion.result, wrong[judge].result):
                    better[judge] = dialogue.conclusion
        return better

    def explained(self, verdicts: Mapping[QuestionJudge, Verdict]) -> dict[QuestionJudge, QuestionResult]:
        """Returns the verdicts' results, with the best counterexamples that the plan lets students see."""
        plan, results = self.plan, {judge: verdict.result for judge, verdict in verdicts.items()}
        if plan.is_public:
            return {judge: replace(each, output=self.printed.get(each.name, "")) for judge, each in results.items()}
        lost = [judge for judge, result in results.items() if not result.has_full_marks]
        if plan.hides_scored_cases and lost:
            self.session.close()  # this child has seen the scored cases, and could tell them
            results |= {judge: concealed(results[judge]) for judge in lost}
        for judge in lost if plan.shows_cases else ():
            results[judge] = self.explanation(judge, verdicts[judge]) or results[judge]
        for judge in (judge for judge in verdicts if judge.has_images):
            dialogue = CachedDialogue(plan.cache, None, judge.images)
            if self.try_to_hold(judge, dialogue, seconds=IMAGE_SECONDS):
                results[judge] = replace(results[judge], images=dialogue.conclusion)
        return results

    def explanation(self, judge: QuestionJudge, verdict: Verdict) -> QuestionResult | None:
        if not verdict.failures and all(check.status != "failed" for check in verdict.result.checks):
            return None
        hides = self.plan.hides_scored_cases
        dialogue = CachedDialogue(self.plan.cache, verdict, lambda: judge.explain(verdict, hides))
        return dialogue.conclusion if self.try_to_hold(judge, dialogue) else None

    def earlier_was_right(self, judge: QuestionJudge, count: int) -> bool:
        """Says whether one of the last few definitions that the answer replaced would get full marks."""
        for earlier in range(1, min(count, MAX_EARLIER) + 1):
            dialogue = self.scoring(judge)
            if self.try_to_hold(judge, dialogue, earlier) and dialogue.conclusion.result.has_full_marks:
                return True
        return False

    def try_to_hold(
        self, judge: QuestionJudge, dialogue: CachedDialogue[Any], earlier: int = 0, seconds: float = EXPLAIN_SECONDS
    ) -> bool:
        """Holds a dialogue that only improves feedback, in little time. Says whether it came to its end."""
        with suppress(Stopped), self.watcher.hurried(seconds):
            self.hold({judge: dialogue}, earlier)
            return True
        return False


def is_better(result: QuestionResult, than: QuestionResult) -> bool:
    return (result.score or 0) > (than.score or 0) or (bool(result.written) and than.written == "")


def _may_be_spoilt(verdict: Verdict) -> bool:
    """Says whether an answer failed on some call, and would be quick to try again."""
    return bool(verdict.failures) and all(check.status not in ("timeout", "memory") for check in verdict.result.checks)
