"""Runs `grader similar`: compares the work that an output folder holds, and writes what it finds there."""

from pathlib import Path

import msgspec

from grader.disk import write_whole
from grader.model.errors import UsageError
from grader.runs.folder import open_output
from grader.similarity.comparison import COMPARISON, FORMAT, Comparison
from grader.similarity.evidence import evidence
from grader.similarity.groups import group_numbers
from grader.similarity.rarity import Rarity
from grader.similarity.reading import read_all
from grader.similarity.scoring import matches
from grader.similarity.wording import similar_csv
from grader.similarity.work import read_handout, work_of

TABLE = "similar.csv"


def compare_class(root: Path) -> Comparison:
    """Compares the students' work, and writes similar.csv and the record that the marking app shows.

    Args:
        root: The output folder of `grader batch`.

    Example:
        pairs = compare_class(Path("hw1")).pairs
    """
    with open_output(root, None) as folder:
        if folder.state.is_grading:
            raise UsageError(f"The grading in {root} is not finished. Run `grader batch` to finish it.")
        stubs = folder.state.stubs
        names, digests, works = {}, {}, {}
        for result in folder.results():
            student = result.student
            names[student], digests[student], works[student] = result.name, result.digests.submission, work_of(result)
    students = sorted(works)
    groups = group_numbers(root, students, digests)
    read = read_all([works[student] for student in students], read_handout(stubs))
    rarity = Rarity([traits for traits, _ in read], groups)
    pairs = [evidence(rarity, match, students, digests) for match in matches(rarity)]
    notes = [(student, str(each)) for student, (_, findings) in zip(students, read, strict=True) for each in findings]
    comparison = Comparison(FORMAT, digests, rarity.size, pairs, notes, bool(stubs))
    write_whole(root / COMPARISON, msgspec.json.encode(comparison))
    write_whole(root / TABLE, similar_csv(comparison, names))
    return comparison
