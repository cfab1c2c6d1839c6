"""Gives a page what it works with: the open folder, the TA who is asking, and what their form says."""

import math
from collections.abc import Iterable
from typing import NamedTuple, cast
from urllib.parse import unquote

import msgspec
from flask import abort, current_app, g, request

from grader.app.desk import Desk
from grader.marking.entries import Entry, Key, Seen, Value
from grader.marking.merge import table_value

MAX_TEXT = 10_000  # characters of one field


class Marker(NamedTuple):
    """The TA who made a request, and their preferences. Their browser's cookies hold all this."""

    name: str
    browser: str
    section: str
    shows_names: bool


class Shown(msgspec.Struct, frozen=True):
    """Says what a form showed for one key. It comes back with the form, so a stale page overwrites nothing."""

    replaces: tuple[str, ...]
    seen: Seen


def desk() -> Desk:
    """Returns the open output folder, as it was when this request began."""
    return cast(Desk, current_app.config["DESK"])


def marker() -> Marker:
    """Returns the TA who made this request."""
    cookies = {name: unquote(text) for name, text in request.cookies.items()}
    section = cookies.get("grader-section", "")
    return Marker(
        cookies.get("grader-name") or current_app.config["USER"],
        g.browser,
        section if section and section in desk().sections else "",
        cookies.get("grader-names") == "shown",
    )


def student_of(handle: str) -> str:
    """Returns the student that a link names, or ends the request."""
    return desk().roll.students.get(handle) or abort(404, "That student's work is no longer in this folder.")


def full_name(student: str) -> str:
    """Returns a student's name, or else their id."""
    return (desk().hand_ins[student].name if student in desk().hand_ins else "") or student


def alias(student: str) -> str:
    """Returns what to call a student beside their answer, which hides who they are unless the TA asks."""
    return full_name(student) if g.marker.shows_names else f"Student {desk().roll.handles[student][:5].upper()}"


def shown(key: Key, work: str = "", automatic: float = 0, out_of: float | None = None) -> Shown:
    """Returns what a form shows for a key now."""
    in_table = table_value(key, desk().typed(key.owner))
    return Shown(desk().replacing(key), Seen(work, automatic, "" if in_table is None else str(in_table), out_of))


def entry_from_form(key: Key, value: Value, field: str = "shown") -> Entry:
    """Returns an entry that replaces only what the form showed."""
    was = msgspec.json.decode(request.form[field], type=Shown)
    return Entry(key, value, was.replaces, was.seen)


def save(entries: Iterable[Entry], undoes: str = "") -> str:
    """Saves entries as one action by this TA, and returns its id."""
    action = desk().store.save(entries, g.marker.name, g.marker.browser, undoes)
    desk().refresh()
    return action.id


def text_field(name: str) -> str:
    """Returns a field of the form, or ends the request if it is too long."""
    text = request.form.get(name, "").replace("\r\n", "\n").strip()
    return text if len(text) <= MAX_TEXT else abort(400, f"Keep the {name} under {MAX_TEXT:,} characters.")


def points_field(name: str, least: float, most: float) -> float | None:
    """Returns the number in a field of the form, or None if it is empty. A wrong one ends the request."""
    if not (text := text_field(name)):
        return None
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    return (
        number if least <= number <= most else abort(400, f"Write the {name} as a number from {least:g} to {most:g}.")
    )
