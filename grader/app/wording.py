"""Words the store's entries, for the history and for conflicts."""

from flask import g

from grader.app.context import desk
from grader.marking.entries import Action, AnswerMark, Entry, Key, RubricItem
from grader.model.result import RubricLine
from grader.model.text import counted, signed


def value_words(entry: Entry, action: Action | None = None) -> str:
    """Says what an entry decides. A mark's rubric items are worded as they were at `action`, or else as they are."""
    value, (kind, _, subject) = entry.value, entry.key
    if isinstance(value, RubricItem):
        return f"{'removed ' * value.is_removed}{signed(value.points)} {value.text}"
    if isinstance(value, AnswerMark) and subject in desk().worth:
        lines = _lines_at(action, subject, value) if action else desk().merger.lines(subject, value)
        score, comment = desk().merger.score(entry, lines), value.whole_comment
        reasons = [f"{signed(line.points)} {line.text}" for line in lines]
        reasons += [f"adjusted by {signed(value.adjustment)}"] if value.adjustment and value.items else []
        words = "no mark" if score is None else counted(score, "point")
        return words + f" ({'; '.join(reasons)})" * bool(reasons) + f", \u201c{comment}\u201d" * bool(comment)
    if value is None:
        return {"settled": "open", "mark": "no mark", "marker": "nobody"}.get(kind, "empty")
    return value if isinstance(value, str) else "a mark"


def _lines_at(action: Action, question: str, mark: AnswerMark) -> list[RubricLine]:
    """Returns the wording and the points that a mark's rubric items had when an action was made."""
    if "item_history" not in g:  # read once for the whole page
        g.item_history = {}
        for when, each in sorted(desk().store.actions.items()):
            for entry in each.entries:
                if isinstance(item := entry.value, RubricItem):
                    g.item_history.setdefault(entry.key, []).append((when, RubricLine(item.text, item.points)))
    histories = filter(None, (g.item_history.get(Key("item", question, each)) for each in mark.items))
    return [next((line for when, line in reversed(each) if when <= action.id), each[0][1]) for each in histories]


def subject_words(entry: Entry) -> str:
    """Says what an entry is about, without naming its student."""
    kind, owner, subject = entry.key
    return {"item": f"Rubric of {owner}", "settled": "Needs a look", "marker": f"Marker of {subject}"}.get(
        kind, subject
    )
