"""Writes the handout, as a folder and a zip. It is made from the public half alone, so no secret can reach it."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.checker.handout import PUBLIC_FILE
from grader.disk import zip_bytes
from grader.handout.notebook import notebook
from grader.handout.record import Foreign, rewrite
from grader.handout.wheel import build_wheel, distributions, package_files
from grader.model.errors import UsageError
from grader.model.public import PublicAssignment
from grader.reports.templating import render
from grader.submission.read import HANDOUT_MARK, HANDOUT_TESTS
from grader.submission.sheet import MARKED_BY_HAND


def handout_files(public: PublicAssignment) -> dict[str, bytes]:
    """Returns the handout's files, by name."""
    mark = f"{HANDOUT_MARK}{public.settings.id}/{public.assignment}"
    wheel_name, wheel = build_wheel(full=False)
    described = msgspec.msgpack.encode(public)
    libraries = distributions(public.settings.libraries)
    needs = {"greenlet": "greenlet", "msgspec": "msgspec", "numpy": "numpy"} | libraries
    # A kernel cannot see its notebook's Markdown, so the notebook's own check leaves out what a TA marks.
    live = replace(public, questions=tuple(each for each in public.questions if each.kind not in MARKED_BY_HAND))
    carried = zip_bytes([*package_files(full=False).items(), (PUBLIC_FILE, msgspec.msgpack.encode(live))])
    return {
        "README.md": render("handout.md", public=public).encode() + b"\n",
        "requirements.txt": "".join(f"{line}\n" for line in (f"./{wheel_name}", *libraries.values())).encode(),
        **{f"{name}.py": f"{mark}\n{text}".encode() for name, text in public.stubs.items()},
        **public.support,
        f"{public.assignment}.ipynb": notebook(public, mark, needs, carried),
        "test_answers.py": HANDOUT_TESTS,
        PUBLIC_FILE: described,
        wheel_name: wheel,
    }


def write_handout(public: PublicAssignment, out: Path) -> tuple[Path, Path]:
    """Writes the folder and the zip, and returns their paths.

    It replaces or removes only what `grader release` wrote earlier and nobody has changed since.
    """
    name = public.assignment
    files = {f"{name}/{path}": data for path, data in handout_files(public).items()}
    files[f"{name}.zip"] = zip_bytes(files.items())
    try:
        rewrite(out, files, out / f".{name}.released")
    except Foreign as path:
        advice = "Move it, or choose another --out."
        raise UsageError(f"{path} was not written by `release`, or has been changed. {advice}") from None
    return out / name, out / f"{name}.zip"
