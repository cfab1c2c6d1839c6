"""Running the public checks on a student's files."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.layout import Assignment
from grader.model.result import Digests, Result
from grader.sandbox.choose import Mode, Opening
from grader.sandbox.plain import PlainSandbox
from grader.student.public import PACKED, Public
from grader.submission.entry import Entry, Part
from grader.submission.files import Gathered, gather
from grader.submission.read import read_submission

if TYPE_CHECKING:
    from grader.course.reference import Reference


def own_work(path: Path, public: Public) -> Gathered:
    """A zip that `submit` left in the folder is an old copy, not an answer."""
    paths = [inner for inner in sorted(path.iterdir()) if inner.name != PACKED] if path.is_dir() else [path]
    return gather(Entry(path.resolve().stem, tuple(Part(p.name, str(p)) for p in paths)), public.settings.limits)


def check_own_work(public: Public, work: Gathered, names: tuple[str, ...] = ()) -> Result:
    """Unconfined, so that it works on every system."""
    setup, settings = public.setup(), public.settings
    public.select(names)
    submission = read_submission(work, setup.questions, public.support, settings.limits)
    with closing(PlainSandbox()) as sandbox:
        sandbox.configure(setup)
        sandbox.start_early(submission.imports(settings.libraries))
        from grader.judge.grade import blank_result, grade_submission
        from grader.student.exam import public_exam

        exam = public_exam(public, names)
        return grade_submission(exam, sandbox, submission, blank_result(exam, work.student, Digests()))


def public_result(
    assignment: Assignment,
    entry: Entry | Gathered,
    sandbox: Mode,
    secrets: tuple[Path, ...],
    reference: "Reference | None" = None,
) -> Result:
    """The public checks on someone else's work, confined as in grading."""
    with closing(Opening(assignment, secrets, sandbox)) as opening:
        from grader.handout.describe import describe
        from grader.judge.grade import grade
        from grader.student.exam import public_exam

        exam = public_exam(describe(assignment, reference))
        return grade(exam, opening.finish(exam.setup), entry, Digests())
