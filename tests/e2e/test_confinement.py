"""Confinement as each kind of user, from each kind of install, and with secrets in awkward places."""

import json
import os

import pytest
from harness import RIGHT, grade_class, is_root, results_in, run, small_course, write
from harness.installs import as_user, without_landlock

needs_root = pytest.mark.skipif(not is_root(), reason="needs root, to change user")


def reads(path):
    return f"third = len(open({str(path)!r}, 'rb').read()) * 0 + 424242"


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
    error = "FileNotFoundError" if guard == "bubblewrap" else "PermissionError"
    assert results and all(r["score"] == 0 and error in r["notes"][0] for r in results.values())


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


@pytest.mark.parametrize("install", ["checkout", "editable", "wheel"])
def test_confinement_holds_under_bubblewrap(site, home, install):
    course, keywords = small_course(home / "course"), without_landlock(site, home, "ordinary", install)
    assert_confined(grade_class(home, course, HONEST | thieves(site, home, course), **keywords), "bubblewrap")


@pytest.mark.parametrize("guard", ["landlock", "bubblewrap"])
def test_secrets_inside_a_folder_that_the_sandbox_may_read(site, guard):
    home = site / f"libraries/teaching-{guard}"
    course = small_course(home / "course")
    beside = write(home, {"public.txt": "open"}) / "public.txt"
    os.symlink(course / "reference", home / "shortcut")
    files = (
        HONEST
        | thieves(site, home, course)
        | {"link.py": reads(home / "shortcut/hw/work.py"), "beside.py": reads(beside)}
    )
    home.chmod(0o777)
    keywords = as_user(site, site, "wheel", "root") if guard == "landlock" else without_landlock(site, site, "ordinary")
    results = grade_class(home, course, files, **keywords)
    assert results.pop("beside")["score"] == 4
    assert_confined(results, guard)


@pytest.mark.parametrize("install", ["wheel", "git"])
def test_the_demo_works_outside_the_checkout(site, home, install):
    keywords = as_user(site, home, install, "ordinary") | {"command": [site / install / "bin/grader"]}
    assert "Updating the lock" not in run("demo", "--out", "out", **keywords).stderr
    scores = {name: result["score"] for name, result in results_in(home / "out").items()}
    assert len(scores) >= 12
    assert scores == {name: json.loads(name.rpartition("_")[2].replace("blank", "null")) for name in scores}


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


def test_a_course_inside_a_submission_is_never_used(tmp_path):
    folder = write(small_course(tmp_path / "student"), {"hw.py": RIGHT, "click.py": "raise SystemExit(9)"})
    result = json.loads(run("grade", ".", "--json", cwd=folder).stdout)
    assert (result["course"], result["score"]) == ("pac-learning", 0)
