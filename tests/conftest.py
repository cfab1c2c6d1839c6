import signal

import pytest
from harness import ROOT

from grader.course.layout import open_course
from grader.course.lock import current_lock

# A run started in the background ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionstart():
    """Before any test runs, since grading would quietly bring a stale lock up to date."""
    for course in map(open_course, (ROOT, ROOT / "tests/courses/intro")):
        for name in course.assignments():
            if not current_lock(course.assignment(name)):
                pytest.exit(
                    f"The lock of {name} is stale. Run `grader verify --course {course.root}`, and commit it.", 1
                )
