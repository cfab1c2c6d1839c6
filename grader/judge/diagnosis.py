"""Looks at a finished run as a whole: what to fix first, and what a student or a TA should be told."""

import errno
from collections.abc import Iterator

from msgspec.structs import replace

from grader.checks.failures import Failure
from grader.checks.plots import PlotCode
from grader.guest.effects import FIGURES
from grader.judge.excerpts import StudentCode
from grader.judge.findings import AnswerCode, SubmissionCode
from grader.judge.loading import failure_finding, loading_notes
from grader.judge.run import SubmissionRun
from grader.model.findings import Finding
from grader.model.result import QuestionResult
from grader.questions.base import QuestionJudge, failed
from grader.wire.calls import Raised
from grader.wire.tree import Tree


class Diagnosis:
    """Traces the lost points of one run to their causes. It changes no score."""

    def __init__(self, run: SubmissionRun, is_confined: bool) -> None:
        self.run, self.is_confined, self.lost = run, is_confined, run.lost()
        self.traced = [judge for judge in self.lost if self.is_started(judge) and judge in run.verdicts]
        self.dependencies = run.dependencies if self.traced else None  # the analysis costs a process
        self.code = self.dependencies and StudentCode(run.submission.sources, self.dependencies, run.plan.support)
        self.causes = {judge: cause for judge in self.traced if (cause := self.cause_of(judge))}

    def is_started(self, judge: QuestionJudge) -> bool:
        absence = self.run.loaded.absent.get(judge.question.name)
        return absence is None or absence.failure is not None or judge in self.run.improved

    def failures_of(self, judge: QuestionJudge) -> dict[str, Failure]:
        return self.run.verdicts[judge].failures if judge in self.run.verdicts else {}

    def exceptions_of(self, judge: QuestionJudge) -> dict[str, Raised]:
        """Returns the exception that failed each check, by the check's name."""
        absence = self.run.loaded.absent.get(judge.question.name)
        if absence and absence.failure and isinstance(cause := absence.failure.cause, Raised):
            return {check.name: cause for check in self.run.results[judge].checks if check.status == "error"}
        return {name: failure.raised for name, failure in self.failures_of(judge).items() if failure.raised}

    def cause_of(self, judge: QuestionJudge) -> Finding | None:
        """Returns the failure of a statement that should have bound a name that the answer lacks."""
        if self.dependencies and any("NameError" in each.ancestry for each in self.exceptions_of(judge).values()):
            for failure in self.run.loaded.failures:
                if self.dependencies.depends_on(judge.question.name, failure.statement.number):
                    return failure_finding(failure, self.run.session.stopped)[1]
        return None

    def failure_behind_drawing(self) -> Finding | None:
        """Returns the first failure of a needed statement, if one that should have drawn something failed."""
        statements = self.dependencies.statements if self.dependencies else []
        drawing = {number for number, each in enumerate(statements) if FIGURES in each.changes}
        failures = [each for each in self.run.loaded.failures if each.is_needed]
        if any(each.statement.number in drawing for each in failures):
            return failure_finding(failures[0], self.run.session.stopped)[1]
        return None

    def result_of(self, judge: QuestionJudge) -> QuestionResult:
        """Returns a result with its code, and what to fix first: another answer, a statement or an import."""
        result = self.run.results[judge]
        if not self.dependencies or not self.code or judge not in self.traced:
            return result
        used = () if judge.needs_own_child else self.run.answers_used_by(judge)
        fix_first = tuple(other.question.name for other in self.lost if other in used)
        checks, exceptions = list(result.checks), self.exceptions_of(judge)
        for index, check in enumerate(checks):
            if (
                check.code == PlotCode.NO_PLOT.key
                and judge.question.is_variable
                and (cause := self.failure_behind_drawing())
            ):
                because = AnswerCode.BECAUSE.found(message="Nothing was drawn", statement=cause)
                checks[index] = failed(check, check.status, because, check.counterexample)
            if _is_uncallable(exceptions.get(check.name)) and (advice := self.code.hidden_builtin(result.name)):
                checks[index] = replace(check, hint=str(advice))
            if check.status in ("failed", "error") and (advice := self.code.replacing_import(result.name)):
                checks[index] = replace(check, hint=str(advice))
            if check.name not in exceptions or "NameError" not in exceptions[check.name].ancestry:
                continue
            if judge in self.causes:
                because = AnswerCode.BECAUSE.found(message=check.message.rstrip("."), statement=self.causes[judge])
                checks[index] = failed(check, check.status, because, check.counterexample)
            elif advice := self.code.missing_import(result.name, exceptions[check.name].message):
                checks[index] = replace(check, hint=str(advice))
        absence = self.run.loaded.absent.get(result.name)
        unloaded = absence.failure.statement.number if absence and absence.failure else None
        if result.name in self.run.plan.setup.suites:
            calls = [check.counterexample.code for check in checks if check.counterexample]
            excerpts = self.code.excerpts_called(result.name, calls)
        else:
            excerpts = result.excerpts or self.code.excerpts(result.name, self.run.plan.setup.questions, unloaded)
        return replace(result, fix_first=fix_first, checks=tuple(checks), excerpts=excerpts)

    def findings(self) -> Iterator[Finding]:
        """Yields the notes for the student and the reasons for a TA to look."""
        run = self.run
        right = {
            judge.question.name for judge in run.plan.judges if judge not in self.lost and judge not in run.improved
        }
        yield from loading_notes(run.loaded, run.session.stopped, right, bool(self.lost))
        yield from run.findings
        if not self.lost:
            return
        results = [run.results[judge] for judge in run.plan.judges]
        for result in results:
            if result.checks[0].code == AnswerCode.IN_PROSE.key:
                yield AnswerCode.IN_PROSE.found(name=result.name)
        yield from _unanswered_exercises(results)
        if len(self.causes) > 1:
            yield SubmissionCode.LOAD_FAILURE_SPREAD.found()
        unwritten = (result for result in results if result.written == "" and result.is_required)
        yield from (SubmissionCode.NO_TEXT.found(name=result.name) for result in unwritten)
        raised = [each for judge in self.lost for each in self.exceptions_of(judge).values()]
        raised += [failure.cause for failure in run.loaded.failures if isinstance(failure.cause, Raised)]
        if self.is_confined and any(map(_is_forbidden_call, raised)):
            yield SubmissionCode.FORBIDDEN_CALL.found()
        if run.watcher.is_out_of_time:
            yield SubmissionCode.RAN_OUT_OF_TIME.found()


def _is_uncallable(raised: Raised | None) -> bool:
    """Says whether an exception is the one that Python raises for a call of a number, a list or the like."""
    return raised is not None and "TypeError" in raised.ancestry and raised.message.endswith("is not callable")


def _is_forbidden_call(raised: Raised) -> bool:
    """Says whether an exception is the one with which the sandbox refuses a system call."""
    return "OSError" in raised.ancestry and raised.args[:1] == [Tree(errno.ENOSYS)]


def _unanswered_exercises(results: list[QuestionResult]) -> Iterator[Finding]:
    begun = {result.exercise for result in results if result.is_answered}
    required = dict.fromkeys(result.exercise for result in results if result.is_required)
    untouched = [name for name in required if name not in begun]
    if not begun:
        yield SubmissionCode.NOTHING_ANSWERED.found()
    elif untouched:
        yield SubmissionCode.EXERCISES_UNANSWERED.found(exercises=", ".join(untouched))
