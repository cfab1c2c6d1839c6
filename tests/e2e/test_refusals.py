"""A machine that cannot confine student code is refused, and is told the one next step."""

import errno
import json
import os
import shutil
import sys

import pytest
from harness import RIGHT, is_root, run, small_course, with_a_faked_call, write
from harness.installs import without_landlock

LANDLOCK_RESTRICT_SELF = "446"
PRCTL_SET_SECCOMP = "'prctl', Arg(0, EQ, 22)"
CLONE_NEWUSER = "'clone', Arg(0, pyseccomp.MASKED_EQ, 0x10000000, 0x10000000)"
STEPS = ("Install libseccomp", "Install bubblewrap", "llow user namespaces", "ordinary user", "Dockerfile", "WSL 2")
# Runs bubblewrap with these options added at the end of its own.
LOOSE_BUBBLEWRAP = """#!/bin/bash
for ((end = 1; end <= $#; end++)); do
    [ "${{!end}}" = -- ] && exec {program} "${{@:1:end-1}}" {options} "${{@:end}}"
done
exec {program} "$@"
"""


def grading(folder):
    return ("grade", write(folder, {"s.py": RIGHT}) / "s.py", "--course", small_course(folder / "course"), "--json")


def refusal(folder, **keywords):
    shown = " ".join(run(*grading(folder), status=2, **keywords).stderr.split())
    assert "cannot be confined" in shown and "--no-sandbox" in shown
    return shown


def steps_in(shown):
    return [step for step in STEPS if step in shown]


@pytest.fixture
def ordinary(site, home):
    """The keywords of an ordinary user on a Linux without Landlock."""
    return without_landlock(site, home, "ordinary")


def test_without_libseccomp(tmp_path):
    broken = write(tmp_path / "libraries", {"pyseccomp.py": "raise RuntimeError('Unable to find the library')"})
    shown = refusal(tmp_path, env=os.environ | {"PYTHONPATH": str(broken)})
    assert steps_in(shown) == ["Install libseccomp"] and "libseccomp2" in shown


def test_without_landlock_or_bubblewrap(home, ordinary):
    ordinary["env"]["PATH"] = str(home)
    shown = refusal(home, **ordinary)
    assert steps_in(shown) == ["Install bubblewrap"] and "Landlock is not available" in shown
    result = json.loads(run(*grading(home), "--no-sandbox", **ordinary).stdout)
    assert (result["score"], result["protections"]) == (7, [])
    assert "sandbox: none" in run("verify", "--course", home / "course", **ordinary).stdout


def test_with_user_namespaces_forbidden(home, ordinary):
    ordinary["command"] = with_a_faked_call(CLONE_NEWUSER, errno.EPERM, ordinary["command"])
    shown = refusal(home, **ordinary)
    assert steps_in(shown) == ["llow user namespaces"] and "bwrap:" in shown


@pytest.mark.parametrize(
    ("system", "step"), [("darwin", "Dockerfile"), ("win32", "WSL 2"), ("freebsd14", "Dockerfile")]
)
def test_on_another_system(tmp_path, system, step):
    script = "import grader.sandbox.opening as opening, types\nfrom grader.cli import main\n"
    script += f"opening.sys = types.SimpleNamespace(platform={system!r})\nmain()"
    assert steps_in(refusal(tmp_path, command=(sys.executable, "-c", script))) == [step]


@pytest.mark.parametrize(
    ("call", "words"),
    [(LANDLOCK_RESTRICT_SELF, "can read"), (PRCTL_SET_SECCOMP, "can start a process")],
    ids=["landlock", "seccomp"],
)
def test_the_start_up_proof_notices_a_guard_that_does_nothing(tmp_path, call, words):
    shown = refusal(tmp_path, command=with_a_faked_call(call, 0), env=os.environ | {"PATH": str(tmp_path)})
    assert words in shown and steps_in(shown) == ["ordinary user" if is_root() else "Install bubblewrap"]


def test_the_start_up_proof_notices_that_seccomp_does_nothing_under_bubblewrap(home, ordinary):
    ordinary["command"] = with_a_faked_call(PRCTL_SET_SECCOMP, 0, ordinary["command"])
    assert "under bubblewrap can open a socket; can start a process" in refusal(home, **ordinary)


@pytest.mark.parametrize(
    ("options", "words"),
    [("--ro-bind {home} {home}", "can read"), ("--bind {home}/temporary {home}/temporary", "can write outside")],
    ids=["reads", "writes"],
)
def test_the_start_up_proof_notices_a_wrapper_that_shows_too_much(home, ordinary, options, words):
    script = LOOSE_BUBBLEWRAP.format(program=shutil.which("bwrap"), options=options.format(home=home))
    write(home, {"bwrap": script}).joinpath("bwrap").chmod(0o755)
    (home / "temporary").mkdir()
    (home / "temporary").chmod(0o777)
    ordinary["env"] |= {"PATH": f"{home}:{os.defpath}", "TMPDIR": str(home / "temporary")}
    shown = refusal(home, **ordinary)
    assert f"under bubblewrap {words}" in shown and steps_in(shown) == ["Dockerfile"]
