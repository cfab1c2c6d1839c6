"""Imports what a wrapped child will import, outside the wrapper and with no student code.

That writes the caches which a child can only read: compiled modules, and Matplotlib's list of fonts.
"""

import sys

from grader.guest import server, wrapped  # noqa: F401
from grader.guest.imports import preload


def main() -> None:
    """Imports the libraries that the arguments name."""
    preload(sys.argv[1:])
