"""Writes an imported assignment into a course, and permits the libraries that it needs."""

import json
import re
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from grader.authoring.scaffold import is_assignment_name, start_course
from grader.course.layout import SETTINGS, Course, find_course, open_course
from grader.disk import write_whole
from grader.handout.record import Foreign, recorded_paths, rewrite
from grader.importing.draft import Draft, Note
from grader.model.errors import UsageError

_RECORD = ".imported"
_LIBRARIES = re.compile(r"^libraries *= *\[", re.M)


def course_root(given: Path | None) -> Path:
    """Returns the folder that was named, else that of the course we are in, else this one."""
    if given:
        return given
    root = find_course().root
    return root if Path.cwd().is_relative_to(root) else Path.cwd()


def write_assignment(draft: Draft, root: Path, name: str) -> list[str]:
    """Writes the draft, starting a course if there is none, and returns sentences that say what was done.

    It replaces or removes only what an earlier import of the same exercises wrote and nobody has changed since.
    """
    if not is_assignment_name(name):
        raise UsageError(f"Name the assignment with letters, digits, _ and -, such as week3; not {name!r}.")
    public, secret = f"exercises/{name}", f"reference/{name}"
    files = {f"{public}/{path}": data for path, data in draft.public.items()}
    files |= {f"{secret}/{path}": data for path, data in draft.secret.items()}
    record, done = root / secret / _RECORD, []
    is_again = any(f"{secret}/{path}" in recorded_paths(record) for path in draft.exercises)
    if not is_again and any(path for half in (public, secret) for path in (root / half).glob("*")):
        raise UsageError(f"{root} already has another assignment {name}. Choose a new name with --assignment.")
    if not (root / SETTINGS).exists():
        start_course(root, empty=True)
        done.append(f"Made a course in {root}. Keep its repository private: reference/ holds the solutions.")
    course = open_course(root)
    try:
        rewrite(root, files, record)
    except Foreign as path:
        advice = "Nothing was written. Move it away, or choose another --assignment."
        raise UsageError(f"{path} was not written by `import`, or has been changed. {advice}") from None
    done.append(f"Imported {name} from {draft.tool}.")
    done += [f"  Public, in {public}: {_listed(draft.public)}", f"  Secret, in {secret}: {_listed(draft.secret)}"]
    return done + _permit_libraries(draft, course, name)


def _listed(files: dict[str, bytes]) -> str:
    """Names the files at the top, and counts those in each folder."""
    counts = Counter(path.partition("/")[0] + "/" * ("/" in path) for path in sorted(files))
    return ", ".join(f"{top} ({count})" if top.endswith("/") else top for top, count in counts.items())


def _permit_libraries(draft: Draft, course: Course, name: str) -> list[str]:
    """Adds to `libraries`, unless that would change what the course's other assignments permit."""
    lacking = [library for library in draft.libraries if library not in course.settings.libraries]
    installed = [library for library in lacking if library.isidentifier() and find_spec(library)]
    if absent := [library for library in lacking if library not in installed]:
        draft.note(SETTINGS.as_posix(), Note.NOT_INSTALLED, names=json.dumps(absent)[1:-1])
    if not installed:
        return []
    names, path = json.dumps(installed)[1:-1], course.root / SETTINGS
    text, count = _LIBRARIES.subn(lambda found: f"{found[0]}{names}, ", path.read_bytes().decode(), count=1)
    if not count or course.assignments() != [name]:
        draft.note(SETTINGS.as_posix(), Note.ADD_LIBRARIES, names=names)
        return []
    write_whole(path, text.encode())
    return [f"  Added {names} to `libraries` in {SETTINGS.as_posix()}."]
