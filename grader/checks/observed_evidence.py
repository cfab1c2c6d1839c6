"""Makes what a student is shown of a failing case that has a terminal or files, or of a wrong variable."""

import dataclasses
import shlex

from msgspec.structs import replace

from grader.checks.evidence import evidence
from grader.checks.failures import Failure
from grader.checks.runs import RunCode
from grader.checks.scripts import reply_text
from grader.checks.suite import CheckSuite
from grader.checks.trial import VALUE_OF_RUN, Trial
from grader.model.findings import Finding
from grader.model.result import Counterexample
from grader.wire.calls import Call, Observe, Raised, Reply, Returned, Scene, scene_of, unwrapped
from grader.wire.decode import inert_value
from grader.wire.run import TYPED, Event, transcript_of
from grader.wire.tree import part_of, tag_of

MOST_SHOWN = 2000  # characters of a transcript, or of a file
_ABOUT_EFFECTS = set(RunCode) - {RunCode.WRONG_RETURN_TYPE}


def evidence_of(
    suite: CheckSuite, failure: Failure, on_reference: Trial | None = None
) -> tuple[Finding, Counterexample]:
    """Returns the reason for any failure, and its case. `on_reference` is a property's run on the reference."""
    trial, traceback = failure.trial, failure.traceback
    if suite.observation.is_variable:
        is_only_read = len(trial.calls) == len(trial.replies) == 1 and not suite.observation.plots
        # A check may have sent it hidden data, and a counterexample with code is never shown at the level of hints.
        code = "" if is_only_read and all(check.function is None for check in suite.checks) else suite.name
        return failure.finding, Counterexample(
            code, reply_text(trial.replies[0]) if is_only_read else "", "", traceback
        )
    if not any(isinstance(call, Observe) for call in trial.calls):
        return evidence(suite, failure, on_reference)
    last = trial.calls[-1]
    bare = dataclasses.replace(failure, trial=_bare_trial(trial), wanted=failure.wanted and _bare(last, failure.wanted))
    finding, example = evidence(suite, bare, on_reference and _bare_trial(on_reference))
    scenes = [scene for call in trial.calls if (scene := scene_of(call))]
    scenes = [scene if "seed" in trial.case or scene.seed else replace(scene, seed=None) for scene in scenes]
    if not scenes:
        return finding, example
    events = _events(trial.replies[-1]) if len(trial.replies) == len(trial.calls) else []
    if suite.observation.script:
        example = Counterexample(_command_of(scenes[-1], events), "", "", traceback)
    else:
        example = replace(example, code="\n".join([*_setting_of(scenes[0]), example.code]))
    only_acts = (example.expected or example.got) == "None" or bool(failure.shown_difference)
    if only_acts or failure.finding.code in _ABOUT_EFFECTS:
        example = replace(example, got="", expected="")
    would_give_away = suite.reference is not None and not (suite.inputs or trial.check.inputs or suite.pinned[1:])
    return finding, _with_terminal(example, events, "" if would_give_away else failure.shown_difference)


def _bare_trial(trial: Trial) -> Trial:
    """Returns a trial as it would be if only its calls' values had been observed."""
    calls = [call if isinstance(call, Observe) and call.answer else unwrapped(call) for call in trial.calls]
    last = len(trial.calls) - 1
    replies = [
        _bare(call, reply, index < last)
        for index, (call, reply) in enumerate(zip(trial.calls, trial.replies, strict=False))
    ]
    return dataclasses.replace(trial, calls=calls, replies=replies)


def _bare(call: Call, reply: Reply, is_passed_on: bool = False) -> Reply:
    """Returns a reply as its value alone. A kept one that later calls may use stays a handle, which gives it a name."""
    if not isinstance(reply, Returned) or not isinstance(call, Observe):
        return reply
    tree = part_of(reply.value, VALUE_OF_RUN) if tag_of(reply.value) == "run" else reply.value
    return Returned(part_of(tree, 0 if is_passed_on else 1) if call.keeps else tree)


def _events(reply: Reply) -> list[Event]:
    if isinstance(reply, Raised):
        return reply.terminal
    if isinstance(reply, Returned) and tag_of(reply.value) == "run":
        return list(inert_value(reply.value).events)
    return []


def _command_of(scene: Scene, events: list[Event]) -> str:
    """Writes a program's case as a terminal would show it: its files, the command, and any unread input."""
    lines = [
        f"$ cat {shlex.quote(name)}\n{_shown_file(data)}".rstrip("\n") for name, data in (scene.files or {}).items()
    ]
    seeded = "" if scene.seed is None else f"  # after random.seed({scene.seed})"
    is_shown = "".join(text for kind, text in events if kind == TYPED) == scene.stdin
    return "\n".join([*lines, f"$ python {shlex.join(scene.argv)}{seeded}", *([] if is_shown else _to_type(scene))])


def _setting_of(scene: Scene) -> list[str]:
    """Writes as Python what comes before a function's call: its seed, its files and what to type."""
    lines = [f"import random; random.seed({scene.seed})"] * (scene.seed is not None)
    lines += ["from pathlib import Path"] * bool(scene.files)
    for name, data in (scene.files or {}).items():
        is_text = data.isascii() and b"\r" not in data
        lines += [f"Path({name.rpartition('/')[0]!r}).mkdir(parents=True, exist_ok=True)"] * ("/" in name)
        lines.append(
            f"Path({name!r}).write_text({data.decode()!r})" if is_text else f"Path({name!r}).write_bytes({data!r})"
        )
    return lines + _to_type(scene)


def _to_type(scene: Scene) -> list[str]:
    return [_cut(f"# Type these lines: {', '.join(map(repr, scene.stdin.splitlines()))}")] * bool(scene.stdin)


def _with_terminal(example: Counterexample, events: list[Event], shown_difference: str = "") -> Counterexample:
    return replace(example, transcript=_cut(transcript_of(events).rstrip("\n")), difference=shown_difference)


def _shown_file(data: bytes) -> str:
    return _cut(data.decode(errors="backslashreplace"))


def _cut(text: str) -> str:
    lines = text[:MOST_SHOWN].split("\n")
    return text if len(text) <= MOST_SHOWN and len(lines) <= 40 else "\n".join([*lines[:40], "..."])
