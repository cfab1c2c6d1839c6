"""Lists what the judge can notice about a submission as a whole, and about how it loaded."""

from grader.model.findings import Audience, Code


class AnswerCode(Code):
    """Why a question has no answer, or lost it."""

    NOT_STARTED = Audience.STUDENT, "Not started."
    GAVE_NONE = Audience.STUDENT, "`{name}` ends up as None, which is what a call gives if it returns nothing."
    NOT_FOUND = Audience.STUDENT, "No answer named `{name}` was found."
    NO_FILE = Audience.STUDENT, "No file named `{name}.py` was found. This answer must be in a file of that name."
    MISNAMED = Audience.STUDENT, "No answer named `{name}` was found. You have `{similar}`: if that is it, rename it."
    UNDER_MAIN_GUARD = Audience.STUDENT, "`{name}` is under `if __name__ == '__main__'`, which grading does not run."
    IN_PROSE = Audience.BOTH, "`{name}` is in a Markdown or raw cell, which is not run. Make it a code cell."
    FAILED_TO_LOAD = Audience.STUDENT, "{statement}."
    STOPPED = Audience.STUDENT, "It {how}."
    BECAUSE = Audience.STUDENT, "{message}. This may be because {statement}."
    KEEPS_STATE = (
        Audience.STUDENT,
        "Your code gave different results for the same call, and the grader made other calls before this one, so a "
        "fresh run may give another result. Does it keep anything between calls, in a global or a default argument?",
    )
    NOT_IMPORTED = (
        Audience.STUDENT,
        "`{name}` is known in {home}, but not in {file}: each file has its own names. "
        "Add `{line}` at the top of {file}.",
    )
    HIDES_BUILTIN = (
        Audience.STUDENT,
        "{label}, line {line} makes `{name}` a variable of your own, which hides Python's `{name}`. "
        "Choose another name for that variable.",
    )
    REPLACED_BY_IMPORT = (
        Audience.STUDENT,
        "{label}, line {line} imports another `{name}`, which replaces yours. Import it `as` another name.",
    )
    NOT_IMPORTABLE = (
        Audience.STUDENT,
        "`{name}` is known in {home}, but not in {file}, which cannot import it from there. Copy it into {file}.",
    )


class StatementCode(Code):
    """What happened to one top-level statement. `FAILED` names the statement, and the next three complete it."""

    FAILED = Audience.STUDENT, "{label}, line {line} (`{first_line}`) {how}"
    RAISED = Audience.STUDENT, "raised {exception}"
    UNPARSABLE = Audience.STUDENT, "has a syntax error on line {line}: {message}"
    TOO_COMPLEX = Audience.STUDENT, "is too deeply nested or too large for Python to read"


class SubmissionCode(Code):
    """A note for the student, or a reason for a TA to look."""

    OTHER_ASSIGNMENT = (
        Audience.BOTH,
        "This is work on the assignment {theirs}, not {ours}. Grade it with --assignment {theirs}.",
    )
    OTHER_COURSE = (
        Audience.BOTH,
        "This is work on a handout of the course {theirs}, not {ours}. Name that course's folder with --course.",
    )
    ANSWERS_UNREAD = (
        Audience.BOTH,
        "No question is answered in the code, but {files} may hold answers. Hand in a Python file or a notebook.",
    )
    NOT_LOADED = Audience.BOTH, "The code could not be loaded: it {how}."
    STATEMENT_SKIPPED = Audience.STUDENT, "{statement}. The rest of the file was still run."
    MORE_SKIPPED = Audience.STUDENT, "{count} more statements failed too."
    REINDENTED = (
        Audience.STUDENT,
        "{label}, line {line} (`{first_line}`) starts with white space, which Python refuses. It was read without it.",
    )
    REBOUND = (
        Audience.STUDENT,
        "{label}, line {line} (`{first_line}`) gives `{name}` a new value, but your answers above it use Python's or "
        "a library's `{name}`. They were graded as they stood before that line. Choose another name there.",
    )
    CHANGED_LATER = (
        Audience.STUDENT,
        "`{name}` was right until {label}, line {line} changed it, and was graded as it stood then. "
        "To leave an answer as it is, work on a copy.",
    )
    RIVALS = Audience.BOTH, "`{name}` has different answers in {chosen} and {others}. The one in {chosen} counts."
    NOT_FOLLOWED = (
        Audience.BOTH,
        "`{name}` calls `{used}` too often to be graded again with a right one, so it may have lost points for that "
        "answer's fault. A TA should look at it.",
    )
    EARLIER_WAS_RIGHT = (
        Audience.BOTH,
        "`{name}` is defined more than once. The last one counts, but an earlier one was right.",
    )
    FORBIDDEN_CALL = (
        Audience.STUDENT,
        "Graded code cannot start other processes or use the network, so multiprocessing and subprocess do not work.",
    )
    NOTHING_ANSWERED = Audience.TA, "No question is answered."
    EXERCISES_UNANSWERED = Audience.TA, "Nothing is answered in {exercises}."
    LOAD_FAILURE_SPREAD = Audience.TA, "Several answers fail because a statement that they need did not load."
    NO_TEXT = Audience.TA, "`{name}` has no text. It may be in a comment or a Markdown cell."
    RAN_OUT_OF_TIME = Audience.TA, "The submission ran out of time as a whole."


class FaultCode(Code):
    """The grader's own fault, which leaves work ungraded."""

    GRADER_FAILED = Audience.TA, "{reason}"
    LIBRARY_MISSING = Audience.TA, "The course permits {libraries}, which is not installed here. Install it."
    DISK_FULL = Audience.TA, "The disk that holds {folder} is full."
