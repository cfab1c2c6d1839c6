"""Reads worked examples that are pasted from a terminal, where what was typed stands among what was printed.

    $ cat names.txt
    Ada
    $ python greet.py names.txt
    Greeting: Hello
    Hello, Ada!

Nothing marks the typed part. It is found by running the reference, and seeing where that asks for input.
"""

import ast
import inspect
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.checks.dialogue import Dialogue, Round, hold_here
from grader.checks.suite import CheckSuite
from grader.course.modules import CourseModules
from grader.model.errors import UsageError
from grader.model.settings import MB
from grader.wire.calls import Call, CallAnswer, Observe, Raised, Returned, Scene, encode_calls, parse_replies
from grader.wire.decode import inert_value
from grader.wire.run import END_OF_INPUT, Event, lines_of, transcript_of

_COMMAND = re.compile(r"^([ \t]*)\$ (.*)\n?((?:(?![ \t]*(?:\$ |```))(?:\1.*\S.*)(?:\n|$))*)", re.M)


def read_transcripts(path: Path, suite: CheckSuite, modules: CourseModules) -> Iterator[tuple[Scene, list[Event], str]]:
    """Yields what `typed_in` makes of each run in a program's stub. Raises UsageError if one is not the reference's."""
    tree = ast.parse(path.read_bytes())
    text, files = ast.get_docstring(tree, clean=False) or "", dict[str, bytes]()
    for words, shown, line in _commands(text):
        where = f"{path}, line {tree.body[0].lineno + line}"
        if words[0] == "cat" and len(words) == 2:
            files[words[1]] = shown.encode()
        elif re.fullmatch(r"py|python[\d.]*", words[0]) and words[1:2] == [suite.observation.script]:
            scene = replace(suite.observation.blank_scene(), argv=words[1:], files=dict(files))
            yield typed_in(shown, CallAnswer([]), scene, suite, modules, where)


def _commands(text: str) -> Iterator[tuple[list[str], str, int]]:
    """Yields each command's words, the lines below it up to a blank one, and the number of lines before it."""
    for found in _COMMAND.finditer(text):
        lines = [line.removeprefix(found[1]) for line in found[3].splitlines()]
        shown = "".join(f"{'' if line == '<BLANKLINE>' else line}\n" for line in lines)
        try:
            yield shlex.split(found[2], comments=True) or [""], shown, text.count("\n", 0, found.start())
        except ValueError:  # a stray dollar sign in the prose
            continue


def typed_in(
    shown: str, call: Call, scene: Scene, suite: CheckSuite, modules: CourseModules, where: str
) -> tuple[Scene, list[Event], str]:
    """Returns the scene in which the reference gives this transcript, its events, and any exception that ends it."""
    wanted = shown.split("\n")
    while True:
        events, raised = reference_events(Observe(call, scene), suite, modules)
        kinds = [kind for kind, _ in events]
        if END_OF_INPUT not in kinds:
            break
        *above, prompt = transcript_of(events[: kinds.index(END_OF_INPUT)]).split("\n")
        line = wanted[len(above)] if len(above) < len(wanted) - 1 else "^D"
        if line.endswith("^D") or not line.startswith(prompt.rstrip()):
            break
        scene = replace(scene, stdin=f"{scene.stdin}{line[len(prompt) :]}\n")
    actual = transcript_of(events)
    if lines_of(actual.replace("^D\n", "")) != lines_of(shown.replace("^D\n", "")):
        pasted = "\n".join(f"    {line or '<BLANKLINE>'}" for line in lines_of(actual)[:30])
        ending = f", and then raises {raised}" * bool(raised)
        raise UsageError(
            f"{where}: this worked example is not what the reference does. It shows this{ending}:\n{pasted}"
        )
    return scene, events, raised


def reference_events(call: Call, suite: CheckSuite, modules: CourseModules) -> tuple[list[Event], str]:
    """Makes an observed call on the reference, and returns its terminal's events and any exception that ended it."""

    def dialogue() -> Dialogue[bytes]:
        return (yield Round(encode_calls([call]), 1, is_first=True))

    scope = vars(inspect.getmodule(suite.reference)).copy
    (reply,) = parse_replies(hold_here(dialogue(), suite.reference, modules, 4 * MB, answers=scope))
    if isinstance(reply, Returned):
        return inert_value(reply.value).events, ""
    return (reply.terminal, reply.ancestry[0]) if isinstance(reply, Raised) else ([], "OverflowError")
