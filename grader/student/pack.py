"""Choosing the files of a student's folder that count."""

import posixpath
import re

from grader.inside.protocol import NOT_AN_ANSWER
from grader.student.public import Public
from grader.submission.files import Gathered
from grader.submission.read import read_submission, without_common_folder


def files_that_count(work: Gathered, public: Public, only: str | None = None) -> dict[str, bytes]:
    """Those with an answer in them, or else `only`; and whatever they import or name."""
    submission = read_submission(work, public.setup().questions, public.support, public.settings.limits)
    given = {line.strip() for stub in public.stubs.values() for line in stub.splitlines()}
    texts = {source.path: "\n".join(block.text for block in source.blocks) for source in submission.sources}
    kept = [
        source.path
        for source in submission.sources
        if source.may_answer and any(_written(block.text, given) for block in source.blocks)
    ]
    kept = [only] if only in kept else [] if only else kept
    files = {name: data for name, data in without_common_folder(work.files).items() if name not in public.support}
    for name in kept:  # grows as it goes
        kept += [other for other in files if other not in kept and _names(texts.get(name, ""), other)]
    return {name: files[name] for name in sorted(kept)}


def _written(text: str, given: set[str]) -> bool:
    ours = re.sub(rf"^.*{NOT_AN_ANSWER}.*(?:\n(?:[ \t].*)?$)*", "", text, flags=re.M)
    lines = (line.strip() for line in ours.splitlines())
    return any(line not in given and not line.startswith(("#", '"""', 'r"""')) for line in lines)


def _names(text: str, path: str) -> bool:
    folder, name = posixpath.split(path)
    if not name.endswith(".py"):
        return bool(re.search(rf"""["'/]{re.escape(name)}["']""", text)) or bool(folder and f"{folder}/" in text)
    module = posixpath.basename(folder) if name == "__init__.py" else name[:-3]
    imports = re.findall(r"^[ \t]*(?:import|from|%run) (?:[^(\n]*\([^)]*\)|.*)", text, re.M)
    return module in re.findall(r"\w+", " ".join(imports))
