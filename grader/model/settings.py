"""Defines what course.toml may say."""

from typing import Annotated

from msgspec import Meta, Struct

from grader.model.result import Reveal

Amount = Annotated[float, Meta(gt=0, le=1e6)]
Count = Annotated[int, Meta(gt=0)]
MB = 2**20


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """The `[limits]` table. docs/sandbox.md says what happens past each."""

    call_seconds: Amount = 3
    question_seconds: Amount = 30
    statement_seconds: Amount = 5
    submission_seconds: Amount = 300
    memory_mb: Amount = 1024
    threads: Count = 128
    output_kb: Amount = 16
    reply_mb: Amount = 4
    scratch_mb: Amount = 64
    submission_mb: Amount = 200
    source_mb: Amount = 2
    files: Count = 2000
    archive_depth: Count = 3


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The whole of course.toml."""

    id: Annotated[str, Meta(pattern=r"^[\w.-]+$")]
    title: str
    seed: int = 0
    libraries: tuple[str, ...] = ("numpy",)
    default_assignment: str = ""
    feedback: Reveal = "counterexamples"
    limits: Limits = Limits()
    follow_through: bool = True
