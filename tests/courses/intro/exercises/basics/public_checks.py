"""Checks that students can run themselves."""

from curves import Line

from grader import close, expect, raises


def sort_numbers__empty(student):
    """An empty list is already sorted."""
    expect(student([]), [])


def Stack__starts_empty(student):
    """A new stack has nothing to pop."""
    with raises(IndexError):
        student().pop()


def find_root__falling_line(student):
    """The function may fall as well as rise."""
    assert close(student(Line(-1, 0.3), 0, 1), 0.3)
