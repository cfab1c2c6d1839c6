"""Putting an exam's questions to one loaded submission, so that a fault costs only its own question."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from grader.course.api import Code
from grader.inside.builder import Malformed
from grader.inside.protocol import CALL, Absence, Job
from grader.judge.exam import Exam
from grader.judge.memory import Conversation
from grader.judge.outcome import Failure
from grader.judge.values import MAX_TEXT
from grader.judge.verdict import Examiner, Verdict
from grader.model.result import CheckResult, Counterexample, QuestionResult
from grader.sandbox.session import GARBLED, Session
from grader.sandbox.watch import OutOfTime, Stopped

EXPLAIN_SECONDS = 1.0  # a question
MAX_EARLIER = 3


class Sitting:
    def __init__(self, exam: Exam, session: Session) -> None:
        self.exam, self.session = exam, session
        self.verdicts: dict[Examiner, Verdict] = {}
        self.printed: dict[str, str] = {}

    def converse(self, conversations: dict[Examiner, Conversation[Any]], earlier: int = 0) -> None:
        """All the questions share each round trip."""
        opening = self.exam.setup.opening_calls
        while waiting := {e.question.name: talk for e, talk in conversations.items() if talk.step.calls is not None}:
            self.session.load()
            fresh = not self.session.used
            jobs = [
                Job(
                    name,
                    None if fresh and talk.step.calls == opening.get(name) else talk.step.calls,
                    talk.step.round,
                    earlier,
                )
                for name, talk in waiting.items()
            ]
            answered = self.session.ask(jobs)
            try:
                for talk, reply in zip(waiting.values(), answered.replies, strict=True):
                    talk.reply(reply)
            except Malformed:
                self.session.end()
                raise Stopped("error", GARBLED, None) from None
            if self.exam.public:
                for name, text in zip(waiting, answered.printed, strict=True):
                    self.printed[name] = (self.printed.get(name, "") + text)[: self.exam.setup.output_chars]

    def scoring(self, examiner: Examiner, lost: dict[str, CheckResult], apart: bool = False) -> Conversation[Verdict]:
        key: Hashable = None if lost or apart else examiner
        return Conversation(self.exam.memory, key, lambda: examiner.score(lost, apart))

    def score(self, examiners: list[Examiner]) -> None:
        """Together if nothing goes wrong. Otherwise one at a time, starting with the one that was running."""
        conversations = {examiner: self.scoring(examiner, {}) for examiner in examiners}
        running = None
        try:
            self.converse(conversations)
        except Stopped as stop:
            running = stop.position[1] if stop.position else None
        for examiner, talk in conversations.items():
            if talk.step.calls is None:
                self.verdicts[examiner] = talk.conclusion
        unfinished = [examiner for examiner in examiners if examiner not in self.verdicts]
        for examiner in sorted(unfinished, key=lambda examiner: self.exam.number(examiner) != running):
            self.verdicts[examiner] = self.score_alone(examiner)
        self.retry([examiner for examiner in examiners if self.answered_wrongly(examiner)])

    def answered_wrongly(self, examiner: Examiner) -> bool:
        failures = self.verdicts[examiner].failures
        return bool(failures) and not {"timeout", "memory"} & {c.status for c in self.verdicts[examiner].result.checks}

    def retry(self, wrong: list[Examiner]) -> None:
        """A second try, where sharing a process may be what failed an answer.

        One faulty answer can spoil later ones, say by changing a global, so they get a child before it. And objects
        that share state, such as the seed of `random`, can be right when their cases do not interleave.
        """
        if len(wrong) < 2 and not any(self.verdicts[examiner].stateful for examiner in wrong):
            return
        self.session.end()
        # One that passed its first check was spoilt in a later round, so by a question on either side.
        wrong.sort(key=lambda examiner: self.verdicts[examiner].result.checks[0].status == "passed")
        for examiner in reversed(wrong):
            first = self.verdicts[examiner]
            talk = self.scoring(examiner, {}, apart=first.stateful)
            self.printed.pop(examiner.question.name, None)
            with suppress(Stopped):
                self.session.watch.check_total()
                self.converse({examiner: talk})
                if (talk.conclusion.result.score or 0) > (first.result.score or 0):
                    self.verdicts[examiner] = talk.conclusion

    def score_alone(self, examiner: Examiner) -> Verdict:
        lost: dict[str, CheckResult] = {}
        while True:
            talk, first_in_child = self.scoring(examiner, lost), not (self.session.process and self.session.used)
            self.printed.pop(examiner.question.name, None)
            try:
                self.session.watch.check_total()
                self.converse({examiner: talk})
                return talk.conclusion
            except Stopped as stop:
                if not first_in_child and not isinstance(stop, OutOfTime):
                    continue  # an earlier question may be to blame
                failure = self.failure(examiner, talk, stop)
                if failure is None:
                    return Verdict(examiner.unanswered(stop.status, f"It {stop.what}."), {})
                check = failure.trial.check
                lost[check.name] = examiner.illustrated(examiner.blank(check, stop.status), failure)
                if check is examiner.checks[0]:  # the other checks would only wait for the same again
                    example = lost[check.name].counterexample
                    return Verdict(examiner.unanswered(stop.status, failure.message, counterexample=example), {})

    def failure(self, examiner: Examiner, talk: Conversation[Verdict], stop: Stopped) -> Failure | None:
        """The call that was running, if the child's position names one."""
        stage, _, call = stop.position or (0, 0, 0)
        if stage != CALL or isinstance(stop, OutOfTime) or not isinstance(examiner.question, Code):
            return None
        owners = talk.pending().owners
        return Failure(owners[call], stop.status, f"It {stop.what}.") if 0 <= call < len(owners) else None

    def explained(self, examiner: Examiner) -> QuestionResult:
        verdict = self.verdicts[examiner]
        result = verdict.result
        if verdict.failures and not self.exam.public and self.exam.settings.feedback == "counterexamples":
            talk = Conversation(self.exam.memory, verdict, lambda: examiner.explain(verdict))
            if self.try_converse(examiner, talk):
                result = talk.conclusion
        return replace(result, output=self.printed[result.name]) if self.printed.get(result.name) else result

    def earlier_was_right(self, examiner: Examiner, count: int) -> bool:
        for earlier in range(1, min(count, MAX_EARLIER) + 1):
            talk = self.scoring(examiner, {})
            if self.try_converse(examiner, talk, earlier) and talk.conclusion.result.score == examiner.question.points:
                return True
        return False

    def try_converse(self, examiner: Examiner, talk: Conversation[Any], earlier: int = 0) -> bool:
        """For what only improves feedback: it gets little time, and may fail."""
        with suppress(Stopped), self.session.watch.hurried(EXPLAIN_SECONDS):
            self.converse({examiner: talk}, earlier)
            return True
        return False


def absent(examiner: Examiner, absence: Absence) -> Verdict:
    example = Counterexample("", "", traceback=absence.traceback[:2000]) if absence.traceback else None
    result = examiner.unanswered(absence.status, absence.message[:1000], counterexample=example)
    if result.written is not None and absence.source:  # a slip in quoting does not keep a TA from reading it
        checks = (replace(result.checks[0], status="ungraded"),)
        result = replace(result, score=None, written=absence.source[:MAX_TEXT], checks=checks)
    return Verdict(result, {})
