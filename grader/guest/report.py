"""Writes the analysis for the judge. It is sent before any student code runs, so it cannot be forged."""

import ast
import re

from msgspec.structs import replace

from grader.guest import effects
from grader.guest.graph import FileGraph, is_fixed
from grader.guest.selection import Selection
from grader.guest.stubs import Stubs
from grader.guest.trees import walk
from grader.guest.usage import Usage
from grader.wire.messages import Setup, StatementReport

_BUILTINS = effects.library_state("builtins")


def report(selection: Selection, stubs: Stubs | None = None) -> list[StatementReport]:
    """Describes every statement of the submission, in the order of their numbers."""
    reports = {}
    for path in selection.program.files:
        graph = selection.graph(path)
        hidden = set() if selection.runs_everything else {each.statement for each in selection.rebound_in(path)}
        for usage, before in zip(graph.usages, [None, *graph.usages], strict=False):
            statement = usage.statement
            follows = bool(before and before.statement.label == statement.label != path)
            is_skipped = statement in hidden or not (selection.runs(statement) and selection.expects_to_load(path))
            reports[statement] = _report(graph, usage, follows, is_skipped, selection)
            if stubs and not usage.binds.isdisjoint(selection.setup.questions):
                reports[statement] = replace(reports[statement], is_stub=stubs.is_unchanged(statement))
    return [
        reports.get(statement)
        or StatementReport(statement.label, statement.line, statement.end, [], [], [], is_fixed=True)
        for statement in selection.program.statements
    ]


def script_reports(selection: Selection, scripts: dict[str, list[str]]) -> list[StatementReport]:
    """Describes each program's whole file as one more statement, which binds the program's name."""
    reports = []
    for name, path in ((name, paths[0]) for name, paths in scripts.items() if paths):
        graph = selection.graph(path)
        parts = [_report(graph, usage, False, False, selection) for usage in graph.usages]
        reads = sorted({each for part in parts for each in part.reads})
        line, end = (parts[0].line, parts[-1].end) if parts else (1, 1)
        reports.append(StatementReport(path, line, end, [f"{path}:{name}"], reads, [], is_fixed=False))
    return reports


def suite_reports(setup: Setup, paths: dict[str, str]) -> list[StatementReport]:
    """Describes each test suite as one more statement, which reads what its tests use. `paths` is by exercise."""
    reports = []
    for name, suite in setup.suites.items():
        reads = [each for one, path in paths.items() for each in _qualified(path, set(suite.names.get(one, ())))]
        binds = [f"{paths.get(suite.exercise)}:{name}"]
        reports.append(StatementReport("", 1, 1, binds, reads, [], is_fixed=True))
    return reports


def _report(graph: FileGraph, usage: Usage, follows: bool, is_skipped: bool, selection: Selection) -> StatementReport:
    statement, path = usage.statement, graph.file.path
    effect, later = graph.run(usage), graph.later[usage]
    names = graph.now[usage].reads | later.reads | later.assigns | {_BUILTINS} | _generators_named(graph, usage)
    binds = usage.binds | (usage.declared - graph.binders.keys())
    if is_skipped and "*" in binds:
        binds |= {each.name for each in selection.rebound_in(path) if each.statement is statement}
    reads = _qualified(path, names) + _read_elsewhere(graph, usage, names)
    fixed = is_fixed(statement) and not usage.binds & (effect.assigns | later.assigns)
    changes = _qualified(path, effect.may_change)
    return StatementReport(
        statement.label,
        statement.line,
        statement.end,
        _qualified(path, binds),
        reads,
        changes,
        fixed,
        statement.is_import,
        follows,
        is_skipped,
        _ignores_arguments(usage),
        _is_filler(usage),
    )


def _ignores_arguments(usage: Usage) -> bool:
    node = usage.statement.node
    return isinstance(node, ast.FunctionDef) and usage.later.reads.isdisjoint(
        each.arg for each in walk([node.args]) if isinstance(each, ast.arg)
    )


def _is_filler(usage: Usage) -> bool:
    """Says whether a function uses none of its parameters, or only returns a name or question marks."""
    node = usage.statement.node
    if not isinstance(node, ast.FunctionDef):
        return bool(usage.statement.error and re.search(r"\?\?\s*$", usage.statement.text))
    match node.body[ast.get_docstring(node) is not None :]:
        case [ast.Return(ast.Name())]:
            return True
    return bool(node.args.args) and _ignores_arguments(usage)


def _generators_named(graph: FileGraph, usage: Usage) -> set[str]:
    """Returns the shared generators that a statement names without a call, as `noise(np.random)` does."""
    attribute = {"random"} & (usage.now.attributes | usage.later.attributes)
    libraries = (graph.libraries[name] for name in (usage.now.reads | usage.later.reads) & graph.libraries.keys())
    return {effects.generator_drawn_from((*library, *attribute), in_library=True) for library in libraries} - {""}


def _read_elsewhere(graph: FileGraph, usage: Usage, names: set[str]) -> list[str]:
    """Returns the variables of other files that a statement imports, or reaches through an import."""
    if not graph.own_imports:
        return []
    found = []
    attributes = usage.now.attributes | usage.later.attributes
    importers = [usage, *(binder for name in (*names, "*") for binder in graph.binders.get(name, ()))]
    for importer in importers:
        for each in importer.imports:
            if importer is usage or each.bound_name in names or each.member == "*":
                wanted = names - graph.binders.keys() if each.member == "*" else {each.member} | attributes
                for other in graph.program.files_imported(each, graph.file.path):
                    found += _qualified(other, wanted - {""})
    return found


def _qualified(path: str, names: set[str]) -> list[str]:
    return sorted(name if effects.is_shared_state(name) else f"{path}:{name}" for name in names)
