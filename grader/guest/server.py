"""Serves the judge's requests in the process that holds one student's code."""

import gc
import os
import posixpath
import sys
import warnings
from collections.abc import Callable, MutableSequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec
from msgspec.structs import replace

from grader.guest import imports, scratch, shell
from grader.guest.answers import Answer, Answers
from grader.guest.calls import AnswerCaller, Surroundings, make_ready
from grader.guest.cell_seeds import CellSeeder
from grader.guest.loader import Loader
from grader.guest.program import Program
from grader.guest.randomness import SeededRandom
from grader.guest.report import report, script_reports, suite_reports
from grader.guest.script_files import conftests_of, find_scripts, names_imported, rival_scripts, script_absence
from grader.guest.scripts import Script
from grader.guest.selection import Selection
from grader.guest.shortcut import compile_whole
from grader.guest.stand_ins import StandIns
from grader.guest.streams import NoInput, Printed
from grader.guest.stubs import Stubs
from grader.guest.student_tests import TestFile
from grader.model.packages import module_name
from grader.model.source import LOCK_START, Source
from grader.wire import framing
from grader.wire.calls import decode_calls
from grader.wire.decode import Decoder, Opaque
from grader.wire.messages import (
    Answered,
    Ask,
    Borrow,
    Borrowed,
    Chosen,
    Job,
    Load,
    Loaded,
    Prepare,
    Prepared,
    Probe,
    Request,
    Rivals,
    Setup,
)

if TYPE_CHECKING:
    from grader.guest.suite_files import SuiteFiles

_decode = msgspec.msgpack.Decoder(Request).decode
_encode = msgspec.msgpack.Encoder().encode
_exit, _write = os._exit, os.write  # student code may patch `os`


class Server:
    """Answers requests until the judge hangs up. The work of `__init__` is done once, before any fork."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.stubs = setup, Stubs(setup.stubs)
        # Every page that a child writes to is copied. With the calls kept, the arguments lie close together.
        self.opening_calls = {name: decode_calls(calls) for name, calls in setup.opening_calls.items()}
        decoder = Decoder(Opaque, sys.modules.__getitem__)
        self.ready_calls = {name: make_ready(calls, decoder) for name, calls in self.opening_calls.items()}
        self.printed = Printed(setup.output_bytes)
        self.callers: dict[str, AnswerCaller] = {}
        self.random = SeededRandom()
        if setup.rules:
            import grader.guest.rules.check
        if setup.suites:
            import grader.guest.locked_cells
            import grader.guest.suite_calls
            import grader.guest.suite_files  # noqa: F401
        shell.add_builtins()
        warnings.simplefilter("ignore")

    def serve(self, read: Callable[[int], bytes], responses: int, position: MutableSequence[int]) -> NoReturn:
        """Reads requests with `read`, and writes responses to a descriptor."""
        self.read, self.responses, self.position = read, responses, position
        status = 1
        gc.set_threshold(50_000)
        gc.enable()
        try:
            _write(responses, framing.READY)
            sys.stdin = NoInput()
            while True:
                self.send(self.respond(self.receive()))
        except MemoryError:  # what filled the memory may still hold it, so grading goes on in a fresh child
            status = framing.OUT_OF_MEMORY
        finally:
            _exit(status)

    def receive(self) -> Request:
        header = self.read_exactly(framing.HEADER_BYTES)
        self.nonce = header[: framing.NONCE_BYTES]
        request: Request = _decode(self.read_exactly(framing.payload_length(header)))
        return request

    def read_exactly(self, size: int) -> bytes:
        parts = []
        while size:
            parts.append(self.read(min(size, 2**20)))
            if not parts[-1]:
                _exit(0)
            size -= len(parts[-1])
        return b"".join(parts)

    def send(self, response: object) -> None:
        unsent = memoryview(framing.frame(self.nonce, response))
        while unsent:
            unsent = unsent[_write(self.responses, unsent) :]

    def respond(self, request: Request) -> Prepared | Loaded | Answered | list[str]:
        if isinstance(request, Ask):
            answered = Answered([], [])
            for number, job in enumerate(request.jobs):
                self.position[framing.STEP], self.position[framing.CALL] = number, 0
                answered.replies.append(self.perform(job))
                answered.printed.append(self.printed.take())
            return answered
        if isinstance(request, Prepare):
            return self.prepare(request)
        if isinstance(request, Load):
            return self.load(request)
        from grader.guest.probe import breaches

        assert isinstance(request, Probe)
        return breaches(request)

    def prepare(self, request: Prepare) -> Prepared:
        """Does all that can be done before student code runs."""
        self.printed.attach()
        may_take_shortcut = request.may_take_shortcut and self.stubs.are_placeholders
        may_take_shortcut &= not (self.setup.rules or self.setup.programs or self.setup.suites)
        codes = compile_whole(request.sources, self.setup) if may_take_shortcut else None
        self.took_shortcut = codes is not None
        self.program = Program(request.sources, self.setup.libraries, codes or {})
        if self.setup.suites and LOCK_START in self.stubs.text:
            self.restore_locked_cells(request.sources)
        program = self.program
        self.scripts = find_scripts(program, self.setup, self.stubs) if self.setup.programs else {}
        if self.scripts:
            program.scripts = {
                paths[0] for name, paths in self.scripts.items() if paths and name not in self.setup.tests
            }
            tests = [paths[0] for name, paths in self.scripts.items() if paths and name in self.setup.tests]
            program.tests = {each for path in tests for each in (path, *conftests_of(path, program))}
        self.selection = selection = self.select(request, request.suite)
        if request.chosen:
            selection.adopt(request.chosen)
        if self.setup.rules:
            from grader.guest.rules import check

            check.keep_own_definitions(selection)
        self.stopped, self.suite = request.stopped, self.setup.suites.get(request.suite)
        statements = program.statements if self.scripts else selection.expected()
        wanted = imports.library_imports(program, statements)
        libraries = imports.heavy_libraries(program, statements, wanted)
        is_ready = request.import_here or all(map(imports.is_preloaded, libraries))
        if is_ready:
            imports.import_ahead(wanted)
        analysis = report(selection, self.stubs) + script_reports(selection, self.scripts) if request.analyse else []
        analysis += suite_reports(self.setup, self.suite_files.paths) if request.analyse and self.setup.suites else []
        checks_rules = self.setup.rules and is_ready and not request.analyse
        scripts = {name: paths[0] for name, paths in self.scripts.items() if paths}
        breaches = check.submission_breaches(selection, request.failed, scripts) if checks_rules else {}
        count, is_whole = len(program.statements), selection.runs_everything
        chosen = self.chosen_for_suites(request) if request.chooses_for_suites and not is_whole else {}
        return Prepared(count, libraries, is_ready, is_whole, analysis, self.took_shortcut, breaches, chosen)

    def restore_locked_cells(self, sources: list[Source]) -> None:
        """Parses the submission again if it has changed or deleted a locked cell."""
        from grader.guest.locked_cells import with_locked_cells
        from grader.guest.suite_files import SuiteFiles

        self.program.questions, self.program.support = self.setup.questions, self.setup.support
        restored = sources
        for exercise, path in SuiteFiles(self.program, self.setup, self.stubs).paths.items():
            restored = [with_locked_cells(s, exercise, self.setup) if s.path == path else s for s in restored]
        if restored != sources:
            self.program = Program(restored, self.setup.libraries, {})

    def select(self, request: Prepare, suite: str) -> Selection:
        """Returns the selection for one test suite that runs at a place, or with "" for all the questions."""
        selection = Selection(self.program, self.setup, request.whole or self.took_shortcut, request.strict_from)
        if self.scripts:
            selection.tested = names_imported(self.program)
        if self.setup.suites:
            selection.too_late = self.suite_files.after(suite)
            for path, names in self.suite_files.wanted(suite).items():
                selection.tested.setdefault(path, set()).update(names)
        return selection

    @cached_property
    def suite_files(self) -> "SuiteFiles":
        from grader.guest.suite_files import SuiteFiles

        return SuiteFiles(self.program, self.setup, self.stubs)

    def chosen_for_suites(self, request: Prepare) -> dict[str, Chosen]:
        """Chooses the statements of each test suite that runs at a place, from the graphs that this child has."""
        chosen = {}
        for name in (name for name, suite in self.setup.suites.items() if suite.after):
            selection = self.select(request, name)
            selection.graphs = self.selection.graphs
            chosen[name] = selection.chosen()
        return chosen

    def load(self, request: Load) -> Loaded:
        folder, budget = os.getcwd(), request.scratch_budget

        def check_scratch() -> None:
            if budget is not None and scratch.folder_bytes(folder, budget) > budget:
                _exit(framing.OUT_OF_SCRATCH)

        self.random.reseed()
        stand_ins = StandIns(request.stand_ins, self.borrow) if request.stand_ins else None
        self.loader = loader = Loader(self.selection, self.stubs, self.stopped, self.position, check_scratch, stand_ins)
        self.surroundings = Surroundings(
            self.setup.support, loader.importer.own, loader.program.locate, self.answers_by_name, self.random.reseed
        )
        if stand_ins:
            stand_ins.surroundings = self.surroundings
        loader.copies, loader.cut_short = request.copies, request.cut_short
        if self.suite and self.suite.seed:
            loader.seeder = CellSeeder(self.suite.seed, self.random.reseed)
        loader.load_all()
        self.answers = Answers(loader)
        self.printed.take()
        if self.suite:  # the judge has its summary from the child that loaded everything
            return Loaded()
        if not self.took_shortcut:
            loaded = self.with_scripts(self.answers.summary())
            loaded.absent.update({name: lack for name in self.setup.suites if (lack := self.suite_files.absence(name))})
            files = {name: answer.path for name, answer in self.answers.found.items() if name in self.setup.rules}
            return replace(loaded, answer_files=files)
        is_missing_some = len(self.answers.found) < len(self.setup.questions)
        return Loaded(needs_analysis=bool(is_missing_some or loader.failures or self.answers.rivals))

    def with_scripts(self, loaded: Loaded) -> Loaded:
        """Makes each program's file its answer, or says why it has none."""
        program = self.loader.program
        for name, paths in self.scripts.items():
            if absence := script_absence(program.files[paths[0]] if paths else None, self.stubs):
                loaded.absent[name] = absence
                continue
            is_tests = name in self.setup.tests
            answer = TestFile(self.loader, paths[0]) if is_tests else Script(self.loader, self.answers, paths[0])
            self.answers.found[name] = Answer(paths[0].removeprefix("written/"), answer)
            if others := rival_scripts([program.files[path] for path in paths], self.stubs):
                loaded.rivals.append(Rivals(name, paths[0], others))
        return loaded

    def borrow(self, call: Borrow) -> bytes:
        """Sends a stand-in's call in place of the present response, and returns its reply."""
        self.send(_encode(call))
        response = self.receive()
        return response.replies if isinstance(response, Borrowed) else _exit(1)

    def answers_by_name(self) -> dict[str, Any]:
        return self.answers.names_for_examples()

    def perform(self, job: Job) -> bytes:
        name = job.question
        if name in self.setup.suites:
            return self.perform_for_suite(job)
        path, answer = self.answers.found[name]
        self.printed.attach()
        self.loader.enter(posixpath.dirname(path))
        if job.is_first:
            self.random.reseed()
            answer = self.loader.definitions.replaced[path, name][-job.earlier] if job.earlier else answer
            self.callers[name] = AnswerCaller(answer, self.surroundings)
        caller = self.callers[name]
        calls = self.ready_calls[name] if job.calls is None else caller.ready(job.calls)
        return caller.perform(calls, job.byte_budget, self.position, self.ask_judge if job.may_call_back else None)

    def perform_for_suite(self, job: Job) -> bytes:
        from grader.guest.suite_calls import SuiteCaller

        if job.is_first:
            loader, paths = self.loader, {module_name(each): path for each, path in self.suite_files.paths.items()}
            loader.enter(posixpath.dirname(self.suite_files.paths.get(self.setup.suites[job.question].exercise, "")))
            self.suite_caller = SuiteCaller(
                lambda name: loader.load(paths[name]) if name in paths else loader.importer.own(name),
                self.surroundings,
                loader.program.statements,
            )
            self.suite_caller.seed = self.setup.suites[job.question].test_seed
        caller = self.suite_caller
        return caller.perform(caller.ready(job.calls or b""), job.byte_budget, self.position, self.ask_judge)

    def ask_judge(self, replies: bytes) -> bytes:
        """Responds in the middle of a call, and returns the judge's next calls."""
        self.send(Answered([replies], [self.printed.take()]))
        match self.receive():
            case Ask([Job(is_mid_call=True, calls=bytes(calls))]):
                return calls
        _exit(1)  # the judge has given this call up, and will go on in a fresh child
