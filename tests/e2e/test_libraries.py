"""Ordinary uses of permitted libraries work in the sandbox, on any build of Python."""

import os
import zoneinfo
from pathlib import Path

import pytest
from harness import (
    RIGHT,
    ROOT,
    expected_scores,
    grade_class,
    grade_source,
    on_changed_python,
    results_in,
    run,
    said,
    small_course,
    with_second,
    write,
)

ORDINARY = {
    "forest": with_second(
        "model = RandomForestClassifier(2, n_jobs=-1).fit([[0], [1]], [0, 1])\nmodel.predict([[n]])",
        "from sklearn.ensemble import RandomForestClassifier",
    ),
    "neighbours": with_second(
        "KNeighborsClassifier(1, n_jobs=-1).fit([[0], [1]], [0, 1]).predict([[n], [0]])",
        "from sklearn.neighbors import KNeighborsClassifier",
    ),
    "thread-pool": with_second(
        "with ThreadPool(2) as pool: (n,) = pool.map(abs, [n])", "from multiprocessing.pool import ThreadPool"
    ),
    "dummy-pool": with_second(
        "with Pool() as pool: (n,) = pool.map(abs, [n])", "from multiprocessing.dummy import Pool"
    ),
    "truncate": with_second("open('f', 'w').close()\nos.truncate('f', n)\nn = os.path.getsize('f')", "import os"),
}
IN_PARIS = with_second(
    "assert datetime(2026, 7, 1, tzinfo=ZoneInfo('Europe/Paris')).utcoffset().seconds == 7200",
    "from datetime import datetime\nfrom zoneinfo import ZoneInfo",
)
# How conda-forge's Python, which is built against an old C library, differs from others.
NO_NEW_CALLS = "for name in ('memfd_create', 'pidfd_open'): vars(os).pop(name, None)"
SLOW_CLOSERANGE = """
def closerange(low, high, real=os.closerange):
    assert high - low <= 1024, "This makes one system call for each descriptor."
    real(low, high)
os.closerange = closerange
"""
OWN_ZONES = "import sysconfig; sysconfig.get_config_vars()['TZPATH'] = {folder!r}"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    course = small_course(folder / "course", libraries=["numpy", "sklearn"])
    return grade_class(folder, course, {f"{name}.py": source for name, source in ORDINARY.items()}, "--jobs", 1)


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_library_code_gets_full_marks(graded, name):
    assert graded[name]["score"] == 7, said(graded[name])
    assert "seccomp" in graded[name]["protections"]


def test_a_python_without_the_newer_system_calls_verifies_and_grades(tmp_path):
    course, command = small_course(tmp_path / "course"), on_changed_python(tmp_path / "python", NO_NEW_CALLS)
    assert "hw is sound" in run("verify", "--course", course, command=command).stdout
    work = with_second("assert not hasattr(os, 'memfd_create')", "import os")
    result = grade_source(tmp_path, course, work, command=command)
    assert result["score"] == 7 and "seccomp" in result["protections"]


def test_descriptors_are_not_closed_by_the_thousand(tmp_path):
    command = on_changed_python(tmp_path / "python", SLOW_CLOSERANGE)
    assert grade_source(tmp_path, small_course(tmp_path / "course"), RIGHT, command=command)["score"] == 7


def test_time_zones_are_read_from_wherever_python_keeps_them(tmp_path):
    paris = next(path for folder in zoneinfo.TZPATH if (path := Path(folder, "Europe/Paris")).exists())
    zones = write(tmp_path / "share/zoneinfo", {"Europe/Paris": paris.read_bytes()})
    command = on_changed_python(tmp_path / "python", OWN_ZONES.format(folder=str(zones)))
    result = grade_source(tmp_path, small_course(tmp_path / "course"), IN_PARIS, command=command)
    assert result["score"] == 7, said(result)


@pytest.mark.skipif("GRADER_OTHER_PYTHON" not in os.environ, reason="set GRADER_OTHER_PYTHON to another interpreter")
def test_the_demo_and_time_zones_work_on_another_python(tmp_path):
    other = {"command": (os.environ["GRADER_OTHER_PYTHON"], "-m", "grader"), "cwd": ROOT}
    run("demo", "--out", tmp_path / "out", **other)
    scores = {student: result["score"] for student, result in results_in(tmp_path / "out").items()}
    assert scores == expected_scores(ROOT / "reference/pac/samples")
    assert grade_source(tmp_path, small_course(tmp_path / "course"), IN_PARIS, **other)["score"] == 7


def test_what_the_handout_imports_is_imported_once_for_all_students_and_their_own_imports_are_not(tmp_path):
    course = small_course(tmp_path / "course", libraries=["numpy", "scipy"])
    stub = course / "exercises/hw/work.py"
    stub.write_text(f"import scipy.io\n{stub.read_text()}")
    loaded = "assert 'scipy.io' in sys.modules and 'scipy.cluster' not in sys.modules"
    files = {
        "a.py": with_second("scipy.cluster", "import scipy.cluster"),
        "b.py": with_second(f"scipy.__name__\n{loaded}", "import scipy, sys"),
    }
    results = grade_class(tmp_path, course, files, "--jobs", 1)
    assert [each["score"] for each in results.values()] == [7, 7]
