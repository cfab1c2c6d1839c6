"""Serves the list of students, and each student's page."""

from collections import defaultdict

from flask import Blueprint, Response, abort, jsonify, render_template, request

from grader.app.conflicts import conflicts_of
from grader.app.context import desk, entry_from_form, save, shown, student_of, text_field
from grader.app.definitions import definitions_in
from grader.app.history import changes_of
from grader.app.listings import Listing, file_listing, work_of
from grader.app.paging import page_of
from grader.app.search import matching
from grader.marking.apply import graded_work
from grader.marking.entries import Entry, Key
from grader.marking.merge import table_value
from grader.model.explanations import remarks_by_ta
from grader.model.result import sum_so_far
from grader.model.totals import adjustments, headline
from grader.reports.feedback import page as feedback_page

blueprint = Blueprint("students", __name__)
COLUMNS = ("override", "bonus", "extension", "days_late", "comment")


@blueprint.get("/students")
def index() -> str:
    query, other_ids = request.args.get("q", ""), desk().decisions.record.other_ids
    hand_ins = (desk().hand_ins[student] for student in desk().roll.handles)
    known_as = {
        each.student: " ".join([each.student, each.name, each.login, *each.members, *other_ids.get(each.student, ())])
        for each in hand_ins
    }
    return render_template("students.html", query=query, page=page_of(matching(query, known_as)), headline=headline)


@blueprint.get("/students/<handle>")
def student(handle: str) -> str:
    """Shows one attempt of a student's, which by default is the one that counts, and all that was decided for them."""
    who = student_of(handle)
    result = desk().result(who)
    attempts = graded_work(result)
    counting = next((index for index, each in enumerate(result.attempts) if each.verdict is None), 0)
    at = min(max(request.args.get("attempt", counting + 1, type=int), 1), len(attempts)) - 1
    verdict, text = attempts[at].verdict, attempts[at].text
    definitions = definitions_in(text, [each.name for each in verdict.questions if not each.excerpts])
    files: dict[str, list[Listing]] = defaultdict(list)
    for label, code in text.items():
        files[label.partition(", cell ")[0]] += [file_listing(label, code)] if code.strip() else []
    return render_template(
        "student.html",
        so_far=headline,
        remarks=remarks_by_ta,
        student=who,
        handle=handle,
        result=result,
        headline=headline(result),
        adjustments=adjustments(result),
        attempts=list(zip(attempts, desk().hand_ins[who].attempts, strict=False)),
        at=at,
        counting=counting,
        verdict=verdict,
        scores={each.name: each.score for each in (result if at == counting else verdict).questions},
        works=[work_of(verdict, each, definitions) for each in verdict.questions],
        files=files,
        columns={column: _column(who, column, attempts[-1].verdict.digests.submission) for column in COLUMNS},
        conflicts=list(conflicts_of(who)),
        changes=changes_of(who),
    )


@blueprint.get("/students/<handle>/feedback")
def feedback(handle: str) -> Response:
    """Shows the page that the student would get if the marks were published now."""
    policy = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
    return Response(
        feedback_page(desk().result(student_of(handle))).encode(errors="backslashreplace"),
        headers=policy,
        mimetype="text/html",
    )


@blueprint.post("/students/<handle>")
def decide(handle: str) -> Response:
    """Saves the fields that the TA changed, each of which is read as the same column of marks.csv is."""
    who, entries = student_of(handle), []
    for column in COLUMNS:
        if (text := text_field(column)) != text_field(f"{column}-was"):
            if text:
                _parsed(column, text)
            entries.append(entry_from_form(Key("column", who, column), text or None, f"{column}-shown"))
    has = {name: text_field(name) or table_value(Key("column", who, name), desk().typed(who)) for name in COLUMNS}
    if has["override"] is not None and has["bonus"] is not None and _parsed("bonus", str(has["bonus"])):
        abort(400, "An override is the final score, so the bonus would not count. Keep one of them.")
    if entries:
        save(entries)
    return jsonify(message="Saved." if entries else "Nothing was changed.")


def _parsed(column: str, text: str) -> object:
    """Returns the value of a field, or refuses the request with the reason why it has none."""
    try:
        return desk().merger.parsers[column](text)
    except ValueError as error:
        abort(400, f"Under {column.replace('_', ' ')}, {error}.")


@blueprint.post("/students/<handle>/settle")
def settle(handle: str) -> Response:
    """Settles one thing that needs a look, or opens it again. It changes no score."""
    key = Key("settled", student_of(handle), request.form["key"])
    text = None if "reopen" in request.form else text_field("text")
    save([Entry(key, text and f"settled: {text}", desk().replacing(key))])
    return jsonify(message="Settled. Press U to undo." if text else "Opened again.")


def _column(who: str, column: str, latest_work: str) -> dict[str, object]:
    """Returns what the form shows of a column. An override is for the attempt that counts, others for the latest."""
    key, verdict = Key("column", who, column), desk().verdict(who)
    return {
        "text": next((each.entry.value for each in reversed(desk().store.versions(key))), None) or "",
        "in_table": desk().typed(who).comment or None if column == "comment" else table_value(key, desk().typed(who)),
        "shown": shown(key, verdict.digests.submission if column == "override" else latest_work, sum_so_far(verdict)),
    }
