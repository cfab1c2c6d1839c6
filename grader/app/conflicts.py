"""Shows the decisions on which TAs, or the app and marks.csv, disagree, and lets a TA choose."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec
from flask import Blueprint, Response, abort, jsonify, render_template, request
from msgspec.structs import replace

from grader.app.context import Shown, desk, entry_from_form, save, shown
from grader.app.paging import page_of
from grader.app.wording import value_words
from grader.marking.entries import Key, Version
from grader.marking.merge import table_value
from grader.marking.store import differing
from grader.model.text import points

blueprint = Blueprint("conflicts", __name__)


class Conflict(NamedTuple):
    """The values that compete for one key."""

    key: Key
    sides: list[tuple[Version, str]]  # each with its value in words
    in_table: str  # what marks.csv has, if that is one of them
    shown: Shown


def conflict_at(key: Key) -> Conflict | None:
    """Returns the conflict about a key, if there is one."""
    versions, typed, in_table = differing(desk().store.versions(key)), desk().typed(key.owner), ""
    with suppress(ValueError):  # an entry that cannot be used is listed as that
        if any(desk().merger.disagrees_with_table(each.entry, typed) for each in versions):
            value = table_value(key, typed)
            in_table = points(value) if isinstance(value, float) else str(value)
    if len(versions) < 2 and not in_table:
        return None
    return Conflict(key, [(each, value_words(each.entry)) for each in versions], in_table, shown(key))


def conflicts_of(student: str) -> Iterator[Conflict]:
    """Yields the conflicts about one student's marks."""
    if desk().row(student).conflicts:
        marks = [Key("mark", student, name) for name in desk().store.of("mark", student) if name in desk().worth]
        columns = [Key("column", student, name) for name in desk().store.of("column", student)]
        yield from filter(None, map(conflict_at, [*marks, *columns]))


def all_conflicts() -> list[Conflict]:
    """Returns every conflict, those about the rubric first."""
    items = (Key("item", name, item) for name in desk().worth for item in desk().store.of("item", name))
    return [
        *filter(None, map(conflict_at, items)),
        *(each for one in desk().roll.handles for each in conflicts_of(one)),
    ]


@blueprint.get("/conflicts")
def index() -> str:
    return render_template("conflicts.html", page=page_of(all_conflicts()))


@blueprint.post("/conflicts")
def choose() -> Response:
    """Keeps one side of a conflict. To keep that of marks.csv, it takes the app's entries back."""
    key, side = msgspec.json.decode(request.form["key"], type=Key), request.form["side"]
    entry, conflict = entry_from_form(key, None), conflict_at(key)
    if conflict is None or entry.replaces != conflict.shown.replaces:
        abort(409, "This has changed since the page was shown. Reload it.")
    if side != "table":
        kept = conflict.sides[int(side)][0].entry
        entry = replace(entry, value=kept.value, seen=replace(kept.seen, in_table=entry.seen.in_table))
    save([entry])
    return jsonify(message="The conflict is settled.")
