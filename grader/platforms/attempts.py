"""Chooses which of a student's attempts to grade."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from grader.model.text import printable
from grader.platforms.hand_in import HandIn
from grader.platforms.platform import Upload
from grader.submission.entry import Entry, Part


def latest_attempt(uploads: Sequence[Upload], one_expected: bool) -> tuple[HandIn, list[Upload]]:
    """Returns the student's latest attempt that has files, and the uploads of their other attempts.

    Anything doubtful about the choice is flagged for the TA. With `one_expected`, so is an attempt of several uploads:
    in a plain folder, these may be different students' work.
    """
    grouped = defaultdict(list)
    for upload in uploads:
        grouped[upload.attempt].append(upload)
    attempts = sorted(grouped.values(), key=lambda files: (files[0].submitted or datetime.min, files[0].attempt))
    chosen = next((files for files in reversed(attempts) if _student_files(files)), attempts[-1])
    work, first = _student_files(chosen), chosen[0]
    others = [upload for files in attempts if files is not chosen for upload in _student_files(files)]
    parts = _parts(work)

    notes, attention = [], [upload.attention for upload in uploads if upload.attention]
    attention += [f"{upload.item.name} is a link, which is not followed." for upload in uploads if upload.item.is_link]
    if len(attempts) > 1:
        when = f"{first.submitted:%Y-%m-%d %H:%M}" if first.submitted else first.attempt
        notes.append(f"Of {len(attempts)} attempts, the one of {when} was graded.")
        if chosen is not attempts[-1]:
            attention.append("The last attempt has no files, so the one before it was graded.")
        if not all(files[0].submitted for files in attempts):
            attention.append(f"Its attempts cannot be put in order; the one of {when} was graded.")
        if dropped := sorted(
            {part.name for part in _parts(others, keep_apart=False)} - {part.name for part in parts} - {""}
        ):
            attention.append(f"Only an earlier attempt, which was not graded, has {', '.join(dropped[:5])}.")
    if one_expected and len(work) > 1:
        attention.append(f"Graded as one student's work: {', '.join(upload.item.name for upload in work)}.")
    if duplicates := [name for name, count in Counter(part.name for part in parts).items() if count > 1 and name]:
        attention.append(f"The download has {duplicates[0]} more than once.")
    submission = HandIn(
        Entry(printable(first.student), tuple(parts)),
        name=printable(next((upload.name for upload in uploads if upload.name), "")),
        submitted=first.submitted,
        late=any(upload.late for upload in chosen),
        labels=tuple(printable(upload.label) for upload in work if upload.label),
        notes=tuple(map(printable, notes)),
        attention=tuple(map(printable, attention)),
    )
    return submission, others


def _student_files(uploads: Sequence[Upload]) -> list[Upload]:
    """Leaves out the platform's own records, and links."""
    # A link could lead to the reference or to a classmate's work.
    return [upload for upload in uploads if upload.file is not None and not upload.item.is_link]


def _parts(work: Sequence[Upload], keep_apart: bool = True) -> list[Part]:
    """Turns uploads into the parts of one submission.

    A folder alone is the whole submission. Beside other uploads it becomes `files/`, unless `keep_apart` is false.
    """
    folder = "files" if keep_apart and len(work) > 1 else ""
    return [part for upload in work for part in upload.item.parts(upload.file or folder)]
