"""Where the CPU time of a submission goes, once the processes are up."""

import runpy
import time

import psutil

from bench import classes
from grader.runs.task import GradingTask
from grader.submission.entry import Entry, Part


def _clocks():
    (warm,) = (process.cpu_times() for process in psutil.Process().children())
    return time.process_time(), warm.user + warm.system, warm.children_user, warm.children_system


def _bare_calls(folder, checks):
    scope = {name: value for path in folder.glob("*.py") for name, value in runpy.run_path(path).items()}
    began = time.process_time()
    for _, question, _, calls in checks.values():
        for args, _ in calls:
            args is None or scope[question](*args)
    return time.process_time() - began


def shares(work, checks):
    folders = sorted(work.iterdir())
    with GradingTask(classes.ASSIGNMENT, (), "required").grading() as grade:
        before = _clocks()
        for folder in folders:
            assert grade(Entry(folder.name, (Part("", str(folder)),))).score == 100
        judge, warm, user, system = ((end - start) / len(folders) for start, end in zip(before, _clocks(), strict=True))
    bare = sum(_bare_calls(folder, checks) for folder in folders) / len(folders)
    return {
        "The student's own functions, timed alone in a long-running process": bare,
        "The rest of the child's user time: compiling, encoding, cold caches": user - bare,
        "The child's kernel time: page faults, confinement, exit": system,
        "Forking": warm,
        "Reading and judging": judge,
    }
