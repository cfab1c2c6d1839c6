"""Shows who changed what and when, and undoes a TA's last action."""

from collections.abc import Iterator
from typing import NamedTuple

from flask import Blueprint, Response, abort, g, jsonify, render_template, url_for
from msgspec.structs import replace

from grader.app.context import desk, save
from grader.app.paging import page_of
from grader.app.wording import subject_words, value_words
from grader.marking.entries import Action, AnswerMark, Entry, Key, RubricItem

blueprint = Blueprint("history", __name__)


class Change(NamedTuple):
    """One line of the history."""

    action: Action
    student: str  # empty unless it is about one student of the class
    subject: str
    words: str


def changes_of(student: str) -> list[Change]:
    """Returns all that was done to one student's marks, newest first. A change to a rubric item of theirs counts."""
    marks = [each.entry for versions in desk().store.of("mark", student).values() for each in versions]
    items = {item for entry in marks if isinstance(entry.value, AnswerMark) for item in entry.value.items}
    changes = [
        Change(action, "", subject_words(entry), _words(entry, action))
        for action in desk().store.actions.values()
        for entry in action.entries
        if (entry.key.owner == student and entry.key.kind not in ("item", "marker"))
        or (entry.key.subject in items and entry.replaces)
    ]
    return sorted(changes, key=lambda change: change.action.id, reverse=True)


@blueprint.get("/history")
def index() -> str:
    page = page_of(sorted(desk().store.actions, reverse=True))
    changes = [_summed_up(desk().store.actions[str(each)]) for each in page.rows]
    return render_template("history.html", page=page, changes=changes)


@blueprint.post("/undo")
def undo() -> Response:
    """Undoes the last action that was made in this browser and is not yet undone, and goes to where it was made."""
    own = [each for each in desk().store.actions.values() if each.browser == g.marker.browser]
    undone = {each.undoes for each in own}
    last = max((each for each in own if not each.undoes and each.id not in undone), key=lambda a: a.id, default=None)
    if last is None:
        abort(409, "There is nothing to undo.")
    entries = [restored for entry in last.entries for restored in _restored(entry)]
    if any(map(_removes_item_in_use, entries)):
        save([], undoes=last.id)
        return jsonify(message="Not undone: some answers have that rubric item.")
    save(entries, undoes=last.id)
    if not entries:
        return jsonify(message="Not undone: someone has changed that since.")
    where = url_of(last.entries[0].key) if len(last.entries) == 1 else None
    return jsonify(message=f"Undone: {_summed_up(last).subject}, {_summed_up(last).words}", next=where)


def url_of(key: Key) -> str | None:
    """Returns the address of the page on which a student's mark or column is changed, or None for any other key."""
    handle = desk().roll.handles.get(key.owner)
    if handle and key.kind == "mark" and key.subject in desk().worth:
        return url_for("answers.answer", name=key.subject, handle=handle)
    return url_for("students.student", handle=handle) if handle and key.kind == "column" else None


def _restored(entry: Entry) -> Iterator[Entry]:
    """Yields the entries that bring back what an entry replaced, unless its key has been changed again since."""
    store, key = desk().store, entry.key
    versions = [each for each in store.versions(key) if each.entry.value == entry.value]
    if not versions:
        return
    replaces = tuple(each.action.id for each in versions)
    actions = (store.actions[each] for each in entry.replaces if each in store.actions)
    earlier = [old for action in actions for old in action.entries if old.key == key]
    nothing = replace(entry.value, is_removed=True) if isinstance(entry.value, RubricItem) else None
    yield from (replace(old, replaces=replaces) for old in earlier or [Entry(key, nothing)])


def _removes_item_in_use(entry: Entry) -> bool:
    is_removal = isinstance(entry.value, RubricItem) and entry.value.is_removed
    return is_removal and entry.key.subject in desk().holders(entry.key.owner)


def _words(entry: Entry, action: Action) -> str:
    """Says what an entry decided at the time and, for an undo, what it took back."""
    words, undone = value_words(entry, action), desk().store.actions.get(action.undoes)
    was = undone and next((each for each in undone.entries if each.key == entry.key), None)
    return f"back to {words}, from {value_words(was, undone)}" if was else words


def _summed_up(action: Action) -> Change:
    if not action.entries:
        return Change(action, "", "Undo", "nothing changed")
    first, owners = action.entries[0], {entry.key.owner for entry in action.entries}
    if len(owners) > 1:
        return Change(action, "", subject_words(first), f"{_words(first, action)}, for {len(owners)} students")
    is_student = first.key.kind not in ("item", "marker") and first.key.owner in desk().roll.handles
    subject = ", ".join(map(subject_words, action.entries))
    words = ", ".join(_words(entry, action) for entry in action.entries)
    return Change(action, first.key.owner if is_student else "", subject, words)
