"""Turns a stored mark into the fields of an answer's page, and back. Saving them as they are changes no score."""

from flask import request
from msgspec.structs import replace

from grader.app.context import desk, entry_from_form, points_field, text_field
from grader.marking.entries import AnswerMark, Entry, Key, Seen, is_hint_outdated


def mark_to_show(key: Key, now: Seen) -> AnswerMark:
    """Returns an answer's mark, restated so that with the checks' score as it is `now`, it adds up to what counts."""
    entry = next((each.entry for each in reversed(desk().store.versions(key))), None)
    if entry is None or not isinstance(mark := entry.value, AnswerMark):
        return AnswerMark()
    if mark.group and is_hint_outdated(entry.seen, now):
        mark = AnswerMark(mark.items, mark.adjustment, mark.own_comment)
    score = desk().score(key.owner, key.subject)
    if (
        score is None
        or not mark.gives_score
        or (entry.seen.automatic, entry.seen.out_of or now.out_of) == (now.automatic, now.out_of)
    ):
        return mark
    if score != desk().merger.score(entry):  # the checks have overtaken it, so only its comment is left
        return replace(mark, items=(), adjustment=None)
    return replace(mark, adjustment=round(score - now.automatic - _item_points(key, mark.items), 6))


def mark_from_form(key: Key) -> Entry:
    """Returns the entry that the page's form asks for. A group's mark that only gains a comment stays the group's."""
    entry, most = entry_from_form(key, None), desk().worth[key.subject]
    items = tuple(sorted(set(request.form.getlist("item"))))
    so_far = entry.seen.automatic + _item_points(key, items)
    adjustment = points_field("adjustment", min(-most, round(-so_far, 6)), max(most, round(most - so_far, 6)))
    comment, was = text_field("comment"), mark_to_show(key, entry.seen)
    if was.group and (items, adjustment) == (was.items, was.adjustment):
        return replace(entry, value=replace(was, own_comment=comment))
    mark = AnswerMark(items, adjustment, comment)
    return replace(entry, value=None if mark == AnswerMark() else mark)


def _item_points(key: Key, items: tuple[str, ...]) -> float:
    return sum(line.points for line in desk().merger.lines(key.subject, AnswerMark(items)))
