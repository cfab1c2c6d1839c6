"""A whole submission, parsed: its files, and which of them an import means."""

import posixpath
import re
import sys
from collections.abc import Collection, Mapping
from types import CodeType, TracebackType

from grader.guest.statements import Import, ParsedFile, Statement
from grader.guest.usage import Usage
from grader.guest.written_files import Disk, WrittenFiles
from grader.model.packages import module_name
from grader.model.source import Source

MAX_FRAMES = 6  # of a traceback
# Modules that come with a library, under another name.
_COMPANIONS = {"matplotlib": ("mpl_toolkits", "pylab")}
_SIDE_FILE = re.compile(r"(?<![a-z])(?:old|backup|bak|draft|scratch|tests?|copy\d+)(?![a-z])")


def likely_name(path: str) -> str:
    """Returns a file's name without what copying added: `Copy of Finite-Class (1).py` gives `finiteclass`."""
    stem = posixpath.basename(path).partition(".")[0].lower()
    return re.sub(r"^copy of |\(\d+\)|[- ](?:\d+|copy|[\da-f-]{36})$|[\W_]", "", stem)


def is_side_file(path: str) -> bool:
    """Says whether a file is named as a backup, a draft or a test, and so is less likely to be the work meant."""
    return bool(_SIDE_FILE.search(path.lower()))


def copy_numbers(path: str) -> list[int]:
    """Returns the numbers in a path, by which `hw (2).py` ranks above `hw (1).py`."""
    return [int(number[:9]) for number in re.findall(r"\d+", path)]


def _depth(path: str) -> int:
    return path.count("/")


def show_line(label: str, lines: list[str], line: int, function: str = "<module>") -> str:
    """Returns one entry of a traceback."""
    where = "" if function == "<module>" else f", in {function}"
    return f"{label}, line {line}{where}\n    {''.join(lines[line - 1 : line]).strip()[:160]}"


class Program:
    """Parses every file of a submission, and those that its notebooks write with `%%writefile`.

    `codes` holds the files that are already compiled, to be run in one piece.
    """

    def __init__(self, sources: list[Source], libraries: Collection[str], codes: Mapping[str, CodeType] = {}) -> None:
        self.sources, self.libraries = sources, libraries
        # `Selection` and `RuleChecker` fill in these two from the setup.
        self.questions: Mapping[str, str] = {}  # each question's exercise
        self.support: Collection[str] = ()
        self.scripts: Collection[str] = ()  # the paths of the files that answer program questions
        self.tests: Collection[str] = ()  # and of the student's own tests, all of which is run
        # The course's library that each permitted top-level module belongs to.
        self.permitted = {name: library for library in libraries for name in (library, *_COMPANIONS.get(library, ()))}
        self.files = {source.path: ParsedFile(source, codes.get(source.path)) for source in sources}
        self.all_sources, self.written = list(sources), WrittenFiles(self.files.values(), sources)
        if self.written.writes:
            self.add_written_files()
        runs = (self.files_imported(each, file.path) for file in self.files.values() for each in file.scripts)
        scripts = {path for paths in runs for path in paths}
        self.files |= {each.path: ParsedFile(each, is_main=True) for each in self.all_sources if each.path in scripts}
        for file in self.files.values() if scripts else ():  # a notebook may get its answers by `%run`
            ran = (path for each in file.scripts for path in self.files_imported(each, file.path))
            file.may_answer |= any(self.files[path].may_answer for path in ran)
        self.statements = [statement for file in self.files.values() for statement in file.statements]
        for number, statement in enumerate(self.statements):
            statement.number = number
        self.usages: dict[Statement, Usage] = {}

    def usage_of(self, statement: Statement) -> Usage:
        """Returns what a statement does to names, which is worked out only once."""
        if statement not in self.usages:
            self.usages[statement] = Usage(statement)
        return self.usages[statement]

    def add_written_files(self) -> None:
        """Adds the last text of each written file, and the earlier texts of those that are imported or run."""
        self.add_sources(self.written.last_sources())
        imports = [(one, path) for path, file in self.files.items() for each in file.statements for one in each.imports]
        for target in sorted(self.written.changing()):
            if any(target in self.files_imported(*each) for each in imports):
                self.add_sources(self.written.follow(target))

    def add_sources(self, sources: list[Source]) -> None:
        self.all_sources += sources
        self.files |= {source.path: ParsedFile(source) for source in sources}

    def text_held(self, path: str, importer: str) -> str:
        """Returns which text of a changing file an importer ends up using, as far as can be told beforehand."""
        disk, held, target = Disk(self.written), "", self.written.targets[path]
        for statement in self.files[importer].statements:
            is_autoreloaded = disk.note_write(statement) and self.written.has_autoreload
            imports = statement.imports if statement.is_import else ()
            is_imported = any(target in self.files_imported(each, importer) for each in imports)
            is_reloaded = is_autoreloaded or re.search(r"\breload\(|sys\.modules", statement.text)
            if (is_imported and (statement.run_magic or not held)) or (is_reloaded and held):
                held = disk.present_text(path)
        return held or disk.present_text(path)

    def mentions(self, text: str) -> bool:
        return any(text in block.text for source in self.sources for block in source.blocks)

    def is_library(self, top: str) -> bool:
        """Says whether student code may import this top-level module from outside the submission."""
        return top in self.permitted or top in sys.stdlib_module_names

    def files_beside(self, module: str, importer: str) -> list[str]:
        """Returns the files that Python itself would find for a module, when run in the importer's folder."""
        stem = importer[: importer.rfind("/") + 1] + module.replace(".", "/")
        return [path for path in (f"{stem}.py", f"{stem}/__init__.py") if path in self.files and path != importer]

    def files_for(self, module: str, importer: str) -> list[str]:
        """Returns the files that a module may mean, the likeliest first, wherever they lie and however renamed."""
        if module == "__main__" and importer:  # as the handout's notebook imports an exercise
            return [importer]
        tail = "/" + module.replace(".", "/")
        others = [path for path in self.files if path != importer]
        named = [path for path in others if f"/{path}".endswith((f"{tail}.py", f"{tail}/__init__.py"))]
        renamed = [path for path in others if likely_name(path) == likely_name(tail)]
        answering = [path for path in self.files_answering(self.questions_imported(module, importer)) if path in others]
        return list(dict.fromkeys([*self.files_beside(module, importer), *named, *renamed, *answering]))

    def is_support(self, path: str) -> bool:
        return module_name(path) in self.support

    def questions_imported(self, module: str, importer: str) -> list[str]:
        """Returns the questions of the exercise that a support module or program imports. Other imports have none."""
        if not (self.is_support(importer) or importer in self.scripts) or module in self.support:
            return []
        return [name for name, exercise in self.questions.items() if f".{module_name(exercise)}".endswith(f".{module}")]

    def files_answering(self, questions: list[str]) -> list[str]:
        """Returns the files that mention one of these questions, whatever they are called."""
        files = (file for file in self.files.values() if questions and file.may_answer)
        return [file.path for file in files if any(name in each.text for each in file.statements for name in questions)]

    def package_of(self, path: str, level: int) -> str:
        """Returns the course's package that `from . import` means in a file, at this level of dots; or ""."""
        named = (each for each in self.questions.values() if likely_name(each) == likely_name(path))
        home = path if self.is_support(path) else next(named, max(self.questions.values(), key=_depth, default=""))
        return ".".join(home.split("/")[:-level])

    def has_module(self, module: str, importer: str) -> bool:
        """Says whether a module may mean one of the submission's files or folders."""
        folder = "/" + module.replace(".", "/") + "/"
        return bool(self.files_for(module, importer)) or any(folder in f"/{path}" for path in self.files)

    def means_library(self, wanted: Import, importer: str) -> bool:
        return not wanted.is_relative and self.is_library(wanted.top) and not self.files_beside(wanted.top, importer)

    def files_imported(self, wanted: Import, importer: str) -> list[str]:
        """Returns each of the submission's files that an import may run."""
        if self.means_library(wanted, importer):
            return []
        parts = [part for part in (*wanted.module.split("."), wanted.member) if part not in ("", "*")]
        modules = (".".join(parts[:end]) for end in range(1, len(parts) + 1))
        return list(dict.fromkeys(path for module in modules for path in self.files_for(module, importer)))

    def refusal(self, top: str) -> ModuleNotFoundError:
        """Returns the error for an import of something that the course does not permit."""
        permitted = ", ".join(("the standard library", *self.libraries))
        return ModuleNotFoundError(f"{top!r} is not one of your files, and this course permits only {permitted}")

    def locate(self, traceback: TracebackType | None) -> str:
        """Returns the student's own lines of a traceback."""
        lines = {statement.label: statement.lines for statement in self.statements}
        frames = []
        while traceback:
            if (code := traceback.tb_frame.f_code).co_filename in lines:
                frames.append((code.co_filename, lines[code.co_filename], traceback.tb_lineno or 1, code.co_name))
            traceback = traceback.tb_next
        return "\n".join(show_line(*frame) for frame in frames[-MAX_FRAMES:])
