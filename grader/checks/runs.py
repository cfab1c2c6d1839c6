"""Compares two runs: what they printed, returned, wrote and drew, and how they ended."""

import csv
import io
import re
from collections.abc import Callable, Collection
from typing import Any

from grader.checks.observation import Observation
from grader.checks.texts import TextRules
from grader.model.findings import Audience, Code, Finding
from grader.wire.calls import Scene, WrongType
from grader.wire.run import END_OF_INPUT, PRINTED, PROMPT, TYPED, Event, Run, lines_of

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")  # a terminal's code for colour or bold type


class RunCode(Code):
    """How a run differs from the reference's."""

    NOTHING_PRINTED = Audience.STUDENT, "It printed nothing."
    RETURNED_NOT_PRINTED = Audience.STUDENT, "It printed nothing, but returned a value. Use `print`, not `return`."
    LINE_DIFFERS = Audience.STUDENT, "Line {line} of {what} is not the expected one{how}."
    LINES_MISSING = Audience.STUDENT, "Some lines are missing from the end of {what}{how}."
    LINES_EXTRA = Audience.STUDENT, "There are extra lines at the end of {what}, from line {line}."
    NUMBERS_DIFFER = (
        Audience.STUDENT,
        "The numbers in {what} are not the expected ones. The words around them are free.",
    )
    WRONG_STATUS = Audience.STUDENT, "It ended with exit status {got}, where {expected} was expected."
    FILE_MISSING = Audience.STUDENT, "It should write the file `{name}`, and did not."
    FILE_NOT_CHANGED = Audience.STUDENT, "It should change the file `{name}`, and did not."
    FILE_NOT_DELETED = Audience.STUDENT, "It should delete the file `{name}`, and did not."
    FILE_SPOILT = Audience.STUDENT, "It changed or deleted the file `{name}`, which should stay as it is."
    NO_LAST_NEWLINE = (
        Audience.STUDENT,
        "What it adds to `{name}` does not end in a newline, so the next line would join it.",
    )
    FILE_DIFFERS = Audience.STUDENT, "The file `{name}` does not hold the expected bytes."
    ENDLESS_OUTPUT = Audience.STUDENT, "It printed far more than expected, and was stopped. Is there an endless loop?"
    ENDLESS_READING = Audience.STUDENT, "It kept asking for input after the input had ended, and was stopped."
    READ_TOO_MUCH = Audience.STUDENT, "It asked for more input than there was, which raised `EOFError`."
    NOT_AN_ITERATOR = Audience.STUDENT, "It must give its items one at a time, as with `yield`, but returned `{got}`."
    WRONG_RETURN_TYPE = Audience.STUDENT, "It must return exactly the type {expected}, but returned `{got}`."


class RunComparison:
    """Sets a run against the reference's. `scene` is the case's, if it is known."""

    def __init__(
        self, got: Run, expected: Run, scene: Scene | None, observation: Observation, rel: float, abs_: float
    ) -> None:
        self.got, self.expected, self.observation = got, expected, observation
        self.given = (scene and scene.files) or {}
        self.rules = TextRules(observation.ignore, rel, abs_)
        self.texts: tuple[str, str] | None = None  # the two that differ, once they are found

    def finding(self, compare_values: Callable[[Any, Any], Finding | None]) -> Finding | None:
        """Returns the first difference. Where the reference returns nothing, the student's value is not looked at."""
        got, expected, observation = self.got, self.expected, self.observation
        only_acts = expected.value is None and (observation.prints or observation.files or observation.plots)
        return (
            (self.output_finding() if observation.prints else None)
            or (None if only_acts else compare_values(got.value, expected.value))
            or self.files_finding()
            or (compare_values(got.plots, expected.plots) if observation.plots else None)
            or (
                RunCode.WRONG_STATUS.found(got=got.status, expected=expected.status)
                if got.status != expected.status
                else None
            )
        )

    def output_finding(self) -> Finding | None:
        """Compares what was printed. Prompts can be told from output in several ways, and any of them may agree."""
        got = self.got
        if self.rules.agree(got.output, self.expected.output):
            return None
        events, right = _tidied(got.events), _tidied(self.expected.events)
        if not _COLOUR.search(self.expected.output):
            events = [(kind, _COLOUR.sub("", text)) for kind, text in events]
        likely = _without_printed_prompts(events, (":", "?", ">"))
        readings = [_printed(events), likely, _printed(events, with_long_prompts=True)]
        if any(self.expected.prompts):
            readings.append(_without_printed_prompts(events, ("",), set(map(_words, self.expected.lines))))
        expected = dict.fromkeys([_printed(right), _printed(right, with_long_prompts=True)])
        if any(self.rules.agree(reading, text) for reading in dict.fromkeys(readings) for text in expected):
            return None
        has_long_prompt = any("\n" in prompt.strip() for prompt in got.prompts)
        self.texts = readings[2 if has_long_prompt else 0 if any(got.prompts) else 1], _printed(right)
        if not got.output.strip():
            return (RunCode.NOTHING_PRINTED if got.value is None else RunCode.RETURNED_NOT_PRINTED).found()
        stopped_early = len(got.texts(TYPED)) < len(self.expected.texts(TYPED))
        return self.text_finding("the output", ": it stopped before it had read all of its input" * stopped_early)

    def text_finding(self, what: str, why_short: str = "") -> Finding:
        assert self.texts
        line, got, expected = self.rules.first_difference(*self.texts)
        if "wording" in self.rules.ignore and any(map(str.isdigit, self.texts[1])):
            return RunCode.NUMBERS_DIFFER.found(what=what)
        if got is None:
            return RunCode.LINES_MISSING.found(what=what, how=why_short)
        if expected is None:
            return RunCode.LINES_EXTRA.found(what=what, line=line)
        near = (word for word in _NEAR_MISSES if got and expected and TextRules([word], 0, 0).agree(got, expected))
        return RunCode.LINE_DIFFERS.found(what=what, line=line, how=_NEAR_MISSES.get(next(near, ""), ""))

    def files_finding(self) -> Finding | None:
        """Compares the files that the reference wrote or was given. A student may write others."""
        for name in dict.fromkeys([*self.expected.files, *self.given]):
            if name not in self.expected.files and name not in self.got.files:
                continue
            before = self.given[name].decode(errors="replace") if name in self.given else None
            got, expected = self.got.files.get(name, before), self.expected.files.get(name, before)
            if isinstance(got, str) and isinstance(expected, str):
                if before and _lacks_last_newline(before, got, expected):
                    return RunCode.NO_LAST_NEWLINE.found(name=name)
                if self.files_agree(name, got, expected):
                    continue
            elif got == expected:
                continue
            if name not in self.expected.files:
                return RunCode.FILE_SPOILT.found(name=name)
            if expected is None or got is None:
                return (RunCode.FILE_MISSING if got is None else RunCode.FILE_NOT_DELETED).found(name=name)
            if not isinstance(got, str) or not isinstance(expected, str):
                return RunCode.FILE_DIFFERS.found(name=name)
            self.texts = got, expected
            return (
                self.text_finding(f"`{name}`") if name in self.got.files else RunCode.FILE_NOT_CHANGED.found(name=name)
            )
        return None

    def files_agree(self, name: str, got: str, expected: str) -> bool:
        """Compares two text files. A CSV file may have needless quotes, unless the reference's has some too."""
        if self.rules.agree(got, expected):
            return True
        may_quote = name.lower().endswith(".csv") and lines_of(_plainly_quoted(expected)) == lines_of(expected)
        return may_quote and self.rules.agree(_plainly_quoted(got), expected)

    def shown_difference(self) -> str:
        return self.rules.shown_difference(*self.texts) if self.texts else ""


_NEAR_MISSES = {
    "case": ": only capital and small letters differ",
    "spacing": ": only the spacing differs",
    "number format": ": only the way that a number is written differs",
    "punctuation": ": only the punctuation differs",
}


def _lacks_last_newline(before: str, got: str, expected: str) -> bool:
    """Says whether lines were added to a file without the last newline, which matters once more are added."""
    return expected != before and expected.startswith(before) and before.endswith("\n") and f"{got}\n" == expected


def _plainly_quoted(table: str) -> str:
    """Returns CSV text with quotes only where a field needs them. Text that is not valid CSV is left as it is."""
    written = io.StringIO()
    try:
        csv.writer(written, lineterminator="\n").writerows(csv.reader(io.StringIO(table), strict=True))
    except csv.Error:
        return table
    return written.getvalue()


def _tidied(events: list[Event]) -> list[Event]:
    """Leaves out a newline that is printed just after the end of input, which only ends the prompt's line."""
    kinds = ["", *(kind for kind, _ in events)]
    return [
        (kind, text.removeprefix("\n") if before == END_OF_INPUT else text)
        for before, (kind, text) in zip(kinds, events, strict=False)
    ]


def _printed(events: list[Event], with_long_prompts: bool = False) -> str:
    """Returns the output. With `with_long_prompts`, it includes all but the last line of each prompt."""
    return "".join(
        text if kind == PRINTED else text[: text.rfind("\n") + 1]
        for kind, text in events
        if kind == PRINTED or (kind == PROMPT and with_long_prompts)
    )


def _without_printed_prompts(events: list[Event], endings: tuple[str, ...], results: Collection[str] = ()) -> str:
    """Returns the output without the prompts that were printed just before reading, and not given to `input`.

    Such a prompt is an unfinished line; or a whole one with one of these endings, if `input` was given none. A
    whole line with the words of one of the `results` is no prompt.
    """
    parts: list[str] = []
    may_be_prompt, has_prompt = False, False
    for kind, text in events:
        if kind == PRINTED:
            parts.append(text)
            may_be_prompt, has_prompt = True, False
        elif kind == PROMPT:
            has_prompt = bool(text.strip("> "))
        elif kind in (TYPED, END_OF_INPUT) and may_be_prompt:
            may_be_prompt, (before, _, last) = False, parts[-1].removesuffix("\n").rpartition("\n")
            is_asking = not has_prompt and last.rstrip().endswith(endings) and _words(last) not in results
            if not parts[-1].endswith("\n") or is_asking:
                parts[-1] = before + "\n" * ("\n" in parts[-1].removesuffix("\n"))
    return "".join(parts)


def _words(line: str) -> str:
    return " ".join(re.findall(r"[^\W\d]+", line.lower()))


def wrong_type(reply: WrongType, observation: Observation) -> Finding:
    """Says why a result's type is not the one that `take` or `returns` asks for."""
    if observation.take and (not observation.returns or reply.type_name in observation.returns):
        return RunCode.NOT_AN_ITERATOR.found(got=reply.type_name[:60])
    expected = " or ".join(f"`{name}`" for name in observation.returns)
    return RunCode.WRONG_RETURN_TYPE.found(expected=expected, got=reply.type_name[:60])
