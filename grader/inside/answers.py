"""Finding each question's answer among the loaded files, or the reason why there is none."""

import re
from typing import Any

from .imports import likely_name
from .loader import Loader
from .protocol import NOT_STARTED, Absence, Loaded, Traced
from .statements import Statement
from .stubs import essence

MAX_NOTES, MAX_SOURCE = 20, 5000
_SIDE_FILE = re.compile(r"(?<![a-z])(?:old|backup|bak|draft|scratch|tests?|copy\d+)(?![a-z])")


class Answers:
    def __init__(self, loader: Loader, questions: dict[str, str]) -> None:
        self.loader, self.questions = loader, questions
        self.found: dict[str, tuple[str, Any]] = {}  # the path and the answer
        self.loaded = Loaded({}, {}, [], [])
        self.failed = {name: failure for failure in loader.failures for name in failure.statement.binds()}
        self.by_path = loader.answers
        for name in questions:
            self.choose(name)
        notes = [f"{failure}. The rest of the file was still run." for failure in loader.failures[:MAX_NOTES]]
        if len(loader.failures) > MAX_NOTES:
            notes.append(f"{len(loader.failures) - MAX_NOTES} more statements failed too.")
        self.loaded.notes.extend(notes)

    def claim(self, name: str, path: str) -> tuple[Any, ...]:
        """Not a backup or a test; then named after the exercise, with more answers, less nested, the later copy."""
        named = likely_name(path) == likely_name(self.questions[name])
        own = sum(self.home(key, value) == path for key, value in self.by_path[path].items() if callable(value))
        copy = [int(number[:9]) for number in re.findall(r"\d+", path)]
        return not _SIDE_FILE.search(path.lower()), named, own, -path.count("/"), copy, path

    def maker(self, name: str, value: Any) -> Statement | None:
        return next((statement for made, statement, _ in self.loader.made.get(name, ()) if made is value), None)

    def home(self, name: str, value: Any) -> str | None:
        statement = self.maker(name, value)
        return self.loader.statements[statement.filename][0] if statement else None

    def choose(self, name: str) -> None:
        paths = [path for path, answers in self.by_path.items() if name in answers]
        if not paths:
            self.loaded.absent[name] = self.absence(name)
            return
        path = paths[0] if len(paths) == 1 else max(paths, key=lambda path: self.claim(name, path))
        answer = self.by_path[path][name]
        self.found[name] = (path, answer)
        if (path, name) in self.loader.replaced:
            self.loaded.replaced[name] = len(self.loader.replaced[path, name])
        if rivals := [
            other for other in paths if other != path and not self.same(name, self.by_path[other][name], answer)
        ]:
            note = f"`{name}` has different answers in {path} and {', '.join(rivals[:5])}. The one in {path} counts."
            self.loaded.notes.append(note)
            self.loaded.attention.append(note)

    def same(self, name: str, one: Any, other: Any) -> bool:
        return one is other or self.meaning(name, one) == self.meaning(name, other)

    def meaning(self, name: str, value: Any) -> Any:
        """Of a function or class, the code that made it; of anything else, its text."""
        if callable(value) and (statement := self.maker(name, value)) and statement.code:
            return essence(statement.code)
        try:
            return repr(value)
        except Exception:
            return id(value)

    def absence(self, name: str) -> Absence:
        failure = self.failed.get(name)
        if failure and not failure.statement.is_import:
            return Absence(failure.status, f"{failure}.", failure.traceback, failure.statement.text[:MAX_SOURCE])
        scopes = [vars(module) for module in self.loader.modules.values()]
        names = {key for scope in scopes for key in scope if type(key) is str and key not in self.questions}
        near = _near(name, {key for key in names if not key.startswith("__")})
        if any(name in scope for scope in scopes) and not near:
            return Absence("missing", NOT_STARTED)
        for _, statement in self.loader.statements.values():
            if statement.is_main_guard and name in statement.binds():
                return Absence("missing", f"`{name}` is under `if __name__ == '__main__'`, which grading does not run.")
        hint = f" You have `{near}`: if that is it, rename it." if near else ""
        return Absence("missing", f"No answer named `{name}` was found.{hint}")

    def trace(self, names: list[str]) -> Traced:
        """What the answers use, through any helpers."""
        uses: dict[str, set[str]] = {}
        for path, statement in self.loader.statements.values():
            if statement.is_import:
                for real, alias in re.findall(r"(\w+)\s+as\s+(\w+)", statement.text):
                    uses.setdefault(alias, set()).add(real)
                continue
            for name in statement.binds():
                if self.found.get(name, (path,))[0] == path:
                    uses[name] = statement.uses() - statement.binds()
        traced = Traced({}, {})
        for name in names:
            reached, waiting = {name}, [name]
            while waiting:
                fresh = uses.get(waiting.pop(), set()) - reached
                reached |= fresh
                waiting += fresh
            traced.calls[name] = [other for other in names if other in reached and other != name]
            scope = vars(self.loader.modules[self.found[name][0]]) if name in self.found else {}
            undefined = sorted(reached - {name} - scope.keys() - self.questions.keys())
            if failure := next(filter(None, map(self.failed.get, undefined)), None):
                traced.causes[name] = f"{failure}."
        return traced


def _near(name: str, names: set[str]) -> str:
    likely = {key.lower(): key for key in sorted(names) if abs(len(key) - len(name)) <= 4}
    if not likely:
        return ""
    import difflib

    return next((likely[key] for key in difflib.get_close_matches(name.lower(), likely, 1, 0.85)), "")
