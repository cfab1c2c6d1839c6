"""Serves the groups of wrong answers that behave alike, each of which is marked at once."""

from typing import NamedTuple

from flask import Blueprint, Response, abort, jsonify, render_template, request
from msgspec.structs import replace

from grader.app.alike import Answer, Group
from grader.app.context import desk, points_field, save, shown, text_field
from grader.app.listings import work_of
from grader.app.mistakes import mistake_source
from grader.app.paging import page_of
from grader.course.layout import digest
from grader.marking.entries import AnswerMark, Entry, Key, Version, answer_digest
from grader.model.text import points

blueprint = Blueprint("groups", __name__)
MEMBERS_SHOWN = 4


class Standing(NamedTuple):
    """A group, with what has been decided for it."""

    group: Group
    entry: Entry | None  # the group's newest mark
    marked: list[Answer]  # the members who have that mark
    apart: list[Answer]  # those with a mark of their own, which the group's never replaces

    @property
    def is_done(self) -> bool:
        return len(self.marked) + len(self.apart) == len(self.group.members)

    @property
    def scores(self) -> str:
        """Returns what the members score now: one number, or the least and the most."""
        found = {desk().score(each.student, self.group.question) or 0 for each in self.group.members}
        return " to ".join(dict.fromkeys(map(points, (min(found), max(found)))))


def all_groups() -> list[Standing]:
    """Returns every group, the largest first."""
    return [_standing(each) for each in desk().roll.groups.values()]


@blueprint.get("/groups")
def index() -> str:
    return render_template("groups.html", page=page_of(all_groups()))


@blueprint.get("/groups/<key>")
def group(key: str) -> str:
    standing, keys = _find(key), list(desk().roll.groups)
    found, at = standing.group, keys.index(key)
    distinct = list({tuple(e.text for e in each.question.excerpts): each for each in found.members}.values())
    page = page_of(distinct, MEMBERS_SHOWN)
    members = [each for each in distinct if each in page.rows]
    mark = standing.entry.value if standing.entry and isinstance(standing.entry.value, AnswerMark) else AnswerMark()
    score = desk().score(standing.entry.key.owner, found.question) if standing.entry and mark.gives_score else None
    statement = desk().state.outline.statements.get(found.question)
    return render_template(
        "group.html",
        standing=standing,
        group=found,
        page=page,
        works=[(each.student, work_of(desk().roll.verdicts[each.student], each.question, {})) for each in members],
        statement=statement,
        score=score,
        hint=mark.comment,
        source=mistake_source(found, statement.kind if statement else "", mark.comment, score),
        fingerprint=_fingerprint(found),
        before=keys[at - 1] if at else None,
        after=keys[at + 1] if at + 1 < len(keys) else None,
    )


@blueprint.post("/groups/<key>")
def mark_group(key: str) -> Response:
    """Gives one score and one hint to each member who has no mark of their own. Their own comments stay."""
    standing = _find(key)
    found, apart = standing.group, {each.student for each in standing.apart}
    score, hint = points_field("score", 0, desk().worth[found.question]), text_field("hint")
    if request.form["fingerprint"] != _fingerprint(found):
        abort(409, "This group or its marks have changed since the page was shown. Reload it.")
    mark = AnswerMark((), None if score is None else round(score - found.score, 6), hint, key)
    entries = []
    for student, question in (each for each in found.members if each.student not in apart):
        own = Key("mark", student, question.name)
        now = shown(own, answer_digest(desk().roll.verdicts[student], question), found.score, question.max_score)
        comment = _own_comment(own)
        value = replace(mark, own_comment=comment) if hint or mark.gives_score else AnswerMark(comment=comment)
        entries.append(Entry(own, None if value == AnswerMark() else value, now.replaces, now.seen))
    if not entries:
        abort(409, "Each of these answers has a mark of its own.")
    save(entries)
    return jsonify(message=f"Saved for {len(entries)} of {len(found.members)} answers.")


def _find(key: str) -> Standing:
    return _standing(desk().roll.groups.get(key) or abort(404, "That group is gone: the work has been graded again."))


def _standing(found: Group) -> Standing:
    newest, marked, apart = None, [], []
    for member in found.members:
        marks = _marks(Key("mark", member.student, found.question))
        versions = [version for version, mark in marks if mark.group]
        is_own = any(mark.gives_score and not mark.group for _, mark in marks)
        if is_own or found.question in desk().typed(member.student).scores:
            apart.append(member)
        elif versions:
            marked.append(member)
            newest = max(versions[-1], newest or versions[-1], key=lambda each: each.action.id)
    return Standing(found, newest.entry if newest else None, marked, apart)


def _marks(key: Key) -> list[tuple[Version, AnswerMark]]:
    return [(each, each.entry.value) for each in desk().store.versions(key) if isinstance(each.entry.value, AnswerMark)]


def _own_comment(key: Key) -> str:
    comments = (mark.own_comment if mark.group else mark.comment for _, mark in _marks(key))
    return "\n".join(dict.fromkeys(filter(None, comments)))


def _fingerprint(found: Group) -> str:
    """Returns a digest of the members' work and marks, to tell whether a page still shows them as they are."""
    return digest(
        [
            (desk().roll.verdicts[student].digests.submission, desk().replacing(Key("mark", student, found.question)))
            for student, _ in found.members
        ]
    )
