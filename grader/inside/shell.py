"""What `get_ipython()` gives student code: magics that define things take effect, and the rest do nothing."""

import os
import posixpath
import sys
from typing import TYPE_CHECKING, Any

from grader.model.source import Block, Source

from .statements import Splitter

if TYPE_CHECKING:
    from .loader import Loader

RUN_THEIR_BODY = ("time", "capture", "prun")


class Shell:
    def __init__(self, loader: "Loader", scope: dict[str, Any]) -> None:
        self.loader, self.scope, self.path = loader, scope, scope["__source__"]

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in RUN_THEIR_BODY:
            self.run(f"%%{name}", body)
        elif name in ("writefile", "file"):
            self.write(_file_name(line), body, append=line.split()[0] in ("-a", "--append"))

    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "run":
            module = self.loader.importer.own(posixpath.basename(_file_name(line)).partition(".")[0], self.path)
            self.scope.update({key: value for key, value in vars(module).items() if not key.startswith("__")})
        elif name == "pylab":
            self.run("%pylab", "import numpy as np\nfrom pylab import *\n")
        elif name == "time":
            try:
                code = compile(line.strip(), "<time>", "eval")
            except SyntaxError:
                code = compile(line.strip(), "<time>", "exec")
            return eval(code, self.scope, sys._getframe(1).f_locals)
        return None

    def run(self, magic: str, text: str) -> None:
        for _, statement in Splitter().split(f"{self.path}, {magic} block {len(self.loader.statements)}", text):
            if statement:
                self.loader.run(statement, self.scope, 0)

    def write(self, name: str, text: str, append: bool) -> None:
        name = posixpath.basename(name) if name.startswith("/") else name
        os.makedirs(posixpath.dirname(name) or ".", exist_ok=True)
        with open(name, "a" if append else "w", encoding="utf-8") as file:
            file.write(text)
        if name.endswith(".py"):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name))
            path = f"written/{path}" if path in self.loader.submitted else path  # a rival, not a replacement
            before = self.loader.sources[path].blocks[0].text if append and path in self.loader.sources else ""
            self.loader.sources[path] = Source(path, [Block(path, before + text)], True)
            self.loader.modules.pop(path, None)

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **keywords: None


def _file_name(line: str) -> str:
    words = line.split('"')[1:2] or line.split("'")[1:2] or [word for word in line.split() if word[0] != "-"]
    return words[0]
