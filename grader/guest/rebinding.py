"""Finds the statements, such as a later `sum = 0`, that rebind a built-in or an import which an answer uses."""

import ast
from typing import NamedTuple

from grader.guest.graph import BUILTIN_NAMES, FileGraph
from grader.guest.statements import Role, Statement
from grader.guest.usage import Usage
from grader.wire.messages import Setup


class Rebound(NamedTuple):
    """A statement rebinds a built-in or an import, which functions defined before it still use."""

    statement: Statement
    name: str
    questions: list[str]


def find_rebound(graph: FileGraph, setup: Setup, tested: set[str]) -> list[Rebound]:
    """Returns a file's rebindings, in order. `tested` holds the names that count as answers beside the questions."""
    called = [name for name in setup.questions if name in graph.binders and name not in setup.variables]
    called += sorted(tested & graph.functions.keys())
    uses = {name: graph.called([name]).reads for name in called}
    last_binder: dict[str, Usage] = {}
    relied_on: dict[str, dict[str, None]] = {}  # for each built-in or import, the questions that use it so far
    found = []
    for usage in graph.usages:
        statement = usage.statement
        if statement.error or statement.role is Role.OPTIONAL_IMPORT:
            continue
        for name in sorted(relied_on.keys() & (BUILTIN_NAMES if "*" in usage.binds else usage.binds)):
            before = last_binder[name].imports if name in last_binder else ()
            above = [question for question in relied_on[name] if _stands_above(graph, question, name, statement)]
            if above and not any(each in before for each in usage.imports if each.bound_name == name):
                found.append(Rebound(statement, name, above))
        last_binder.update(dict.fromkeys(usage.binds - relied_on.keys(), usage))
        for name in usage.binds - relied_on.keys() if isinstance(statement.node, ast.Delete) else ():
            del last_binder[name]  # which uncovers the built-in
        users = [question for question in called if usage.binds & uses[question]]
        for name in graph.later[usage].reads.difference(called) if users else ():
            binder = last_binder.get(name)
            if any(each.bound_name == name for each in binder.imports) if binder else name in BUILTIN_NAMES:
                relied_on.setdefault(name, {}).update(dict.fromkeys(users))
    return found


def _stands_above(graph: FileGraph, question: str, name: str, statement: Statement) -> bool:
    """Says whether an answer is defined above a statement, and is not replaced below it by one that uses the name."""
    binders = graph.binders[question]
    below = [each for each in binders if each.statement.number > statement.number]
    reads = {read for each in below for read in (*graph.now[each].reads, *graph.later[each].reads)} - {question}
    return len(below) < len(binders) and name not in graph.called(reads, {question}).reads
