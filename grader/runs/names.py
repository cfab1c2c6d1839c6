"""File names for student ids, which may hold anything."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

_UNSAFE = re.compile(r"[^\w .,@+=()'-]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)
_LONGEST = 150  # bytes, leaving room for an extension and a temporary suffix


def file_stems(students: Collection[str]) -> dict[str, str]:
    """The id itself where every file system can hold it and tell it from the others; else a likeness and a digest."""
    alike = Counter(map(_folded, students))
    return {student: _stem(student, alike[_folded(student)] > 1) for student in students}


def _folded(student: str) -> str:
    return unicodedata.normalize("NFC", student).casefold()


def _stem(student: str, clashes: bool) -> str:
    safe = _UNSAFE.sub("_", student)
    if safe == student and not clashes and 0 < len(safe.encode()) <= _LONGEST:
        return student
    return f"{safe[:32]}~{hashlib.sha256(student.encode()).hexdigest()[:12]}"
