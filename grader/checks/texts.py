"""Compares printed or written text line by line, as loosely as the author asked, and shows how it differs."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from grader.checks.compare import difference
from grader.wire.run import NUMBER, lines_of, number_in

_TOKEN = re.compile(rf"({NUMBER.pattern})|([^\W\d]+)|(\s+)|(.)", re.S)
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
CONTEXT_LINES, MOST_LINES, MOST_COLUMNS = 2, 24, 200
_LINES_MATCHED = 400  # matching lines up takes quadratic time
Token = str | float


@dataclass(frozen=True)
class TextRules:
    """What may differ between two texts that count as the same."""

    ignore: Collection[str]
    rel: float
    abs: float

    def tokens(self, line: str) -> list[Token]:
        """Returns the parts of a line that matter. A numeral becomes a number only if its format is ignored."""
        ignore = self.ignore
        line = line.casefold() if "case" in ignore else line
        as_numbers, no_marks = "number format" in ignore, "punctuation" in ignore
        no_spaces = no_marks or "spacing" in ignore
        if not (as_numbers or no_spaces):
            return [line]
        found: list[Token] = []
        for numeral, word, space, mark in _TOKEN.findall(line):
            if numeral:
                found.append(number_in(numeral) if as_numbers else numeral)
            elif not (space and no_spaces or mark and no_marks):
                found.append(word or space or mark)
        return found

    def lines(self, text: str) -> list[tuple[str, list[Token]]]:
        """Returns each line that matters, with its tokens."""
        pairs = [(line, self.tokens(line)) for line in lines_of(text)]
        pairs = [pair for pair in pairs if pair[1] or {"spacing", "punctuation"}.isdisjoint(self.ignore)]
        return sorted(pairs, key=lambda pair: _key(pair[1])) if "line order" in self.ignore else pairs

    def same_tokens(self, got: list[Token], expected: list[Token]) -> bool:
        return got == expected or difference(got, expected, self.rel, self.abs) is None

    def agree(self, got: str, expected: str) -> bool:
        if got == expected:
            return True
        if "wording" in self.ignore and (numerals := NUMBER.findall(expected)):
            readings = (NUMBER.findall(text) for text in (got, _THOUSANDS.sub("", got)))
            return any(self.same_tokens([*map(number_in, each)], [*map(number_in, numerals)]) for each in readings)
        ours, theirs = self.lines(got), self.lines(expected)
        return len(ours) == len(theirs) and all(self.same_tokens(a[1], b[1]) for a, b in zip(ours, theirs, strict=True))

    def first_difference(self, got: str, expected: str) -> tuple[int, str | None, str | None]:
        """Returns the number of the first line that differs, and that line of each text, or None past its end."""
        ours, theirs = self.lines(got), self.lines(expected)
        pairs = enumerate(zip(ours, theirs, strict=False))
        at = next((at for at, (a, b) in pairs if not self.same_tokens(a[1], b[1])), min(len(ours), len(theirs)))
        return at + 1, ours[at][0] if at < len(ours) else None, theirs[at][0] if at < len(theirs) else None

    def shown_difference(self, got: str, expected: str) -> str:
        """Lists the lines that differ, with a few around them: "- " is expected, and "+ " is the student's."""
        import difflib

        start = max(self.first_difference(got, expected)[0] - 1 - CONTEXT_LINES, 0)
        ours, theirs = (self.lines(text)[start : start + _LINES_MATCHED] for text in (got, expected))
        matcher = difflib.SequenceMatcher(None, [_key(t) for _, t in theirs], [_key(t) for _, t in ours], False)
        shown = ["  ..."] * bool(start)
        for number, group in enumerate(matcher.get_grouped_opcodes(CONTEXT_LINES)):
            shown += ["  ..."] * bool(number)
            for tag, a, b, c, d in group:
                pairs = zip(theirs[a:b], ours[c:d], strict=False)
                if tag == "equal" or (b - a == d - c and all(self.same_tokens(y[1], x[1]) for x, y in pairs)):
                    shown += [f"  {_visible(line, False)}" for line, _ in ours[c:d]]
                    continue
                missing, extra = [line for line, _ in theirs[a:b]], [line for line, _ in ours[c:d]]
                spaces = bool({"".join(line.split()) for line in missing} & {"".join(line.split()) for line in extra})
                shown += [f"- {_visible(line, spaces) or '(a blank line)'}" for line in missing[: MOST_LINES // 2]]
                shown += ["- ..."] * (len(missing) > MOST_LINES // 2)
                shown += [f"+ {_visible(line, spaces) or '(a blank line)'}" for line in extra]
        return "\n".join(shown[:MOST_LINES] + ["  ..."] * (len(shown) > MOST_LINES))


def _key(tokens: list[Token]) -> tuple[str, ...]:
    """Returns something to sort and match lines by, in which 2.0 and 2 are alike."""
    return tuple(f"{token:.6g}" if type(token) is float else str(token) for token in tokens)


def _visible(line: str, spaces: bool) -> str:
    """Spells out what cannot be seen. Spaces become dots if `spaces`, or where they start a line or come in a row."""
    line = line if len(line) <= MOST_COLUMNS else f"{line[:MOST_COLUMNS]}..."
    line = line.replace(" ", "·") if spaces else re.sub("^ +| {2,}", lambda found: "·" * len(found[0]), line)
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
