"""Holds the open output folder: its verdicts, the TAs' decisions, and the results that the two would publish."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path

from grader.app.alike import Answer, Group, groups_of
from grader.app.results import StoredResults, stamp_of
from grader.course.layout import digest
from grader.marking.apply import graded_work, remove_marking
from grader.marking.entries import AnswerMark, Entry, Key
from grader.marking.marks import MARKS, Marks
from grader.marking.merge import Merger
from grader.marking.store import MarkStore
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.runs.class_record import CLASS_RECORD
from grader.runs.commits import with_commits_checked
from grader.runs.decisions import read_decisions
from grader.runs.folder import OutputFolder, output_state
from grader.runs.options import PublishOptions
from grader.runs.publish import stored_class
from grader.runs.state import STATE


class Roll:
    """Holds the class's verdicts, answers and groups, without any decisions. It is replaced when a result changes."""

    def __init__(self, results: dict[str, Result]) -> None:
        # A handle stands for a student in links and on pages that hide names.
        self.handles = {student: digest(student)[:12] for student in results}
        self.students = {handle: student for student, handle in self.handles.items()}
        self.verdicts = {student: remove_marking(result) for student, result in results.items()}

    @cached_property
    def answers(self) -> dict[str, list[Answer]]:
        """Returns each question's answers, wrong ones first, in an order that tells nothing of who gave them."""
        found = defaultdict(list)
        for _, student in sorted(self.students.items()):
            for question in self.verdicts[student].questions:
                if question.is_answered:
                    found[question.name].append(Answer(student, question))
        return {name: sorted(some, key=lambda each: each.question.has_full_marks) for name, some in found.items()}

    @cached_property
    def groups(self) -> dict[str, Group]:
        return groups_of(answer for some in self.answers.values() for answer in some)


class Desk:
    """Reads an output folder without locking it, so that a run can write to it meanwhile."""

    def __init__(self, root: Path) -> None:
        self.root, self.state = root, output_state(root)
        self.store, self.stored = MarkStore(root, self.state.assignment), StoredResults(root)
        self.roll = Roll({})
        self.lock = threading.Lock()  # one request at a time works here
        self.visits: dict[str, tuple[str, str, str, float]] = {}  # by browser: a question, a student, the TA and when
        self._stamps: object = None
        self._actions_known = 0
        self._rows: dict[str, Marks] = {}
        self._results: dict[str, tuple[Result, Marks, Result]] = {}

    def refresh(self) -> None:
        """Takes in whatever has changed in the folder. Raises UsageError if a file there cannot be used."""
        stamps = [stamp_of(self.root / name) for name in (STATE, CLASS_RECORD, MARKS)]
        if stamps != self._stamps:
            self._read_class()
            self._stamps = stamps
        if self.stored.refresh(self.stems):
            self.roll = Roll(self.stored.by_student)
        self.store.refresh()
        for action in islice(self.store.actions.values(), self._actions_known, None):
            for student in self._concerned(action.entries):
                self._rows.pop(student, None)
        self._actions_known = len(self.store.actions)

    def warm_up(self) -> None:
        """Reads the folder and works out all that pages need, so that the next page is as quick as any other."""
        self.refresh()
        for student in self.roll.handles:
            self.result(student)
        self.roll.groups  # noqa: B018

    @contextmanager
    def unlocked(self) -> Iterator[None]:
        """Lets go of the lock during a long task of this request's, so that other TAs can go on marking."""
        self.lock.release()
        try:
            yield
        finally:
            self.lock.acquire()

    def _read_class(self) -> None:
        state, options = output_state(self.root), PublishOptions(self.root)
        if not state.outline.worth:
            raise UsageError(f"Nothing has been graded in {self.root}. Run `grader batch` first.")
        folder = OutputFolder(self.root, state)
        record = stored_class(folder, options)
        folder.enrol([each.student for each in record.hand_ins])
        former, no_entries = set(folder.absent().values()) - set(folder.stems), MarkStore(self.root, state.assignment)
        self.decisions = read_decisions(options, record, folder, state.outline, former, no_entries)
        self.hand_ins = {each.student: each for each in with_commits_checked(self.decisions).submissions}
        self.state, self.stems, self.worth = state, folder.stems, state.outline.worth
        self.merger = Merger(self.store, self.worth, self.decisions.rule)
        self._rows, self._results = {}, {}

    def _concerned(self, entries: Iterable[Entry]) -> Iterable[str]:
        """Yields the students whose decisions some entries change."""
        for kind, owner, subject in (entry.key for entry in entries):
            if kind == "item":
                yield from self.holders(owner).get(subject, ())
            elif kind != "marker":
                yield owner

    def holders(self, question: str) -> dict[str, list[str]]:
        """Returns the students who have each of a question's rubric items."""
        found = defaultdict(list)
        for student in self.stems:
            for version in self.store.of("mark", student).get(question, ()):
                for item in version.entry.value.items if isinstance(version.entry.value, AnswerMark) else ():
                    found[item].append(student)
        return found

    def typed(self, student: str) -> Marks:
        """Returns a student's row of marks.csv."""
        return self.decisions.table.row(student)

    def row(self, student: str) -> Marks:
        """Returns all that has been decided for a student, in the app and in marks.csv."""
        if student not in self._rows:
            self._rows[student] = self.merger.row(student, self.typed(student))
        return self._rows[student]

    def result(self, student: str) -> Result:
        """Returns the result that publishing would give a student now."""
        stored, row, known = self.stored.by_student[student], self.row(student), self._results.get(student)
        if not known or known[0] is not stored or known[1] is not row:
            work, hand_in = graded_work(stored), self.hand_ins[student]
            is_current = len(work) == len(hand_in.attempts)  # if not, a run is grading a new attempt
            result = self.decisions.apply(work, hand_in, row, stored, stored) if is_current else stored
            known = self._results[student] = stored, row, result
        return known[2]

    def attention(self, student: str) -> tuple[str, ...]:
        """Returns what still needs a look in a student's work."""
        return self.result(student).attention

    def verdict(self, student: str) -> Result:
        """Returns the verdict on the attempt that counts now, which an extension can change before it is published."""
        return remove_marking(self.result(student))

    def score(self, student: str, question: str) -> float | None:
        """Returns the score that publishing would give an answer now."""
        return next((each.score for each in self.result(student).questions if each.name == question), None)

    def is_waiting(self, answer: Answer) -> bool:
        """Says whether an answer has no mark, and no override has made one needless."""
        row = self.row(answer.student)
        return answer.question.name not in row.scores and row.override is None

    def answers(self, question: str, section: str = "") -> list[Answer]:
        """Returns the answers that were given to a question, in one section or in all."""
        given = self.roll.answers.get(question, [])
        return [each for each in given if self.hand_ins[each.student].section == section] if section else given

    def replacing(self, key: Key) -> tuple[str, ...]:
        """Returns the ids of the actions that a new entry replaces, if its TA has seen all that there is."""
        return tuple(dict.fromkeys(each.action.id for each in self.store.versions(key)))

    @property
    def unpublished(self) -> int:
        """Returns the number of actions that have been saved since the class's files were written."""
        return len(self.store.actions) - self.state.actions_published

    @property
    def sections(self) -> list[str]:
        return sorted({each.section for each in self.hand_ins.values()} - {""})

    @property
    def title(self) -> str:
        return self.state.title or self.state.assignment
