"""Finds the students whom --zero-missing must not give 0 yet, since their work may still come."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from grader.marking.lateness import Extension, LateRule, in_zone_of, latest_deadline
from grader.platforms.gradebook import Gradebook
from grader.platforms.times import ids_with_times
from grader.runs.decisions import Decisions
from grader.runs.folder import OutputFolder
from grader.tables.table import id_key


def held_zeros(decisions: Decisions, book: Gradebook, folder: OutputFolder, now: datetime) -> dict[int, str]:
    """Returns, by row number, why a student with no work in the download must not get 0 yet. `now` has a zone."""
    students = {id_key(each.student) for each in decisions.download.submissions}
    timed: set[str] = set()
    if "times" in decisions.tables:
        for ids in ids_with_times(folder.table("times", decisions.tables["times"])):
            if students.isdisjoint(keys := set(map(id_key, ids))):
                timed |= keys
    extensions = defaultdict(list)
    for typed, extension in (*decisions.extensions.without_work.items(), *decisions.sheet.without_work.items()):
        if id_key(typed) not in students:
            extensions[id_key(typed)].append(extension)

    held, layout, own = {}, book.layout, book.platform.own_deadlines(book.table)
    for index, line in enumerate(layout.students):
        cells = [*(line.cells[at] for at in layout.ids), layout.keys[index] if layout.keys else ""]
        keys = set(map(id_key, cells)) - {""}
        granted = [each for key in keys for each in extensions.get(key, ())]
        if keys & timed:
            held[line.number] = "the table of times shows work of theirs; download again"
        elif why := _time_left(decisions.rule, own.get(line.number), granted, now):
            held[line.number] = why
    groups = book.platform.groups(decisions.download.submissions, book.table)
    waiting = {groups[number]: why for number, why in held.items() if number in groups}
    for number, group in groups.items():
        if group in waiting:
            held.setdefault(number, f"waiting for another member of {group}: {waiting[group]}")
    return held


def _time_left(rule: LateRule, own: datetime | None, extensions: Sequence[Extension], now: datetime) -> str:
    """Words the time that a student may still have to hand in, or returns "" if they have none."""
    due = rule.due or own or next((each for each in extensions if isinstance(each, datetime)), None)
    if due is None:
        return "they have an extension, and no --due says when it ends" if any(extensions) else ""
    deadline = latest_deadline(due, (own or due, *extensions))
    is_open = in_zone_of(due, now) <= deadline + rule.grace
    return f"their deadline, {deadline:%Y-%m-%d %H:%M}, has not passed" if is_open else ""
