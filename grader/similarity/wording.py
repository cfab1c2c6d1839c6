"""Words a comparison for similar.csv and the terminal: always as a reason to look, and never as a verdict."""

from collections.abc import Mapping
from pathlib import Path

from grader.model.text import counted, listed, printable
from grader.reports.scores import as_text, csv_bytes
from grader.similarity.comparison import Comparison, Pair
from grader.similarity.rarity import FEWEST_STUDENTS

CAUTION = (
    "A pair is a reason to look, and proves nothing. "
    "Work can be alike through a lecture, a tutor, a public source or chance."
)
_PAIRS_PRINTED, _FUNCTIONS_NAMED = 10, 3


def reasons(pair: Pair) -> list[str]:
    """Returns a sentence for each kind of evidence that a pair has."""
    found = []
    if pair.statements:
        functions = list(dict.fromkeys(each.sides[0].function for each in pair.code if each.sides[0].function))
        among = "most of all in" if len(pair.code) > 1 else "in"
        where = f", {among} {listed(functions[:_FUNCTIONS_NAMED])}" if functions else ""
        alone = f" Nobody else has {pair.only_theirs} of them." if pair.only_theirs else ""
        found.append(f"They share {counted(pair.statements, 'uncommon statement')}{where}.{alone}")
    if pair.mistakes:
        questions = [f"{each.question} ({_others(each.students - 2)})" for each in pair.mistakes]
        found.append(f"They give the same wrong results in {listed(questions)}.")
    if pair.written:
        found.append(f"Their answers to {listed([each.question for each in pair.written])} share uncommon wording.")
    if lines := sum(len(passage.sides[0].lines) for passage in pair.comments):
        found.append(f"They share {counted(lines, 'uncommon line')} of comments or messages.")
    return found


def cautions(comparison: Comparison) -> list[str]:
    """Returns what limits the whole comparison."""
    if comparison.compared < FEWEST_STUDENTS:
        return [f"It takes the work of {FEWEST_STUDENTS} students to tell what is rare, so no pair can be listed."]
    if not comparison.knows_handout:
        return ["This folder does not hold the handout, so its code may count as shared. `grader batch` adds it."]
    return []


def similar_csv(comparison: Comparison, names: Mapping[str, str]) -> bytes:
    """Returns the content of similar.csv. `names` gives each student's name."""
    rows = [["student", "other", "score", "why_look", "name", "other_name"]]
    for pair in comparison.pairs:
        cells = [*pair.students, f"{pair.score:.2f}", " ".join(reasons(pair)), *(names[each] for each in pair.students)]
        rows.append([as_text(cell) for cell in cells])
    return csv_bytes(rows)


def summary(comparison: Comparison, table: Path) -> str:
    """Returns what the command prints."""
    pairs = comparison.pairs
    lines = [f"{student}: {note}" for student, note in comparison.notes] + cautions(comparison)
    found = f"{counted(len(pairs), 'pair')} to look at" if pairs else "no pair stands out"
    lines.append(f"Compared {counted(comparison.compared, 'submission')}: {found}.")
    for pair in pairs[:_PAIRS_PRINTED]:
        lines.append(f"  {' and '.join(pair.students)}: {' '.join(reasons(pair))}")
    if pairs:
        lines += [CAUTION, f"Every pair is in {table}. To see them side by side: grader mark {table.parent}"]
    return printable("\n".join(lines))


def _others(count: int) -> str:
    return f"like {counted(count, 'other')}" if count else "like nobody else"
