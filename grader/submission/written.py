"""Finds the answers that a TA marks: text in Markdown cells, and the code and plots of hand-marked cells.

A file is read from the top. A question's statement, its answer cell or its name starts its stretch of the file, and the
handout's next text or question ends it. All in that stretch that is not the handout's is the answer.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from grader.course.cells import is_in_cells
from grader.course.syntax import DEFINITIONS
from grader.model.result import CodeExcerpt
from grader.model.source import SKIP_MARK
from grader.submission import sheet
from grader.submission.guess import bound_questions, has_python
from grader.submission.passages import Passage, read_passages
from grader.submission.sheet import ANSWER_MARK, WRITTEN, WRITTEN_CODE

MAX_IMAGES = 8  # for one answer
# Our own, nbgrader's and otter's.
_TEXT_PROMPTS = "|".join(map(re.escape, (sheet.TEXT_PROMPT, "YOUR ANSWER HERE", sheet.OTTER_PROMPT)))
_PROMPT = re.compile(rf"[*_]?(?:{_TEXT_PROMPTS})[*_]?|(?:# )?{re.escape(sheet.CODE_PROMPT)}")
_OTTER_END = "<!-- END QUESTION -->"
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_EXPORT_SIGNS = (b"[markdown]", b"# In[", b"grader_check(", b"Your answer to `")
_WORDS = re.compile(r"[^\W\d] +[^\W\d]")


@dataclass
class HandWork:
    """What a student wrote for one question, outside any variable."""

    excerpts: list[CodeExcerpt] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)  # that may hold its pictures
    paths: set[str] = field(default_factory=set)

    @property
    def texts(self) -> list[str]:
        """Returns each piece once, though its cell was duplicated."""
        return list(dict.fromkeys(excerpt.text for excerpt in self.excerpts))

    def images(self) -> tuple[bytes, ...]:
        images = dict.fromkeys(image for passage in self.passages for image in islice(passage.images(), MAX_IMAGES))
        return tuple(images)[:MAX_IMAGES]


class Handout:
    """Knows what the handout says. `kinds` gives the kind of each question, by its name."""

    def __init__(self, stubs: Iterable[str], kinds: Mapping[str, str]) -> None:
        self.kinds = kinds
        # By the first line of each Markdown cell: the question that it sets, or "" if that is not marked by hand.
        self.openings: dict[str, list[str]] = {sheet.CHECK_HEADING: [""], sheet.HAND_IN_HEADING: [""], _OTTER_END: [""]}
        self.texts: dict[str, set[str]] = {}  # the same by the whole cell's words, as first lines may repeat
        self.statements: dict[str, set[str]] = {}  # the lines of each question's own Markdown
        self.prompts: dict[str, list[str]] = {}  # the words that each answer's cell starts with
        self.functions: set[str] = set()  # the questions whose stubs are functions or classes
        self.lines: set[str] = {"..."}
        self.names = set(kinds)  # with the helpers'; a definition of one of these ends a stretch
        for stub in stubs:
            cells = list(sheet.stub_cells(stub, kinds))
            self.lines |= _lines(stub)
            if is_in_cells(stub):  # code may come between a statement and its answer, and ends no stretch
                self.lines |= {line for cell in cells if cell.kind == "code" for line in _lines(cell.source)}
                cells = [each for each in cells if each.question or (each.kind == "markdown" and _gist(each.source))]
            else:
                self.names |= {node.name for node in ast.parse(stub).body if isinstance(node, DEFINITIONS)}
            for cell, following in zip_longest(cells, cells[1:]):
                if cell.question:
                    self.prompts[cell.question] = _without_prompt(cell.source).split()
                    self.functions |= {cell.question} if not ANSWER_MARK.match(cell.source) else set()
                elif cell.kind == "markdown":
                    name = following.question if following and self.is_by_hand(following.question) else ""
                    self.openings.setdefault(cell.source.partition("\n")[0].strip(), []).append(name)
                    self.statements[name] = _lines(cell.source)
                    self.texts.setdefault(_gist(cell.source), set()).add(name)

    def is_by_hand(self, name: str) -> bool:
        return self.kinds.get(name) in sheet.MARKED_BY_HAND

    def find_work(self, files: Mapping[str, bytes]) -> dict[str, HandWork]:
        """Returns the work on each hand-marked question that has any."""
        work = {name: HandWork() for name in self.kinds if self.is_by_hand(name)}
        for path, data in files.items() if work else ():
            reader = _Reader(self, work, path, is_export=any(sign in data for sign in _EXPORT_SIGNS))
            for passage in read_passages(path, data):
                reader.read(passage)
        return {name: each for name, each in work.items() if each.paths}


class _Reader:
    """Goes through one file. Its comments are answers only if it is an export, in which Markdown became comments."""

    def __init__(self, handout: Handout, work: dict[str, HandWork], path: str, is_export: bool) -> None:
        self.handout, self.work, self.path, self.is_export = handout, work, path, is_export
        self.owner = ""  # the question whose stretch this is
        self.is_in_statement = False  # of the owner, above its answer's cell
        self.ends_at_code = False  # only the owner's name began the stretch, so this may be no copy of the handout
        self.unseen = {line: list(names) for line, names in handout.openings.items()}

    def start(self, name: str, is_in_statement: bool = False, ends_at_code: bool = False) -> None:
        self.owner = name if name in self.work else ""
        self.is_in_statement, self.ends_at_code = is_in_statement, ends_at_code

    def read(self, passage: Passage) -> None:
        if passage.tag in self.work:
            self.start(passage.tag)
        if passage.kind != "code" or self.is_text_in_code_cell(passage):
            self.read_text(passage)
        elif SKIP_MARK not in passage.source:
            self.read_code(passage)

    def is_text_in_code_cell(self, passage: Passage) -> bool:
        """Says whether a written answer's cell was turned into code, or its text typed into a new code cell."""
        if mark := ANSWER_MARK.search(passage.source):
            return self.handout.kinds.get(mark[1]) == WRITTEN and not bound_questions(passage.source, self.work)
        is_wanted = passage.cell and self.handout.kinds.get(self.owner) == WRITTEN and _WORDS.search(passage.source)
        return bool(is_wanted) and not has_python(passage.source) and not self.is_handouts(passage)

    def is_handouts(self, passage: Passage) -> bool:
        """Says whether some code is all the handout's, whose notebook may word its imports otherwise than the stubs."""
        own = _lines(_without_prompt(passage.source)) - self.handout.lines
        return all(line.startswith(("import ", "from ")) for line in own) if passage.cell else not own

    def read_text(self, passage: Passage) -> None:
        kept: list[str] = []
        is_answer_cell = passage.tag in self.work
        if passage.cell and not is_answer_cell and len(sets := self.handout.texts.get(_gist(passage.prose), ())) == 1:
            self.start(min(sets), is_in_statement=True)
            with suppress(KeyError, ValueError):
                self.unseen[passage.prose.partition("\n")[0].strip()].remove(self.owner)
            return
        for number, line in enumerate(self.lines_of(passage)):
            opening = line.strip()
            if (mark := ANSWER_MARK.match(line)) and mark[1] in self.work:
                self.keep_text(passage, kept)
                self.start(mark[1])
                kept, is_answer_cell = [line[mark.end() :]], passage.cell is not None
            elif opening in self.unseen and not is_answer_cell and (self.unseen[opening] or number == 0):
                self.keep_text(passage, kept)
                names = self.unseen[opening]
                self.start(names.pop(0) if names else self.handout.openings[opening][-1], is_in_statement=True)
                kept = []
            elif not (self.is_in_statement and opening in self.handout.statements.get(self.owner, ())):
                kept.append(line)
        self.keep_text(passage, kept)

    def lines_of(self, passage: Passage) -> Iterator[str]:
        """Yields a passage's lines. Words typed straight after a line of a statement get a line of their own."""
        known = [line for name, lines in self.handout.statements.items() if name for line in lines if len(line) > 15]
        for line in passage.prose.split("\n"):
            start = max((each for each in known if line.strip().startswith(each)), key=len, default="")
            rest = line.strip().removeprefix(start)
            yield from (start, rest) if start and rest else (line,)

    def keep_text(self, passage: Passage, lines: list[str]) -> None:
        text = _without_prompt("\n".join(lines)).strip()
        if not self.owner or not text or text.split() == self.handout.prompts.get(self.owner):
            return
        if self.handout.kinds[self.owner] == WRITTEN:
            if passage.kind != "comment" or (self.is_export and not self.is_handouts(passage)):
                self.keep(self.owner, passage, text)
        elif passage.kind == "text" and self.owner not in self.handout.functions:
            self.keep(self.owner, passage, text)

    def read_code(self, passage: Passage) -> None:
        handout = self.handout
        marked = [name for name in ANSWER_MARK.findall(passage.source) if name in self.work]
        bound = bound_questions(passage.source, handout.names)
        names = {*marked, *bound, passage.tag}
        if not bound and not marked and self.owner not in handout.functions:
            names.add(self.owner)
        for name in (name for name in self.work if handout.kinds[name] == WRITTEN_CODE):
            if name in names and not self.is_handouts(passage):
                self.keep(name, passage, passage.source.strip("\n"))
            elif name in handout.functions and f"{name}(" in passage.source:
                self.work[name].passages.append(passage)  # a function's plots are saved where it is called
        if marked or passage.tag in self.work:
            self.start(marked[-1] if marked else passage.tag)
        elif bound:
            self.start(bound[-1], ends_at_code=bound[-1] != self.owner or self.ends_at_code)
        elif self.ends_at_code and handout.kinds.get(self.owner) == WRITTEN:
            self.start("")

    def keep(self, name: str, passage: Passage, text: str) -> None:
        work = self.work[name]
        work.excerpts.append(CodeExcerpt(passage.label, passage.line, text))
        work.passages.append(passage)
        work.paths.add(self.path)


def _without_prompt(text: str) -> str:
    return _PROMPT.sub("", ANSWER_MARK.sub("", text))


def _gist(text: str) -> str:
    """Returns a cell's words, without what differs between one tool's handout and another's."""
    return " ".join(_LINK_TARGET.sub("", _PROMPT.sub("", text)).split())


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}
