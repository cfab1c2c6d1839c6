"""Does what a TA does with a generated class: saves its files, runs the commands and reads the grade file."""

import csv
import io
import json
import signal
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from harness import FIRST, GRADER, REFERENCE, SECOND, SMALL, STUB, THIRD, run, small_course, write, zip_bytes

from term.classes import DUE, POINTS, WRITTEN_POINTS, SampleClass
from term.platforms import Platform

RIGHT = {"first": FIRST, "second": SECOND, "third": THIRD}
WRONG = {"first": "def first(n):\n    return -1\n", "second": "def second(n):\n    return -1\n", "third": "third = 1\n"}
PARIS_OFFSET = timedelta(hours=1)

# The command, which names each file that it replaces or removes in `out`. It may make only so many such changes,
# and is killed just before the next.
_WATCHED = """
import os, runpy, signal, sys
left, pid, out = float(sys.argv.pop(1)), os.getpid(), os.path.abspath("out") + os.sep
def watch(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and os.getpid() == pid:
        if os.path.abspath(arguments[0]).startswith(out) and os.path.lexists(arguments[0]):
            if not left:
                os.kill(pid, signal.SIGKILL)
            left -= 1
            print(event, arguments[event == "os.rename"], file=sys.stderr)
sys.addaudithook(watch)
runpy.run_module("grader", run_name="__main__", alter_sys=True)
"""


def locked_course(root, has_written):
    """The small course with the model's points, and its lock already made."""
    reference, stub = SMALL[REFERENCE], SMALL[STUB]
    for old, question in zip((1, 2, 4), POINTS, strict=True):
        reference = reference.replace(f"points={old}", f"points = {POINTS[question]}")
    if has_written:
        reference += f"from grader import written\nwhy = written(points={WRITTEN_POINTS})\n"
        stub += "\n# Say why.\nwhy = None\n"
    course = small_course(root / "course", {REFERENCE: reference, STUB: stub}, libraries=())
    run("grade", write(root, {"work.py": FIRST}) / "work.py", "--course", course)
    return course


@dataclass
class Desk:
    """One folder with a class's download, tables and output. Commands use relative paths, so it can be copied."""

    folder: Path
    course: Path
    platform: Platform
    sample: SampleClass

    def save_download(self):
        files = {}
        for work in self.sample.works:
            for attempt in work.attempts:
                file, text = ("work.pdf", "%PDF") if attempt.right is None else ("work.py", self._source(attempt))
                files[self.platform.path(work, attempt, file)] = text
        write(self.folder, {"download.zip": zip_bytes(files)})

    def save_tables(self):
        """Saves the exported grade file, the standing extensions and the table of times, which is in UTC."""
        platform, works = self.platform, self.sample.works
        export = _csv(self.export(), platform.delimiter).encode(platform.encoding)
        standing = [(platform.student(work), work.standing_days) for work in works if work.standing_days]
        times = [
            (platform.student(work), f"{work.attempts[-1].time - PARIS_OFFSET:%Y-%m-%dT%H:%M}:30Z") for work in works
        ]
        files = {
            f"export.{platform.extension}": export,
            "standing.csv": _csv([("student", "extension"), *standing]),
            "times.csv": _csv([("student", "submitted"), *times]),
        }
        write(self.folder, files)

    def save_marks(self):
        questions = ["second", "why"] if self.sample.has_written else ["second"]
        rows = [["student", *questions, "override", "bonus", "days_late", "extension", "gradebook_id", "comment"]]
        for work in self.sample.works:
            decisions, extension = work.decisions, work.decisions.extension
            if isinstance(extension, datetime):
                extension = f"{extension:%-d %B %Y %H:%M}"
            ids = ";".join(map(self.platform.gradebook_id, work.members)) if decisions.names_its_rows else ""
            marks = map(decisions.marks.get, questions)
            numbers = [*marks, decisions.override, decisions.bonus, decisions.days_late]
            rows.append([self.platform.student(work), *numbers, extension, ids, decisions.comment])
        write(self.folder, {"out/marks.csv": _csv(rows)})

    def export(self):
        rows = [self.platform.row(person, self.sample) for person in self.sample.people]
        return [list(rows[0]), *self.platform.top_rows(self.sample), *(list(row.values()) for row in rows)]

    def batch(self):
        """The arguments of `grader batch`."""
        return ["batch", "download.zip", "--out", "out", "--course", str(self.course), "--jobs", "1", *self._options()]

    def publish(self):
        """The arguments of `grader publish`."""
        return ["publish", "out", *self._options()]

    def run(self, arguments):
        run(*arguments, cwd=self.folder)

    def list_changes(self, arguments):
        """Runs the command, and returns a line for each file that it replaced or removed."""
        errors = run(*arguments, command=(GRADER[0], "-c", _WATCHED, "inf"), cwd=self.folder).stderr
        return [line for line in errors.splitlines() if line.startswith("os.")]

    def run_until_killed(self, arguments, changes):
        run(*arguments, command=(GRADER[0], "-c", _WATCHED, changes), cwd=self.folder, status=-signal.SIGKILL)

    def filled_in(self):
        path = self.folder / "out" / f"gradebook.{self.platform.extension}"
        text = io.StringIO(path.read_bytes().decode(self.platform.encoding), newline="")
        return list(csv.reader(text, delimiter=self.platform.delimiter))

    def scores(self):
        with open(self.folder / "out/scores.csv", encoding="utf-8-sig", newline="") as file:
            return {row["student"]: float(row["score"]) if row["score"] else None for row in csv.DictReader(file)}

    def outputs(self):
        """Every file in the output folder, without the times in changes.csv or the path of this desk."""
        out = self.folder / "out"
        files = {str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*") if path.is_file()}
        files[".state.json"] = json.loads(files[".state.json"].replace(bytes(self.folder), b""))
        if "changes.csv" in files:
            files["changes.csv"] = [line.partition(b",")[2] for line in files["changes.csv"].splitlines()]
        return files

    def _source(self, attempt):
        answers = [RIGHT[question] if question in attempt.right else WRONG[question] for question in POINTS]
        return "".join(answers) + 'why = "Because it is a sample."\n' * self.sample.has_written

    def _options(self):
        sample, rule = self.sample, self.sample.rule
        options = ["--gradebook", f"export.{self.platform.extension}", "--extensions", "standing.csv"]
        options += ["--due", f"{DUE:%Y-%m-%d %H:%M} Europe/Paris", "--late-penalty", rule.penalty]
        options += ["--grace", str(rule.grace_minutes), "--late-limit", str(rule.limit_days or "none")]
        options += ["--times", "times.csv"] * self.platform.has_times_table
        options += ["--column", "HW 1"] * bool(self.platform.other_assignment())
        return options + ["--zero-missing"] * sample.zero_missing + ["--overwrite"] * sample.overwrite


def _csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()
