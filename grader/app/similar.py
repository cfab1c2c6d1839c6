"""Shows the pairs that `grader similar` lists, and two students' work side by side."""

from collections.abc import Iterator
from typing import NamedTuple

from flask import Blueprint, Response, abort, jsonify, render_template, url_for
from markupsafe import Markup

from grader.app.context import desk, student_of
from grader.app.listings import coloured
from grader.app.paging import page_of
from grader.model.result import graded_text
from grader.model.text import counted, printable
from grader.similarity.comparison import Pair, Passage, SharedText, read_comparison
from grader.similarity.run import compare_class
from grader.similarity.wording import CAUTION, cautions, reasons
from grader.similarity.work import phrases

blueprint = Blueprint("similar", __name__)
_CONTEXT = 2  # the lines shown on each side of a shared one
_MOST_PASSAGES = 60
_MOST_LINES = 2000  # of one student's whole work; their own page has the rest


class Line(NamedTuple):
    """One line of a listing. A gap has the number 0."""

    number: int
    html: Markup
    holders: int  # how many students have it, or 0 if the pair does not share it


class Excerpt(NamedTuple):
    """Some of one student's code."""

    block: str
    function: str
    lines: list[Line]


@blueprint.get("/similar")
def index() -> str:
    comparison = read_comparison(desk().root)
    if comparison is None:
        return render_template("similar.html", comparison=None, caution=CAUTION)
    now = {student: result.digests.submission for student, result in desk().stored.by_student.items()}
    return render_template(
        "similar.html",
        comparison=comparison,
        page=page_of(_current(comparison.pairs)),
        is_stale=now != comparison.digests,
        cautions=cautions(comparison),
        caution=CAUTION,
        reasons=reasons,
        pair_url=_url,
    )


@blueprint.post("/similar")
def compare() -> Response:
    """Does what `grader similar` does."""
    with desk().unlocked():
        comparison = compare_class(desk().root)
    return jsonify(message=f"Compared {counted(comparison.compared, 'submission')}.")


@blueprint.get("/similar/<one>/<other>")
def pair(one: str, other: str) -> str:
    students, comparison = (student_of(one), student_of(other)), read_comparison(desk().root)
    pairs = _current(comparison.pairs if comparison else [])
    at = next((at for at, each in enumerate(pairs) if each.students == students), None)
    if at is None:
        abort(404, "This pair is not listed, or its work has changed since. Compare the class again, under Similar.")
    found = pairs[at]
    texts = [graded_text(desk().stored.by_student[student]) for student in students]
    return render_template(
        "similar_pair.html",
        pair=found,
        place=at + 1,
        count=len(pairs),
        previous=_url(pairs[at - 1]) if at else None,
        following=_url(pairs[at + 1]) if at + 1 < len(pairs) else None,
        reasons=reasons(found),
        caution=CAUTION,
        code=[_excerpts(passage, texts) for passage in found.code[:_MOST_PASSAGES]],
        comments=[_excerpts(passage, texts, context=0) for passage in found.comments[:_MOST_PASSAGES]],
        written=[(each.question, [_marked_answer(student, each) for student in students]) for each in found.written],
        wholes=[list(_whole_work(found, side, texts[side])) for side in (0, 1)],
    )


def _current(pairs: list[Pair]) -> list[Pair]:
    """Returns the pairs whose work is still the work that was compared."""
    results = desk().stored.by_student
    return [
        each
        for each in pairs
        if tuple(results[one].digests.submission for one in each.students if one in results) == each.digests
    ]


def _url(found: Pair) -> str:
    one, other = (desk().roll.handles[student] for student in found.students)
    return url_for("similar.pair", one=one, other=other)


def _excerpts(passage: Passage, texts: list[dict[str, str]], context: int = _CONTEXT) -> list[Excerpt]:
    """Returns each side's shared lines with those around them, and a gap wherever lines are left out."""
    excerpts = []
    for side, text in zip(passage.sides, texts, strict=True):
        source = text.get(side.block, "")
        plain, html = source.split("\n"), coloured(source)
        near = {number + offset for number in side.lines for offset in range(-context, context + 1)}
        shown = [number for number in sorted(near) if 0 < number <= len(plain) and plain[number - 1].strip()]
        lines: list[Line] = []
        for number in shown[:_MOST_LINES]:
            if lines and "".join(plain[lines[-1].number : number - 1]).strip():
                lines.append(Line(0, Markup("…"), 0))
            lines.append(Line(number, html[number - 1], side.lines.get(number, 0)))
        excerpts.append(Excerpt(side.block, side.function, lines))
    return excerpts


def _whole_work(found: Pair, side: int, text: dict[str, str]) -> Iterator[Excerpt]:
    """Yields each of one student's files or cells, with all its shared lines marked."""
    sides = [passage.sides[side] for passage in (*found.code, *found.comments)]
    holders = {(each.block, number): count for each in sides for number, count in each.lines.items()}
    lines_left = _MOST_LINES
    for block, source in text.items():
        html = coloured(source)[: source.rstrip().count("\n") + 1]
        lines = [
            Line(number, line, holders.get((block, number), 0)) for number, line in enumerate(html[:lines_left], 1)
        ]
        if (lines_left := lines_left - len(html)) < 0:
            yield Excerpt(block, "", [*lines, Line(0, Markup("… The rest is on the student's page."), 0)])
            return
        yield Excerpt(block, "", lines)


def _marked_answer(student: str, shared: SharedText) -> Markup:
    """Returns a written answer as HTML, with the shared phrases marked."""
    questions = desk().stored.by_student[student].questions
    text = next((each.written or "" for each in questions if each.name == shared.question), "")
    wanted, spans = set(shared.phrases), list[list[int]]()
    for phrase, start, end in phrases(text):
        if phrase in wanted and spans and start < spans[-1][1]:
            spans[-1][1] = end
        elif phrase in wanted:
            spans.append([start, end])
    pieces, done = list[str](), 0
    for start, end in spans:
        pieces.append(Markup("{}<mark>{}</mark>").format(printable(text[done:start]), printable(text[start:end])))
        done = end
    return Markup().join([*pieces, printable(text[done:])])
