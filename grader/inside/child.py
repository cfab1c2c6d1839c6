"""The process that holds one student's code: load, call, reply."""

import io
import os
import posixpath
import sys
import warnings
from collections.abc import MutableSequence
from typing import Any, NoReturn

import msgspec

from . import protocol
from .answers import Answers
from .builder import Builder
from .calls import Caller, build_calls, decode_calls, example_names
from .chance import Chance
from .loader import Loader
from .protocol import CALL, IDLE, MAJOR, MINOR, STAGE, Answered, Ask, Job, Load, Probe, Setup, Trace
from .stubs import Stubs

_decode = msgspec.msgpack.Decoder(Load | Ask | Trace | Probe).decode
_encode = msgspec.msgpack.Encoder().encode
_exit, _read, _write = os._exit, os.read, os.write  # student code may patch `os`


class Printed(io.RawIOBase):
    """Keeps the start of what is printed."""

    def __init__(self, room: int) -> None:
        self.room, self.kept = room, bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept += data[: self.room - len(self.kept)]
        return len(data)

    def close(self) -> None:
        pass


class Child:
    """Whatever `__init__` does is done once, before any fork."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.stubs = setup, Stubs(setup.stubs)
        self.numbers = {name: number for number, name in enumerate(setup.questions)}
        build = Builder(lambda handle: handle, sys.modules.__getitem__)
        # Every page that a child writes to is copied. With the trees kept, the arguments lie close together.
        self.trees = {name: msgspec.msgpack.decode(calls) for name, calls in setup.opening_calls.items()}
        self.opening = {name: build_calls(trees, build) for name, trees in self.trees.items()}
        self.printed = Printed(setup.output_chars)
        self.stdout = self.open_stdout()
        self.callers: dict[str, Caller] = {}
        self.chance = Chance()
        warnings.simplefilter("ignore")

    def open_stdout(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BufferedWriter(self.printed), "utf-8", "backslashreplace")

    def serve(self, requests: int, replies: int, position: MutableSequence[int]) -> NoReturn:
        self.position = position
        status = 1
        try:
            _write(replies, protocol.READY)
            sys.stdin = io.StringIO()
            while True:
                header = _read_exactly(requests, protocol.HEADER)
                request = _decode(_read_exactly(requests, int.from_bytes(header[protocol.NONCE :], "big")))
                reply = memoryview(protocol.frame(header[: protocol.NONCE], _encode(self.answer(request))))
                position[STAGE] = IDLE
                while reply:
                    reply = reply[_write(replies, reply) :]
        except MemoryError:  # what filled the memory may still hold it, so go on in a fresh child
            status = protocol.OUT_OF_MEMORY
        finally:
            _exit(status)

    def answer(self, request: Load | Ask | Trace | Probe) -> Any:
        if isinstance(request, Ask):
            answered = Answered([], [])
            for job in request.jobs:
                self.begin(reseed=job.round == 0)
                answered.replies.append(self.perform(job))
                answered.printed.append(self.take_printed())
            return answered
        if isinstance(request, Load):
            self.begin(reseed=True)
            self.loader = Loader(self.setup, self.stubs, request, self.position)
            self.loader.load_all()
            self.answers = Answers(self.loader, self.setup.questions)
            self.take_printed()
            return self.answers.loaded
        if isinstance(request, Trace):
            return self.answers.trace(request.questions)
        from .probe import breaches

        return breaches(request)

    def begin(self, reseed: bool) -> None:
        if reseed:
            self.chance.reseed()
        sys.stdout = sys.stderr = self.stdout

    def take_printed(self) -> str:
        try:
            self.stdout.flush()
        except ValueError:  # closed or detached
            self.stdout = self.open_stdout()
        text = self.printed.kept.decode(errors="replace")
        self.printed.kept.clear()
        return text

    def perform(self, job: Job) -> bytes:
        name, loader = job.question, self.loader
        self.position[STAGE], self.position[MAJOR], self.position[MINOR] = CALL, self.numbers[name], 0
        path, answer = self.answers.found[name]
        loader.enter(posixpath.dirname(path))
        if job.round == 0:
            answer = loader.replaced[path, name][-job.earlier] if job.earlier else answer
            self.callers[name] = Caller(answer, self.setup.support, loader.importer.own, loader.locate)
            self.callers[name].names = self.names
        caller = self.callers[name]
        calls = self.opening[name] if job.calls is None else decode_calls(job.calls, caller.build)
        return caller.perform(calls, self.position, self.setup.reply_bytes)

    def names(self) -> dict[str, Any]:
        support = {name: self.loader.importer.own(name) for name in self.setup.support}
        return example_names(support) | {name: answer for name, (_, answer) in self.answers.found.items()}


def _read_exactly(descriptor: int, size: int) -> bytes:
    parts = []
    while size:
        parts.append(_read(descriptor, min(size, 2**20)))
        if not parts[-1]:
            _exit(0)
        size -= len(parts[-1])
    return b"".join(parts)
