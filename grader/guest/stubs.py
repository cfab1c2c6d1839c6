"""Tells an untouched stub from an answer."""

import ast
from collections.abc import Callable, Collection, Mapping
from types import CodeType, FunctionType

from grader.guest.provided import provided_by
from grader.guest.recovery import UNPARSABLE
from grader.guest.statements import Statement, inner_code, stub_statements
from grader.model.late import Late

_UNWRITTEN = """
def bare(): raise NotImplementedError
def called(): raise NotImplementedError()
def worded(): raise NotImplementedError('To do.')
def empty(): pass
def described(): 'To do.'
"""


class Stubs:
    """Knows the statements of the handout's exercises, and the usual ways to leave a function unwritten."""

    def __init__(self, sources: Collection[str]) -> None:
        self.unwritten = {(code.co_code, code.co_names) for code in inner_code(compile(_UNWRITTEN, "<stub>", "exec"))}
        self.text = "\n".join(sources)
        self.provided = provided_by(tuple(sources))
        codes = [
            statement.compile()
            for source in sources
            for text in (source, _without_docstrings(source))  # as in the file, and as in the notebook
            for statement in stub_statements(text)
            if not statement.is_import
        ]
        # Whether an untouched stub can be told by its value alone. One with starter code is told by its statement.
        nodes = [node for source in sources for node in ast.parse(source).body]
        self.are_placeholders = all(map(_is_plainly_unwritten, nodes))
        self.outlines, self.fingerprints = set(map(_outline, codes)), set(map(code_fingerprint, codes))
        self.functions = {
            code_fingerprint(inner) for code in codes for inner in inner_code(code) if self.provided.calls
        }

    def is_placeholder(self, value: object) -> bool:
        """Says whether a value is plainly no answer, whatever the handout had."""
        if type(value) is FunctionType:
            code = value.__code__
            is_alike = len(code.co_names) < 2 and (code.co_code, code.co_names) in self.unwritten  # `co_code` copies
            return is_alike and bool(code.co_names or set(code.co_consts) <= {None, value.__doc__})
        if isinstance(value, type):
            members = _members(value)
            return bool(members) and all(type(each) is FunctionType and self.is_placeholder(each) for each in members)
        return value is None or value is ... or type(value) is Late

    def calls_own_work(
        self, name: str, scope: Mapping[str, object], is_stub: Callable[[str, object], bool] = lambda *_: False
    ) -> bool:
        """Says whether the handout gave a name finished code, which calls something that the student has written."""
        used = (scope.get(each) for each in self.provided.calls.get(name, ()) if not is_stub(each, scope.get(each)))
        return not self.is_placeholder(scope.get(name)) and any(
            not self.is_placeholder(value)
            and not (type(value) is FunctionType and code_fingerprint(value.__code__) in self.functions)
            for value in used
        )

    def has_statement(self, code: CodeType) -> bool:
        """Says whether the handout has this compiled statement, apart from comments and layout."""
        return _outline(code) in self.outlines and code_fingerprint(code) in self.fingerprints

    def is_unchanged(self, statement: Statement) -> bool:
        """Says whether a submission's statement is still the handout's. One that does not compile is not."""
        try:
            return self.has_statement(statement.compile())
        except UNPARSABLE:
            return False


def state_of(value: object) -> object:
    """Returns something that changes if a stub is filled in by changing it, as by appending to a list."""
    if isinstance(value, type):
        return [id(member) for member in _members(value)]
    return () if callable(value) else repr(value)


def code_fingerprint(code: CodeType) -> tuple[object, ...]:
    """Returns something that is equal for code that does the same, wherever it stands."""
    constants = [code_fingerprint(item) if type(item) is CodeType else repr(item) for item in code.co_consts]
    return code.co_code, code.co_names, *constants


def _outline(code: CodeType) -> tuple[object, ...]:
    """Returns a quicker fingerprint, which is enough to tell most answers from their stubs."""
    return code.co_names, *[item.co_names for item in code.co_consts if type(item) is CodeType]


def _is_plainly_unwritten(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=[ast.Expr(ast.Constant()), last] | [last], decorator_list=[]):
            return ast.unparse(last) in ("raise NotImplementedError", "raise NotImplementedError()")
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()) | ast.Assign(value=ast.Constant(None)):
            return True
    return False


def _members(kind: type) -> list[object]:
    """Returns what a class's body defined, less the attributes that Python adds."""
    return [member for name, member in vars(kind).items() if _is_own_member(name, member)]


def _is_own_member(name: str, member: object) -> bool:
    return not name.startswith("__") or (callable(member) and not name.startswith("__annotate"))


def _without_docstrings(source: str) -> str:
    tree = ast.parse(source)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Expr(ast.Constant(...))]
    return ast.unparse(tree)
