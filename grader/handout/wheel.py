"""Builds a wheel from the installed package, without a network and without the bundled course."""

import base64
import hashlib
from importlib import metadata

from grader.course.layout import PACKAGE
from grader.disk import zip_bytes

# The students' checker is the package `checker`, and every layer below it.
_LAYERS = (
    "model",
    "wire",
    "guest",
    "course",
    "sandbox",
    "submission",
    "checks",
    "cases",
    "suites",
    "questions",
    "judge",
    "checker",
)
_CHECKER = ("__init__.py", "__main__.py", "disk.py", *(f"{layer}/" for layer in _LAYERS))
# Their versions come from pyproject.toml. Keep each floor at or below Colab's version, so that pip upgrades nothing.
_CHECKER_NEEDS = (
    "click",
    "greenlet",
    "ipython",
    "markdown-it-py",
    "msgspec",
    "nbformat",
    "numpy",
    "parso",
    "pytest",
    "watchfiles",
)


def package_files(full: bool) -> dict[str, bytes]:
    """Returns the files of the whole grader if `full`, or else of the students' checker, by path in the wheel."""
    paths = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*") if path.is_file()}
    return {
        f"grader/{name}": paths[name].read_bytes()
        for name in sorted(paths)
        if not name.startswith("bundled/") and "__pycache__" not in name and (full or name.startswith(_CHECKER))
    }


def build_wheel(full: bool) -> tuple[str, bytes]:
    """Returns the file name and content of a wheel: the whole grader if `full`, or else the students' checker."""
    installed = metadata.distribution("pac-grader")
    name, commands = ("pac_grader", "cli") if full else ("pac_grader_checker", "checker.commands")
    needs = [need for need in installed.requires or () if "extra ==" not in need]
    needs = [need for need in needs if full or need.startswith(_CHECKER_NEEDS)]
    headers = ["Metadata-Version: 2.1", f"Name: {name.replace('_', '-')}", f"Version: {installed.version}"]
    headers += [f"Requires-Python: {installed.metadata['Requires-Python']}", *(f"Requires-Dist: {n}" for n in needs)]
    info = f"{name}-{installed.version}.dist-info"
    files = package_files(full) | {
        f"{info}/METADATA": "\n".join([*headers, ""]).encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nGenerator: pac-grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\ngrader = grader.{commands}:main\n".encode(),
    }
    record = [f"{path},sha256={_hash(data)},{len(data)}\n" for path, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"{name}-{installed.version}-py3-none-any.whl", zip_bytes(files.items())


def distributions(libraries: tuple[str, ...]) -> dict[str, str]:
    """Maps each library's import name to the name that pip installs it by, such as sklearn to scikit-learn."""
    homes = {}
    for distribution in metadata.distributions():  # Python 3.10's packages_distributions() misses most of them
        for top in {file.parts[0].partition(".")[0] for file in distribution.files or ()}:
            homes[top] = distribution.metadata["Name"]
    return {name: homes.get(name, name) for name in libraries}


def _hash(data: bytes) -> str:
    """Returns a file's hash in the form that a wheel's RECORD uses."""
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
