"""Whether one trial passed, and if not, what to tell the student."""

import inspect
from dataclasses import dataclass

from grader.course.api import Code
from grader.inside.calls import Interrupted
from grader.inside.codec import Tree
from grader.judge import describe
from grader.judge.compare import difference, normal
from grader.judge.expectations import Mismatch, build
from grader.judge.proxy import Oversize, Trial, is_raised, is_value
from grader.model.result import Counterexample, Status

TOO_LARGE = "The result is too large, or contains itself."


@dataclass(frozen=True)
class Failure:
    trial: Trial
    status: Status
    message: str
    expected: str = ""
    traceback: str = ""

    def counterexample(self, question: Code) -> Counterexample:
        trial = self.trial
        code = describe.script(question.name, trial.calls, trial.replies, parameters(question))
        answered = trial.replies and len(trial.replies) == len(trial.calls)
        got = describe.reply_text(trial.replies[-1]) if answered else ""
        return Counterexample(code, got, self.expected, self.traceback)


def parameters(question: Code) -> list[str]:
    return list(inspect.signature(question.answer).parameters) if inspect.isfunction(question.answer) else []


def disagreement(question: Code, got: Tree, expected: Tree) -> str | None:
    if is_raised(expected):
        return None if is_raised(got) and expected[1][0] in got[1] else f"This should raise {expected[1][0]}."
    if not is_value(got) or not is_value(expected):
        return TOO_LARGE
    return difference(normal(build(got)), normal(build(expected)), question.rel, question.abs)


def first_failure(question: Code, trials: list[Trial], expected: list[Tree]) -> Failure | None:
    for index, trial in enumerate(trials):
        if trial.check.function:
            if trial.error:
                return _from_error(trial, trial.error)
        elif trial.replies[0] != expected[index]:  # the lock holds no NaN or handle, so equal trees agree
            got, wanted = trial.replies[0], expected[index]
            if message := disagreement(question, got, wanted):
                shown = wanted[1][0] if is_raised(wanted) else describe.reply_text(wanted)
                return _raised(trial, got, shown) if is_raised(got) else Failure(trial, "failed", message, shown)
    return None


def _raised(trial: Trial, reply: Tree, expected: str = "") -> Failure:
    if "NotImplementedError" in reply[1]:
        return Failure(trial, "missing", "Not finished: it raised NotImplementedError.", expected, reply[3][:2000])
    return Failure(trial, "error", f"It raised {describe.reply_text(reply)}", expected, reply[3][:2000])


def _from_error(trial: Trial, error: BaseException) -> Failure:
    if reply := vars(error).get("reply"):
        return _raised(trial, reply)
    if isinstance(error, Mismatch):
        return Failure(trial, "failed", str(error), error.wording or describe.reply_text(error.expected))
    if isinstance(error, AssertionError):
        return Failure(trial, "failed", str(error)[:500] or "This does not hold for your answer.")
    if isinstance(error, Oversize):
        return Failure(trial, "failed", TOO_LARGE)
    problem = "it took too long" if isinstance(error, Interrupted) else type(error).__name__
    return Failure(trial, "failed", f"What came back could not be checked ({problem}). Look at its type and size.")
