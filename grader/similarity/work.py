"""Takes all the traits from one student's work: its code, comments, written answers and wrong behaviour."""

import ast
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.checks.findings import CheckCode
from grader.model.findings import Audience, Code, Finding
from grader.model.result import Result, graded_text
from grader.model.source import SKIP_MARK
from grader.similarity.code import CodeReader
from grader.similarity.parsing import parse
from grader.similarity.traits import Kind, Trait, Traits

MAX_CHARACTERS = 300_000  # of one student's code, and of each written answer
_COMMENT = re.compile(r"(?:^|\s)#(.*)")
_WORD = re.compile(r"\w+")
_SHORTEST_COMMENT = 4  # in words
_PHRASE = 5  # so many words in a row are one trait of a written answer
# What these traits say, in statements of a usual size.
_COMMENT_WORD, _WRITTEN_PHRASE, _LIKELY_MISTAKE, _MISTAKE = 0.1, 0.15, 0.3, 1.0
# Replies that fail in these ways agree whatever the code does, as when `print` stands for `return`.
_UNTELLING = (CheckCode.NO_RETURN.key, CheckCode.RAISED.key, CheckCode.NOT_FINISHED.key)


class PassedOver(Code):
    """Says why some of a student's code was not compared."""

    TOO_LONG = Audience.TA, f"{{block}} was not compared: it takes the code past {MAX_CHARACTERS:,} characters."
    TOO_DEEP = Audience.TA, "{block} was not compared in full: it is nested too deeply."
    BROKEN = Audience.TA, "{block} was not compared in full: some of it is too far from Python."
    TOO_SLOW = Audience.TA, "The code was not compared: it could not be parsed in {seconds} seconds."


class Work(NamedTuple):
    """Holds what is compared of one student's work."""

    text: dict[str, str]  # by file or cell
    written: dict[str, str]  # by question
    mistakes: Traits


class Handout(NamedTuple):
    """Holds what the students were given, which says nothing about who worked with whom."""

    shapes: frozenset[str]
    words: str


def work_of(result: Result) -> Work:
    """Returns the work of the attempt that counts."""
    written = {question.name: question.written for question in result.questions if question.written}
    return Work(graded_text(result), written, dict(_mistakes(result)))


def _mistakes(result: Result) -> Iterator[tuple[str, Trait]]:
    """Yields a trait for each answer that gave wrong results of its own."""
    for question in result.questions:
        failed = (check for check in question.checks if check.status == "failed" and check.code not in _UNTELLING)
        wrong = [check for check in failed if check.behaviour not in ("", check.name)]  # a broken rule's is its name
        if wrong and not question.fix_first:  # or else it may only repeat the mistake of an answer that it calls
            # The course expects a named mistake, and a choice or a number has few ways to be wrong.
            is_likely = any(check.mistake or check.code == "not_right" for check in wrong)
            key = repr([question.name, *((check.name, check.behaviour) for check in wrong)])
            yield key, Trait(Kind.BEHAVIOUR, question.name, _LIKELY_MISTAKE if is_likely else _MISTAKE)


def read_handout(stubs: Mapping[str, str]) -> Handout:
    """Returns the shapes and the words of an assignment's stubs."""
    reader = CodeReader()
    for name, text in stubs.items():
        reader.read(name, parse(text)[0])
    return Handout(frozenset(reader.shapes.values()), _words(" ".join(stubs.values())))


def traits_of(work: Work, handout: Handout) -> tuple[Traits, list[Finding]]:
    """Returns the traits that are the student's own, and a finding for each block that was passed over."""
    reader, budget, findings = CodeReader(), MAX_CHARACTERS, []
    traits = dict(work.mistakes)
    counted_elsewhere = " ".join([handout.words, *(_words(text[:MAX_CHARACTERS]) for text in work.written.values())])
    for block, text in work.text.items():
        if len(text) > budget:
            findings.append(PassedOver.TOO_LONG.found(block=block))
            continue
        budget, lines = budget - len(text), text.split("\n")
        try:
            statements, is_whole = parse(text)
            reader.read(block, _without_skipped(statements, lines))
        except (RecursionError, MemoryError):
            findings.append(PassedOver.TOO_DEEP.found(block=block))
            continue
        if not is_whole:
            findings.append(PassedOver.BROKEN.found(block=block))
        for number, words in _comments(lines, reader.strings):
            if (count := words.count(" ") + 1) >= _SHORTEST_COMMENT and words not in counted_elsewhere:
                size = _COMMENT_WORD * min(count, 10)
                traits[f"# {words}"] = Trait(Kind.COMMENT, f"{block}#{number}", size, block, number, number)
    for question, text in work.written.items():
        trait = Trait(Kind.WRITTEN, question, _WRITTEN_PHRASE)
        traits |= {phrase: trait for phrase, _, _ in phrases(text) if phrase not in handout.words}
    traits |= {key: trait for key, trait in reader.traits.items() if reader.shapes[key] not in handout.shapes}
    return traits, findings


def phrases(text: str) -> Iterator[tuple[str, int, int]]:
    """Yields every run of five words, in lower case and without punctuation, with where it starts and ends."""
    found = list(_WORD.finditer(text[:MAX_CHARACTERS]))
    words = [each[0].casefold() for each in found]
    for at in range(len(found) - _PHRASE + 1):
        yield " ".join(words[at : at + _PHRASE]), found[at].start(), found[at + _PHRASE - 1].end()


def _comments(lines: list[str], strings: list[ast.Constant]) -> Iterator[tuple[int, str]]:
    """Yields the number and the words of each line of a comment or a string."""
    for number, line in enumerate(lines, 1):
        if "#" in line and (comment := _COMMENT.search(line)):
            yield number, _words(comment[1])
    for node in strings:
        for number, line in enumerate(str(node.value).split("\n"), node.lineno):
            if line:
                yield min(number, node.end_lineno or number), _words(line)


def _without_skipped(statements: list[ast.stmt], lines: list[str]) -> list[ast.stmt]:
    """Leaves out the statements that set up or call the checker, and empties their lines and the comments above."""
    kept, previous_end = [], 0
    for node in statements:
        end = node.end_lineno or node.lineno
        if SKIP_MARK in "".join(lines[node.lineno - 1 : node.lineno]):
            lines[previous_end:end] = [""] * len(lines[previous_end:end])
        else:
            kept.append(node)
        previous_end = end
    return kept


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text)).casefold()
