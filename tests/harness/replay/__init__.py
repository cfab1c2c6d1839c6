"""Replays the feedback of every result that a test grades, and fails that test if any of it is untrue.

A *claim* is one thing that feedback shows: a "Got", an "Expected", a transcript, or one side of a difference. The shown
call is run on the student's file or on the reference, by plain Python. Only the sandbox around it is the grader's.
"""

import json
import os
import re
import sys
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from harness.courses import ROOT
from harness.replay.client import ask

REPLAYED = "replayed"
TALLY = Counter()  # of claims: how many were replayed, and how many were left out for each reason

# Their students attack the grader, or depend on the limits that only its judge sets.
HOSTILE_TESTS = ("test_confinement.py", "test_limits.py", "test_secrecy.py")
HOSTILE_CODE = "os.write(3,"  # to the judge's channel
# How feedback describes a thing that it cannot write as Python.
DESCRIPTIONS = ("<the check's", "<the function", "too large to show>", "too large to send", "more calls, and then:")
STRING = r"'[^']*'|\"[^\"]*\""
SHELL_MAGIC = re.compile(r"^%(?:%writefile|cd|pylab)\b|%timeit\b|\bOut\[\d|\bIPython\b", re.M)
REFUSALS = ("this course permits only", "[Errno 38]")


def replay_command(arguments, folder, printed):
    """Replays the results of a command that ended well, if it graded anything."""

    def after(word, default=""):
        return Path(folder, arguments[arguments.index(word) + 1] if word in arguments else default).absolute()

    if "batch" in arguments and "--out" in arguments:
        graded = [(json.loads(path.read_bytes()), None) for path in sorted(after("--out").glob("results/*.json"))]
    elif "grade" in arguments and "--json" in arguments:
        graded = [(json.loads(printed), after("grade"))]
    else:
        return
    course = next(
        (each for each in (after("--course"), *after("--course").parents) if (each / "reference").is_dir()), ROOT
    )
    untrue = untrue_claims(graded, course)
    assert not untrue, "Untrue feedback:\n" + "\n\n".join(untrue)


def untrue_claims(graded, course):
    """Describes each untrue claim. `graded` pairs each result with its work, or with None if it holds the text."""
    untrue, for_reference = [], defaultdict(list)
    for result, work in graded:
        exercises, cases = course / "exercises" / result["assignment"], list(cases_in(result, work))
        if cases:
            untrue += replay([ours for ours, _ in cases], [exercises], text_of(result, work))
        for ours, right in cases:  # a transcript may be all that says what to type
            for_reference[result["assignment"]].append(right | {"typed": ours.get("typed")})
    for assignment, cases in for_reference.items():
        untrue += replay(cases, [course / half / assignment for half in ("exercises", "reference")], None)
    return untrue


def cases_in(result, work):
    """Yields each counterexample as two cases: one for the student's code, and one for the reference."""
    for question in result["questions"]:
        for check in question["checks"]:
            if not (example := check.get("counterexample")) or not any(claims := claims_in(example)):
                continue
            home = next((excerpt["label"] for excerpt in question.get("excerpts", ())), "")
            if reason := reason_to_leave_out(question, check, home, text_of(result, work)):
                TALLY[reason] += sum(map(len, claims))
                continue
            case = {"name": question["name"], "code": example["code"], "transcript": example["transcript"]}
            case["where"] = f"{result['student']}, {question['name']}, {check['name']}"
            yield (
                case | {"claims": claims[0], "home": home},
                case | {"claims": claims[1], "home": f"{question['exercise']}.py"},
            )


def replay(cases, folders, text):
    """Yields what is untrue of some cases, on a student's `text` or else on the reference. Each learns what was typed.

    For speed they share a process. One that fails there is run again alone, as an earlier one may have left state.
    """

    def run(some, seed=0):
        sent = [{key: value for key, value in case.items() if key != "where"} for case in some]
        return ask({"folders": folders, "text": text, "cases": sent, "seed": seed}) if some else []

    cases = [case for case in cases if case["claims"]]
    for case, reply in zip(cases, run(cases), strict=True):
        (reply,) = run([case]) if reply["really"] else [reply]
        case["typed"] = reply["typed"]
        if reply["really"] and text and any(run([case], seed) != [reply] for seed in (1, 2, 3)):
            TALLY["draws random numbers that the case does not seed"] += len(case["claims"])
            continue
        TALLY[REPLAYED] += len(case["claims"])
        for kind, really in reply["really"].items():
            yield f"{case['where']}:\n{case['code']}\n{kind}: {case['claims'][kind]}\nbut really: {really}"


def claims_in(example):
    """Returns what a counterexample says of the student's code, and what it says of the reference."""
    lines = example["difference"].split("\n")
    extra, missing = ([line[2:] for line in lines if line[:1] == sign and line[2:] != "..."] for sign in "+-")
    ours = {"value": example["got"], "transcript": example["transcript"], "lines": extra}
    right = {"value": example["expected"], "lines": missing}
    return [{kind: shown for kind, shown in side.items() if shown} for side in (ours, right)]


def reason_to_leave_out(question, check, home, text):
    """Says why a counterexample is not run at all, or returns None."""
    example, test = check["counterexample"], os.environ.get("PYTEST_CURRENT_TEST", "").partition("::")[0]
    if test.endswith(HOSTILE_TESTS) or any(HOSTILE_CODE in block for block in text.values()):
        return "hostile code"
    if sys.platform != "linux":
        return "this system has no sandbox"
    if check["status"] in ("timeout", "memory"):
        return "hangs or runs out of memory"
    if is_described(example["code"]) or is_described(example["got"]):
        return "described, and not written as Python"
    if example["code"].startswith("# The test replaces"):
        return "the feedback says that the test patches the student's code"
    if any(words in example["got"] + check["message"] for words in REFUSALS):
        return "the course or the sandbox refused it"
    if "made other calls before this one" in check.get("hint", ""):
        return "the feedback says that a fresh run may differ"
    if "::" in check["name"] and example["code"].isidentifier():
        return "a variable as it was at a test's place in the notebook"
    if check["name"].endswith("::test") and any(example["code"] in block for block in text.values()):
        return "a call in a test cell of the student's notebook, whose later cells may change the result"
    if ", cell" in home and any(SHELL_MAGIC.search(block) for block in text.values()):
        return "a notebook that needs IPython's shell"
    if "/" in question["exercise"] and ", cell" in home:
        return "a package written as a notebook"
    return None


def is_described(shown):
    """Says whether some text describes a thing in words, or by its class alone, as in `height(<Tree>)`."""
    return any(words in shown for words in DESCRIPTIONS) or bool(re.search(r"<\w+>", re.sub(STRING, "", shown)))


def text_of(result, work):
    """Returns the student's code, by file or notebook cell."""
    if work is None:
        return next(attempt["text"] for attempt in result["attempts"] if attempt["verdict"] is None)
    if work.suffix == ".zip":
        with zipfile.ZipFile(work) as archive:
            files = {name: archive.read(name) for name in archive.namelist() if name.endswith(".py")}
    elif work.is_dir():
        files = {str(path.relative_to(work)): path.read_bytes() for path in work.rglob("*.py")}
    else:
        files = {work.name: work.read_bytes()}
    return {name: data.decode(errors="replace") for name, data in files.items()}
