"""The three parties that can be at fault, apart from a student's code."""


class UsageError(Exception):
    """The command, the course or an input table is wrong. The message says what to change. Exit status 2."""


class GraderFault(Exception):
    """The grader or its machine failed. Work is left ungraded, never given a zero. Exit status 1."""


class Unreadable(Exception):
    """A submission, or one file of it, cannot be read. The message is for the student."""
