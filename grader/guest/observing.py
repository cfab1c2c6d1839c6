"""Runs one call in a scene, with its own input, arguments, files and seed, and records what it does."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.guest import figures
from grader.guest.case_folder import CaseFolder
from grader.guest.terminal import Terminal
from grader.wire.calls import Scene
from grader.wire.run import ERROR, Event, Run

_TERMINAL = "_terminal_events"


def seed_generators(seed: int) -> None:
    """Seeds the shared generators of trusted code, which runs outside the sandbox."""
    import random

    random.seed(seed)
    np.random.seed(seed)


def observe(action: Callable[[], Any], scene: Scene, folder: CaseFolder | None, byte_budget: float) -> Run:
    """Returns the run of an action. If it raises, `events_before` gives the terminal up to then."""
    terminal, value, status = Terminal(scene.stdin, scene.most_printed, scene.prints), None, 0
    if scene.plots:
        figures.close_figures()
    if folder:
        folder.begin(scene.files or {}, scene.absent)
    try:
        with terminal.attached(list(scene.argv)):
            try:
                value = action()
            except SystemExit as stop:
                status = _status_of(stop, terminal)
    except BaseException as error:
        vars(error)[_TERMINAL] = terminal.events()
        raise
    finally:
        figures.stop_recording()
        written = folder.end(byte_budget) if folder else {}
    if scene.is_for_picture:
        return Run([], status, {}, figures.picture(value), [])
    plots, is_plot = figures.take_plots(value) if scene.plots else ([], False)
    files = {name: _text_if_it_is(data) for name, data in written.items()}
    return Run(terminal.events(), status, files, None if is_plot else value, plots)


def events_before(error: BaseException) -> list[Event]:
    """Returns what had happened on the terminal when an observed call raised this."""
    events: list[Event] = vars(error).get(_TERMINAL, [])
    return events


def _status_of(stop: SystemExit, terminal: Terminal) -> int:
    """Returns the exit status, as Python makes it of what `sys.exit` was given."""
    if stop.code is None or isinstance(stop.code, int):
        return int(stop.code or 0) % 256
    terminal.record(ERROR, f"{stop.code}\n".encode(errors="backslashreplace"))
    return 1


def _text_if_it_is(data: bytes | None) -> str | bytes | None:
    try:
        return None if data is None else data.decode().replace("\r\n", "\n")
    except UnicodeDecodeError:
        return data
