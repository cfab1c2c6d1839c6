"""Makes safe file names from student ids, which may hold any text."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

_UNSAFE = re.compile(r"[^\w .,@+=()'-]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)
_MAX_BYTES = 150  # this leaves room for an extension and a temporary suffix


def file_stems(students: Collection[str]) -> dict[str, str]:
    """Returns each student's file name, without an extension.

    It is the id itself if every file system can hold that and tell it from the others. Otherwise it is a safe form of
    the id and a digest, like `a_b~3f2a9c1d04e7`.
    """
    alike = Counter(map(_folded, students))
    return {student: _stem(student, alike[_folded(student)] > 1) for student in students}


def _folded(student: str) -> str:
    """Returns the id as a file system that ignores case would compare it."""
    return unicodedata.normalize("NFC", student).casefold()


def _stem(student: str, clashes: bool) -> str:
    """Returns one student's file name. `clashes` says that another id folds to the same text."""
    safe = _UNSAFE.sub("_", student)
    if safe == student and not clashes and 0 < len(safe.encode()) <= _MAX_BYTES:
        return student
    return f"{safe[:32]}~{hashlib.sha256(student.encode()).hexdigest()[:12]}"
