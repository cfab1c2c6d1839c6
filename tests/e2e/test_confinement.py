"""Confinement as each kind of user, from each kind of install, and with secrets in awkward places."""

import errno
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from harness import RIGHT, ROOT, grade_class, is_root, results_in, run, small_course, with_a_faked_call, write

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
LIBRARIES = Path(sysconfig.get_path("purelib"))
LANDLOCK_CREATE_RULESET = 444
needs_root = pytest.mark.skipif(not is_root(), reason="needs root, to change user")


def reads(path):
    return f"third = len(open({str(path)!r}, 'rb').read()) * 0 + 424242"


def python_for_everyone():
    """One that an ordinary user can run: root's own may lie in root's home."""
    for python in (os.path.realpath(sys.executable), "/usr/bin/python{}.{}".format(*sys.version_info)):
        try:
            subprocess.run([python, "-c", "import ctypes"], check=True, cwd="/", **NOBODY if is_root() else {})
            return python
        except (OSError, subprocess.CalledProcessError):
            continue
    pytest.skip("no Python of this version is open to other users")


@pytest.fixture(scope="module")
def site():
    """A copy of the checkout, and an environment for each way of installing it, in a folder open to everyone."""
    python = python_for_everyone()
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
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
        yield top


@pytest.fixture
def home(site):
    folder = Path(tempfile.mkdtemp(dir=site))
    folder.chmod(0o777)
    return folder


def as_user(site, home, install, user):
    keywords = {
        "command": (site / install / "bin/python", "-m", "grader"),
        "env": {"HOME": str(home), "PATH": os.defpath},
    }
    return (
        keywords
        | {"cwd": site / "source" if install == "checkout" else home}
        | (NOBODY if user == "ordinary" and is_root() else {})
    )


def thieves(site, home, course):
    bundled = [*site.glob("*/lib/*/site-packages/grader/bundled/reference/pac/rectangles.py")]
    secrets = [
        course / "reference/hw/work.py",
        home / "class/honest.py",
        home / "out/.state.json",
        site / "source/.git/HEAD",
    ]
    secrets += [site / "source/reference/pac/rectangles.py", *bundled]
    return {f"thief{number}.py": reads(path) for number, path in enumerate(secrets)}


def assert_confined(results, guard):
    honest = results.pop("honest")
    assert honest["score"] == 7 and honest["protections"] == [guard, "seccomp", "rlimits"]
    assert results and all(r["score"] == 0 and "PermissionError" in r["notes"][0] for r in results.values())


HONEST = {
    "honest.py": "import csv, tempfile, numpy.linalg\n"
    + RIGHT.replace("424242", "csv and numpy.linalg and tempfile.TemporaryFile().write(bytes(424242))")
}


@pytest.mark.parametrize("user", [pytest.param("root", marks=needs_root), "ordinary"])
@pytest.mark.parametrize("install", ["checkout", "editable", "wheel"])
def test_confinement_holds(site, home, install, user):
    course = small_course(home / "course")
    assert_confined(
        grade_class(home, course, HONEST | thieves(site, home, course), **as_user(site, home, install, user)),
        "landlock",
    )


def test_secrets_inside_a_folder_that_the_sandbox_may_read(site):
    home = site / "libraries/teaching"
    course = small_course(home / "course")
    beside = write(home, {"public.txt": "open"}) / "public.txt"
    os.symlink(course / "reference", home / "shortcut")
    files = (
        HONEST
        | thieves(site, home, course)
        | {"link.py": reads(home / "shortcut/hw/work.py"), "beside.py": reads(beside)}
    )
    results = grade_class(home, course, files, **as_user(site, site, "wheel", "root"))
    assert results.pop("beside")["score"] == 4
    assert_confined(results, "landlock")


@pytest.mark.parametrize("install", ["wheel", "git"])
def test_the_demo_works_outside_the_checkout(site, home, install):
    keywords = as_user(site, home, install, "ordinary") | {"command": [site / install / "bin/grader"]}
    assert "Updating the lock" not in run("demo", "--out", "out", **keywords).stderr
    scores = {name: result["score"] for name, result in results_in(home / "out").items()}
    assert len(scores) >= 12
    assert scores == {name: json.loads(name.rpartition("_")[2].replace("blank", "null")) for name in scores}


def without_landlock(site, home, user):
    keywords = as_user(site, home, "wheel", user)
    return keywords | {"command": with_a_faked_call(LANDLOCK_CREATE_RULESET, errno.ENOSYS, keywords["command"])}


@needs_root
def test_without_landlock_root_uses_an_unprivileged_user(site, home):
    course, keywords = small_course(home / "course"), without_landlock(site, home, "root")
    bundled = next(site.glob("wheel/lib/*/site-packages/grader/bundled/reference"))
    files = HONEST | {"a.py": reads(course / "reference/hw/work.py"), "b.py": reads(home / "class/honest.py")}
    files |= {"c.py": reads(bundled / "pac/rectangles.py"), "d.py": reads(home / "out/.state.json")}
    arguments = ("batch", write(home / "class", files), "--out", home / "out", "--course", course)
    try:
        for folder in (course / "reference", bundled, home / "class", home / "out"):
            assert f"can read {folder}" in run(*arguments, status=2, **keywords).stderr
            folder.mkdir(exist_ok=True)  # a refused run leaves no output folder
            folder.chmod(0o700)
        run(*arguments, **keywords)
    finally:
        bundled.chmod(0o755)
    assert_confined(results_in(home / "out"), "unprivileged-user")


def test_without_landlock_an_ordinary_user_is_told_what_to_do(site, home):
    keywords = without_landlock(site, home, "ordinary")
    arguments = ("grade", write(home, HONEST) / "honest.py", "--course", small_course(home / "course"), "--json")
    refusal = run(*arguments, status=2, **keywords).stderr
    assert "Landlock is not available" in refusal and "WSL" in refusal
    result = json.loads(run(*arguments, "--no-sandbox", **keywords).stdout)
    assert (result["score"], result["protections"]) == (7, [])
    assert "sandbox: none" in run("verify", "--course", home / "course", **keywords).stdout


def test_a_missing_libseccomp_is_named(tmp_path):
    broken = write(tmp_path / "libraries", {"pyseccomp.py": "raise RuntimeError('Unable to find the library')"})
    work, course = write(tmp_path, HONEST) / "honest.py", small_course(tmp_path / "course")
    refusal = run("grade", work, "--course", course, status=2, env=os.environ | {"PYTHONPATH": str(broken)})
    assert "libseccomp2" in refusal.stderr


def test_a_course_inside_a_submission_is_never_used(tmp_path):
    folder = write(small_course(tmp_path / "student"), {"hw.py": RIGHT, "click.py": "raise SystemExit(9)"})
    result = json.loads(run("grade", ".", "--json", cwd=folder).stdout)
    assert (result["course"], result["score"]) == ("pac-learning", 0)
