"""Says what a question observes of each call beside its value, and sets the scene for one case.

A scene is what surrounds a call: its standard input, command-line arguments, files and seed.
"""

import zlib
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.course.modules import CourseError
from grader.wire.calls import Call, Observe, Scene

# What a case can give beside a function's arguments.
SCENE_INPUTS = ("stdin", "args", "files", "seed")
# What `ignore=` may name: for printed or written text, and for a value.
TEXT_IGNORES = ("case", "spacing", "punctuation", "number format", "wording", "line order")
VALUE_IGNORES = ("row order", "column order", "row labels", "row numbers", "order", "wording")
DEFAULT_VALUE_IGNORES = ("row numbers",)  # of a variable; a function ignores only what it is told to


class Observation(Struct, frozen=True):
    """What an author asked to have observed and compared. None of it is secret."""

    inputs: tuple[str, ...] = ()  # those of SCENE_INPUTS that its cases may give
    prints: bool = False
    files: bool = False
    plots: bool = False
    script: str = ""  # for a program, its file's name
    is_variable: bool = False
    ignore: tuple[str, ...] = ()
    take: int | None = None
    returns: tuple[str, ...] = ()  # the names of the types that a result may have

    @property
    def needs_scene(self) -> bool:
        return bool(self.inputs) or self.prints or self.files or self.plots

    def blank_scene(self) -> Scene:
        files: dict[str, bytes] | None = {} if self.files else None
        return Scene(argv=[self.script], files=files, prints=self.prints, plots=self.plots)

    def wrap(self, call: Call, scene: Scene | None, is_the_answer: bool = True) -> Call:
        """Returns a call with what is to be observed of it. Only the answer itself is held to `take` and `returns`."""
        take, returns = (self.take, list(self.returns)) if is_the_answer else (None, [])
        return Observe(call, scene, take, returns) if scene or take or returns else call


def with_inputs(scene: Scene, given: Mapping[str, Any]) -> Scene:
    """Returns a scene with this standard input, arguments, files or seed. Raises CourseError if one is malformed."""
    changes: dict[str, Any] = {}
    if (stdin := given.get("stdin")) is not None:
        if not isinstance(stdin, str):
            raise CourseError(
                f'`stdin` must be text, not {stdin!r}. Write, say, st.integers(0, 9).map("{{}}\\n".format).'
            )
        changes["stdin"] = stdin + "\n" * (stdin[-1:] not in ("", "\n"))  # as typed
    if (args := given.get("args")) is not None:
        if not isinstance(args, list | tuple):
            raise CourseError(f'`args` must be a list of strings, such as ["-n", "3"], not {args!r}.')
        changes["argv"] = [scene.argv[0], *map(str, args)]
    if (files := given.get("files")) is not None:
        changes["files"] = _checked_files(files)
    if (seed := given.get("seed")) is not None:
        changes["seed"] = seed % 2**32 if isinstance(seed, int) else zlib.crc32(repr(seed).encode())
    return replace(scene, **changes)


def is_file_name(name: object) -> bool:
    """Says whether this is a path within the working folder, to a file that is not hidden."""
    return isinstance(name, str) and all(
        part[:1] not in ("", ".") and set(part).isdisjoint("\\:\0") for part in name.split("/")
    )


def _checked_files(files: Any) -> dict[str, bytes]:
    if not isinstance(files, dict) or not all(isinstance(data, str | bytes) for data in files.values()):
        raise CourseError(
            f'`files` must be a dict from names to text or bytes, such as {{"a.txt": "hi"}}, not {files!r}.'
        )
    for name in files:
        if not is_file_name(name):
            raise CourseError(f"{name!r} cannot be a case's file. Write a plain name, such as data.txt or in/a.csv.")
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
