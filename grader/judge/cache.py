"""Remembers what follows from replies already seen. A class's right answers differ in few ways, byte for byte."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from grader.checks.dialogue import Dialogue, Round

T = TypeVar("T")
BYTE_BUDGET = 24 * 2**20
LARGEST_STEP = BYTE_BUDGET // 4  # a few larger ones would crowd everything else out
STEP_BYTES, VERDICT_BYTES = 600, 4000  # about what each takes


class Step:
    """One point in a dialogue: its next round or else its conclusion, and the steps that known replies lead to."""

    __slots__ = ("conclusion", "following", "round")

    def __init__(self, round: Round | None, conclusion: Any = None) -> None:
        self.round = round and round._replace(trials=())  # trials are large
        self.conclusion = conclusion
        self.following: dict[bytes, Step] = {}


class VerdictCache:
    """Holds the first step of each kind of dialogue. When it is full, it starts again from nothing."""

    def __init__(self, byte_budget: int = BYTE_BUDGET) -> None:
        self.byte_budget, self.size = byte_budget, 0
        self.first_steps: dict[Hashable, Step] = {}

    def spend(self, size: int) -> None:
        self.size += size + STEP_BYTES
        if self.size > self.byte_budget:
            self.first_steps, self.size = {}, 0


class CachedDialogue(Generic[T]):
    """A dialogue that really runs only once its replies leave the paths that the cache knows.

    Dialogues with equal keys must behave alike. With the key None, nothing is remembered.
    """

    def __init__(self, cache: VerdictCache, key: Hashable, start: Callable[[], Dialogue[T]]) -> None:
        self.cache, self.start = cache, start
        self.replies: list[bytes] = []
        self.running: Dialogue[T] | None = None
        self.is_remembered = key is not None
        self.step = cache.first_steps.get(key) or self.advance(None)
        self.round = self.step.round  # the calls to send next, or None once the dialogue has concluded
        if self.is_remembered:
            cache.first_steps[key] = self.step

    @property
    def conclusion(self) -> T:
        conclusion: T = self.step.conclusion
        return conclusion

    def knows(self, data: bytes) -> bool:
        """Says whether the cache holds what follows from these replies, so that they cost nothing to judge."""
        return not self.running and data in self.step.following

    def reply(self, data: bytes) -> None:
        """Goes on with the replies to the pending round. Raises Malformed if they are."""
        if self.knows(data):
            step = self.step.following[data]
        else:
            # Callbacks come by the thousand, and would crowd everything else out.
            self.is_remembered &= not (self.round and self.round.may_call_back and not self.round.is_of_suite)
            step = self.advance(data)
            if self.is_remembered:
                self.step.following[data] = step
        if not self.running:
            self.replies.append(data)
        self.step, self.round = step, step.round

    def round_with_trials(self) -> Round:
        """Returns the round that was given up, with the trial behind each call, which the cache does not keep."""
        self.catch_up().close()
        return self.latest_round

    def close(self) -> None:
        """Gives the dialogue up, and unwinds any checks that are waiting for a reply."""
        if self.running:
            self.running.close()

    def catch_up(self) -> Dialogue[T]:
        """Starts the dialogue if it has not run yet, and gives it the replies so far."""
        if self.running is None:
            self.running = self.start()
            self.latest_round = next(self.running)
            for data in self.replies:
                self.latest_round = self.running.send(data)
        return self.running

    def advance(self, data: bytes | None) -> Step:
        try:
            running = self.catch_up()
            if data is not None:
                self.latest_round = running.send(data)
            step = Step(self.latest_round)
        except StopIteration as stop:
            step = Step(None, stop.value)
        size = len(data or b"") + (len(step.round.calls) if step.round else VERDICT_BYTES)
        self.is_remembered &= size <= LARGEST_STEP
        if self.is_remembered:
            self.cache.spend(size)
        return step
