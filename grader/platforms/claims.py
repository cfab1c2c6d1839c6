"""Finds the rows of a grade file that a submission claims: by an id, by a name or by its group."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from grader.tables.table import Line, Table, id_key

RowIndex = dict[str, list[Line]]  # the rows that have each key
Ids = Mapping[str, str]  # one kind of id, by student


class Claim(Struct, frozen=True):
    """Holds the rows that one submission's score belongs in or, if there is a problem, might belong in."""

    rows: list[Line]
    problem: str = ""  # why the score cannot be written
    may_be_shared: bool = False  # it may be a group's work, whose other members' rows are not known


def index_rows(keyed: Iterable[tuple[str, Line]]) -> RowIndex:
    """Groups rows by key, leaving out empty keys."""
    index = defaultdict(list)
    for key, line in keyed:
        if key:
            index[key].append(line)
    return dict(index)


def index_ids(ids: Iterable[str], lines: Sequence[Line]) -> RowIndex:
    """Groups rows by their ids, of which each row has one."""
    return index_rows(zip(map(id_key, ids), lines, strict=True))


def by_id(kinds: Sequence[Ids], columns: Sequence[RowIndex], table: Table) -> dict[str, Claim]:
    """Returns the claims of the submissions that an id matches.

    Of every kind of id against every column, the pair that matches the most submissions is used. Where such pairs
    disagree, the claim has a problem. Raises UsageError if two rows have a submission's id.
    """
    pairs = [
        {student: column[id_key(key)] for student, key in ids.items() if id_key(key) in column}
        for ids in kinds
        for column in columns
    ]
    most = max(map(len, pairs), default=0)
    found: dict[str, dict[int, Line]] = defaultdict(dict)
    for pair in (each for each in pairs if len(each) == most):
        for student, lines in pair.items():
            if len(lines) > 1:
                raise table.error(lines[1], f"{student} is in row {lines[0].number} too. Keep one row.")
            found[student][lines[0].number] = lines[0]
    return {student: _only(list(lines.values()), "id") for student, lines in found.items()}


def by_name(names: Mapping[str, str], rows: Iterable[tuple[Sequence[str], Line]]) -> dict[str, Claim]:
    """Returns each submission's claim by its name. Each row comes with the cells that hold its name."""
    index = index_rows((key, line) for cells, line in rows for key in _name_keys(cells))
    return {
        student: _only(
            list({line.number: line for key in _name_keys([name]) for line in index.get(key, ())}.values()), "name"
        )
        for student, name in names.items()
    }


def by_group(
    names: Mapping[str, str], lines: Sequence[Line], column: int, clean: Callable[[str], str]
) -> dict[str, Claim]:
    """Returns the claims of the submissions whose name is that of a group in `column`, once both are cleaned."""
    index = index_rows((clean(line.cells[column]), line) for line in lines)
    claims = {}
    for student, name in names.items():
        if rows := index.get(clean(name)):
            groups = sorted({line.cells[column].strip() for line in rows})
            problem = f"the groups {' and '.join(map(repr, groups))} both have its name" if len(groups) > 1 else ""
            claims[student] = Claim(rows, problem)
    return claims


def _only(lines: list[Line], what: str) -> Claim:
    """Returns the claim to the one row that has a submission's id or name, with a problem unless there is just one."""
    if len(lines) == 1:
        return Claim(lines)
    numbers = ", ".join(map(str, sorted(line.number for line in lines)))
    return Claim(lines, f"rows {numbers} have its {what}" if lines else f"no row has its {what}")


def _name_keys(cells: Sequence[str]) -> set[str]:
    """Returns the spellings of a name, without case or punctuation between its words.

    Words keep their order. Only a name in two marked parts, as in two cells or "Sample, Sam", may have them swapped.
    """
    parts = cells if len(cells) > 1 else "".join(cells).split(",")
    orders = [parts, parts[::-1]] if len(parts) == 2 else [parts]
    texts = (unicodedata.normalize("NFKC", " ".join(order)).casefold() for order in orders)
    return {re.sub(r"[\s,._]+", " ", text).strip() for text in texts}
