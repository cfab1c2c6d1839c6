"""Worked examples and public checks as an exam, for the same judge that grades."""

import inspect
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import msgspec

from grader.course.api import Check, Code, Place, Question, Value
from grader.course.layout import PUBLIC_CHECKS
from grader.course.lock import Cases, LockedCheck, LockedQuestion
from grader.course.reference import import_files
from grader.disk import write_files
from grader.judge.exam import Exam
from grader.judge.expectations import build, expect, raises
from grader.judge.memory import Memory
from grader.judge.proxy import Student
from grader.judge.verdict import Examiner
from grader.student.public import Example, Public, PublicQuestion

_PLACE = Place(PUBLIC_CHECKS, 1)
_ONCE = LockedCheck(Cases([{}], [0], []), b"", {}, None)
_unpacked: list[tempfile.TemporaryDirectory[str]] = []  # checks may read data files at any time


def public_exam(public: Public, names: tuple[str, ...] = ()) -> Exam:
    setup = public.setup()
    support = _import(public, setup.support)
    checks = vars(support.pop(PUBLIC_CHECKS[:-3]))
    examiners = []
    for described in public.select(names):
        question = _question(described)
        if isinstance(question, Code):
            for name, function in checks.items():
                if name.startswith(f"{question.name}__"):
                    title = " ".join((inspect.getdoc(function) or name).split())
                    question.checks.append(Check(name, title, 1, function, None, 1, (), _PLACE))
            question.checks = question.checks or [Check("present", "Is there.", 1, _present, None, 1, (), _PLACE)]
        locked = {check.name: _ONCE for check in question.checks} if isinstance(question, Code) else {}
        examiners.append(Examiner(question, LockedQuestion(b"", locked), support, setup.reply_bytes))
    return Exam(public.settings, public.assignment, tuple(examiners), setup, public.support, Memory(), public=True)


def _import(public: Public, modules: tuple[str, ...]) -> dict[str, ModuleType]:
    _unpacked[:] = [tempfile.TemporaryDirectory(prefix="grader-")]
    folder = Path(_unpacked[0].name)
    write_files(folder, public.support | {PUBLIC_CHECKS: public.checks})
    return import_files({name: folder / f"{name}.py" for name in (*modules, PUBLIC_CHECKS[:-3])}, folder)


def _question(described: PublicQuestion) -> Question:
    question: Question
    if described.kind == "code":
        question = Code(points=1, answer=None, place=_PLACE, seconds=described.seconds)
        question.rel, question.abs = described.tolerance
        independent = all(example.expected or example.raises for example in described.examples)
        runs = [(example,) for example in described.examples] if independent else [described.examples]
        for number, run in enumerate(runs, 1):
            title = f"Worked example {number}." if len(runs) > 1 else "The worked example."
            function = _example_check(run, question)
            question.checks.append(Check(f"example_{number}", title, 1, function, None, 1, (), _PLACE))
    else:
        question = Value(points=1, answer=None, place=_PLACE, kind=described.kind, options=described.options)
    question.name, question.exercise = described.name, described.exercise
    return question


def _example_check(examples: tuple[Example, ...], question: Code) -> Callable[[Student], None]:
    def check(student: Student) -> None:
        perform = student._replay.perform
        for example in examples:
            if example.raises:
                with raises(example.raises):
                    perform("exec", example.source)
            elif example.expected:
                expected = build(msgspec.msgpack.decode(example.expected))
                expect(perform("eval", example.source), expected, rel=question.rel, abs=question.abs)
            else:
                perform("exec", example.source)

    return check


def _present(student: Student) -> None:
    student._replay.perform("value")
