"""Reads the settings at the top of an otter master notebook."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from grader.importing.draft import Draft, Note
from grader.importing.otter_blocks import Master, read_settings
from grader.model.public import CellSeed

_SCORING = ("score_threshold", "points_possible", "plugins", "grade_from_log")  # under `generate`
_Value = Annotated[int, Meta(ge=0, lt=2**32)]
_Name = Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")]


class _Tests(Struct):
    ok_format: bool = True


class Seed(Struct):
    variable: _Name | None = None
    autograder_value: _Value | None = None
    student_value: int | None = None


class _Generate(Struct):
    seed: _Value | None = None
    seed_variable: _Name | None = None
    score_threshold: Any = None
    points_possible: Any = None
    plugins: Any = None
    grade_from_log: Any = None


class Settings(Struct):
    """The settings that bear on questions, files and scores. The rest are about otter's own handout and packaging."""

    config_file: str | None = None
    files: list[str] = []
    autograder_files: list[str] = []
    student_files: list[str] = []
    tests: _Tests | None = None
    seed: Seed | _Value | None = None
    generate: _Generate | bool | None = None
    plugins: list[Any] = []
    show_question_points: bool = False

    @property
    def has_doctests(self) -> bool:
        return (self.tests or _Tests()).ok_format

    @property
    def cell_seed(self) -> CellSeed | None:
        """Returns the seed that otter sets before each cell while it grades."""
        generate = self.generate if isinstance(self.generate, _Generate) else _Generate()
        value, variable = self.seed if isinstance(self.seed, int) else generate.seed, generate.seed_variable
        if isinstance(self.seed, Seed) and self.seed.variable:
            value, variable = self.seed.autograder_value, self.seed.variable
        return None if value is None else CellSeed(value, variable or "")


def settings_of(master: Master, folder: Path, draft: Draft) -> Settings:
    """Reads a notebook's settings, over those of its `config_file`, and notes the ones that have no effect."""
    text, place = master.settings.source, master.settings.place
    settings = read_settings(text, Settings, place)
    if name := settings.config_file:
        settings = read_settings(text, Settings, place, read_settings((folder / name).read_bytes(), dict, name))
    idle = [name for name in _SCORING if getattr(settings.generate, name, None)] + ["plugins"] * bool(settings.plugins)
    for name in idle + ["seed"] * (settings.seed is not None and not settings.cell_seed):
        draft.note(place, Note.SETTING, name=name)
    return settings
