"""Parses a file or notebook into its top-level statements, which are the units that are analysed, run or skipped."""

import __future__

import ast
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from types import CodeType
from typing import NamedTuple

from grader.guest import magics
from grader.guest.outputs import keep_outputs
from grader.guest.recovery import UNPARSABLE, pieces
from grader.guest.trees import walk
from grader.model.source import SKIP_MARK, Block, Source
from grader.wire.messages import Excerpt

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
IMPORTS = (ast.Import, ast.ImportFrom)


class Role(Enum):
    """Says how a statement is run."""

    ORDINARY = 0
    # An import from under a `try` or a main guard. It took effect where the student ran the file, even if the lines
    # around it fail here. It never replaces a name, and may fail silently.
    OPTIONAL_IMPORT = 1
    MAIN_GUARD = 2  # a .py file's `if __name__ == "__main__":`, which is never run


class Import(NamedTuple):
    """One name of an import statement."""

    module: str
    member: str  # "" for `import module`, and "*" for all
    bound_name: str
    is_relative: bool

    @property
    def top(self) -> str:
        return self.module.partition(".")[0]

    @property
    def path(self) -> tuple[str, ...]:
        """Returns what the bound name stands for: ("os",) after `import os.path`, and ("os", "sep") for a member."""
        path = tuple(self.module.split("."))
        if self.member:
            return path if self.member == "*" else (*path, self.member)
        return path[:1] if self.bound_name == path[0] else path


class Statement:
    """One top-level statement. An import of several names is one statement for each."""

    error: BaseException | None = None  # why it has no node
    number = 0  # within the submission
    role = Role.ORDINARY
    code: CodeType | None = None  # of a whole file that is run in one piece, which has no node
    flags = 0  # for `compile`
    in_broken_cell = False
    is_main_only = False  # it stood under a script's main guard, so `%run` runs it and `import` does not
    run_magic: magics.Magic | None = None  # the `%run` that it stands for
    captured: Sequence["Statement"] = ()  # those whose output it binds, as `%%capture NAME` does
    is_rewritten = False  # so that its text is not its node's
    imports: Sequence[Import] = ()  # those inside its functions too

    def __init__(self, path: str, label: str, lines: list[str], line: int, end: int, node: ast.stmt | None) -> None:
        self.path, self.label, self.lines = path, label, lines  # the lines are those of its whole block
        self.line, self.end, self.node = line, end, node
        self.is_import = isinstance(node, IMPORTS)
        self.compiled: dict[int, CodeType] = {}  # by flags

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines[self.line - 1 : self.end])

    @property
    def block_label(self) -> str:
        """Returns the label of its file or cell, even if it is in the body of a magic, which has a label of its own."""
        return self.label.partition(", %")[0]

    def compile(self, flags: int = 0) -> CodeType:
        """Returns its code, or raises one of `UNPARSABLE`."""
        if self.code:
            return self.code
        if flags not in self.compiled:
            self.compiled[flags] = self._compile(flags)
        return self.compiled[flags]

    def _compile(self, flags: int) -> CodeType:
        if self.node is None:
            raise self.error or SyntaxError()
        flags |= self.flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        code: CodeType = compile(ast.Module([self.node], []), self.label, "exec", flags, dont_inherit=True)
        return code

    def excerpt(self) -> Excerpt:
        text = ast.unparse(self.node) if self.node and self.is_import else self.text
        return Excerpt(self.number, self.label, self.line, text.strip().partition("\n")[0][:60])


class ParsedFile:
    """The statements of one file, in order, with what parsing it turned up.

    Given its compiled `code`, the file is one statement.
    `is_main` is for a script that a notebook runs with `%run`, whose main guard therefore runs.
    """

    def __init__(self, source: Source, code: CodeType | None = None, is_main: bool = False) -> None:
        self.path, self.may_answer, self.is_main = source.path, source.may_answer, is_main
        self.scripts: list[Import] = []  # the files that it runs with `%run`
        self.statements: list[Statement] = []
        self.reindented: list[Statement] = []  # the first of each stretch whose indentation was forgiven
        self.written: dict[tuple[str, int], magics.Magic] = {}  # each `%%writefile` of Python, by label and line
        self.flags = 0
        if code:
            lines = source.blocks[0].text.split("\n")
            self.add(Statement(self.path, self.path, lines, 1, len(lines), None)).code = code
        cell_ends = {}
        for block in () if code else source.blocks:
            first = len(self.statements)
            self.add_block(block)
            if block.prompt and len(self.statements) > first:
                cell_ends[block.prompt] = self.statements[-1]
        keep_outputs(self.statements, cell_ends)

    def add_block(self, block: Block) -> None:
        if SKIP_MARK in block.text and "\n" not in block.text:  # as is the cell after each answer
            return
        first = len(self.statements)
        if name := block.capture and magics.captured_name(block.capture):
            self.add_block(Block(f"{block.label}, %%capture", f"get_ipython().start_capture({block.capture!r})"))
        for text in filter(None, (block.text, block.translated)):
            try:
                nodes = ast.parse(text).body
            except UNPARSABLE:
                continue
            self.add_nodes(nodes, block.label, text.split("\n"))
            break
        else:
            if magic := block.label != self.path and magics.without_percent(block.text):
                self.add_magic(Statement(self.path, block.label, [block.text], 1, 1, None), magic)
            else:
                self.add_pieces(block.label, block.translated or block.text)
        added = self.statements[first:]
        if block.label != self.path and any(statement.error for statement in added):
            for statement in added:
                statement.in_broken_cell = True
        if name:
            self.add_block(Block(f"{block.label}, %%capture {name}", f"{name} = get_ipython().end_capture()"))
            self.statements[-1].captured = added

    def add_pieces(self, label: str, text: str) -> None:
        """Adds the statements of a block that does not parse as a whole."""
        lines, was_indented = text.split("\n"), False
        for piece in pieces(text):
            first = len(self.statements)
            self.add_nodes([ast.increment_lineno(node, piece.line - 1) for node in piece.nodes], label, lines)
            if piece.is_reindented and not was_indented:
                self.reindented += self.statements[first : first + 1]
            was_indented = piece.is_reindented
            if piece.error and SKIP_MARK not in lines[piece.line - 1]:
                if isinstance(piece.error, SyntaxError):
                    piece.error.lineno = (piece.error.lineno or 1) + piece.line - 1
                end = piece.line + piece.text.rstrip("\n").count("\n")
                self.add(Statement(self.path, label, lines, piece.line, end, None)).error = piece.error

    def add_nodes(self, nodes: list[ast.stmt], label: str, lines: list[str]) -> None:
        for node in nodes:
            if type(node) is ast.Expr and type(node.value) is ast.Constant:  # a docstring
                continue
            decorators = getattr(node, "decorator_list", None)
            line = decorators[0].lineno if decorators else node.lineno
            statement = Statement(self.path, label, lines, line, node.end_lineno or line, node)
            text = statement.text
            if SKIP_MARK not in text or SKIP_MARK not in lines[line - 1]:
                self.add_node(statement, node, text)

    def add_node(self, statement: Statement, node: ast.stmt, text: str) -> None:
        """Adds a statement, or the plainer ones that stand for it. Searching text is quicker than a tree."""
        if statement.is_import:
            self.add_imports([node], statement, Role.ORDINARY)
        elif type(node) is ast.If and _is_main_test(node.test):
            self.add_main_guard(statement, node)
        elif type(node) is ast.Return:  # it parses, but does not compile
            statement.node, statement.error = None, SyntaxError("'return' outside function", ("", node.lineno, 0, ""))
            self.add(statement)
        elif "get_ipython" in text and (magic := magics.magic_in(node)):
            self.add_magic(statement, magic)
        else:
            if type(node) is ast.Try:
                self.add_imports(node.body, statement, Role.OPTIONAL_IMPORT)
            if "run_line_magic" in text:
                statement.node = node = magics.LineMagics().visit(node)
            if "import " in text or "import\t" in text:
                statement.imports = _imports_in(walk([node]))
            self.add(statement)

    def add_imports(self, nodes: list[ast.stmt], around: Statement, role: Role) -> None:
        for node in _single_imports(nodes):
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                self.flags |= LAZY_ANNOTATIONS if node.names[0].name == "annotations" else 0
            else:
                statement = self.add(Statement(self.path, around.label, around.lines, node.lineno, node.lineno, node))
                statement.role, statement.imports = role, _imports_in([node])

    def add_main_guard(self, statement: Statement, node: ast.If) -> None:
        if self.is_main or statement.label != self.path:  # a notebook is the main program
            first = len(self.statements)
            self.add_nodes(node.body, statement.label, statement.lines)
            for each in self.statements[first:]:
                each.is_main_only = statement.label == self.path
            return
        self.add_imports(node.body, statement, Role.OPTIONAL_IMPORT)
        self.add(statement).role = Role.MAIN_GUARD
        self.add_nodes(node.orelse, statement.label, statement.lines)

    def add_magic(self, statement: Statement, magic: magics.Magic) -> None:
        label = f"{statement.label}, %{magic.name} on line {statement.line}"
        if magic.name in magics.RUN_THEIR_BODY:
            self.add_block(Block(label, magic.code, capture=magic.line if magic.name == "capture" else ""))
        elif magic.name == "pylab":
            self.add_block(Block(label, magics.pylab_code(magic)))
        elif magic.name == "timeit":
            self.add_block(Block(label, magics.timed_code(magic)))
        elif magic.name in ("reset", "xdel"):
            self.add_block(Block(label, magics.uncovering_code(magic, [each.node for each in self.statements])))
        elif magic.name in magics.SHELL_METHODS:
            self.add_block(Block(label, magics.shell_call(magic)))
        elif magic.name == "run":
            module = posixpath.basename(magic.file_name).partition(".")[0]
            node = ast.fix_missing_locations(ast.ImportFrom(module, [ast.alias("*")], 1))
            self.add_imports([ast.increment_lineno(node, statement.line - 1)], statement, Role.ORDINARY)
            self.statements[-1].run_magic = magic
            self.scripts += self.statements[-1].imports
        elif magic.name in magics.WRITE_THEIR_BODY and magic.body is not None:
            self.written |= {(statement.label, statement.line): magic} if magic.file_name.endswith(".py") else {}
            self.add(statement)

    def add(self, statement: Statement) -> Statement:
        statement.flags = self.flags
        self.statements.append(statement)
        return statement


def stub_statements(text: str) -> list[Statement]:
    """Returns the statements of one of the handout's files."""
    return ParsedFile(Source("<stub>", [Block("<stub>", text)], True)).statements


def inner_code(code: CodeType) -> Iterator[CodeType]:
    """Yields the code of the functions and classes that some code itself defines."""
    return (constant for constant in code.co_consts if type(constant) is CodeType)


def walk_code(code: CodeType) -> list[CodeType]:
    """Returns some code and all that it defines at any depth, the outermost first."""
    found = [code]
    for each in found:  # grows as it goes
        found += inner_code(each)
    return found


def _imports_in(nodes: Iterable[ast.AST]) -> list[Import]:
    found = []
    for node in nodes:
        if isinstance(node, ast.Import):
            found += [Import(each.name, "", each.asname or each.name.partition(".")[0], False) for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            found += [
                Import(node.module or "", each.name, each.asname or each.name, node.level > 0) for each in node.names
            ]
    return found


def _single_imports(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yields the imports among these statements, one name at a time."""
    for node in nodes:
        if isinstance(node, IMPORTS) and len(node.names) == 1:
            yield node
        elif isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [alias], node.level), node)


def _is_main_test(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False
