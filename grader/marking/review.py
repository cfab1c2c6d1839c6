"""Works out which of the things that a TA should look at are settled."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.course.layout import digest
from grader.marking.marks import Marks
from grader.marking.surprises import Surprise, flagged_by_grading, large_losses, surprise_of
from grader.model.findings import Finding
from grader.model.result import Marking, Result, ReviewItem


def items_to_review(
    verdict: Result, row: Marks, doubts: Sequence[Finding], about_attempts: Sequence[Finding]
) -> tuple[ReviewItem, ...]:
    """Returns all that a TA should look at for one student, with those items settled that the row's marks settle.

    Marks never settle the `doubts`, which are about the download and about the marks themselves.
    """
    work_digest = verdict.digests.submission
    surprises = (*map(surprise_of, about_attempts), *large_losses(verdict), *flagged_by_grading(verdict))
    return (
        *(_item_of(surprise_of(each), work_digest) for each in doubts),
        *(_item_of(each, work_digest, _is_settled_by_marks(each, row)) for each in surprises),
    )


def _item_of(surprise: Surprise, work_digest: str, is_settled: bool = False) -> ReviewItem:
    """Makes an item whose key changes when the work or the finding's data does."""
    record = surprise.record
    return ReviewItem(record.code, surprise.text, digest(record.code, record.data, work_digest)[:16], is_settled)


def _is_settled_by_marks(surprise: Surprise, row: Marks) -> bool:
    """Says whether the TA has scored all that a surprise concerns. Whoever did that has looked at the work."""
    return row.override is not None or bool(surprise.questions) and row.scores.keys() >= set(surprise.questions)


def checked_keys(
    row: Marks, items: Sequence[ReviewItem], before: Marking | None, shown: Marking | None
) -> tuple[str, ...]:
    """Returns the keys of the items that the row's `checked` settles: those that were shown when it was last edited."""
    if not row.checked:
        return ()
    if before and before.checked == row.checked:
        return before.checked_keys
    return tuple(item.key for item in (items if shown is None or shown.items is None else shown.items))


def conflict_items(row: Marks) -> tuple[ReviewItem, ...]:
    """Returns an item for each of a student's conflicts. Only choosing a side settles one."""
    return tuple(_item_of(surprise_of(each), "") for each in row.conflicts)


def with_checked(items: Sequence[ReviewItem], keys: Sequence[str]) -> tuple[ReviewItem, ...]:
    """Returns the items, with those settled whose keys are given."""
    return tuple(replace(item, is_settled=True) if item.key in keys else item for item in items)
