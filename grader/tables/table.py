"""Reads CSV and similar tables, and notes their format so that they can be written back unchanged."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

from msgspec import Struct

from grader.model.errors import UsageError

MAX_TABLE_MB = 50
HEADER_SEARCH_ROWS = 30
_BOM = "\ufeff"
_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Line(Struct, frozen=True):
    """Holds one row of a table."""

    number: int  # as a spreadsheet counts rows
    cells: list[str]  # as many as the header has
    short: bool = False  # some of them are padding


class TableFormat(Struct, frozen=True):
    """Describes how a table is saved. The defaults suit a new table that will be opened in Excel."""

    encoding: str = "utf-8"
    bom: str = _BOM  # without it, Excel misreads UTF-8
    delimiter: str = ","
    newline: str = "\r\n"
    quote_all: bool = False

    def encode(self, text: str) -> bytes:
        """Encodes text, restoring any undecodable bytes that were read with it."""
        return text.encode(self.encoding, "surrogateescape")

    def text(self, rows: Iterable[Sequence[str]]) -> str:
        """Formats rows as delimited text."""
        # Only the characters of its own line ending get a cell quoted, so the writer keeps "\r\n" and we swap it.
        writer = csv.writer(
            SimpleNamespace(write=str),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_ALL if self.quote_all else csv.QUOTE_MINIMAL,
        )
        return "".join(writer.writerow(row)[:-2] + self.newline for row in rows)

    def file(self, rows: Iterable[Sequence[str]]) -> bytes:
        """Returns a whole file of these rows, with its byte order mark if it has one."""
        return self.encode(self.bom + self.text(rows))


class Table(Struct, frozen=True):
    """Holds a table that was read from a file, with the file's bytes and format."""

    path: Path
    data: bytes
    style: TableFormat
    header: Line
    lines: list[Line]  # those below the header that hold anything

    def columns(self, pattern: str) -> list[int]:
        """Returns the indexes of the columns whose `header_key` matches the regular expression."""
        return [index for index, cell in enumerate(self.header.cells) if re.fullmatch(pattern, header_key(cell))]

    def column(self, pattern: str) -> int | None:
        """Returns the first of `columns(pattern)`, or None."""
        return next(iter(self.columns(pattern)), None)

    def error(self, line: Line, cause: str) -> UsageError:
        """Makes an error that names the file and the row, for the caller to raise."""
        return UsageError(f"{self.path}, row {line.number}: {cause}")


@lru_cache(4096)
def header_key(cell: str) -> str:
    """Normalises a header for comparison: "Student ID" and "student_id" both give "studentid"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", cell).casefold())


def is_garbled(cell: str) -> bool:
    """Says whether the cell holds bytes that are not UTF-8."""
    return bool(re.search("[\udc80-\udcff]", cell))


def id_key(cell: str) -> str:
    """Normalises an id for comparison.

    It ignores what spreadsheets and platforms add or drop: letter case, a leading ' or #, leading zeros, a final
    ".0" and the width of digits.
    """
    text = unicodedata.normalize("NFC", cell).strip().lstrip("'#").casefold()
    number = re.fullmatch(r"0*(\d+?)([.,]0+)?", unicodedata.normalize("NFKC", text))
    return number[1] if number else text


def read_table(path: Path, pattern: str, expected: str) -> Table:
    """Reads a table, detecting its encoding, delimiter and header row.

    The header must have a cell whose `header_key` matches the regular expression `pattern`. `expected` describes that
    cell in words, for the error message. Raises UsageError if the file is not such a table.
    """
    if path.stat().st_size > MAX_TABLE_MB * 2**20:
        raise UsageError(f"{path} is over the limit of {MAX_TABLE_MB} MB for a table.")
    data = path.read_bytes()
    if data.startswith(_WORKBOOKS):
        raise UsageError(f"{path} is a workbook or a zip, not a text table. Save it as CSV UTF-8.")
    encoding = _ENCODINGS.get(data[:2], "utf-8")
    try:
        whole = data.decode(encoding, "surrogateescape")  # other bytes go back out as they came in
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is damaged ({error}). Save it again as CSV UTF-8.") from None
    text = whole.removeprefix(_BOM)
    csv.field_size_limit(MAX_TABLE_MB * 2**20)
    found = _find_header(text, pattern)
    if found is None:
        raise UsageError(f"{path}, row 1: no header in the first {HEADER_SEARCH_ROWS} rows. It needs {expected}.")
    header, delimiter = found
    spaced = all(cell.startswith(" ") for cell in header.cells[1:])  # typed as: a, b, c
    header, *lines = _lines(path, text, delimiter, spaced, header)
    newline = re.search(r"\r\n|\r|\n", text)
    quote_all = delimiter.join(f'"{cell}"' for cell in header.cells) in text
    style = TableFormat(encoding, _BOM * (whole != text), delimiter, newline[0] if newline else "\n", quote_all)
    return Table(path, data, style, header, lines)


def _find_header(text: str, pattern: str) -> tuple[Line, str] | None:
    """Finds the header row and the delimiter. The fullest matching row wins, as a title above it is narrower."""
    found = []
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
            for number, cells in enumerate(islice(rows, HEADER_SEARCH_ROWS), 1):
                if any(re.fullmatch(pattern, header_key(cell)) for cell in cells):
                    found.append((Line(number, cells), delimiter))
    return max(found, key=lambda each: sum(map(bool, each[0].cells)), default=None)


def _lines(path: Path, text: str, delimiter: str, spaced: bool, header: Line) -> list[Line]:
    """Parses the header and the rows below it that are not empty, padding each to the header's width."""
    width = max(index for index, cell in enumerate(header.cells, 1) if cell.strip())
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    lines, number = [], 0
    try:
        for number, cells in enumerate(rows, 1):
            if number < header.number or not "".join(cells).strip():
                continue
            if "".join(cells[width:]).strip():
                raise UsageError(
                    f"{path}, row {number}: {len(cells)} cells under {width} headers. "
                    f"Name every column, and put quotes around a cell that holds {delimiter!r}."
                )
            lines.append(Line(number, cells[:width] + [""] * (width - len(cells)), len(cells) < width))
    except csv.Error as error:
        raise UsageError(f"{path}, row {number + 1}: a quote is out of place or never closed ({error}).") from None
    return lines
