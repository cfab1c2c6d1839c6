"""Runs `python -m grader`."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

if __name__ == "__main__":
    if sys.path[0] == os.getcwd():  # where a student's `click.py` may lie
        del sys.path[0]
    # The students' checker has only their commands.
    import_module("grader.cli" if find_spec("grader.cli") else "grader.checker.commands").main()
