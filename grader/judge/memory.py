"""Remembering what follows from replies already seen. A class's right answers differ in few ways, byte for byte."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from grader.judge.rounds import Request, Talk

T = TypeVar("T")
ROOM = 24 * 2**20
STEP_BYTES = 4000  # about what a verdict takes


class Step:
    """What a talk says next: a request, or its conclusion. Requests keep no trials, which are large."""

    __slots__ = ("calls", "conclusion", "following", "round")

    def __init__(self, request: Request | None, conclusion: Any) -> None:
        self.calls = request.calls if request else None
        self.round = request.round if request else 0
        self.conclusion = conclusion
        self.following: dict[bytes, Step] = {}


class Memory:
    def __init__(self) -> None:
        self.first: dict[Hashable, Step] = {}
        self.size = 0
        self.begun: dict[Hashable, tuple[Talk[Any], Request]] = {}  # talks that the next conversation may take over

    def opening(self, key: Hashable, start: Callable[[], Talk[Any]]) -> bytes | None:
        """The first calls of a talk, which depend on no reply."""
        conversation = Conversation(self, key, start)
        if conversation.talk and conversation.step.calls is not None:
            self.begun[key] = conversation.talk, conversation.request
        return conversation.step.calls

    def spend(self, size: int) -> None:
        self.size += size + STEP_BYTES
        if self.size > ROOM:
            self.first, self.size = {}, 0


class Conversation(Generic[T]):
    """A talk that only runs once the replies leave the paths that the memory knows. Key None: remember nothing."""

    def __init__(self, memory: Memory, key: Hashable, start: Callable[[], Talk[T]]) -> None:
        self.memory, self.start = memory, start
        self.replies: list[bytes] = []
        self.talk: Talk[T] | None = None
        if key in memory.begun:
            self.talk, self.request = memory.begun.pop(key)
        self.step = memory.first.get(key) or self.advance(None)
        if key is not None:
            memory.first[key] = self.step

    @property
    def conclusion(self) -> T:
        return self.step.conclusion  # type: ignore[no-any-return]

    def reply(self, data: bytes) -> None:
        known = self.step.following
        if self.talk or data not in known:
            known[data] = self.advance(data)
        self.replies.append(data)
        self.step = known[data]

    def caught_up(self) -> Talk[T]:
        if self.talk is None:
            self.talk = self.start()
            for data in (None, *self.replies):
                self.request = self.talk.send(data)  # type: ignore[arg-type]
        return self.talk

    def advance(self, data: bytes | None) -> Step:
        try:
            talk = self.caught_up()
            if data is not None:
                self.request = talk.send(data)
            step = Step(self.request, None)
        except StopIteration as stop:
            step = Step(None, stop.value)
        self.memory.spend(len(data or b"") + len(step.calls or b""))
        return step

    def pending(self) -> Request:
        self.caught_up()
        return self.request
