"""Works out which of the things that a TA should look at are settled."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.course.layout import digest
from grader.marking.marks import Marks
from grader.marking.surprises import Surprise
from grader.model.result import Marking, ReviewItem


def item_of(surprise: Surprise, work_digest: str, is_settled: bool = False) -> ReviewItem:
    """Makes an item whose key changes when the work or the finding's data does."""
    record = surprise.record
    return ReviewItem(record.code, surprise.text, digest(record.code, record.data, work_digest)[:16], is_settled)


def is_settled_by_marks(surprise: Surprise, row: Marks) -> bool:
    """Says whether the TA has scored all that a surprise concerns. Whoever did that has looked at the work."""
    return row.override is not None or bool(surprise.questions) and row.scores.keys() >= set(surprise.questions)


def checked_keys(row: Marks, items: Sequence[ReviewItem], before: Marking | None) -> tuple[str, ...]:
    """Returns the keys of the items that the row's `checked` settles: those that were there when it was last edited."""
    if not row.checked:
        return ()
    if before and before.checked == row.checked:
        return before.checked_keys
    return tuple(item.key for item in (items if before is None or before.items is None else before.items))


def with_checked(items: Sequence[ReviewItem], keys: Sequence[str]) -> tuple[ReviewItem, ...]:
    """Returns the items, with those settled whose keys are given."""
    return tuple(replace(item, is_settled=True) if item.key in keys else item for item in items)
