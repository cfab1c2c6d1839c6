"""Tables as people save them, read so that they can be written back in the same form."""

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

LARGEST_MB = 50
HEADER_WITHIN = 30  # rows
_BOM = "\ufeff"
_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Line(Struct, frozen=True):
    number: int  # as a spreadsheet counts rows
    cells: list[str]  # as many as the header has
    short: bool = False  # some of them are padding


class Style(Struct, frozen=True):
    encoding: str = "utf-8"
    bom: str = _BOM  # without it, Excel misreads UTF-8
    delimiter: str = ","
    newline: str = "\r\n"
    quote_all: bool = False

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, "surrogateescape")

    def text(self, rows: Iterable[Sequence[str]]) -> str:
        # Only the characters of its own line ending get a cell quoted, so the writer keeps "\r\n" and we swap it.
        writer = csv.writer(
            SimpleNamespace(write=str),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_ALL if self.quote_all else csv.QUOTE_MINIMAL,
        )
        return "".join(writer.writerow(row)[:-2] + self.newline for row in rows)

    def file(self, rows: Iterable[Sequence[str]]) -> bytes:
        return self.encode(self.bom + self.text(rows))


class Table(Struct, frozen=True):
    path: Path
    data: bytes
    style: Style
    header: Line
    lines: list[Line]  # those below the header that hold anything

    def columns(self, pattern: str) -> list[int]:
        return [index for index, cell in enumerate(self.header.cells) if re.fullmatch(pattern, heading(cell))]

    def column(self, pattern: str) -> int | None:
        return next(iter(self.columns(pattern)), None)

    def fault(self, line: Line, cause: str) -> UsageError:
        return UsageError(f"{self.path}, row {line.number}: {cause}")


@lru_cache(4096)
def heading(cell: str) -> str:
    """A header without the letter case, spaces and punctuation that people vary."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", cell).casefold())


def is_garbled(cell: str) -> bool:
    """Whether the cell holds bytes that are not UTF-8."""
    return bool(re.search("[\udc80-\udcff]", cell))


def id_key(cell: str) -> str:
    """An id without what spreadsheets and platforms add or drop: case, a leading ' or #, leading zeros."""
    text = unicodedata.normalize("NFC", cell).strip().lstrip("'#").casefold()
    number = re.fullmatch(r"0*(\d+?)([.,]0+)?", text)
    return number[1] if number else text


def read_table(path: Path, pattern: str, expected: str) -> Table:
    """The header has a heading that matches `pattern`, which `expected` puts in words."""
    if path.stat().st_size > LARGEST_MB * 2**20:
        raise UsageError(f"{path} is over the limit of {LARGEST_MB} MB for a table.")
    data = path.read_bytes()
    if data.startswith(_WORKBOOKS):
        raise UsageError(f"{path} is a workbook or a zip, not a text table. Save it as CSV UTF-8.")
    encoding = _ENCODINGS.get(data[:2], "utf-8")
    try:
        whole = data.decode(encoding, "surrogateescape")  # other bytes go back out as they came in
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is damaged ({error}). Save it again as CSV UTF-8.") from None
    text = whole.removeprefix(_BOM)
    csv.field_size_limit(LARGEST_MB * 2**20)
    found = _find_header(text, pattern)
    if found is None:
        raise UsageError(f"{path}, row 1: no header in the first {HEADER_WITHIN} rows. It needs {expected}.")
    header, delimiter = found
    spaced = all(cell.startswith(" ") for cell in header.cells[1:])  # typed as: a, b, c
    header, *lines = _lines(path, text, delimiter, spaced, header)
    newline = re.search(r"\r\n|\r|\n", text)
    quote_all = delimiter.join(f'"{cell}"' for cell in header.cells) in text
    style = Style(encoding, _BOM * (whole != text), delimiter, newline[0] if newline else "\n", quote_all)
    return Table(path, data, style, header, lines)


def _find_header(text: str, pattern: str) -> tuple[Line, str] | None:
    """The fullest row that passes for a header under any delimiter: a title above it is narrower."""
    found = []
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
            for number, cells in enumerate(islice(rows, HEADER_WITHIN), 1):
                if any(re.fullmatch(pattern, heading(cell)) for cell in cells):
                    found.append((Line(number, cells), delimiter))
    return max(found, key=lambda each: sum(map(bool, each[0].cells)), default=None)


def _lines(path: Path, text: str, delimiter: str, spaced: bool, header: Line) -> list[Line]:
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
