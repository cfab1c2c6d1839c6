"""Reads a shown case, and plays the part of the person at the keyboard."""

import ast
import io
import re
import shlex
import sys
from pathlib import Path

MOST_SHOWN = 20_000  # characters


class Endless(BaseException):
    """The code has printed more than any feedback shows."""


class Screen(io.StringIO):
    def write(self, text):
        if self.tell() > MOST_SHOWN:
            raise Endless
        return super().write(text)


class Keyboard(io.RawIOBase):
    """Types the given lines; or, if there are none, whatever a transcript shows at the place that the screen is at."""

    def __init__(self, lines, transcript):
        self.lines, self.transcript = lines, transcript
        self.screen, self.typed = Screen(), []

    def readable(self):
        return True

    def readinto(self, buffer):
        shown = self.screen.getvalue()
        if self.lines is not None:
            line = [*self.lines[len(self.typed) :], "^D"][0]
        else:
            line = f"{self.transcript}\n"[len(shown) :].partition("\n")[0] if self.transcript else "^D"
        if line == "^D" or (self.lines is None and len(shown) > len(self.transcript) + 1):
            self.screen.write("" if shown.endswith("^D\n") else "^D\n")
            return 0
        self.typed.append(line)
        self.screen.write(f"{line}\n")
        data = f"{line}\n".encode()
        buffer[: len(data)] = data
        return len(data)

    def attach(self):
        sys.stdin, sys.stdout, sys.stderr = io.TextIOWrapper(io.BufferedReader(self), "utf-8"), self.screen, self.screen


def lines_to_type(code):
    found = re.search(r"^# Type these lines: (.*)", code, re.M)
    return found and ast.literal_eval(f"[{found[1]}]")


def set_up_command(code, default_seed):
    """Writes the files that a program's case shows, and returns its command line and its seed."""
    for name, text in re.findall(r"^\$ cat (.*)\n((?:(?!\$ ).*\n)*)", code, re.M):
        path = Path(*shlex.split(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    command, seed = re.search(r"^\$ python (.*?)(?:  # after random.seed\((\d+)\))?$", code, re.M).groups()
    return shlex.split(command), int(seed or default_seed)
