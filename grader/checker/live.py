"""Runs a notebook's check cells: the public checks, on the definitions that are live in the kernel.

The kernel's history of cells goes through the same analysis as a submission, and its answers to the same judges.
"""

import sys
import time
import traceback
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import TracebackType
from typing import Any

from msgspec.structs import replace

from grader.checker.check import check_script
from grader.checker.handout import read_public
from grader.checker.plan import public_plan
from grader.checker.status import CheckerCode, status_text
from grader.checks.dialogue import hold_here
from grader.disk import write_files
from grader.guest.calls import Interrupted
from grader.guest.deadline import stopped_after
from grader.guest.graph import FileGraph
from grader.guest.program import MAX_FRAMES, Program
from grader.guest.recovery import UNPARSABLE
from grader.guest.stubs import Stubs
from grader.judge.findings import AnswerCode
from grader.judge.grade import blank_result
from grader.model.errors import UsageError
from grader.model.result import Digests, QuestionResult
from grader.model.source import Block, Source
from grader.questions.base import QuestionJudge

_NOTEBOOK = "notebook.ipynb"


class Checker:
    """The notebook's `grader_check`. `path` is the handout's description, and `scope` the kernel's variables."""

    def __init__(self, path: str, scope: dict[str, Any]) -> None:
        self.public, self.scope = read_public(Path(path)), scope
        self.stubs = Stubs(self.public.stubs.values())
        # An uploaded notebook comes without the support files.
        write_files(Path(), {name: data for name, data in self.public.support.items() if not Path(name).exists()})
        for name in self.public.support:  # the plan's copies must be the ones that the student imports
            sys.modules.pop(name[:-3] if name.endswith(".py") else "", None)
        self.plan = public_plan(self.public)

    def __call__(self, *names: str) -> None:
        """Prints how the questions or exercises with these names do, or all of them."""
        try:
            chosen = {question.name for question in self.public.select(names)}
        except UsageError as error:
            print(error)
            return
        cells = [Block(f"cell {number}", text) for number, text in enumerate(self.scope.get("In", ()))]
        program = Program([Source(_NOTEBOOK, cells, True)], self.public.settings.libraries)
        history = FileGraph(program.files[_NOTEBOOK], program)
        questions = tuple(self.result(judge, history) for judge in self.plan.judges if judge.question.name in chosen)
        if chosen & self.public.rules.keys():
            from grader.checker.live_rules import under_rules

            questions = under_rules(questions, program.sources, self.plan.setup)
        print(status_text(replace(blank_result(self.plan, "", Digests()), questions=questions)))

    def result(self, judge: QuestionJudge, history: FileGraph) -> QuestionResult:
        """Returns how one answer does on its public checks. `history` holds the cells that have run."""
        name = judge.question.name
        if judge.question.is_script:
            written = check_script(self.public, name).questions
            return written[0] if written else judge.unanswered("missing", CheckerCode.NOT_RUN.found(name=f"{name}.py"))
        if judge.question.target:
            return self.suite_result(judge)
        if name not in self.scope:
            return judge.unanswered("missing", CheckerCode.NOT_RUN.found(name=name))
        answer = self.scope[name]
        if self.stubs.is_placeholder(answer) or self.is_untouched(name, history):
            return judge.unanswered("missing", AnswerCode.NOT_STARTED.found())
        if library := self.forbidden_library(name, history):
            return judge.unanswered(
                "error", CheckerCode.FORBIDDEN_IMPORT.found(reason=history.program.refusal(library))
            )
        seconds = judge.question.seconds or self.public.settings.limits.call_seconds
        try:
            with stopped_after(seconds, time.monotonic):
                dialogue = judge.score()
                return hold_here(
                    dialogue, answer, judge.modules, judge.byte_budget, self.locate, self.scope.copy, True
                ).result
        except Interrupted:
            return judge.unanswered("timeout", CheckerCode.ENDLESS.found(seconds=seconds))
        except MemoryError:
            return judge.unanswered("memory", CheckerCode.NO_MEMORY.found())

    def suite_result(self, judge: QuestionJudge) -> QuestionResult:
        from grader.checker.live_suites import suite_result

        seconds = judge.question.seconds or self.public.settings.limits.question_seconds
        try:
            with stopped_after(seconds, time.monotonic):
                return suite_result(judge, self.scope, self.stubs, self.locate)
        except Interrupted:
            return judge.unanswered("timeout", CheckerCode.ENDLESS.found(seconds=seconds))

    def is_untouched(self, name: str, history: FileGraph) -> bool:
        """Says whether the last statement to bind or change an answer is the handout's own."""
        if self.stubs.calls_own_work(name, self.scope):
            return False
        for usage in reversed(history.usages):
            if name in usage.binds or name in history.run(usage).may_change:
                with suppress(*UNPARSABLE):  # then the cell did not run
                    return self.stubs.has_statement(usage.statement.compile())
        return False

    def forbidden_library(self, name: str, history: FileGraph) -> str:
        """Returns a library that an answer uses as it stands, and that the course does not permit; or ""."""
        for statement in history.latest_definitions(name):
            for each in statement.imports:
                if not (history.program.is_library(each.top) or each.top == "IPython" or self.is_own_file(each.top)):
                    return each.top
        return ""

    def is_own_file(self, module: str) -> bool:
        if module == "__main__":  # the notebook itself
            return True
        with suppress(ImportError, ValueError):
            spec = find_spec(module)
            return spec is not None and "-packages" not in str(spec)
        return False

    def locate(self, trace: TracebackType | None) -> str:
        """Returns the notebook's own lines of a traceback."""
        own = [(frame, line) for frame, line in traceback.walk_tb(trace) if frame.f_globals is self.scope]
        frames = traceback.StackSummary.extract(own[-MAX_FRAMES:])
        return "\n".join(f"line {frame.lineno}, in {frame.name}\n    {frame.line}" for frame in frames)
