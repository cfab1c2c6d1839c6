"""Takes one submission from its source to the result of each question."""

import logging
from contextlib import closing, suppress
from functools import cached_property

from msgspec.structs import replace

from grader.judge.dependencies import Dependencies
from grader.judge.earlier_states import try_earlier_states
from grader.judge.findings import SubmissionCode
from grader.judge.following import follow_through, replaceable_for
from grader.judge.interrupted import try_with_first_passes, try_without_interrupted
from grader.judge.loading import absent_result
from grader.judge.plan import GradingPlan
from grader.judge.rules import apply_rules
from grader.judge.scheduler import Scheduler, is_better
from grader.model.findings import Finding
from grader.model.result import QuestionResult
from grader.questions.base import QuestionCode, QuestionJudge, Verdict
from grader.sandbox.interface import Sandbox
from grader.sandbox.limits import LimitWatcher
from grader.sandbox.session import GuestSession
from grader.sandbox.stops import Stopped
from grader.submission.read import Submission
from grader.wire.messages import Loaded

log = logging.getLogger(__name__)
_ABOUT_VALUES = frozenset({"ArithmeticError", "LookupError", "TypeError", "ValueError"})


class SubmissionRun:
    """Runs only what the answers need, and then tries again after a whole run where that could matter."""

    def __init__(self, plan: GradingPlan, sandbox: Sandbox, submission: Submission) -> None:
        self.plan, self.submission = plan, submission
        self.watcher = LimitWatcher(plan.settings.limits, plan.own_seconds)
        self.session = GuestSession(sandbox, submission.sources, submission.files, self.watcher)
        self.loaded = Loaded()
        self.verdicts: dict[QuestionJudge, Verdict] = {}
        self.results: dict[QuestionJudge, QuestionResult] = {}
        self.improved: set[QuestionJudge] = set()  # by a second try, or by follow-through
        self.had_right_answer: set[QuestionJudge] = set()  # which a later definition replaced
        self.findings: list[Finding] = []

    def run(self) -> None:
        """Fills in the verdicts and the results."""
        with closing(self.session):
            try:
                self.loaded = self.session.load()
            except Stopped as stop:
                self.findings.append(problem := SubmissionCode.NOT_LOADED.found(how=stop.finding))
                self.results = {judge: judge.unanswered(stop.status, problem) for judge in self.plan.judges}
                return
            self.score_as_needed()
            if self.lost():
                self.look_for_right_earlier_answers()
                if not self.session.runs_everything or self.loaded.failures:  # an error ends its cell there
                    self.score_after_whole_run()
                try_without_interrupted(self)
                try_with_first_passes(self)
                try_earlier_states(self)
                follow_through(self)
            if self.plan.setup.rules:  # last, since no second try can mend a broken rule
                apply_rules(self)
        if self.had_right_answer:
            replaced = (judge.question.name for judge in self.lost() if judge in self.had_right_answer)
            self.findings += [SubmissionCode.EARLIER_WAS_RIGHT.found(name=name) for name in replaced]

    def lost(self) -> list[QuestionJudge]:
        """Returns the questions that have lost points."""
        graded = (judge for judge in self.plan.judges if self.results[judge].score is not None)
        return [judge for judge in graded if not self.results[judge].has_full_marks]

    def score_as_needed(self) -> None:
        """Gives every question its first verdict, from a child that ran only what the answers need."""
        scheduler, answered = Scheduler(self.plan, self.session, links=self), []
        for judge in self.plan.judges:
            if judge.broken:
                result = judge.unanswered("ungraded", QuestionCode.NOT_CHECKED.found())
                self.verdicts[judge] = Verdict(result, fault=QuestionCode.BROKEN.found(reason=judge.broken))
            elif absence := self.loaded.absent.get(judge.question.name):
                self.verdicts[judge] = Verdict(
                    absent_result(judge, absence, self.session.stopped, self.submission.prose)
                )
            else:
                answered.append(judge)
        scored, explained = scheduler.judged(answered)
        self.verdicts |= scored
        self.results = {judge: verdict.result for judge, verdict in self.verdicts.items()} | explained

    def look_for_right_earlier_answers(self) -> None:
        """Notes each lost question whose right answer a later definition replaced. No score changes."""
        scheduler = Scheduler(self.plan, self.session)
        for judge in self.lost():
            name = judge.question.name
            was_called = not judge.broken and name not in self.loaded.absent
            if was_called and scheduler.earlier_right(judge, self.loaded.replaced.get(name, 0)):
                self.had_right_answer.add(judge)

    def score_after_whole_run(self) -> None:
        """Tries again each lost question that a skipped statement could have changed. The better score counts."""
        if not (doubtful := [judge for judge in self.lost() if self.whole_run_could_change(judge)]):
            return
        log.info("Trying %s again, after a whole run", ", ".join(judge.question.name for judge in doubtful))
        with closing(self.session.another(whole=True)) as session, self.watcher.half_the_rest(), suppress(Stopped):
            loaded, scheduler = session.load(), Scheduler(self.plan, session, links=self)
            self.forget_mended_failures(loaded)
            again, explained = scheduler.judged(
                [judge for judge in doubtful if judge.question.name not in loaded.absent]
            )
            better = {judge: each for judge, each in again.items() if _replaces(each.result, self.results[judge])}
            self.improved = set(better)
            self.verdicts |= better
            # Of two tries that fail alike, the whole run shows the values that the student sees.
            alike = [judge for judge in again if _outcomes(explained[judge]) == _outcomes(self.results[judge])]
            self.results |= {judge: explained[judge] for judge in (*better, *alike)}

    def forget_mended_failures(self, again: Loaded) -> None:
        """Drops the failure of each statement that loads in a second try: it had only failed for lack of another."""
        failing = {failure.statement.number for failure in again.failures}
        real = [failure for failure in self.loaded.failures if failure.statement.number in failing]
        self.loaded = replace(self.loaded, failures=real)

    def whole_run_could_change(self, judge: QuestionJudge) -> bool:
        if judge.question.is_script:  # all of which is run in any case
            return False
        dependencies = self.dependencies
        if dependencies is None:
            return True
        name = judge.question.name
        if any(dependencies.error_could_change(name, each.statement.number) for each in self.loaded.failures):
            return True
        # An exception can come from anything that was left out, even the import of a library's submodule.
        if has_error(self.results[judge]) and not (
            _trips_on_values(self.verdicts[judge]) and self.is_self_contained(judge)
        ):
            return bool(dependencies.skipped)
        return dependencies.whole_run_could_change(name, judge.question.is_variable)

    def answers_used_by(self, judge: QuestionJudge) -> list[QuestionJudge]:
        """Returns the other questions whose answers one answer, or one of its checks, uses."""
        graph, asked = self.dependencies, judge.question.uses
        used = asked.union(*(graph.used_by(name) for name in (judge.question.name, *asked) if graph))
        # What may change a variable is a guess that often goes both ways, so it counts only from an earlier question.
        earlier = {other.question.name for other in self.plan.judges[: self.plan.judges.index(judge)]}
        if graph and judge.question.is_variable:
            used |= earlier & graph.may_use(judge.question.name, judge.question.name in self.plan.setup.figures)
        return [other for other in self.plan.judges if other.question.name in used and other is not judge]

    def excuses_for(self, judge: QuestionJudge) -> list[QuestionJudge]:
        return replaceable_for(self, judge)

    def is_self_contained(self, judge: QuestionJudge) -> bool:
        return self.dependencies is not None and self.dependencies.uses_only_fixed(judge.question.name)

    @cached_property
    def dependencies(self) -> Dependencies | None:
        """Returns the submission's graph, or None if it could not be made. A right submission never needs it."""
        with suppress(Stopped):
            self.watcher.check_total()
            return Dependencies(self.session.analyse(), {each.question: each.others for each in self.loaded.rivals})
        return None


def _replaces(second: QuestionResult, first: QuestionResult) -> bool:
    """Says whether the second try counts: it scores more, or shows that the first's error came from skipping."""
    return is_better(second, first) or (second.score == first.score and has_error(first) and not has_error(second))


def _outcomes(result: QuestionResult) -> list[tuple[str, float]]:
    return [(check.status, check.cost) for check in result.checks]


def _trips_on_values(verdict: Verdict) -> bool:
    """Says whether an answer raised only what its values can cause, and nothing that a missing name would."""
    errors = [each.raised for each in verdict.failures.values() if each.status == "error"]
    return bool(errors) and all(each and not _ABOUT_VALUES.isdisjoint(each.ancestry) for each in errors)


def has_error(result: QuestionResult) -> bool:
    return any(check.status == "error" for check in result.checks)
