"""Finds a file's answers without its graph, where the file's other statements plainly cannot reach them.

Most work is functions with experiments around them, and following calls through those functions is most of the cost
of the graph. This need only be cautious: where it refuses, the graph decides.
"""

import ast
from collections import defaultdict
from collections.abc import Collection
from types import CodeType

from grader.guest import effects
from grader.guest.graph import BUILTIN_NAMES, is_fixed
from grader.guest.indirect import RUN_STRINGS
from grader.guest.program import Program
from grader.guest.recovery import UNPARSABLE
from grader.guest.statements import Role, Statement, walk_code
from grader.guest.usage import INTROSPECTIVE, Usage


def self_contained_answers(program: Program, path: str, wanted: Collection[str]) -> list[Statement] | None:
    """Returns the definitions that the answers and the `wanted` names need, or None if they may need more."""
    statements = [each for each in program.files[path].statements if each.role is not Role.MAIN_GUARD]
    imports = [each for statement in statements for each in statement.imports]
    if any(each.error for each in statements) or any(program.files_imported(each, path) for each in imports):
        return None
    definitions: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        definitions[_defined_name(statement, program.questions)].append(statement)
    if "*" in definitions or any(each.top in RUN_STRINGS for each in imports):
        return None
    try:
        mentions = _follow({*program.questions, *wanted}, definitions)
    except UNPARSABLE:
        return None
    used = {*program.questions, *wanted}.union(*mentions.values())
    if any(_is_rebound(name, definitions[name]) for name in used & definitions.keys()):
        return None
    computed = {_defined_name(each, program.questions) for each in mentions if not is_fixed(each)}
    # An experiment that calls an answer must leave nothing behind for another.
    if any("global" in each.text or (is_fixed(each) and names & computed) for each, names in mentions.items()):
        return None
    words = used.union(*(each.path for statement in mentions for each in statement.imports))
    if words & INTROSPECTIVE or effects.may_use_shared_state(words, with_generators=bool(computed)):
        return None
    libraries = {each.bound_name: each.path for each in imports}
    states = {effects.PROCESS, *(effects.library_state(libraries[name][0]) for name in used & libraries.keys())}
    reachable = computed | {"globals"}  # through which a statement may change anything
    for usage in (program.usage_of(each) for each in statements if each not in mentions):
        if not (used | states).isdisjoint(_changed_by(usage, libraries)) or usage.globals & reachable:
            return None
    return list(mentions)


def _defined_name(statement: Statement, questions: Collection[str]) -> str:
    """Returns the one name that an import, a plain function, a constant or an answer binds. For all else it is ""."""
    match statement.node:
        case ast.FunctionDef(name=name) if is_fixed(statement):
            return name
        case ast.Assign([ast.Name(name)]) if ":=" not in statement.text and (name in questions or is_fixed(statement)):
            return name
    return statement.imports[0].bound_name if statement.is_import else ""


def _follow(names: set[str], definitions: dict[str, list[Statement]]) -> dict[Statement, set[str]]:
    """Returns the definitions that these names lead to, each with the globals and attributes that its code reads."""
    mentions: dict[Statement, set[str]] = {}
    waiting = list(names & definitions.keys())
    for name in waiting:  # grows as it goes
        for statement in (each for each in definitions[name] if each not in mentions):
            mentions[statement] = set() if statement.is_import else _names_in(statement.compile()) - {name}
            waiting += mentions[statement] & definitions.keys()
    return mentions


def _names_in(code: CodeType) -> set[str]:
    return {name for each in walk_code(code) for name in each.co_names}


def _is_rebound(name: str, definitions: list[Statement]) -> bool:
    """Says whether these definitions of a name replace a built-in, or an import by something else."""
    meanings = {each.imports[0] if each.is_import else None for each in definitions}
    return name in BUILTIN_NAMES or len(meanings) > 1


def _changed_by(usage: Usage, libraries: dict[str, tuple[str, ...]]) -> set[str]:
    """Returns the names and the shared state that a statement, or any code that it defines, binds or changes itself."""
    assigned = usage.now.assigns | usage.later.assigns
    changed = usage.binds | usage.declared | (assigned & usage.globals)
    changed |= {effects.library_state(libraries[name][0]) for name in assigned & libraries.keys()}
    for call in (*usage.now.calls, *usage.later.calls):
        library = libraries.get(call.path[0])
        changed |= effects.shared_state_used(call, (*(library or call.path[:1]), *call.path[1:]), bool(library))[1]
    return changed
