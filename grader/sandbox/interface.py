"""Defines what the judge needs of a sandbox, whichever back end it is."""

from collections.abc import Collection, MutableSequence
from typing import NamedTuple, Protocol


class Usage(NamedTuple):
    """What a child has used, as seen from outside."""

    cpu_seconds: float  # since it began
    is_asleep: bool  # none of its threads is running, or waiting for a core or the disk
    threads: int = 1
    unlinked_bytes: float = 0  # in files that it holds on to, but that have no name
    resident_bytes: int = 0  # of memory taken since it began, where the system cannot cap that itself


class Process(Protocol):
    """One child, which runs `guest.server`."""

    @property
    def position(self) -> MutableSequence[int]:
        """Returns the page that the child shares with the judge. Student code can write to it."""

    def send(self, data: bytes | bytearray) -> None:
        """Begins to send data, without waiting for the child to read it."""

    def receive(self, seconds: float) -> bytes | None:
        """Returns what the child has sent: None if nothing came in that time, and empty once it has gone."""

    def usage(self) -> Usage: ...

    def was_killed_from_outside(self) -> bool:
        """Says whether its death is known not to be its own doing."""

    def end(self) -> int:
        """Kills it if need be, and returns its exit status."""


class Sandbox(Protocol):
    """A source of children. Only one of them runs at a time."""

    folder: str  # the scratch folder of the latest child
    protections: tuple[str, ...]
    preloads: bool  # whether starting a child with its libraries is quicker than letting it import them

    def start(self, libraries: Collection[str]) -> Process: ...

    def close(self) -> None: ...
