"""Makes a stub from a solution module. Only signatures and docstrings, and what those need, are kept."""

import ast
import builtins
import copy
from collections.abc import Iterator
from importlib.util import decode_source

from grader.guest.usage import FUNCTIONS
from grader.importing.draft import Draft, Note
from grader.importing.notebook import is_future_import, is_python, parse
from grader.importing.regions import SOLUTION
from grader.importing.scopes import bound_names, free_names
from grader.model.errors import UsageError

_UNWRITTEN = "raise NotImplementedError"


def parse_file(path: str, data: bytes) -> tuple[str, ast.Module]:
    """Decodes and parses a Python file. Raises UsageError, with the line, if it is not one."""
    try:
        text = decode_source(data)
        return text, parse(text)
    except (SyntaxError, ValueError) as error:
        line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise UsageError(f"{path}, line {line}: {reason}. Mend the file, and save it as UTF-8.") from None


def make_stub(path: str, solution: str, tested: set[str], draft: Draft) -> str:
    """Returns the stub of a module. `tested` holds the names that its tests mention."""
    if SOLUTION.is_in(solution) and is_python(marked := SOLUTION.replaced(solution, path, _UNWRITTEN)):
        return marked
    body = (tree := parse(solution)).body
    kept = {id(node): outline for node in body for outline in _outline(node, tested)}
    kept |= {id(body[0]): body[0]} if ast.get_docstring(tree) else {}
    # Signatures may need imports, type aliases and constants, and those may need more.
    for node in reversed(body):
        needed = {name for each in kept.values() for name in free_names([each])}
        if isinstance(node, ast.Import | ast.ImportFrom):
            used = copy.copy(node)
            is_future = is_future_import(node)
            used.names = [
                each
                for each in node.names
                if is_future or bound_names(each) & needed or (each.name == "*" and needed - set(dir(builtins)))
            ]
            kept |= {id(node): used} if used.names else {}
        elif id(node) not in kept and bound_names(node) & needed:
            is_definition = isinstance(node, (*FUNCTIONS, ast.ClassDef))
            kept[id(node)] = next(_outline(node, needed)) if is_definition else node
    for node in body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and kept.get(id(node)) is not node:
            for name in sorted(name for name in bound_names(node) if not name.startswith("_")):
                draft.note(f"{path}, line {node.lineno}", Note.VALUE_LEFT_OUT, name=name)
    parts = [kept[id(node)] for node in body if id(node) in kept]
    texts = [ast.unparse(ast.fix_missing_locations(ast.Module([part], []))).strip("\n") for part in parts]
    gaps = ("\n" if isinstance(part, ast.Import | ast.ImportFrom | ast.Assign) else "\n\n\n" for part in parts)
    return "".join(gap + text for gap, text in zip(gaps, texts, strict=True)).lstrip("\n") + "\n"


def _outline(node: ast.stmt, tested: set[str], owner: ast.ClassDef | None = None) -> Iterator[ast.stmt]:
    """Yields what students are given of a statement, if anything."""
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        if node.name.startswith("_") and not node.name.endswith("__") and node.name not in tested:
            return  # how the solution is divided up is part of the answer
        bare = copy.copy(node)
        bare.body = node.body[:1] if ast.get_docstring(node) is not None else []
        if isinstance(node, ast.ClassDef):
            bare.body += [part for each in node.body[len(bare.body) :] for part in _outline(each, tested, node)]
            bare.body = bare.body or [ast.Pass()]
        else:
            bare.body += parse(_UNWRITTEN).body
        yield bare
    elif owner and _is_field(node, owner):
        yield node
    elif isinstance(node, ast.Assign | ast.AnnAssign) and (names := sorted(bound_names(node) & tested)):
        yield parse(" = ".join([*names, "None"])).body[0]


def _is_field(node: ast.stmt, owner: ast.ClassDef) -> bool:
    """Says whether a statement is part of how a class is called or named: a data class's field, or an enum's member."""
    header = " ".join(map(ast.unparse, (*owner.bases, *owner.decorator_list)))
    if isinstance(node, ast.AnnAssign):
        return not node.value or "dataclass" in header or "NamedTuple" in header
    return isinstance(node, ast.Assign) and ("Enum" in header or "Flag" in header)
