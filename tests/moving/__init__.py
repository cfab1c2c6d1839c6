"""Sample assignments for the tools that `grader import` reads, each with a class that worked on that tool's handout.

Each module has SOURCE, the instructor's files; CLASS, each sample student's files; SCORES, which the real tool gives
them, as `make parity` checks; CHEATS, the students who fool it and must get 0 from us; and SECRETS, texts that no
handout may hold.
"""


def automatic_score(result):
    """Adds up a result's questions, less those that wait for a TA."""
    return round(sum(question["score"] for question in result["questions"] if not question.get("written")), 6)
