"""The handout installs what it needs on hosted notebook services, and disturbs nothing that is there."""

import ctypes
import email
import io
import os
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from harness import RIGHT, run, small_course
from packaging.requirements import Requirement

from grader.handout.wheel import build_wheel

# What Colab had in May 2025, by pip-freeze.txt in googlecolab/backend-info. In August 2026 none was lower.
COLAB = {
    "click": "8.2.1",
    "greenlet": "3.2.2",
    "ipython": "7.34.0",
    "markdown-it-py": "4.2.0",  # added later
    "msgspec": None,  # not installed, so any version will do
    "nbformat": "5.10.4",
    "numpy": "2.0.2",
    "parso": "0.8.7",  # added later
    "pytest": "8.3.5",
    "watchfiles": "1.2.0",  # added later
}
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


@pytest.fixture(scope="module")
def first_cell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    run("release", "--out", folder / "out", "--course", small_course(folder / "course"))
    return nbformat.read(folder / "out/hw/hw.ipynb", 4).cells[0].source


def make_python(folder, *, writable, user_site):
    """Makes a virtual environment that has only pip and NumPy, and returns its interpreter."""
    options = ["--system-site-packages"] if user_site else []  # without it, Python ignores the user's packages
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", *options, folder / "venv"], check=True)
    [site_packages] = folder.glob("venv/lib/*/site-packages")
    for name in ("pip", "numpy"):
        (site_packages / name).symlink_to(Path(find_spec(name).origin).parent)
    site_packages.chmod(0o755 if writable else 0o555)
    python = folder / "venv/bin/python"
    if subprocess.run([python, "-I", "-c", "import msgspec"], capture_output=True).returncode == 0:
        pytest.skip("The system's Python has msgspec already.")
    return python


def obey_file_modes():
    """Takes away root's right to write in a read-only folder."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0) == 0


def run_cells(python, folder, *cells, **variables):
    """Runs the cells in one process, as a kernel does."""
    (folder / "tmp").mkdir(exist_ok=True)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return subprocess.run(
        [python, "-"],
        input="\n".join(cells),
        cwd=folder,
        env=inherited | {"PYTHONUSERBASE": str(folder / "user"), "TMPDIR": str(folder / "tmp")} | variables,
        preexec_fn=obey_file_modes,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    ("writable", "user_site", "installed_in"),
    [(True, False, "venv"), (False, True, "user"), (False, False, "tmp")],
    ids=["writable", "read-only with a user site", "read-only without one"],
)
def test_the_first_cell_works_without_a_restart(first_cell, tmp_path, writable, user_site, installed_in):
    python = make_python(tmp_path, writable=writable, user_site=user_site)
    where = "import greenlet, msgspec; print(msgspec.__file__)"
    done = run_cells(python, tmp_path, first_cell, RIGHT, "grader_check()", where)
    assert "3 passing" in done.stdout and not done.stderr, done.stdout + done.stderr
    assert Path(done.stdout.splitlines()[-1]).is_relative_to(tmp_path / installed_in)


def test_the_first_cell_says_what_it_could_not_install(first_cell, tmp_path):
    python = make_python(tmp_path, writable=True, user_site=False)
    done = run_cells(python, tmp_path, first_cell, PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path / "tmp"))
    assert "Install greenlet, msgspec, then run this cell again" in done.stderr
    assert "No matching distribution" in done.stderr and "ready" not in done.stdout


def test_colab_meets_every_requirement_of_the_checker():
    with zipfile.ZipFile(io.BytesIO(build_wheel(full=False)[1])) as wheel:
        [metadata] = [wheel.read(name) for name in wheel.namelist() if name.endswith("/METADATA")]
    needs = [Requirement(line) for line in email.message_from_bytes(metadata).get_all("Requires-Dist")]
    assert {need.name for need in needs} == COLAB.keys(), "Look up Colab's version of each new requirement."
    assert [str(need) for need in needs if COLAB[need.name] and COLAB[need.name] not in need.specifier] == []
