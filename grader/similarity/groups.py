"""Works out which submissions come from one group, whose members are meant to share their work."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.marking.marks import MARKS, read_if_present
from grader.marking.students import STUDENT_HEADERS, StudentLookup
from grader.platforms.matching import NO_ROW
from grader.platforms.moodle import Moodle
from grader.runs.class_record import read_class_record
from grader.tables.table import id_key


def group_numbers(root: Path, students: Sequence[str], digests: Mapping[str, str]) -> list[int]:
    """Returns a number for each student, which is equal for the members of a group.

    `digests` gives the digest of each student's submission.
    """
    places = {student: place for place, student in enumerate(students)}
    leaders = list(places.values())

    def leader(place: int) -> int:
        while leaders[place] != place:
            leaders[place] = leaders[leaders[place]]
            place = leaders[place]
        return place

    first_with: dict[str, int] = {}
    for student, tie in (*_ties_in_download(root, digests), *_ties_in_marks(root, students)):
        if student in places:
            leaders[leader(places[student])] = leader(first_with.setdefault(tie, places[student]))
    return [leader(place) for place in places.values()]


def _ties_in_download(root: Path, digests: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yields students, each with a text that only the members of their group have."""
    if (record := read_class_record(root)) is None:
        return
    yield from ((each.student, id_key(member)) for each in record.hand_ins for member in each.members)
    # Before Moodle 4.1, each member has a folder like "Owls-Ann Lee" that holds the group's files.
    if record.platform == Moodle.key and sum("-" in each.name for each in record.hand_ins) > len(record.hand_ins) / 2:
        for each in record.hand_ins:
            yield each.student, f"{each.name.partition('-')[0]}/{digests.get(each.student)}"


def _ties_in_marks(root: Path, students: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yields students with each `gradebook_id` that marks.csv gives them, and the students who have those ids."""
    table = read_if_present(root / MARKS)
    if table and (ids := table.column("gradebookid")) is not None:
        known, at = StudentLookup(students), table.columns(STUDENT_HEADERS)[0]
        for line in table.lines:
            for member in (typed.strip() for typed in line.cells[ids].split(";") if id_key(typed) not in ("", NO_ROW)):
                tied = (*known.find(line.cells[at].strip()), *known.find(member))
                yield from ((student, id_key(member)) for student in tied)
