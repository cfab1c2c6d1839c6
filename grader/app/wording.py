"""Words the store's entries, for the history and for conflicts."""

from grader.app.context import desk
from grader.marking.entries import AnswerMark, Entry, RubricItem
from grader.model.text import counted, signed


def value_words(entry: Entry) -> str:
    """Says what an entry decides. A mark is worded with the points that its rubric items have now."""
    value, (kind, _, subject) = entry.value, entry.key
    if isinstance(value, RubricItem):
        return f"{'removed ' * value.is_removed}{signed(value.points)} {value.text}"
    if isinstance(value, AnswerMark) and subject in desk().worth:
        score = desk().merger.score(entry)
        reasons = [f"{signed(line.points)} {line.text}" for line in desk().merger.lines(subject, value)]
        reasons += [f"adjusted by {signed(value.adjustment)}"] if value.adjustment and value.items else []
        words = "no mark" if score is None else counted(score, "point")
        return (
            words + f" ({'; '.join(reasons)})" * bool(reasons) + f", \u201c{value.comment}\u201d" * bool(value.comment)
        )
    if value is None:
        return "opened again" if kind == "settled" else "cleared"
    return value if isinstance(value, str) else "a mark"


def subject_words(entry: Entry) -> str:
    """Says what an entry is about, without naming its student."""
    kind, owner, subject = entry.key
    return {"item": f"Rubric of {owner}", "settled": "Needs a look", "marker": f"Marker of {subject}"}.get(
        kind, subject
    )
