"""Stand-ins for unit tests of the engine: no process starts, and no real time passes.

Unlike the rest of the harness, this module imports the grader.
"""

import signal

import msgspec

from grader.guest.calls import Interrupted
from grader.guest.program import Program
from grader.guest.selection import Selection
from grader.model.public import PublicQuestion
from grader.model.settings import Limits, Settings
from grader.model.source import Block, Source
from grader.sandbox.interface import Usage
from grader.sandbox.limits import LimitWatcher
from grader.sandbox.session import GuestSession
from grader.wire.framing import CALL, HEADER_BYTES, NONCE_BYTES, READY, STEP, frame
from grader.wire.messages import Answered, Ask, Load, Loaded, Prepare, Prepared, Request, make_setup

MOMENT = 1 / 32  # between one tick and two, and exact as a float


class FakeClock:
    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now


class NoResponse(Interrupted):
    """Unwinds whatever a fake child was doing, when it hangs or dies."""


class FakeProcess:
    """A child that loads ten statements and answers at once. Tests override `prepare`, `load` or `ask`."""

    def __init__(self, clock):
        self.clock, self.position = clock, [0, 0]
        self.requests, self.unread, self.status = [], READY, None
        self.cpu_seconds, self.is_asleep, self.threads, self.unlinked_bytes = 0.0, False, 1, 0
        self.killed_from_outside = False

    def prepare(self, request):
        return Prepared(10, [], is_ready=True, is_whole=request.whole)

    def load(self, request):
        return Loaded()

    def ask(self, request):
        return Answered([b""] * len(request.jobs), [""] * len(request.jobs))

    def go_to(self, step, call=0):
        self.position[STEP], self.position[CALL] = step, call

    def work(self, seconds):
        self.clock.now += seconds
        self.cpu_seconds += seconds

    def hang(self):
        raise NoResponse

    def die(self, status):
        self.status = status
        raise NoResponse

    def send(self, data):
        request = msgspec.msgpack.decode(data[HEADER_BYTES:], type=Request)
        self.requests.append(request)
        respond = {Prepare: self.prepare, Load: self.load, Ask: self.ask}[type(request)]
        try:
            self.unread += frame(data[:NONCE_BYTES], respond(request))
        except NoResponse:
            return

    def receive(self, seconds):
        if self.unread or self.status is not None:
            data, self.unread = self.unread, b""
            return data
        self.work(MOMENT)
        return None

    def usage(self):
        return Usage(self.cpu_seconds, self.is_asleep, self.threads, self.unlinked_bytes)

    def was_killed_from_outside(self):
        return self.killed_from_outside

    def end(self):
        if self.status is None:
            self.status = -signal.SIGKILL
        return self.status


class FakeSandbox:
    """Makes its children with `make_child(clock)`, and keeps them all for the test to look at."""

    protections = ()
    preloads = True

    def __init__(self, folder, make_child):
        self.folder, self.make_child, self.clock = str(folder), make_child, FakeClock()
        self.children, self.libraries = [], []

    def start(self, libraries):
        assert all(child.status is not None for child in self.children), "only one child runs at a time"
        self.children.append(self.make_child(self.clock))
        self.libraries.append(list(libraries))
        return self.children[-1]

    def close(self):
        pass


def fake_session(folder, make_child=FakeProcess, files=None, **limits):
    sandbox = FakeSandbox(folder, make_child)
    return GuestSession(sandbox, [], files or {}, LimitWatcher(Limits(**limits), {}, sandbox.clock))


def selection_of(files, questions=("f",), variables=(), **options):
    """The selection for these texts, by path, or for one text as work.py. Only work.py may hold answers."""
    files = {"work.py": files} if isinstance(files, str) else files
    sources = [Source(path, [Block(path, text)], path == "work.py") for path, text in files.items()]
    settings = Settings("fake", "Fake")
    asked = [PublicQuestion(name, "work", "", name in variables, b"") for name in (*questions, *variables)]
    setup = make_setup(settings, asked, {}, ())
    return Selection(Program(sources, settings.libraries), setup, **options)
