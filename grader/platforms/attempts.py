"""Groups a student's uploads into attempts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from grader.model.text import printable
from grader.platforms.hand_in import Attempt, HandIn
from grader.platforms.platform import Upload
from grader.submission.entry import Entry, Part


def hand_in_of(uploads: Sequence[Upload], one_expected: bool) -> HandIn:
    """Returns the record of one student's uploads, with each attempt that has files.

    Anything doubtful is flagged for the TA. With `one_expected`, so is an attempt of several uploads: in a plain
    folder, these may be different students' work.
    """
    grouped = defaultdict(list)
    for upload in uploads:
        grouped[upload.attempt].append(upload)
    every = sorted(grouped.values(), key=lambda files: (files[0].submitted or datetime.min, files[0].attempt))
    with_files = [files for files in every if _student_files(files)] or every[-1:]
    attempts = tuple(map(_attempt, with_files))
    work = _student_files(with_files[-1])

    attention = [upload.attention for upload in uploads if upload.attention]
    attention += [f"{upload.item.name} is a link, which is not followed." for upload in uploads if upload.item.is_link]
    attention += _doubts(every, with_files)
    if one_expected and len(work) > 1:
        attention.append(f"Graded as one student's work: {', '.join(upload.item.name for upload in work)}.")
    return HandIn(
        attempts[-1].entry,
        name=printable(next((upload.name for upload in uploads if upload.name), "")),
        submitted=attempts[-1].submitted,
        late=any(upload.late for upload in with_files[-1]),
        labels=tuple(printable(upload.label) for upload in work if upload.label),
        attention=tuple(map(printable, attention)),
        attempts=attempts,
        login=printable(next((upload.login for upload in uploads if upload.login), "")),
        members=tuple(printable(member) for upload in uploads for member in upload.members),
    )


def _attempt(uploads: Sequence[Upload]) -> Attempt:
    """Makes one attempt of the uploads that were handed in together."""
    first = uploads[0]
    label = f"{first.submitted:%Y-%m-%d %H:%M}" if first.submitted and first.attempt else first.attempt
    entry = Entry(printable(first.student), tuple(_parts(_student_files(uploads))))
    return Attempt(entry, first.submitted, printable(label))


def _doubts(every: Sequence[list[Upload]], with_files: Sequence[list[Upload]]) -> Iterator[str]:
    """Yields what a TA should know about a student's attempts: all of them, and those that have files."""
    latest = [part.name for part in _parts(_student_files(with_files[-1]))]
    if with_files[-1] is not every[-1]:
        yield "The last attempt has no files, so it does not count."
    if len(every) > 1 and not all(files[0].submitted for files in every):
        yield "The times of its attempts cannot all be read, so they may be out of order."
    earlier = _parts([upload for files in with_files[:-1] for upload in _student_files(files)], keep_apart=False)
    if dropped := sorted({part.name for part in earlier} - {*latest, ""}):
        yield f"Only an earlier attempt has {', '.join(dropped[:5])}, and each attempt is graded alone."
    if duplicates := [name for name, count in Counter(latest).items() if count > 1 and name]:
        yield f"The download has {duplicates[0]} more than once."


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
