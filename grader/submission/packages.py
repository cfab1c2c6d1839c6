"""Matches a student's folders to the course's packages, which they may have handed in without the folder itself."""

import posixpath
from collections.abc import Collection, Iterable


def unpacked_support(paths: Collection[str], exercises: Iterable[str], support: dict[str, bytes]) -> dict[str, bytes]:
    """Returns the packages' support files, by the paths that they would have beside exercises that lie elsewhere."""
    found = {}
    for package, file in (posixpath.split(f"{exercise}.py") for exercise in exercises if "/" in exercise):
        if any(f"/{package}/" in f"/{path}" for path in paths):
            continue
        folders = {posixpath.dirname(path) for path in paths if posixpath.basename(path) == file} or {""}
        for folder in folders:
            for path, data in support.items():
                moved = posixpath.normpath(posixpath.join(folder, posixpath.relpath(path, package)))
                if path.startswith(f"{package.partition('/')[0]}/") and not moved.startswith("../"):
                    found[moved] = data
    return found
