"""Reads the download for `grader batch`."""

import logging
from datetime import tzinfo
from pathlib import Path

from grader.model.errors import UsageError
from grader.model.text import printable
from grader.platforms.download import Download, Wanted, read_download
from grader.runs.options import BatchOptions

log = logging.getLogger(__name__)
_OUTPUT_NAMES = ("results", "feedback", "earlier", "feedback.zip")  # each could be mistaken for a download


def check_paths(options: BatchOptions) -> None:
    """Raises UsageError if the download and the output folder overlap."""
    path, out = options.path.resolve(), options.publishing.out.resolve()
    if path == out or (out.is_relative_to(path) and out.parent != path):
        raise UsageError(f"{options.publishing.out} is, or lies within, the students' work. Give another --out.")
    if path.is_relative_to(out) and path.relative_to(out).parts[0] in _OUTPUT_NAMES:
        raise UsageError(f"{options.path} is part of the output. Move it, or give another --out.")


def read_class_download(options: BatchOptions, own_files: list[Path], zone: tzinfo | None) -> Download:
    """Reads the download. `own_files` are the TA's, which may lie among the work, and `zone` is that of --due."""
    assignment, platform = options.assignment, options.publishing.platform
    wanted = Wanted(
        options.folder or assignment.name, assignment.exercises(), [assignment.root, *own_files], platform, zone
    )
    download = read_download(options.path, wanted)
    log.info(
        "Read %s as a %s download (%s): %d submissions, %d files skipped",
        printable(str(options.path)),
        download.platform.title,
        "as told" if platform else "recognised from the file names",
        len(download.submissions),
        len(download.skipped),
    )
    return download
