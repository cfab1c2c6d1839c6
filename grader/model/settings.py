"""What course.toml may say."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from grader.inside.protocol import Setup
from grader.model.result import Reveal

Amount = Annotated[float, Meta(gt=0, le=1e6)]
Count = Annotated[int, Meta(gt=0)]
MB = 2**20


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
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
    id: Annotated[str, Meta(pattern=r"^[\w.-]+$")]
    title: str
    seed: int = 0
    libraries: tuple[str, ...] = ("numpy",)
    default_assignment: str = ""
    feedback: Reveal = "counterexamples"
    limits: Limits = Limits()

    def setup(
        self, questions: dict[str, str], stubs: Iterable[str], support: Iterable[str], opening_calls: dict[str, bytes]
    ) -> Setup:
        """What a sandbox is told about an assignment. `support` names its public files."""
        modules = tuple(name[:-3] for name in support if name.endswith(".py") and "/" not in name)
        sizes = int(self.limits.reply_mb * MB), int(self.limits.output_kb * 1024)
        return Setup(questions, tuple(stubs), modules, self.libraries, *sizes, opening_calls)
