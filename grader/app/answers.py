"""Serves the pages on which one question is marked, answer by answer."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from flask import Blueprint, Response, abort, g, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.app.alike import Answer
from grader.app.conflicts import conflict_at
from grader.app.context import Shown, desk, entry_from_form, points_field, save, shown, student_of, text_field
from grader.app.definitions import definitions_in
from grader.app.listings import work_of
from grader.app.mark_form import mark_from_form, mark_to_show
from grader.app.paging import page_of
from grader.marking.entries import AnswerMark, Entry, Key, RubricItem, answer_digest
from grader.model.result import Result, graded_text
from grader.model.text import points

blueprint = Blueprint("answers", __name__, url_prefix="/question/<name>")
VISIT_SECONDS = 120  # for which "next unmarked" leaves an answer to the TA who opened it


class OfferedItem(NamedTuple):
    """A rubric item, as the marking page lists it."""

    id: str
    item: RubricItem
    uses: int
    shown: Shown


@blueprint.before_request
def _require_question() -> None:
    if (request.view_args or {})["name"] not in desk().worth:
        abort(404, "The assignment has no such question.")


@blueprint.get("/")
def overview(name: str) -> str:
    """Lists a question's answers, or those that have one rubric item."""
    answers, item = _queue(name), request.args.get("item")
    if item:
        holders = set(desk().holders(name).get(item, ()))
        answers = [each for each in answers if each.student in holders]
    return render_template(
        "question.html",
        name=name,
        page=page_of(answers),
        rubric=_rubric(name),
        chosen=item,
        left=any(map(desk().is_waiting, _queue(name))),
        score_of=_score,
    )


@blueprint.get("/next")
def next_unmarked(name: str) -> ResponseReturnValue:
    """Goes to the next answer that has no mark, leaving to the last any that another TA has open."""
    queue, after = _queue(name), desk().roll.students.get(request.args.get("after", ""))
    start = next((index + 1 for index, each in enumerate(queue) if each.student == after), 0)
    waiting = [each.student for each in queue[start:] + queue[:start] if desk().is_waiting(each)]
    if not waiting:
        return redirect(url_for(".overview", name=name))
    student = next((each for each in waiting if not _other_visitor(name, each)), waiting[0])
    return redirect(url_for(".answer", name=name, handle=desk().roll.handles[student]))


@blueprint.get("/answer/<handle>")
def answer(name: str, handle: str) -> str:
    """Shows one answer, beside its statement and the rubric."""
    student, queue = student_of(handle), _queue(name)
    verdict, key = desk().verdict(student), Key("mark", student, name)
    question = next((each for each in verdict.questions if each.name == name), None)
    if question is None:
        abort(404, "Nothing could be read of this student's work. Give an override on their page.")
    at = next((index for index, each in enumerate(queue) if each.student == student), None)
    version = next(reversed(desk().store.versions(key)), None)
    now = shown(key, answer_digest(verdict, question), question.score or 0, question.max_score)
    mark = mark_to_show(key, now.seen)
    visitor = _other_visitor(name, student)
    desk().visits[g.marker.browser] = (name, student, g.marker.name, time.monotonic())
    text = {} if question.excerpts or question.written is not None else graded_text(desk().result(student))
    return render_template(
        "answer.html",
        name=name,
        student=student,
        handle=handle,
        work=work_of(verdict, question, definitions_in(text, [name])),
        statement=desk().state.outline.statements.get(name),
        mark=mark,
        version=version if version and version.entry.value else None,
        shown=now,
        rubric=_rubric(name),
        conflicts=[found for each in (key, *_item_keys(name)) if (found := conflict_at(each))],
        visitor=visitor,
        at=at,
        before=queue[at - 1].student if at else None,
        after=queue[at + 1].student if at is not None and at + 1 < len(queue) else None,
        **_score_and_progress(name, student, queue),
    )


@blueprint.post("/answer/<handle>")
def mark_answer(name: str, handle: str) -> Response:
    """Saves a mark. If the answer was marked elsewhere meanwhile, both are kept, and the page shows the conflict."""
    student = student_of(handle)
    key = Key("mark", student, name)
    if not {each.id for each in _rubric(name)} >= set(request.form.getlist("item")):
        abort(409, "That item is no longer in the rubric. Take it off this answer, and reload the page.")
    entry = mark_from_form(key)
    now = Shown((save([entry]),), entry.seen)
    return jsonify(
        shown=msgspec.json.encode(now).decode(),
        has_hint=isinstance(entry.value, AnswerMark) and bool(entry.value.group),
        reload=conflict_at(key) is not None,
        **_score_and_progress(name, student, _queue(name)),
    )


@blueprint.post("/rubric")
def add_item(name: str) -> Response:
    """Adds an item to the rubric."""
    save([Entry(Key("item", name, desk().store.new_id()), _item_from_form(name))])
    return jsonify(message="Added to the rubric.")


@blueprint.post("/rubric/<item>")
def change_item(name: str, item: str) -> Response:
    """Changes or removes a rubric item, for every answer that has it."""
    key, value = Key("item", name, item), _item_from_form(name)
    if value.is_removed and desk().holders(name).get(item):
        abort(409, "Some answers have this item. Take it off them first.")
    save([entry_from_form(key, value)])
    return jsonify(message="Removed." if value.is_removed else "Changed, for every answer that has it.")


@blueprint.get("/answer/<handle>/plot/<int:index>.png")
def plot(name: str, handle: str, index: int) -> Response:
    """Sends one of an answer's plots. It is always sent as a PNG, whatever it holds."""
    student = student_of(handle)
    stored = desk().stored.whole(student)
    wanted = request.args.get("work") or desk().verdict(student).digests.submission
    verdicts: list[Result] = [stored, *(each.verdict for each in stored.attempts if each.verdict)] if stored else []
    questions = (each for verdict in verdicts if verdict.digests.submission == wanted for each in verdict.questions)
    images = next((each.images for each in questions if each.name == name), ())
    return Response(images[index], mimetype="image/png") if index < len(images) else abort(404)


def _queue(name: str) -> list[Answer]:
    return desk().answers(name, g.marker.section)


def _score_and_progress(name: str, student: str, queue: Sequence[Answer]) -> dict[str, object]:
    """Returns the answer's score and the question's progress, which the page updates after each save."""
    done = sum(not desk().is_waiting(each) for each in queue)
    return {"score": _score(student, name), "done": done, "total": len(queue)}


def _score(student: str, name: str) -> str:
    return points(desk().score(student, name)) or "\N{EN DASH}"


def _item_keys(name: str) -> list[Key]:
    return [Key("item", name, item) for item in sorted(desk().store.of("item", name))]


def _rubric(name: str) -> list[OfferedItem]:
    """Returns a question's items, oldest first, so that each keeps its number key."""
    holders, offered = desk().holders(name), []
    for key in _item_keys(name):
        item = desk().store.versions(key)[-1].entry.value
        if isinstance(item, RubricItem) and (not item.is_removed or key.subject in holders):
            offered.append(OfferedItem(key.subject, item, len(holders.get(key.subject, ())), shown(key)))
    return offered


def _item_from_form(name: str) -> RubricItem:
    text, amount = text_field("text"), points_field("points", -desk().worth[name], desk().worth[name])
    if not text or amount is None:
        abort(400, "An item needs both its points and its wording.")
    return RubricItem(text, amount, "remove" in request.form)


def _other_visitor(name: str, student: str) -> str:
    """Returns the name of another TA who has just opened this answer, or ""."""
    for browser, (question, whose, who, when) in desk().visits.items():
        if (question, whose) == (name, student) and browser != g.marker.browser:
            return who if time.monotonic() - when < VISIT_SECONDS else ""
    return ""
