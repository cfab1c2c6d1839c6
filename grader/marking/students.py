"""Finds the student that a row of a TA's table is about."""

from collections import defaultdict
from collections.abc import Collection

from grader.reports.scores import as_text
from grader.tables.table import id_key

STUDENT_HEADERS = "student|studentid|id"


class StudentLookup:
    """Finds students by an id that a spreadsheet may have altered, as by turning 007 into 7."""

    def __init__(self, students: Collection[str]) -> None:
        self._exact = {as_text(student): student for student in students} | {each: each for each in students}
        self._alike = defaultdict(list)
        for student in students:
            self._alike[id_key(student)].append(student)

    def find(self, typed: str) -> list[str]:
        """Returns the student with exactly this id, or else all whose ids could have become it."""
        return [self._exact[typed]] if typed in self._exact else self._alike.get(id_key(typed), [])
