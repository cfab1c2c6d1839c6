"""Turns nbgrader's AUTOTEST lines into assertions, by the templates in autotests.yml and the solution's values."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from jinja2 import TemplateError
from jinja2.sandbox import SandboxedEnvironment
from msgspec import Struct

from grader.importing.draft import Draft, Note
from grader.importing.nbgrader_config import nearest
from grader.importing.otter_blocks import read_settings
from grader.importing.recording import Recorded, recorder
from grader.importing.regions import indent_of
from grader.model.errors import UsageError

TEMPLATES_FILE = "autotests.yml"
_LINE = re.compile(r"\s*#(?P<before>.*?)AUTOTEST(?P<snippets>.*)")
_USUAL_CHECK = re.compile(r"""assert\{\{snippet}}==["']+\{\{value}}["']+,["']+\{\{message}}["']+""")
_SNIPPET = "{{snippet}}"
_JINJA = SandboxedEnvironment()


class _Template(Struct):
    test: str
    fail: str


_TYPE_AND_VALUE = [
    _Template(f"type({_SNIPPET})", f"{_SNIPPET} has the wrong type"),
    _Template(_SNIPPET, f"{_SNIPPET} has the wrong value"),
]


class Templates(Struct):
    """What to check of an expression, by its type. The defaults hold where there is no file."""

    templates: dict[str, list[_Template]] = {}
    setup: str = "import hashlib"
    hash: str = 'hashlib.sha256(({{snippet}} + "{{salt}}").encode()).hexdigest()'
    dispatch: str = f"type({_SNIPPET})"
    normalize: str = f"str({_SNIPPET})"
    check: str = ""

    def checks(self, snippet: str, salt: str) -> dict[str, list[tuple[str, str]]]:
        """Returns, by type, each expression to compare and the message for when it differs. A salt hashes them."""
        rounded = _Template(f"round({_SNIPPET}, 6)", _TYPE_AND_VALUE[1].fail)
        by_type = {"default": _TYPE_AND_VALUE} | (self.templates or {"float": [_TYPE_AND_VALUE[0], rounded]})
        return {
            kind: [(self.expression(each.test, kind, snippet, salt), _filled(each.fail, snippet)) for each in templates]
            for kind, templates in ({"set": by_type["default"]} | by_type).items()
        }

    def expression(self, test: str, kind: str, snippet: str, salt: str) -> str:
        if kind == "set" and test == _SNIPPET:  # equal sets may print in different orders
            test = f"sorted(map(repr, {_SNIPPET}))"
        code = _filled(self.normalize, _filled(test, snippet))
        return _filled(self.hash, code, salt) if salt else code


def has_autotests(code: str) -> bool:
    return any(map(_LINE.match, code.split("\n")))


def read_templates(folder: Path, draft: Draft) -> Templates:
    """Reads the templates for Python of the assignment, or else of its course. Raises UsageError if they are wrong."""
    if not (path := nearest(folder, TEMPLATES_FILE)):
        return Templates()
    kernels = read_settings(path.read_bytes(), dict, str(path))
    own = kernels.get("python3") or kernels.get("python")
    if not own:
        raise UsageError(f"{path}: put the templates under the key `python3`.")
    templates = read_settings(msgspec.yaml.encode(own), Templates, str(path))
    if templates.check and not _USUAL_CHECK.fullmatch("".join(templates.check.split())):
        draft.note(TEMPLATES_FILE, Note.SETTING, name="check")
    return templates


def as_recording(code: str, place: str, templates: Templates, file: Path) -> str:
    """Returns a cell whose AUTOTEST lines write the solution's values to a file, for `recorded_values`."""
    lines = []
    for line, snippets in _lines(code, place):
        lines += [] if snippets else [line]
        for key, snippet, salt in snippets:
            cases = (
                f"{kind!r}: lambda: [{', '.join(expression for expression, _ in checks)}]"
                for kind, checks in templates.checks(snippet, salt).items()
            )
            dispatch = _filled(templates.dispatch, snippet)
            # As an assertion it has the same effect on later tests as the lines that will take its place.
            lines.append(f"{indent_of(line)}assert record_values({key!r}, {dispatch}, {{{', '.join(cases)}}})")
    return "\n".join([recorder(file), *lines])


def as_assertions(code: str, place: str, templates: Templates, values: dict[str, Recorded]) -> str | None:
    """Returns a cell with assertions in place of its AUTOTEST lines, or None if one of them got no value."""
    lines = []
    for line, snippets in _lines(code, place):
        lines += [] if snippets else [line]
        for key, snippet, salt in snippets:
            if key not in values:
                return None
            pairs = zip(templates.checks(snippet, salt)[values[key].kind], values[key].values, strict=True)
            lines += [f"{indent_of(line)}assert {test} == {value!r}, {fail!r}" for (test, fail), value in pairs]
    return "\n".join(lines)


def _lines(code: str, place: str) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
    """Yields each line with its snippets, each of which has a key of its own, and a salt if it is to be hashed."""
    for number, line in enumerate(code.split("\n"), 1):
        found = _LINE.match(line)
        snippets = filter(None, map(str.strip, found["snippets"].split(";"))) if found else ()
        is_hashed = bool(found and "HASHED" in found["before"])
        yield line, [(f"{place}:{number}.{at}", each, f"{number}.{at}" * is_hashed) for at, each in enumerate(snippets)]


def _filled(template: str, snippet: str, salt: str = "") -> str:
    try:
        return _JINJA.from_string(template).render(snippet=snippet, salt=salt)
    except TemplateError as error:
        raise UsageError(f"{TEMPLATES_FILE}: mend the template `{template}`. {error}") from None
