"""Defines the errors that end a command, or leave work ungraded."""


class UsageError(Exception):
    """The command, the course or an input table is wrong. The message says what to change. Exit status 2."""


class GraderFault(Exception):
    """The grader or its machine failed. Work is left ungraded, never given a zero. Exit status 1."""


class Unavailable(Exception):
    """This machine cannot confine student code. The message names the missing piece."""
