"""Finds the regions of a text that lie between two marker lines, such as BEGIN SOLUTION and END SOLUTION."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.model.errors import UsageError


@dataclass(frozen=True)
class Region:
    """A kind of region, by the words on its first and its last line."""

    begin: str
    end: str

    def split(self, text: str, place: str) -> Iterator[tuple[str | None, list[str]]]:
        """Yields each run of lines, with the line that opened it if it is a region. The markers are in no run.

        Raises UsageError if the markers do not pair up, since part of a secret could then be handed out.
        """
        opening: str | None = None
        lines: list[str] = []
        for line in text.split("\n"):
            begins = _is_marker(line, self.begin)
            if not begins and not _is_marker(line, self.end):
                lines.append(line)
                continue
            if begins == (opening is not None):
                raise self.unpaired(place)
            yield opening, lines
            opening, lines = line if begins else None, []
        if opening is not None:
            raise self.unpaired(place)
        yield None, lines

    def unpaired(self, place: str) -> UsageError:
        return UsageError(f"{place}: each {self.begin} needs one {self.end} after it, and they may not nest.")

    def replaced(self, text: str, place: str, prompt: str = "") -> str:
        """Returns the text with a prompt, or nothing, in place of each region. otter's NO PROMPT asks for nothing."""
        kept = []
        for opening, lines in self.split(text, place):
            if opening is None:
                kept += lines
            elif "NO PROMPT" not in opening:
                kept += [indent_of(opening) + line for line in prompt.splitlines()]
        return "\n".join(kept)

    def unmarked(self, text: str, place: str) -> str:
        """Returns the whole text, less the markers."""
        return "\n".join(line for _, lines in self.split(text, place) for line in lines)

    def inside(self, text: str, place: str) -> str:
        return "\n".join(line for opening, lines in self.split(text, place) if opening for line in lines)

    def is_in(self, text: str) -> bool:
        return any(_is_marker(line, self.begin) or _is_marker(line, self.end) for line in text.split("\n"))


SOLUTION = Region("BEGIN SOLUTION", "END SOLUTION")


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _is_marker(line: str, words: str) -> bool:
    """Says whether a line holds the words, or is nothing but them in another case or spacing."""
    return words in line or re.findall(r"\w+", line.upper()) == (re.findall(r"\w+", words.upper()) or None)
