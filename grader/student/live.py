"""A notebook's check cells: the public checks on the definitions that are live in the kernel."""

import ctypes
import dis
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType, ModuleType, TracebackType
from typing import Any

from msgspec.structs import replace

from grader.disk import write_files
from grader.inside.calls import Interrupted, example_names
from grader.inside.imports import import_names, refusal
from grader.inside.protocol import NOT_STARTED
from grader.inside.statements import Statement, nested
from grader.inside.stubs import Stubs
from grader.judge.grade import blank_result
from grader.judge.rounds import converse_here, local_caller
from grader.judge.verdict import Examiner
from grader.model.errors import UsageError
from grader.model.result import Digests, QuestionResult
from grader.student.exam import public_exam
from grader.student.public import read_public
from grader.student.status import status_text


class Checker:
    def __init__(self, path: str, scope: dict[str, Any]) -> None:
        self.public, self.scope = read_public(Path(path)), scope
        self.stubs = Stubs(self.public.stubs.values())
        # An uploaded notebook comes without the support files.
        write_files(Path(), {name: data for name, data in self.public.support.items() if not Path(name).exists()})
        for name in self.public.setup().support:  # the exam's copies must be the ones that the student imports
            sys.modules.pop(name, None)
        self.exam = public_exam(self.public)

    def __call__(self, *names: str) -> None:
        try:
            chosen = {question.name for question in self.public.select(names)}
        except UsageError as error:
            print(error)
            return
        questions = tuple(self.result(examiner) for examiner in self.exam.examiners if examiner.question.name in chosen)
        print(status_text(replace(blank_result(self.exam, "", Digests()), questions=questions)))

    def result(self, examiner: Examiner) -> QuestionResult:
        name, settings = examiner.question.name, self.public.settings
        if name not in self.scope:
            return examiner.unanswered("missing", f"`{name}` is not defined. Run its cell first.")
        answer = self.scope[name]
        assignment = Statement("", 1, f"{name} = {answer!r}" if type(answer) in (int, float, str, list) else "")
        if answer in self.stubs or (assignment.compiles(0) and self.stubs.has(assignment)):
            return examiner.unanswered("missing", NOT_STARTED)
        permitted = {name for library in settings.libraries for name in import_names(library)} | sys.stdlib_module_names
        for library in sorted(set(_libraries(answer, self.scope, set())) - permitted - set(examiner.support)):
            if "-packages" in (getattr(sys.modules.get(library), "__file__", "-packages") or ""):
                return examiner.unanswered("error", refusal(library, settings.libraries))
        caller = local_caller(answer, examiner.support, self.locate)
        caller.names = lambda: self.scope | example_names(examiner.support)
        seconds = examiner.question.seconds or settings.limits.call_seconds
        try:
            with _stopped_after(seconds):
                return converse_here(examiner.score({}), caller, examiner.room).result
        except Interrupted:
            return examiner.unanswered("timeout", f"It was stopped after {seconds:g} s. Is there an endless loop?")
        except MemoryError:
            return examiner.unanswered("memory", "It ran out of memory.")

    def locate(self, trace: TracebackType | None) -> str:
        own = [(frame, line) for frame, line in traceback.walk_tb(trace) if frame.f_globals is self.scope]
        return "\n".join(
            f"line {f.lineno}, in {f.name}\n    {f.line}" for f in traceback.StackSummary.extract(own[-6:])
        )


def _libraries(value: Any, scope: dict[str, Any], seen: set[int]) -> Iterator[str]:
    """The top-level packages that a live definition uses, through the notebook's other definitions."""
    if id(value) in seen:
        return
    seen.add(id(value))
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    if isinstance(home, str) and home != scope["__name__"]:
        yield home.partition(".")[0]
    elif isinstance(value, type):
        for member in vars(value).values():
            yield from _libraries(member, scope, seen)
    elif isinstance(value, FunctionType):
        for step in (step for code in nested(value.__code__) for step in dis.get_instructions(code)):
            if step.opname == "IMPORT_NAME":
                yield step.argval.partition(".")[0]
            elif step.opname == "LOAD_GLOBAL" and step.argval in scope and step.argval != "display":
                yield from _libraries(scope[step.argval], scope, seen)


@contextmanager
def _stopped_after(seconds: float) -> Iterator[None]:
    """Windows has no timer signal, so a thread raises the exception. It repeats, in case the loop catches it."""
    done, target = threading.Event(), ctypes.c_ulong(threading.get_ident())

    def interrupt() -> None:
        wait = seconds
        while not done.wait(wait):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(Interrupted))
            wait = 0.2

    threading.Thread(target=interrupt, daemon=True).start()
    try:
        yield
    finally:
        done.set()
