"""Starts marks.csv, and adds rows for new students. It never changes what a TA has entered."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from grader.disk import write_whole
from grader.marking.columns import COLUMNS, title_of
from grader.marking.marks import MARKS, read_if_present
from grader.marking.students import STUDENT_HEADERS, StudentLookup
from grader.platforms.hand_in import HandIn
from grader.reports.scores import as_text
from grader.tables.table import Table, TableFormat, header_key


def add_students(
    folder: Path, questions: Collection[str], written: Collection[str], hand_ins: Sequence[HandIn], new: Collection[str]
) -> None:
    """Creates marks.csv with a row for each student, or appends the `new` students that it lacks.

    The `written` ones among the questions each get a column. A table that is still as the grader made it is made
    again, so that it gains the names and sections of a grade file that was given later.
    """
    path, table = folder / MARKS, read_if_present(folder / MARKS)
    titles = [title_of(name) for name in questions if name in written or title_of(name) != name]
    about = {
        each.student: {"student": as_text(each.student), "name": as_text(each.name), "section": as_text(each.section)}
        for each in hand_ins
    }
    if table is None or _is_untouched(table, [*titles, *COLUMNS], about):
        header = ["student", "name", *["section"] * any(each.section for each in hand_ins), *titles, *COLUMNS]
        data = TableFormat().file([header, *([cells.get(title, "") for title in header] for cells in about.values())])
        if table is None or table.data != data:
            write_whole(path, data)
    elif new:
        id_column, known = table.columns(STUDENT_HEADERS)[0], StudentLookup(about)
        present = {student for line in table.lines for student in known.find(line.cells[id_column])}
        keys = [header_key(title) if title not in questions else "" for title in table.header.cells]
        keys[id_column] = "student"
        if added := [[about[each].get(key, "") for key in keys] for each in new if each not in present]:
            text = table.style.text(added)
            ended = table.data.endswith((table.style.encode("\n"), table.style.encode("\r")))
            write_whole(path, table.data + table.style.encode(text if ended else table.style.newline + text))


def _is_untouched(table: Table, titles: list[str], about: Mapping[str, Mapping[str, str]]) -> bool:
    """Says whether the table has the grader's own columns and rows, and nothing that making it again would lose."""
    header = table.header.cells
    if table.style != TableFormat() or header not in (
        ["student", "name", *titles],
        ["student", "name", "section", *titles],
    ):
        return False
    if table.header.number != 1 or len(table.lines) != len(about):
        return False
    # The download's form of a name, such as "samplea" for "Sample, A", has no spaces or capitals. A typed one has.
    return all(
        not cell or cell == cells.get(title) or (title == "name" and cells["name"] and cell == header_key(cell))
        for line, cells in zip(table.lines, about.values(), strict=True)
        for title, cell in zip(header, line.cells, strict=True)
    )
