"""Finds the student's own code behind an answer, going by the analysis."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from grader.guest.graph import BUILTIN_NAMES
from grader.judge.dependencies import Dependencies, bare_name
from grader.judge.findings import AnswerCode
from grader.model.findings import Finding
from grader.model.result import CodeExcerpt
from grader.model.source import Source
from grader.wire.messages import StatementReport

MAX_HELPERS, MAX_CHANGES, MAX_STEPS = 3, 2, 5
MAX_LINES, MAX_WIDTH, MAX_CHARACTERS = 100, 200, 6000  # of one excerpt
_CUT = "# ... (the rest is not shown)"


class StudentCode:
    """The text of one submission's statements. `support` names the files that are the course's own."""

    def __init__(self, sources: Sequence[Source], dependencies: Dependencies, support: Collection[str]) -> None:
        own = (source for source in sources if source.path not in support)
        self.texts = {block.label: block.text for source in own for block in source.blocks}
        self.dependencies = dependencies

    def excerpts(self, question: str, questions: Collection[str], failed: int | None) -> tuple[CodeExcerpt, ...]:
        """Returns an answer's definition, a few helpers and constants that it uses, and the last changes to those.

        `failed` is the number of the statement that should have defined it, if that did not load.
        """
        graph = self.dependencies
        answer = graph.statements[failed : failed + 1] if failed is not None else self.steps_of(question)
        helpers = [name for name in graph.variables_used_by(question) if bare_name(name) not in questions]
        apart = [each for each in self.definitions(helpers) if not any(_is_within(each, whole) for whole in answer)]
        changes = (graph.statements[number] for number in sorted(set(graph.changes_after_binding(helpers))))
        changing = [each for each in changes if not any(_is_within(each, whole) for whole in answer)]
        statements = [*answer, *apart[:MAX_HELPERS], *changing[-MAX_CHANGES:]]
        return tuple(dict.fromkeys(filter(None, map(self.excerpt, statements))))

    def excerpts_called(self, suite: str, calls: Sequence[str]) -> tuple[CodeExcerpt, ...]:
        """Returns the definitions that a suite's failed tests are shown to have used."""
        words = {word for text in calls for word in re.findall(r"\w+", re.sub(r"(?m)^#.*", "", text))}
        used = [name for name in self.dependencies.variables_used_by(suite) if bare_name(name) in words]
        return tuple(dict.fromkeys(filter(None, map(self.excerpt, self.definitions(used)[:MAX_STEPS]))))

    def steps_of(self, question: str) -> list[StatementReport]:
        """Returns the statements that make an answer: its definition, or the steps that build and change a variable."""
        graph = self.dependencies
        own = [name for name in sorted(graph.roots(question)) if not graph.binders[name][-1].is_import]
        steps = graph.steps(own[-1]) if own else []
        changes = (
            [graph.statements[number] for number in graph.changes_to(question)]
            if steps and not steps[-1].is_fixed
            else []
        )
        return [*steps, *(each for each in changes if not each.binds)][:MAX_STEPS]

    def definitions(self, variables: Collection[str]) -> list[StatementReport]:
        """Returns the statement that last binds each variable, leaving out imports."""
        last = (some[-1] for name in sorted(variables) if (some := self.dependencies.binders.get(name)))
        return [statement for statement in last if not statement.is_import]

    def excerpt(self, statement: StatementReport) -> CodeExcerpt | None:
        lines = self.texts.get(statement.label, "").split("\n")[statement.line - 1 : statement.end]
        kept = [line.rstrip() if len(line) <= MAX_WIDTH else f"{line[:MAX_WIDTH]} ..." for line in lines[:MAX_LINES]]
        while sum(map(len, kept)) > MAX_CHARACTERS:
            kept.pop()
        text = "\n".join([*kept, _CUT] if len(kept) < len(lines) else kept).rstrip()
        return CodeExcerpt(statement.label, statement.line, text) if text else None

    def hidden_builtin(self, question: str) -> Finding | None:
        """Names the line that made a variable of a built-in which an answer mentions, if there is one."""
        graph = self.dependencies
        for variable in sorted(graph.variables_used_by(question) & graph.binders.keys()):
            ran = [each for each in graph.binders[variable] if not each.is_skipped and not each.is_import]
            excerpt = self.excerpt(ran[0]) if ran and bare_name(variable) in BUILTIN_NAMES else None
            if excerpt and not excerpt.text.startswith(("def ", "class ", "@")):
                return AnswerCode.HIDES_BUILTIN.found(label=ran[0].label, line=ran[0].line, name=bare_name(variable))
        return None

    def replacing_import(self, question: str) -> Finding | None:
        """Names the import that took the place of the student's own answer, if there is one."""
        for *earlier, last in (self.dependencies.binders[name] for name in self.dependencies.roots(question)):
            if last.is_import and not last.is_skipped and any(not (each.is_import or each.is_stub) for each in earlier):
                return AnswerCode.REPLACED_BY_IMPORT.found(label=last.label, line=last.line, name=question)
        return None

    def missing_import(self, question: str, message: str) -> Finding | None:
        """Says what to import, if a NameError's message names something that only another file has."""
        graph = self.dependencies
        for variable in sorted(graph.variables_used_by(question) - graph.binders.keys()):
            path, _, name = variable.rpartition(":")
            if f"'{name}'" not in message or not (others := graph.roots(name)):
                continue
            home = min(others, key=lambda other: graph.binders[other][-1].is_import)
            statement, file = graph.binders[home][-1], PurePosixPath(home.rpartition(":")[0])
            if statement.is_import and (excerpt := self.excerpt(statement)):
                line = " ".join(excerpt.text.split())
            elif file.suffix == ".py" and file.stem.isidentifier():
                is_beside = file.parent == PurePosixPath(path).parent
                line = f"from {file.stem if is_beside else '.'.join(file.with_suffix('').parts)} import {name}"
            else:
                return AnswerCode.NOT_IMPORTABLE.found(name=name, home=file, file=path)
            return AnswerCode.NOT_IMPORTED.found(name=name, home=file, file=path, line=line)
        return None


def _is_within(part: StatementReport, whole: StatementReport) -> bool:
    """Says whether a statement is among another's lines, as each of a program's is."""
    return part.label == whole.label and whole.line <= part.line <= whole.end
