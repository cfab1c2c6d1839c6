"""Defines what is recorded of one call or program beside its value: its terminal, exit status, files and plots."""

import re
from dataclasses import dataclass
from typing import Any

# The kinds of event on a terminal.
PRINTED, ERROR, PROMPT, TYPED, END_OF_INPUT = "printed", "error", "prompt", "typed", "end"
Event = tuple[str, str]  # its kind and its text
# A hyphen is a sign only where it cannot be joining two things.
NUMBER = re.compile(
    r"(?:(?<![\w)\]-])-[$€£¥]?)?(?:[0-9]+(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)(?:[eE][-+]?[0-9]{1,3}(?![0-9]))?"
)


@dataclass(frozen=True)
class Run:
    """What one run of a program or a function did.

    Args:
        events: All that happened on its terminal, in order. The properties below are easier to use.
        status: Its exit status, which is 0 unless it called `sys.exit`.
        files: The files that it made or changed, by name: text, or else bytes, or None if it deleted one.
        value: What a function returned.
        plots: What it drew, where the question has `plots=True`.

    Example:
        assert student(stdin="3\\n").lines[-1] == "Done"
    """

    events: list[Event]
    status: int
    files: dict[str, str | bytes | None]
    value: Any
    plots: list[Any]

    def texts(self, kind: str) -> list[str]:
        return [text for each, text in self.events if each == kind]

    @property
    def output(self) -> str:
        """Returns what it printed, without the prompts that it gave to `input`."""
        return "".join(self.texts(PRINTED))

    @property
    def lines(self) -> list[str]:
        """Returns the lines of `output`, without white space at their ends or blank lines at the end."""
        return lines_of(self.output)

    @property
    def numbers(self) -> list[float]:
        """Returns the numbers in `output`."""
        return [number_in(numeral) for numeral in NUMBER.findall(self.output)]

    @property
    def prompts(self) -> list[str]:
        """Returns the prompt of each call of `input`."""
        return self.texts(PROMPT)

    @property
    def errors(self) -> str:
        """Returns what it wrote to standard error."""
        return "".join(self.texts(ERROR))

    @property
    def transcript(self) -> str:
        """Returns the terminal as a person would see it, with prompts and what was typed."""
        return transcript_of(self.events)


def lines_of(text: str) -> list[str]:
    """Splits text into lines, without white space at their ends or blank lines at the end."""
    return [line.rstrip() for line in text.rstrip().split("\n")] if text.strip() else []


def number_in(numeral: str) -> float:
    """Reads a match of NUMBER. A whole number stays exact."""
    numeral = re.sub("[$€£¥]", "", numeral)
    return int(numeral) if numeral.lstrip("-").isdigit() and len(numeral) < 4000 else float(numeral)


def transcript_of(events: list[Event]) -> str:
    """Joins events as a terminal shows them. The end of the input is ^D, which is how it is typed."""
    return "".join("^D\n" if kind == END_OF_INPUT else text for kind, text in events)


def events_from(parts: Any) -> list[Event]:
    """Pairs up a flat list of kinds and texts. Raises ValueError if it is anything else."""
    if type(parts) is not list or not set(map(type, parts)) <= {str}:
        raise ValueError("not a terminal's events")
    return list(zip(parts[::2], parts[1::2], strict=True))


def run_from(items: list[Any]) -> Run:
    """Builds a run from the decoded items of its tree, which student code may have forged."""
    parts, status, files, value, plots = items
    are_files = type(files) is dict and all(
        type(name) is str and type(data) in (str, bytes, type(None)) for name, data in files.items()
    )
    are_plots = type(plots) is list and all(type(plot).__name__ == "Plot" for plot in plots)
    if type(status) is not int or not are_files or not are_plots:
        raise ValueError("not a run")
    return Run(events_from(parts), status, files, value, plots)
