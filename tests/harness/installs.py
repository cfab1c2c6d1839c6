"""The grader as installed in several ways, run as root or as an ordinary user, and with or without Landlock."""

import errno
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from harness.courses import ROOT
from harness.machine import is_root, with_a_faked_call

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
LIBRARIES = Path(sysconfig.get_path("purelib"))
LANDLOCK_CREATE_RULESET = 444


def python_for_everyone():
    """One that an ordinary user can run: root's own may lie in root's home."""
    for python in (os.path.realpath(sys.executable), "/usr/bin/python{}.{}".format(*sys.version_info)):
        try:
            subprocess.run([python, "-c", "import ctypes"], check=True, cwd="/", **NOBODY if is_root() else {})
            return python
        except (OSError, subprocess.CalledProcessError):
            continue
    pytest.skip("no Python of this version is open to other users")


def install_in_every_way(top):
    """Fills a folder with a copy of the checkout, and an environment for each way of installing it."""
    python = python_for_everyone()
    top.chmod(0o755)
    checkout = top / "source"
    checkout.mkdir()
    for part in ("grader", "exercises", "reference"):
        shutil.copytree(ROOT / part, checkout / part)
    for part in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / part, checkout)
    git = ("git", "-C", checkout, "-c", "user.name=Sample", "-c", "user.email=sample@example.com")
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
        subprocess.run([*git, *arguments], check=True)
    ours = shutil.ignore_patterns("*pac_grader*", "*.pth", "playwright", "mypy*", "debugpy", "jedi", "distributed")
    shutil.copytree(LIBRARIES, top / "libraries", ignore=ours)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", top, checkout], check=True)
    installs = {
        "checkout": [],
        "editable": ["--editable", checkout],
        "wheel": list(top.glob("*.whl")),
        "git": [f"git+{checkout.as_uri()}"],
    }
    for kind, what in installs.items():
        subprocess.run([python, "-m", "venv", "--without-pip", top / kind], check=True)
        next((top / kind).glob("lib/*/site-packages")).joinpath("shared.pth").write_text(f"{top}/libraries\n")
        if what:
            pip = [top / kind / "bin/python", "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
            subprocess.run([*pip, *what], check=True)


def as_user(site, home, install, user):
    """The keywords with which `run` runs one of those installs as "root" or as an "ordinary" user."""
    keywords = {
        "command": (site / install / "bin/python", "-m", "grader"),
        "env": {"HOME": str(home), "PATH": os.defpath},
    }
    return (
        keywords
        | {"cwd": site / "source" if install == "checkout" else home}
        | (NOBODY if user == "ordinary" and is_root() else {})
    )


def without_landlock(site, home, user, install="wheel"):
    keywords = as_user(site, home, install, user)
    return keywords | {"command": with_a_faked_call(LANDLOCK_CREATE_RULESET, errno.ENOSYS, keywords["command"])}
