"""The other graders, each set up on the lock's cases. Each grades one submission and gives its cost and score."""

import json
import pickle
import re
import shutil
import sqlite3
import zipfile
from pathlib import Path

import nbformat
from nbformat import v4

from bench import classes
from bench.measure import measure, measure_on_all_cores
from grader.cases.runner import LocalRunner
from grader.runs.task import GradingTask
from grader.wire.decode import inert_value
from tests.answers import compose

ROOT = Path(__file__).resolve().parents[1]
FILES = ROOT / "bench" / "peer_files"


def stored_checks():
    """The calls that our checks make, with the reference's replies. That spares the peers the properties' own work."""
    checks = {}
    for judge in GradingTask(classes.ASSIGNMENT, (), "off").plan.judges:
        question, suite, made = judge.question, judge.question.check_suite, set()
        if suite is None:
            between = slice(question.answer - question.margin, question.answer + question.margin)
            checks[question.name] = (question.exercise, question.name, question.points, [(None, between)])
            continue
        for check, blank in zip(suite.checks, judge.blank_checks(), strict=True):
            cases = judge.locked[check.name].scored.inputs
            trials = LocalRunner(suite, judge.modules, judge.limits).run(suite.reference, check, cases)
            pairs = [pair for trial in trials for pair in zip(trial.calls, trial.replies, strict=True)]
            calls = [
                ([*map(inert_value, call.args)], inert_value(reply.value))
                for call, reply in pairs
                if repr(call) not in made
            ]
            made |= set() if check.function else {repr(call) for call, _ in pairs}
            if question.name == "erm":
                errors = [(args, (args[0] != args[1]).sum(axis=1)) for args, _ in calls]
                calls = [(args, set((counts == counts.min()).nonzero()[0].tolist())) for args, counts in errors]
            checks[f"{question.name}__{check.name}"] = (question.exercise, question.name, blank.points, calls)
    return checks


class Peers:
    def __init__(self, environment, folder):
        self.bin, self.folder, self.checks = environment / "bin", folder, stored_checks()
        self.calls = sum(len(calls) for *_, calls in self.checks.values())
        folder.mkdir()
        (folder / "cases.pickle").write_bytes(pickle.dumps(self.checks))
        self.env = {"STORED_CASES": str(folder / "cases.pickle"), "PYTHONPATH": f"{FILES}:{ROOT}"}
        self.env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PATH": f"{self.bin}:/usr/bin:/bin", "MPLBACKEND": "Agg"}

    def run(self, program, *arguments, cwd):
        return measure([self.bin / program, *arguments], cwd=cwd, env=self.env)

    def submission(self, number):
        shutil.rmtree(self.folder / "class", ignore_errors=True)
        return next(classes.write_class(self.folder / "class", 1, first=number).iterdir())

    def unittest(self, folders):
        cost = measure_on_all_cores([self.bin / "python", "-m", "with_unittest"], folders, self.env)
        return [cost], [json.loads(output)["score"] for output in cost.output]

    def pytest(self, numbers, file="with_pytest.py"):
        options = (
            "-q",
            "-c",
            "/dev/null",
            "--rootdir",
            FILES,
            "-p",
            "no:cacheprovider",
            "--assert=plain",
            FILES / file,
        )
        costs = [self.run("pytest", *options, cwd=self.submission(number)) for number in numbers]
        return costs, [100 * int(re.search(r"(\d+) passed", cost.output)[1]) / len(self.checks) for cost in costs]

    def hypothesis(self, numbers):
        return self.pytest(numbers, "with_hypothesis.py")

    def nbgrader(self, numbers):
        """One `nbgrader autograde` for the class, with a test cell for each question."""
        course = self.folder / "nbgrader"
        shutil.rmtree(course, ignore_errors=True)

        def cell(source, name, **role):
            marks = {"schema_version": 3, "grade_id": name, "grade": False, "solution": False, "locked": False} | role
            return v4.new_code_cell(source, metadata={"nbgrader": marks})

        cells = [cell("pass", "answers", solution=True)]
        for question, (names, points) in self.by_question().items():
            source = f"import stored\nfor name in {names}:\n    stored.run(name, globals())"
            cells.append(cell(source, question, grade=True, points=points))
        _write_notebook(course / "source/pac/pac.ipynb", cells)
        self.run("nbgrader", "generate_assignment", "pac", cwd=course)
        released = nbformat.read(course / "release/pac/pac.ipynb", 4).cells
        for number in numbers:
            released[0].source = compose(classes.answers(number).values())
            _write_notebook(course / f"submitted/s{number}/pac/pac.ipynb", released)
        cost = self.run("nbgrader", "autograde", "pac", cwd=course)
        with sqlite3.connect(course / "gradebook.db") as book:
            return [cost], [
                score for (score,) in book.execute("select sum(auto_score) from grade group by notebook_id")
            ]

    def otter(self, numbers):
        """`otter run`, which needs no container."""
        course = self.folder / "otter"
        (course / "tests").mkdir(parents=True, exist_ok=True)
        for question, (names, points) in self.by_question().items():
            (course / "tests" / f"{question}.py").write_text(
                f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {question!r}\npoints = {points}\n"
                f"@test_case()\ndef test(env):\n    import stored\n"
                f"    for name in {names}:\n        stored.run(name, env)\n"
            )
        if not (course / "autograder.zip").exists():
            self.run("otter", "generate", "--output-path", "autograder.zip", cwd=course)
        assert zipfile.is_zipfile(course / "autograder.zip")
        costs, scores = [], []
        for number in numbers:
            _write_notebook(course / "pac.ipynb", [v4.new_code_cell(compose(classes.answers(number).values()))])
            costs.append(self.run("otter", "run", "--no-logo", "-a", "autograder.zip", "pac.ipynb", cwd=course))
            scores.append(
                sum(test.get("score", 0) for test in json.loads((course / "results.json").read_text())["tests"])
            )
        return costs, scores

    def by_question(self):
        grouped = {}
        for name, (_, question, points, _) in self.checks.items():
            names, total = grouped.get(question, ([], 0))
            grouped[question] = ([*names, name], round(total + points, 4))
        return grouped


def _write_notebook(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(v4.new_notebook(cells=cells, metadata=kernel), path)
