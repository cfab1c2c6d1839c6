"""Classes of distinct submissions: the real handout, filled in with a seeded mixture of answers."""

import ast
import json
import random
import re
import zipfile

from grader.checker.describe import describe
from grader.course.layout import bundled_root, open_course
from grader.handout.release import handout_files
from grader.questions.reference import load_reference
from tests.answers import pac

ASSIGNMENT = open_course(bundled_root()).assignment("pac")
HANDOUT = handout_files(describe(load_reference(ASSIGNMENT)))
STUBS = {f"{name}.py": HANDOUT[f"{name}.py"].decode() for name in ASSIGNMENT.exercises()}
HEAVY = ("import scipy.stats\n", "import matplotlib.pyplot as plt\n")


def _stub_spans(text):
    """Question -> the lines that a student replaces."""
    spans = {}
    for node in ast.parse(text).body:
        if isinstance(node, ast.FunctionDef):
            spans[node.name] = (node.body[-1].lineno - 1, node.end_lineno)
        elif isinstance(node, ast.Assign):
            spans[node.targets[0].id] = (node.lineno - 1, node.end_lineno)
    return spans


SPANS = {name: _stub_spans(text) for name, text in STUBS.items()}


def answers(number, faulty=False):
    """A fault is one of the tests' subtly wrong answers, which no known mistake names."""
    rng = random.Random(number)
    chosen = {name: rng.choice(sources) for name, sources in pac.SHORT.items()}
    if faulty:
        name = rng.choice(sorted(pac.WRONG))
        chosen[name] = rng.choice(
            [source for source in pac.WRONG[name] if "scipy" not in source and "while" not in source]
        )
    return chosen


def _body(source):
    return source.partition("\n")[2] if source.startswith("def ") else source


def as_files(chosen, number, extra=""):
    files = {}
    for name, text in STUBS.items():
        lines = text.splitlines(keepends=True)
        for question, (start, end) in reversed(SPANS[name].items()):
            lines[start:end] = [_body(chosen[question])]
        files[name] = "".join(lines) + f"\n# sample student {number}\n"
        if "import numpy" not in text:
            files[name] = files[name].replace("import math\n", "import math\n\nimport numpy as np\n")
    files["coin_flip.py"] += extra
    return files


def as_notebook(chosen, number, experiment=""):
    notebook = json.loads(HANDOUT["pac.ipynb"])
    for cell in notebook["cells"]:
        found = re.match(r"def (\w+)\(|(\w+) = None", "".join(cell["source"]))
        if cell["cell_type"] == "code" and found:
            cell["source"] = chosen[found[1] or found[2]].splitlines(keepends=True)
    own = f"%matplotlib inline\n# sample student {number}"
    notebook["cells"].insert(2, {"cell_type": "code", "id": "own", "metadata": {}, "outputs": [], "source": own})
    for index, source in enumerate(experiment.strip().split("\n\n") if experiment else ()):
        notebook["cells"].append(
            {"cell_type": "code", "id": f"own-{index}", "metadata": {}, "outputs": [], "source": source}
        )
    return json.dumps(notebook, indent=1)


def write_class(path, count, form="files", first=0, experiments=((),), share=0.3):
    """`form` is files, notebooks, canvas, faulty or heavy; in the last two, a `share` of the submissions are so.

    Each student has the next group of `experiments`.
    """
    work, numbers = {}, range(first, first + count)
    specials = set(random.Random(0).sample(numbers, round(share * count)))
    for number in numbers:
        special, own = number in specials, experiments[number % len(experiments)]
        chosen = answers(number, faulty=special and form == "faulty")
        if form == "notebooks":
            work[f"s{number:05}.ipynb"] = as_notebook(chosen, number, "".join(code for _, code in own))
            continue
        extra = HEAVY[number % 2] if special and form == "heavy" else ""
        for index, (name, text) in enumerate(as_files(chosen, number, extra).items()):
            canvas = f"sample_{1000 + number}_{70000 + 4 * number + index}_{name}"
            work[canvas if form == "canvas" else f"s{number:05}/{name}"] = text + "".join(
                code for exercise, code in own if name == f"{exercise}.py"
            )
    if form == "canvas":
        with zipfile.ZipFile(path := path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in work.items():
                archive.writestr(name, text)
        return path
    for name, text in work.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, "utf-8")
    return path
