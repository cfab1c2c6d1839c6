"""Recognises a script that holds only imports, definitions and answers, which can be run in one piece.

Building syntax trees is a tenth of the cost of grading such a script, so this looks at the compiled top level instead.
It need only be cautious. If it refuses, or if anything is amiss once the script has run, the full analysis takes over.
"""

import opcode
from types import CodeType

from grader.guest.graph import BUILTIN_NAMES
from grader.guest.recovery import UNPARSABLE
from grader.model.source import SKIP_MARK, Source
from grader.wire.messages import Setup


def _operations(*prefixes: str) -> frozenset[int]:
    return frozenset(number for name, number in opcode.opmap.items() if name.startswith(prefixes))


_STORE, _DISCARD = opcode.opmap["STORE_NAME"], opcode.opmap["POP_TOP"]
# These run none of the student's code. Any other operation counts as computing something.
_INERT = _operations(
    *("CACHE", "NOP", "RESUME", "RETURN_", "POP_TOP", "IMPORT_NAME", "IMPORT_FROM", "MAKE_FUNCTION", "SET_FUNCTION_"),
    *("LOAD_CONST", "LOAD_COMMON_CONSTANT", "LOAD_SMALL_INT", "LOAD_NAME", "BUILD_TUPLE"),
)
_REFUSED = _operations("STORE_", "DELETE_", "IMPORT_STAR", "EXTENDED_ARG") - {_STORE} | {
    *opcode.hasjrel,
    *opcode.hasjabs,
}
_EXPERIMENTING = ("\nprint(", "\nassert ", "\nif __name__")


def compile_whole(sources: list[Source], setup: Setup) -> dict[str, CodeType] | None:
    """Returns the code of each file, if every one is such a script."""
    special = (SKIP_MARK, ".random", *(library for library in setup.libraries if library != "numpy"))
    if not all(_may_only_define(source, special) for source in sources):
        return None
    codes = {}
    for source in sources:
        path = source.path
        try:
            codes[path] = compile(source.blocks[0].text, path, "exec", dont_inherit=True)
        except UNPARSABLE:
            return None
        if path.removesuffix(".py") not in setup.support and not _only_defines(codes[path], setup):
            return None
    return codes


def _may_only_define(source: Source, special: tuple[str, ...]) -> bool:
    """Says whether a file is a script whose text gives no reason to refuse it, which is quicker than compiling it."""
    if len(source.blocks) != 1 or source.blocks[0].label != source.path:
        return False
    return not any(word in source.blocks[0].text for word in (*special, *_EXPERIMENTING))


def _only_defines(code: CodeType, setup: Setup) -> bool:
    """Says whether the top level computes nothing but answers, and binds each name once, none of them a built-in."""
    operations, bound = code.co_code[::2], []
    if not _REFUSED.isdisjoint(operations):
        return False
    is_computing = False
    for operation, argument in zip(operations, code.co_code[1::2], strict=True):
        if operation == _STORE:
            bound.append(code.co_names[argument])
            if is_computing and bound[-1] not in setup.questions:
                return False
            is_computing = False
        elif operation == _DISCARD and is_computing:
            return False
        elif operation not in _INERT:
            is_computing = True
    return not is_computing and len(set(bound)) == len(bound) and BUILTIN_NAMES & set(bound) <= {"__doc__"}
