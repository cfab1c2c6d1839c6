"""Finds a course, its assignments and their files by where they lie."""

import hashlib
import importlib.util
from dataclasses import dataclass
from pathlib import Path

import msgspec

from grader.model.errors import UsageError
from grader.model.packages import importable, is_suite_code
from grader.model.settings import Settings

PACKAGE = Path(__file__).resolve().parents[1]
SETTINGS = Path("reference", "course.toml")
PUBLIC_CHECKS_MODULE = "public_checks"
PUBLIC_CHECKS = f"{PUBLIC_CHECKS_MODULE}.py"
_PIECE_BYTES = 2**22


@dataclass(frozen=True)
class Assignment:
    """One assignment of a course: a folder under exercises/ and the folder of the same name under reference/."""

    root: Path  # of the course
    settings: Settings
    name: str

    @property
    def public(self) -> Path:
        return self.root / "exercises" / self.name

    @property
    def secret(self) -> Path:
        return self.root / "reference" / self.name

    @property
    def samples(self) -> Path:
        return self.secret / "samples"

    @property
    def lock(self) -> Path:
        return self.secret / "cases.lock"

    def exercises(self) -> list[str]:
        """Lists the exercises: the public files that have a reference of the same path, such as `shop/cart`."""
        paths = (path for path in _code_in(self.secret, without=self.samples.name) if not path.endswith("__init__.py"))
        return sorted(
            path.removesuffix(".py") for path in paths if (self.public / path).is_file() and not is_suite_code(path)
        )

    def support(self) -> dict[str, bytes]:
        """Returns the public modules and data files that lie beside every student's code."""
        others = {f"{name}.py" for name in self.exercises()} | {PUBLIC_CHECKS}
        return {name: data for name, data in _contents(self.public).items() if name not in others}

    def stubs(self) -> dict[str, str]:
        return {name: _source(self.public / f"{name}.py") for name in self.exercises()}

    def support_modules(self) -> dict[str, Path]:
        exercises = self.exercises()
        paths = (path for path in _code_in(self.public) if path[:-3] not in (*exercises, PUBLIC_CHECKS_MODULE))
        return {name: self.public / path for name, path in importable(paths, exercises).items()}

    def secret_modules(self) -> dict[str, Path]:
        """Returns the course's shared modules and the assignment's own. A package's `__init__.py` is the public one."""
        paths = _code_in(self.secret, without=self.samples.name)
        own = (path for path in paths if not (path.endswith("/__init__.py") and (self.public / path).exists()))
        found = {path.stem: path for path in sorted(self.secret.parent.glob("*.py"))}
        found |= {name: self.secret / path for name, path in importable(own, self.exercises()).items()}
        return {name: path for name, path in found.items() if path.stem != "conftest"}

    def files(self) -> dict[str, bytes]:
        """Returns the assignment's own files and the course's shared modules, by their paths in the course."""
        shared = {f"reference/{path.name}": path.read_bytes() for path in sorted(self.secret.parent.glob("*.py"))}
        public = {f"exercises/{self.name}/{name}": data for name, data in _contents(self.public).items()}
        secret = _contents(self.secret, without=(self.samples.name, self.lock.name))
        return shared | public | {f"reference/{self.name}/{name}": data for name, data in secret.items()}

    def shared_data(self) -> dict[str, bytes]:
        """Returns the secret data files that belong to no one assignment, by their paths in the course."""
        folder = self.secret.parent
        others = (SETTINGS.name, *(path.name for path in folder.glob("*.py")), *_assignment_names(self.root))
        return {f"reference/{name}": data for name, data in _contents(folder, without=others).items()}

    def packed(self) -> dict[str, bytes]:
        """Returns all that another machine needs in order to grade it, by path in the course."""
        beside = (path for path in (self.root / SETTINGS, self.lock) if path.exists())
        files = {path.relative_to(self.root).as_posix(): path.read_bytes() for path in beside}
        return files | self.files() | self.shared_data()

    def files_digest(self) -> str:
        return digest(with_unix_line_ends(self.files()), self.settings.seed)

    def digest(self) -> str:
        """Returns a digest of all in the course that can change a result. Call it with the lock up to date."""
        return digest(self.files_digest(), self.settings, _condensed(self.lock) if self.lock.exists() else b"")


@dataclass(frozen=True)
class Course:
    """A folder that holds exercises/ and reference/."""

    root: Path
    settings: Settings

    def assignments(self) -> list[str]:
        return _assignment_names(self.root)

    def assignment(self, name: str | None = None) -> Assignment:
        names = self.assignments()
        if not names:
            raise UsageError(f"The course in {self.root} has no assignment yet. Start one: grader new week1/NAME")
        name = name or self.settings.default_assignment or (names[0] if len(names) == 1 else "")
        if name not in names:
            problem = f"has no assignment {name!r}" if name else "has no default_assignment"
            raise UsageError(f"The course in {self.root} {problem}. Give --assignment, one of: {', '.join(names)}.")
        return Assignment(self.root, self.settings, name)


def bundled_root() -> Path:
    """Returns the bundled course's folder, which is inside the package in a wheel and beside it in a checkout."""
    return PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent


def find_course(given: Path | None = None, submitted: Path | None = None) -> Course:
    """Opens the course named, else the nearest one outside the students' work at `submitted`, else the bundled one."""
    if given is not None:
        return open_course(given)
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / SETTINGS).is_file() and not (submitted and folder.is_relative_to(submitted.resolve())):
            return open_course(folder)
    return open_course(bundled_root())


def open_course(root: Path) -> Course:
    """Reads a course's settings. Raises UsageError if they are missing or wrong."""
    path = root / SETTINGS
    if not path.is_file():
        raise UsageError(f"{root} is not a course: it has no {SETTINGS.as_posix()}. Name one with --course.")
    try:
        settings = msgspec.toml.decode(path.read_text("utf-8-sig"), type=Settings)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path}: {error}") from None
    for name in settings.libraries:  # a misspelt one would refuse every student's import of the real one
        miscased = name != name.lower() and name.isidentifier() and not importlib.util.find_spec(name)
        if not name.isidentifier() or (miscased and importlib.util.find_spec(name.lower())):
            raise UsageError(f"{path}: write the library {name!r} as it is imported, such as 'numpy' or 'sklearn'.")
    return Course(root.resolve(), settings)


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(values)).hexdigest()[:32]


def with_unix_line_ends(files: dict[str, bytes]) -> dict[str, bytes]:
    """Evens out line ends before a digest is taken, since Git may change them on checkout."""
    return {name: data.replace(b"\r\n", b"\n") for name, data in files.items()}


def _condensed(path: Path) -> bytes:
    """Returns the start of a file, and a digest of each further piece, so that a large one is never held whole."""
    with path.open("rb") as file:
        start, pieces = file.read(_PIECE_BYTES), iter(lambda: file.read(_PIECE_BYTES), b"")
        return start + b"".join(hashlib.sha256(piece).digest() for piece in pieces)


def _assignment_names(root: Path) -> list[str]:
    folders = (root / "reference").iterdir()
    return sorted(path.name for path in folders if _is_course_file(path) and path.is_dir() and _holds_code(root, path))


def _holds_code(root: Path, secret: Path) -> bool:
    return any(secret.glob("*.py")) or ((root / "exercises" / secret.name).is_dir() and bool(_code_in(secret)))


def _code_in(folder: Path, without: str = "") -> list[str]:
    """Lists the Python files in a folder, and in those below it that could be packages."""
    found = []
    for path in sorted(filter(_is_course_file, folder.glob("*"))):
        if path.is_dir() and path.name.isidentifier() and path.name != without:
            found += [f"{path.name}/{inner}" for inner in _code_in(path)]
        elif path.suffix == ".py" and path.is_file():
            found.append(path.name)
    return found


def _source(path: Path) -> str:
    try:
        text = importlib.util.decode_source(path.read_bytes())
        compile(text, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise UsageError(
            f"{path}, line {getattr(error, 'lineno', None) or 1}: {getattr(error, 'msg', error)}"
        ) from None
    return text


def _is_course_file(path: Path) -> bool:
    return not path.name.startswith((".", "__pycache__")) and not path.name.endswith("~")


def _contents(folder: Path, without: tuple[str, ...] = ()) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for path in sorted(folder.glob("*"), key=lambda path: path.name):
        if _is_course_file(path) and path.name not in without:
            if path.is_dir():
                found |= {f"{path.name}/{name}": data for name, data in _contents(path).items()}
            else:
                found[path.name] = path.read_bytes()
    return found
