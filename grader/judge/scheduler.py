"""Puts a plan's questions to one loaded submission, so that a fault costs only its own question."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import Any, Protocol

from msgspec.structs import replace

from grader.checks.dialogue import Round
from grader.checks.failures import Failure
from grader.judge.cache import CachedDialogue
from grader.judge.findings import AnswerCode
from grader.judge.lender import Loan
from grader.judge.plan import GradingPlan
from grader.model.result import QuestionResult
from grader.questions.base import QuestionJudge, Verdict, concealed
from grader.sandbox.session import GuestSession
from grader.sandbox.stops import StopCode, Stopped
from grader.wire.decode import Malformed
from grader.wire.messages import Job, StandIn

EXPLAIN_SECONDS, IMAGE_SECONDS = 1.0, 3.0  # for each question
# For an answer that uses one which has hung. If it needs longer, follow-through gives it the whole limit.
DEPENDANT_SECONDS = 0.25
MAX_EARLIER = 3  # definitions of one answer that are tried, beside the last


class Links(Protocol):
    """Says how a submission's answers bear on each other. It is asked only after a child was stopped."""

    def is_self_contained(self, judge: QuestionJudge) -> bool:
        """Says whether an answer uses nothing that another could have changed."""

    def excuses_for(self, judge: QuestionJudge) -> Sequence[QuestionJudge]:
        """Returns the answers that one uses, and whose faults follow-through would forgive it."""


class Scheduler:
    """Decides which calls go to which child, and in what order. `cpu_clock` times the judge's own work."""

    def __init__(
        self,
        plan: GradingPlan,
        session: GuestSession,
        cpu_clock: Callable[[], float] = time.thread_time,
        links: Links | None = None,
    ) -> None:
        self.links = links
        self.plan, self.session, self.watcher, self.cpu_clock = plan, session, session.watcher, cpu_clock
        self.printed: dict[str, str] = {}  # by question, in public checks only
        self.asked: list[QuestionJudge] = []  # in the latest message

    def score(self, judges: Sequence[QuestionJudge]) -> dict[QuestionJudge, Verdict]:
        """Scores the questions together if nothing goes wrong, and otherwise one at a time."""
        dialogues = {judge: self.scoring(judge) for judge in judges if not judge.needs_own_child}
        running, stops = None, list[Failure]()
        try:
            self.hold(dialogues)
        except Stopped as stop:
            running = self.asked[stop.position.step] if stop.position and self.asked else None
            if running and self.is_own_hang(running, stop):
                stops = self.failure_at(dialogues[running], stop)
        verdicts = {judge: dialogue.conclusion for judge, dialogue in dialogues.items() if not dialogue.round}
        unfinished = [judge for judge in judges if judge not in verdicts]
        excuses = {judge: self.links.excuses_for(judge) if self.links and running else () for judge in unfinished}
        for judge in sorted(unfinished, key=lambda judge: (len(excuses[judge]), judge is not running)):
            would_hang = any(_has_hung(verdicts[other]) for other in excuses[judge] if other in verdicts)
            is_hurried = would_hang and not self.watcher.is_out_of_time
            with self.watcher.hurried(DEPENDANT_SECONDS) if is_hurried else nullcontext():
                verdicts[judge] = self.score_alone(judge, stops if judge is running else [])
        return verdicts | self.retried({judge: verdicts[judge] for judge in judges if _may_be_spoilt(verdicts[judge])})

    def is_own_hang(self, judge: QuestionJudge, stop: Stopped) -> bool:
        """Says whether a call that hung in a shared child need not be waited for again in a child of its own."""
        is_alone = stop.code is StopCode.TOO_SLOW and self.watcher.threads == 1
        return is_alone and self.links is not None and self.links.is_self_contained(judge)

    def failure_at(self, dialogue: CachedDialogue[Verdict], stop: Stopped) -> list[Failure]:
        """Returns the failure of the trial that a child was stopped in, if it was in one."""
        trials = dialogue.round_with_trials().trials if stop.position and self.asked else ()
        finding = AnswerCode.STOPPED.found(how=stop.finding)
        return [Failure(trials[stop.position.call], stop.status, finding)] if stop.position and trials else []

    def scoring(
        self, judge: QuestionJudge, stops: Sequence[Failure] = (), one_at_a_time: bool = False
    ) -> CachedDialogue[Verdict]:
        """Returns a question's scoring dialogue. Only a plain one of a repeatable question is cached."""
        key = None if stops or one_at_a_time or not judge.is_repeatable else judge
        return CachedDialogue(self.plan.cache, key, lambda: judge.score(stops, one_at_a_time))

    def hold(self, dialogues: Mapping[QuestionJudge, CachedDialogue[Any]], earlier: int = 0) -> None:
        """Holds these dialogues to their ends, or gives them all up and raises Stopped.

        With `earlier`, the answer is taken as it stood that many definitions or changes before its last.
        """
        try:
            while rounds := {judge: dialogue.round for judge, dialogue in dialogues.items() if dialogue.round}:
                self.exchange(dialogues, rounds, earlier)
        finally:
            for dialogue in dialogues.values():
                dialogue.close()
            if any(judge.needs_own_child for judge in dialogues):
                self.session.lend(None)

    def exchange(
        self, dialogues: Mapping[QuestionJudge, CachedDialogue[Any]], rounds: dict[QuestionJudge, Round], earlier: int
    ) -> None:
        """Sends the pending rounds in one message, and delivers the replies. A call that may call back goes alone."""
        if alone := next((judge for judge, round in rounds.items() if round.may_call_back), None):
            rounds = {alone: rounds[alone]}
        self.asked = []
        self.watcher.check_total()
        if self.plan.lender and (stand_in := next(iter(rounds.values())).stand_in):
            self.session.lend(Loan(self.plan.lender, [StandIn(stand_in[0], is_given=True)], dict([stand_in])))
        if alone and (target := alone.question.target) and rounds[alone].is_first:
            self.session.run_for(alone.question.name if target.after else "")
        self.session.load()
        jobs = [self.job_for(judge, round, earlier) for judge, round in rounds.items()]
        self.asked = list(rounds)
        answered = self.session.ask(jobs, [round.call_count for round in rounds.values()])
        self.deliver([dialogues[judge] for judge in rounds], answered.replies)
        for job, printed in zip(jobs, answered.printed, strict=True) if self.plan.is_public else ():
            before = "" if job.is_first else self.printed.get(job.question, "")
            self.printed[job.question] = (before + printed)[: self.plan.setup.output_bytes]

    def job_for(self, judge: QuestionJudge, round: Round, earlier: int) -> Job:
        """Returns one round as a job. A fresh child already has each question's opening calls, for one use."""
        name = judge.question.name
        is_ready = self.session.is_fresh and round.calls == self.plan.setup.opening_calls.get(name)
        return Job(
            name,
            None if is_ready else round.calls,
            judge.byte_budget,
            round.is_first,
            round.may_call_back,
            round.is_mid_call,
            earlier,
            round.is_of_suite,
        )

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

    def score_alone(self, judge: QuestionJudge, stops: list[Failure]) -> Verdict:
        """Scores one question. A stop counts against it only in a child where no other question has run."""
        while True:
            dialogue, has_child_to_itself = self.scoring(judge, stops), self.session.is_fresh or judge.needs_own_child
            try:
                self.hold({judge: dialogue})
                return dialogue.conclusion
            except Stopped as stop:
                if not has_child_to_itself and stop.code is not StopCode.OUT_OF_TIME:
                    continue
                if not (failure := self.failure_at(dialogue, stop)):
                    return Verdict(judge.unanswered(stop.status, AnswerCode.STOPPED.found(how=stop.finding)))
                stops = stops + failure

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

    def judged(
        self, judges: Sequence[QuestionJudge]
    ) -> tuple[dict[QuestionJudge, Verdict], dict[QuestionJudge, QuestionResult]]:
        """Returns the questions' verdicts and explained results.

        Those whose feedback quotes the student's code come first, before that code has seen any case that is hidden.
        """
        quoted = [judge for judge in judges if judge.is_only_read or self.plan.shows_cases(judge)]
        verdicts, results = dict[QuestionJudge, Verdict](), dict[QuestionJudge, QuestionResult]()
        for group in filter(None, (quoted, [judge for judge in judges if judge not in quoted])):
            verdicts |= (scored := self.score(group))
            results |= self.explained(scored)
        return verdicts, results

    def explained(self, verdicts: Mapping[QuestionJudge, Verdict]) -> dict[QuestionJudge, QuestionResult]:
        """Returns the verdicts' results, with the best counterexamples that the plan lets students see."""
        plan, results = self.plan, {judge: verdict.result for judge, verdict in verdicts.items()}
        if plan.is_public:
            return {judge: replace(each, output=self.printed.get(each.name, "")) for judge, each in results.items()}
        lost = [judge for judge, result in results.items() if not result.has_full_marks]
        if plan.hides_scored_cases and lost:
            self.session.close()  # this child has seen the scored cases, and could tell them
            results |= {judge: concealed(results[judge]) for judge in lost}
        for judge in filter(plan.shows_cases, lost):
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

    def earlier_right(self, judge: QuestionJudge, count: int) -> tuple[int, Verdict] | None:
        """Returns how far back the latest of an answer's last few forms with full marks is, and its verdict."""
        for earlier in range(1, min(count, MAX_EARLIER) + 1):
            dialogue = self.scoring(judge)
            if self.try_to_hold(judge, dialogue, earlier) and dialogue.conclusion.result.has_full_marks:
                return earlier, dialogue.conclusion
        return None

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


def _has_hung(verdict: Verdict) -> bool:
    return any(check.status == "timeout" for check in verdict.result.checks)


def _may_be_spoilt(verdict: Verdict) -> bool:
    """Says whether an answer failed on some call, and would be quick to try again."""
    return bool(verdict.failures) and all(check.status not in ("timeout", "memory") for check in verdict.result.checks)
