"""Chooses which of a submission's files are its code, and makes them ready for the sandbox."""

import posixpath
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from grader.model.findings import Audience, Finding
from grader.model.packages import is_suite_code
from grader.model.settings import MB, Limits
from grader.model.source import Block, Source
from grader.submission.cells import Content
from grader.submission.files import Gathered
from grader.submission.findings import FileCode, Unreadable
from grader.submission.formats import Kind, decode, kind_of, read_file
from grader.submission.guess import answered_questions, mentioned_questions
from grader.submission.packages import unpacked_support
from grader.submission.sheet import ANSWER_MARK

# How the comment begins that names a handout's course and assignment, as in "# handout: pac-learning/pac".
HANDOUT_MARK = "# handout: "
_HANDOUT = re.compile(re.escape(HANDOUT_MARK) + r"([\w.-]+)/([^\s/]+)")
# These files of the handout name questions without answering them. A student may still write answers in a README.
_HANDOUT_DATA = ("requirements.txt", "public_checks.data", "pac_grader_checker-")
HANDOUT_TESTS = (
    b'"""Lets plain `pytest` run the public checks."""\n\nfrom grader.checker.pytest_tests import *  # noqa: F403\n'
)
_HANDOUT_README = "README.md"
_MAX_FILES_NAMED = 5
_SEARCHED_BYTES = 10 * MB  # shared equally by the files, when questions' names are looked for in them


@dataclass
class Submission:
    """One student's work, as read. If it has no sources, nothing in it was readable and its findings say why."""

    sources: list[Source] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # for the scratch folder
    code: str = ""  # all of it, to search
    prose: str = ""  # notebooks' Markdown
    findings: list[Finding] = field(default_factory=list)
    unread: dict[str, list[str]] = field(default_factory=dict)  # by file not read as code, the questions that it names
    originals: dict[str, bytes] = field(default_factory=dict)  # the files that were read, for what a TA marks

    def handouts(self) -> set[tuple[str, str]]:
        """Finds the course ids and assignments of the handouts that this work began from."""
        return set(_HANDOUT.findall(self.code))


def read_submission(
    gathered: Gathered, questions: dict[str, str], support: dict[str, bytes], limits: Limits
) -> Submission:
    """Reads the code in a student's files.

    `questions` maps each question's name to its exercise. `support` holds the course's public files, which replace
    any copies that the student handed in.
    """
    files = without_common_folder(gathered.files)
    unpacked = unpacked_support(files, set(questions.values()), support)
    reader = _Reader(files, questions, support, unpacked, limits)
    try:
        reader.read_all()
    except Unreadable as error:
        return Submission(findings=[error.finding])
    findings, unread = [*gathered.problems, *reader.findings], reader.unread()
    if not reader.contents:
        problems = [finding for finding in findings if finding.code.audience is Audience.BOTH]
        return Submission(findings=problems or [_nothing_readable(list(files))], unread=unread)
    code = {path: content.code for path, content in reader.contents.items()}
    answering = _answering_paths(code, questions)
    all_code = "\n".join(code.values())
    sources = [Source(path, content.blocks, path in (answering or code)) for path, content in reader.contents.items()]
    support = {path: data for path, data in support.items() if not is_suite_code(path)}
    sources += [
        Source(path, [Block(path, decode(data))], False) for path, data in support.items() if path.endswith(".py")
    ]
    return Submission(
        sources=sources,
        files=_scratch_files(files | unpacked, support, answering, all_code),
        code=all_code,
        prose="\n".join(content.prose for content in reader.contents.values()),
        findings=findings + reader.answers_left_out(unread),
        unread=unread,
        originals={path: files[path] for path in reader.contents},
    )


def without_common_folder(files: dict[str, bytes]) -> dict[str, bytes]:
    """Removes from each path the folders that all the files are in."""
    prefix = len(posixpath.commonprefix(list(files)).rpartition("/")[0])
    return {path[prefix + 1 :]: data for path, data in files.items()} if prefix else files


class _Reader:
    """Reads a student's own files, from the likeliest kind to the least, within one budget for all their code.

    `unpacked` holds support files by the paths that they have in a package that was handed in without its folder.
    """

    def __init__(
        self,
        files: dict[str, bytes],
        questions: Collection[str],
        support: dict[str, bytes],
        unpacked: dict[str, bytes],
        limits: Limits,
    ) -> None:
        self.questions, self.limits = questions, limits
        self.byte_budget = limits.source_mb * MB
        self.contents: dict[str, Content] = {}
        self.findings: list[Finding] = []
        self.files: dict[str, bytes] = {}
        for path, data in files.items():
            known = max((known for known in support if f"/{path}".endswith(f"/{known}")), key=len, default=None)
            original = unpacked.get(path, support[known] if known else None)
            if original is None:
                is_pytest_file = data[:200].replace(b"\r", b"") == HANDOUT_TESTS
                if not is_pytest_file and not posixpath.basename(path).startswith(_HANDOUT_DATA):
                    self.files[path] = data
            elif kind_of(path) is Kind.CODE and data.split() != original.split():
                self.findings.append(FileCode.SUPPORT_FILE_CHANGED.found(file=path))

    def read_all(self) -> None:
        """Reads all Python files and Jupyter notebooks, and other kinds only while nothing seems to be answered.

        So a draft in a student's notes cannot beat their real answer. Raises `Unreadable` if there is too much code.
        """
        for path in self.paths_of(Kind.CODE):
            self.read_code(path)
        for kind in (Kind.MARKDOWN_NOTEBOOK, Kind.DOCUMENT):
            paths = [path for path in self.paths_of(kind) if self.named_in(path)]
            if paths and not self.answered():
                self.read_documents(paths)

    def paths_of(self, kind: Kind) -> list[str]:
        return [path for path in self.files if kind_of(path) is kind]

    def read_code(self, path: str) -> None:
        """Keeps a file that is named as code, or else the reason why it cannot be read."""
        try:
            content = read_file(path, self.files[path], self.byte_budget)
        except Unreadable as error:
            self.findings.append(error.finding)
        else:
            self.keep(path, content)

    def read_documents(self, paths: list[str]) -> None:
        """Keeps the files, not named as code, whose code seems to answer a question. The smallest are tried first."""
        byte_budget = self.byte_budget  # looking costs time, even at a file that is not kept
        for path in sorted(paths, key=lambda path: len(self.files[path])):
            content = Content([])
            with suppress(Unreadable):
                content = read_file(path, self.files[path], byte_budget)
            byte_budget -= len(self.files[path])
            if answered_questions(content.code, self.questions) or ANSWER_MARK.search(content.prose + content.code):
                self.keep(path, content)

    def keep(self, path: str, content: Content) -> None:
        self.contents[path] = content
        self.findings += content.findings
        self.byte_budget -= len(content.code)
        if self.byte_budget < 0:
            raise Unreadable(FileCode.TOO_MUCH_CODE.found(limit_mb=self.limits.source_mb))

    def answered(self) -> set[str]:
        """Finds the questions that the files kept so far seem to answer."""
        return {name for content in self.contents.values() for name in answered_questions(content.code, self.questions)}

    def searchable_text(self, path: str) -> str:
        """Gives the start of any file as text in which names can be found. Dropping NULs shows those of UTF-16."""
        return self.files[path][: _SEARCHED_BYTES // len(self.files)].replace(b"\0", b"").decode(errors="ignore")

    def named_in(self, path: str) -> list[str]:
        """Lists the questions that a file names. In a README, only what looks like an answer counts."""
        find = answered_questions if posixpath.basename(path) == _HANDOUT_README else mentioned_questions
        return find(self.searchable_text(path), self.questions)

    def unread(self) -> dict[str, list[str]]:
        """Maps each file that was not kept, and that names questions, to those questions."""
        return {path: names for path in self.files if path not in self.contents and (names := self.named_in(path))}

    def answers_left_out(self, unread: Collection[str]) -> list[Finding]:
        """Names the unread files that seem to answer what the kept files, which answer other questions, do not."""
        answered = self.answered() if unread else set()
        missing = [name for name in self.questions if name not in answered] if answered else []
        findings = []
        for path in unread if missing else ():
            if names := answered_questions(self.searchable_text(path), missing):
                listed = ", ".join(f"`{name}`" for name in names)
                findings.append(FileCode.ANSWERS_NOT_READ.found(file=path, questions=listed))
        return findings[:_MAX_FILES_NAMED]


def _answering_paths(code: dict[str, str], questions: dict[str, str]) -> set[str]:
    """Finds the files that are named after an exercise or that mention a question. The others are helpers."""
    exercises = {f"{name}.py" for each in questions.values() for name in (each, posixpath.basename(each))}
    return {
        path
        for path, text in code.items()
        if posixpath.basename(path) in exercises or any(name in text for name in questions)
    }


def _scratch_files(
    files: dict[str, bytes], support: dict[str, bytes], answering: set[str], code: str
) -> dict[str, bytes]:
    """Chooses the files that the code will find around it, with the support files beside each file of answers."""
    may_open_itself = "open(" in code or "read_text" in code
    chosen = {path: data for path, data in files.items() if may_open_itself or path not in answering}
    for folder in {"", *map(posixpath.dirname, answering)}:
        chosen |= {posixpath.join(folder, path): data for path, data in support.items()}
    return chosen


def _nothing_readable(paths: list[str]) -> Finding:
    if not paths:
        return FileCode.NO_FILES.found()
    more = ", ..." if len(paths) > _MAX_FILES_NAMED else ""
    return FileCode.NO_CODE.found(files=", ".join(paths[:_MAX_FILES_NAMED]) + more)
