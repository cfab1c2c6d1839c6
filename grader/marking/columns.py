"""Names the columns of marks.csv, and keeps a question's column apart from the others of the same name."""

import re
from collections.abc import Collection
from functools import cache

from grader.marking.students import STUDENT_HEADERS
from grader.tables.table import Table, header_key

# The comment comes last, where an unquoted comma in it cannot fill another column.
COLUMNS = ("override", "bonus", "days_late", "extension", "gradebook_id", "checked", "comment")
IGNORED_HEADERS = "name|section|notes?"
_FIRST_RELEASE_COLUMNS = ("student", "name", "override", "days_late", "extension", "comment", "gradebook_id")
NUMBER_OR_DATE = re.compile(r"\W*\d.*|\w+ \d+,? \d{4}.*")


@cache
def title_of(question: str) -> str:
    """Returns the title of a question's column, which differs from its name if another column has that name."""
    is_taken = re.fullmatch(f"{STUDENT_HEADERS}|{IGNORED_HEADERS}|comments", header_key(question))
    return f"{question} (question)" if is_taken or header_key(question) in map(header_key, COLUMNS) else question


def with_question_titles(table: Table, questions: Collection[str]) -> list[str]:
    """Returns the header, with `(question)` added where a question's bare name is also another column's.

    The first release wrote such a question's column under its bare name, beside its own columns. Raises UsageError if
    a column could be either.
    """
    titles = list(table.header.cells)
    for name in questions:
        title = title_of(name)
        found = [index for index, cell in enumerate(titles) if header_key(cell) == header_key(name)]
        if title == name or not found or header_key(title) in map(header_key, titles):
            continue
        if len(found) > 1 or name not in _FIRST_RELEASE_COLUMNS:
            titles[found[-1 if name in ("student", "name") else 0]] = title
        elif name != "student" and any(NUMBER_OR_DATE.fullmatch(line.cells[found[0]]) for line in table.lines):
            raise table.error(table.header, f"{name} is also a question. Add a column {title!r} for its marks.")
    return titles
