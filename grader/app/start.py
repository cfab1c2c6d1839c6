"""Serves the start page, which says what is left to do, and takes a TA's preferences."""

from typing import NamedTuple
from urllib.parse import quote

from flask import Blueprint, Response, g, jsonify, render_template, request

from grader.app.conflicts import all_conflicts
from grader.app.context import desk, save, text_field
from grader.app.groups import all_groups
from grader.app.paging import page_of
from grader.marking.entries import Entry, Key

blueprint = Blueprint("start", __name__)
YEAR = 365 * 86_400  # seconds
ITEMS_A_PAGE = 25


class Progress(NamedTuple):
    """How far the marking of one question, or of one section, has come."""

    name: str
    done: int  # marked; for a question that the checks score, answers with full marks
    total: int
    markers: list[str]


@blueprint.get("/")
def index() -> str:
    section, written = g.marker.section, desk().state.outline.written
    students = [each for each in desk().roll.handles if section in ("", desk().hand_ins[each].section)]
    flagged = [each for each in students if desk().attention(each)]
    by_hand = [_progress("question", name, [name], section) for name in written]
    unfinished = [each for each in by_hand if each.done < each.total]
    first = min(unfinished, key=lambda each: (g.marker.name not in each.markers, bool(each.markers)), default=None)
    return render_template(
        "start.html",
        first=first and first.name,
        students=students,
        by_hand=by_hand,
        checked=[_pass_rate(name, section) for name in desk().worth if name not in written],
        sections=[_progress("section", name, list(written), name) for name in desk().sections] if written else [],
        page=page_of(flagged, ITEMS_A_PAGE),
        conflicts=len(all_conflicts()),
        groups=all_groups(),
        unpublished=desk().unpublished,
    )


@blueprint.post("/take")
def take() -> Response:
    """Says that this TA will mark a question or a section, or no longer will."""
    key = Key("marker", "section" if request.form["kind"] == "section" else "question", request.form["name"])
    save([Entry(key, None if g.marker.name in _markers(key) else g.marker.name, desk().replacing(key))])
    return jsonify({})


@blueprint.post("/preferences")
def preferences() -> Response:
    """Keeps the TA's name, their section and whether they see names, in their own browser."""
    response = jsonify({})
    for field in request.form.keys() & {"name", "section", "names"}:
        lasts = YEAR if field == "name" else None  # names are hidden again when the browser is next opened
        response.set_cookie(f"grader-{field}", quote(text_field(field)[:100]), lasts, httponly=True, samesite="Lax")
    return response


def _progress(kind: str, name: str, questions: list[str], section: str) -> Progress:
    answers = [each for question in questions for each in desk().answers(question, section)]
    done = sum(not desk().is_waiting(each) for each in answers)
    return Progress(name, done, len(answers), _markers(Key("marker", kind, name)))


def _pass_rate(name: str, section: str) -> Progress:
    answers = desk().answers(name, section)
    return Progress(name, sum(each.question.has_full_marks for each in answers), len(answers), [])


def _markers(key: Key) -> list[str]:
    return sorted({str(each.entry.value) for each in desk().store.versions(key) if each.entry.value})
