"""Lists what can be wrong with a submission's files."""

from grader.model.findings import Audience, Code, Finding


class FileCode(Code):
    """A kind of finding about the files that were handed in."""

    # A limit that the whole submission is past.
    TOO_MANY_FILES = Audience.BOTH, "The submission has more than {limit} files."
    TOO_LARGE = Audience.BOTH, "The submission is larger than {limit_mb:g} MB when unpacked."
    NESTED_TOO_DEEP = Audience.BOTH, "The submission has archives nested more than {limit} deep."
    TOO_MUCH_CODE = Audience.BOTH, "The submission has more than {limit_mb:g} MB of code."

    # A file that was not gathered.
    NOT_A_REGULAR_FILE = Audience.BOTH, "{file} is a link or a special file, so it was not read."
    POINTS_OUTSIDE = Audience.BOTH, "{file} points outside the submission, so it was not read."
    NAME_TOO_LONG = Audience.BOTH, "{file:.60}... has too long a name, so it was not read."
    ENCRYPTED_ARCHIVE = Audience.BOTH, "{file} is protected by a password, so it could not be unpacked."
    DAMAGED_ARCHIVE = Audience.BOTH, "{file} is damaged, so it could not be unpacked."
    UNUSUAL_COMPRESSION = Audience.BOTH, "{file} is compressed in an unusual way. Hand in an ordinary zip."

    # A file that was not read as code.
    EMPTY_FILE = Audience.BOTH, "{file} is empty."
    PDF = Audience.BOTH, "{file} is a PDF. Hand in the code itself."
    NOT_TEXT = Audience.BOTH, "{file} is not text that Python can read. Save it as UTF-8."
    FORMATTED_DOCUMENT = Audience.BOTH, "{file} is a web page or a formatted document. Hand in the code itself."
    NOTEBOOK_IS_WEB_PAGE = Audience.BOTH, "{file} is a web page, not a notebook. Download the notebook itself (.ipynb)."
    NOTEBOOK_DAMAGED = Audience.BOTH, "{file} is damaged: it is not a notebook that Jupyter could open."
    NOTEBOOK_CONFLICT = Audience.BOTH, "{file} has merge-conflict markers (<<<<<<<), so it is not a notebook any more."
    ANSWERS_NOT_READ = Audience.BOTH, "{file} seems to answer {questions}, but was not read as code."
    SUPPORT_FILE_CHANGED = Audience.STUDENT, "{file} belongs to the course, so the course's own copy was used."

    # A file that was read all the same.
    CONFLICT = Audience.BOTH, "{file} has merge-conflict markers (<<<<<<<). Where both sides answer, the last counts."
    CHARACTERS_LOST = Audience.STUDENT, "Some characters of {file} could not be read. Save it as UTF-8."

    # A submission with no code.
    NO_FILES = Audience.BOTH, "The submission holds no files."
    NO_CODE = Audience.BOTH, "The submission holds no Python file or notebook, only: {files}."


class Unreadable(Exception):
    """A submission, or one file of it, cannot be read. `finding` says why."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding
