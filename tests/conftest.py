"""Fixtures for every test."""

import signal
import tempfile
from pathlib import Path

import pytest
from harness import ROOT, Classroom
from harness.installs import install_in_every_way
from harness.replay.summary import pytest_terminal_summary, replay_counts  # noqa: F401

# A run started in the background ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def bundled_locks_stay_as_they_are():
    """Grading brings a stale lock up to date, which would otherwise hide that it was stale."""
    before = {path: path.read_bytes() for path in ROOT.glob("reference/*/cases.lock")}
    yield
    stale = [path for path, data in before.items() if path.read_bytes() != data]
    assert not stale, "These locks were stale, and grading has updated them. Commit them."


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


@pytest.fixture(scope="session")
def site():
    """A folder that is open to everyone, with the grader installed in it in every way."""
    with tempfile.TemporaryDirectory() as name:
        install_in_every_way(Path(name))
        yield Path(name)


@pytest.fixture
def home(site):
    folder = Path(tempfile.mkdtemp(dir=site))
    folder.chmod(0o777)
    return folder
