"""From a submission's files to source for the sandbox. No student code is parsed or run here."""

import importlib.util
import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from grader.model.errors import Unreadable
from grader.model.settings import MB, Limits
from grader.model.source import Block, Source
from grader.submission.files import Gathered
from grader.submission.notebook import CONFLICT, read_notebook

HANDOUT_MARK = "# handout: "
_HANDOUT = re.compile(re.escape(HANDOUT_MARK) + r"([\w.-]+)/([^\s/]+)")
_CODE = re.compile(r"\.(py|pyw|ipynb)(?: ?\(\d+\)|-\d+)?(?:\.(?:txt|json|py|ipynb))*$", re.I)
_LOOSE_TEXT = re.compile(r"(?:^|/)[^./]+(?:\.(?:txt|json))?$", re.I)


@dataclass
class Submission:
    sources: list[Source] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # for the scratch folder
    code: str = ""  # all of it, to search
    prose: str = ""  # notebooks' Markdown
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def handouts(self) -> set[tuple[str, str]]:
        """The course ids and assignments of the handouts that this work began from."""
        return set(_HANDOUT.findall(self.code))

    def imports(self, libraries: Collection[str]) -> list[str]:
        """The libraries beyond NumPy's core that the text seems to import; a comment can fool it."""
        mentioned = [name for name in libraries if name != "numpy" and name in self.code]
        found = [name for name in mentioned if re.search(rf"(?:import|from|,)[ \t]+{re.escape(name)}\b", self.code)]
        return found + ["numpy.random"] * (".random." in self.code)


def read_submission(
    gathered: Gathered, questions: dict[str, str], support: dict[str, bytes], limits: Limits
) -> Submission:
    """`questions` maps names to exercises. A submission with no sources has nothing readable in it."""
    submission = Submission(problems=list(gathered.problems))
    files, room = without_common_folder(gathered.files), limits.source_mb * MB
    named = [name for name in files if _CODE.search(name)]
    loose = [] if named else [name for name in files if _LOOSE_TEXT.search(name) and _mentions(files[name], questions)]
    texts: dict[str, tuple[list[Block], str]] = {}
    for name in named or loose:
        if support_name := _support_name(name, support):
            if files[name].split() != support[support_name].split():
                submission.notes.append(f"{name} belongs to the course, so the course's own copy was used.")
            continue
        try:
            blocks = _blocks(submission, name, files[name], room)
        except Unreadable as error:
            submission.problems.append(str(error))
            continue
        texts[name] = blocks, "\n".join(block.text for block in blocks)
        room -= len(texts[name][1])
        if room < 0:
            return Submission(problems=[f"The submission has more than {limits.source_mb:g} MB of code."])
    exercises = {f"{exercise}.py" for exercise in questions.values()}
    answering = {name for name, (_, text) in texts.items() if name in exercises or any(q in text for q in questions)}
    submission.sources = [Source(name, blocks, name in (answering or texts)) for name, (blocks, _) in texts.items()]
    submission.code = "\n".join(text for _, text in texts.values())
    if not texts:
        submission.problems = submission.problems or [_nothing_readable(list(files))]
        return submission
    reads_code = "open(" in submission.code or "read_text" in submission.code
    submission.files = {name: data for name, data in files.items() if reads_code or name not in answering}
    for folder in {posixpath.dirname(name) for name in answering} | {""} if support else ():
        submission.files |= {posixpath.join(folder, name): data for name, data in support.items()}
    for name, data in support.items():
        if name.endswith(".py"):
            submission.sources.append(Source(name, [Block(name, importlib.util.decode_source(data))], False))
    return submission


def without_common_folder(files: dict[str, bytes]) -> dict[str, bytes]:
    prefix = len(posixpath.commonprefix(list(files)).rpartition("/")[0])
    return {name[prefix + 1 :]: data for name, data in files.items()} if prefix else files


def _mentions(data: bytes, questions: Collection[str]) -> bool:
    return any(name.encode() in data for name in questions)


def _support_name(name: str, support: dict[str, bytes]) -> str:
    return next((known for known in support if f"/{name}".endswith(f"/{known}")), "")


def _blocks(submission: Submission, name: str, data: bytes, room: float) -> list[Block]:
    start = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start and not data.strip(b"\xef\xbb\xbf \t\r\n") and posixpath.basename(name) != "__init__.py":
        raise Unreadable(f"{name} is empty.")
    if start.startswith(b"%PDF"):
        raise Unreadable(f"{name} is a PDF. Hand in the code itself.")
    if (start[:1] == b"{" and b'"nbformat"' in data) or (".ipynb" in name.lower() and not name.lower().endswith(".py")):
        blocks, prose = read_notebook(name, data, room)
        submission.prose += f"\n{prose}"
        return blocks
    try:
        text = importlib.util.decode_source(data)
        text.encode()
    except (SyntaxError, LookupError, ValueError):
        text = "\0"
    if "\0" in text:
        raise Unreadable(f"{name} is not text that Python can read. Save it as UTF-8.")
    if start.lower().startswith((b"<!doctype html", b"<html", b"{\\rtf")):
        raise Unreadable(f"{name} is a web page or a formatted document. Hand in the code itself.")
    if b"<<<<<<< " in data and CONFLICT.search(b"\n" + data):
        submission.problems.append(
            f"{name} has merge-conflict markers (<<<<<<<). Where both sides answer, the last counts."
        )
    return [Block(name, text)]


def _nothing_readable(names: list[str]) -> str:
    if not names:
        return "The submission holds no files."
    listed = ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
    return f"The submission holds no Python file or notebook, only: {listed}."
