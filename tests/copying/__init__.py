"""Seeded, made-up classes of independent students, with disguised copies planted among them."""

import random
from itertools import combinations, cycle

from copying.disguises import as_notebook, broken, disguised


def make_class(subject, count, rings=(), seed=0, forms=("script", "notebook", "broken", "half"), notebook_share=0.3):
    """Returns the files of a class and, for each pair in it who share work, whether they share only half.

    `subject` is the module `pac` or `beginners`. Each of `rings` is how many students share one piece of work. The
    copies take the `forms` in turn: "broken" has syntax errors, and "half" keeps half of the student's own answers.
    """
    rng = random.Random(seed)
    students = [f"sample-{number:04}" for number in range(count)]
    answers = {student: subject.own_answers(rng) for student in students}
    sources = {student: subject.script(answers[student], rng) for student in students}
    form_of = {student: "notebook" if rng.random() < notebook_share else "script" for student in students}
    unused, planted, turns = rng.sample(students, count), {}, cycle(forms)
    for size in rings:
        author, *copiers = ring = [unused.pop() for _ in range(size)]
        for copier in copiers:
            form_of[copier], source = next(turns), sources[author]
            if form_of[copier] == "half":
                taken = rng.sample(sorted(answers[author].items()), (len(answers[author]) + 1) // 2)
                source = subject.script(answers[copier] | dict(taken), rng)
            sources[copier] = disguised(source, rng, subject.VARIABLES)
        planted |= {pair: "half" in map(form_of.get, pair) for pair in combinations(sorted(ring), 2)}
    files = {}
    for student, source in sources.items():
        if form_of[student] == "notebook":
            files[f"{student}.ipynb"] = as_notebook(source)
        else:
            files[f"{student}.py"] = broken(source, rng) if form_of[student] == "broken" else source
    return files, planted
