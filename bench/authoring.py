"""Times locking and verifying a course of many questions, and weighs the lock and the memory for large inputs.

Run it as `python -m bench.authoring [PART]...`. The parts are `questions`, `inputs` and `more-inputs`, which has ten
times the cases and runs only if it is named.
"""

import sys
import tempfile
from pathlib import Path

from bench.measure import measure
from grader.disk import write_files

COUNTS, SIDE, TINY_SIDE, CASES, CLASS = (23, 230), 1000, 3, 10, 4
COMMANDS = (["lock"], ["verify"], ["grade", "class/sample-0"], ["batch", "class", "--out", "out", "--jobs", "1"])
GRADER = (sys.executable, "-m", "grader")
# Runs a command, and prints the peak memory of its largest process in kB. Sampling would miss so short a peak.
WEIGHED = (
    sys.executable,
    "-c",
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)",
)
SETTINGS = 'id = "bench"\ntitle = "Bench"\nlibraries = ["numpy", "pandas"]\n'
HEAD = """import numpy as np
from hypothesis import strategies as st

from grader import question
from grader.strategies import arrays, reals, words
"""
# The parameter, its strategy, the right result and a wrong one. K differs from one question to the next.
KINDS = (
    ("n", "st.integers(-500, 500)", "n * K + 1", "n * K"),
    ("items", "st.lists(st.integers(0, 99), max_size=8)", "sum(items) + K", "len(items) + K"),
    ("text", "st.lists(words(), max_size=4).map(' '.join)", "text.title() + 'K'", "text.upper() + 'K'"),
    ("x", "reals(1, 9)", "helper_K(x) / 2", "helper_K(x)"),
    ("values", "arrays(reals(0, 5), 4)", "np.cumsum(values) * K", "values * K"),
    ("counts", "st.dictionaries(words(), st.integers(0, 9), max_size=3)", "sorted(counts) + ['K']", "list(counts)"),
)
QUESTION = """

@question(points=1, inputs={{"{0}": {1}}})
def answer_K({0}):
    return {2}


@answer_K.mistake("A known slip.")
def slip_K({0}):
    return {3}
"""
SEEDS, GRID = "st.integers(0, 2**32 - 1)", "np.random.default_rng(seed).random(SHAPE)"
TOTAL = "float(np.asarray(data).sum())"
# How the cases are given, and the right result.
LARGE = {
    "Arrays from a seed": (f'inputs={{"data": {SEEDS}.map(lambda seed: {GRID})}}', TOTAL),
    "Arrays from Hypothesis": ('inputs={"data": hnp.arrays(float, SHAPE, elements=st.floats(0, 9))}', TOTAL),
    "Nested lists": (f'inputs={{"data": {SEEDS}.map(lambda seed: {GRID}.tolist())}}', TOTAL),
    "Data frames": (f'inputs={{"data": {SEEDS}.map(lambda seed: pd.DataFrame({GRID}))}}', TOTAL),
    "Pinned arrays": (f'pinned=[{{"data": {GRID}}} for seed in range(CASES)]', TOTAL),
    "Arrays as results": (f'inputs={{"data": {SEEDS}}}', GRID.replace("seed", "data")),
}


def write(folder, files):
    write_files(folder, {path: text.encode() for path, text in files.items()})


def many_questions(count):
    """Half of the questions share one module, and the others are five to a module."""
    files = {"reference/course.toml": SETTINGS}
    for number in range(count):
        module, kind = "main" if number < count // 2 else f"part_{number // 5}", KINDS[number % len(KINDS)]
        helper = "\n\ndef helper_K(x):\n    return x + K\n" * ("helper" in kind[2])
        stub = f"def answer_K({kind[0]}):\n    raise NotImplementedError\n\n\n"
        for half, start, text in (("reference", HEAD, helper + QUESTION.format(*kind)), ("exercises", "", stub)):
            path = f"{half}/hw/{module}.py"
            files[path] = files.get(path, start) + text.replace("K", str(number + 2))
    return files


def time_questions(folder, count):
    files = many_questions(count)
    write(folder, files)
    costs = [measure([*GRADER, command], folder) for command in ("lock", "verify", "verify")]
    write(folder, {"reference/hw/main.py": files["reference/hw/main.py"].replace("x + 5\n", "x + 5.5\n")})
    costs.append(measure([*GRADER, "verify"], folder))
    print(f"| {count} questions |", " | ".join(f"{cost.cpu:.1f} s ({cost.wall:.1f} s)" for cost in costs), "|")


def large_course(inputs, result, side, count):
    """The class has one wrong answer, so that feedback is weighed too."""
    answer = f"import numpy as np\n\ndef answer(data):\n    return {result}"
    imports = "import pandas as pd\n" * ("pd." in inputs) + "from hypothesis.extra import numpy as hnp\n"
    files = {
        "reference/course.toml": SETTINGS + f"[limits]\nreply_mb = {10 * count}\n",
        "reference/hw/work.py": imports
        + HEAD
        + answer.replace("def ", f"@question(points=1, cases=CASES, {inputs})\ndef "),
        "exercises/hw/work.py": "def answer(data):\n    raise NotImplementedError\n",
        **{f"class/sample-{number}/work.py": f"{answer} + {int(number == 1)}\n" for number in range(CLASS)},
    }
    return {path: text.replace("SHAPE", str((side, side))).replace("CASES", str(count)) for path, text in files.items()}


def weigh_course(name, side, count):
    """Returns the size of the lock, and each command's peak memory and CPU time. Sizes are in MB."""
    with tempfile.TemporaryDirectory(prefix="bench-") as temporary:
        write(folder := Path(temporary), large_course(*LARGE[name], side, count))
        costs = [measure([*WEIGHED, *GRADER, *command], folder) for command in COMMANDS]
        scores = [line.split(",")[1] for line in (folder / "out/scores.csv").read_text("utf-8-sig").splitlines()[1:]]
        assert scores == ["1", "0", *["1"] * (CLASS - 2)]
        size = (folder / "reference/hw/cases.lock").stat().st_size / 2**20
    return size, [(int(cost.output.split()[-1]) / 1024, cost.cpu) for cost in costs]


def weigh_inputs(count):
    """Prints each peak as the base, which is the same command's on a tiny course, plus a multiple of the data."""
    data = count * SIDE**2 * 8 / 2**20
    print(f"\n| {count} cases of {SIDE} x {SIDE}, {data:.0f} MB | The lock | lock | verify | grade | batch |")
    print("|---|---|---|---|---|---|")
    for name in LARGE:
        (_, bases), (size, costs) = weigh_course(name, TINY_SIDE, CASES), weigh_course(name, SIDE, count)
        cells = (
            f"{peak:.0f} MB = {base:.0f} + {(peak - base) / data:.2f}x, {cpu:.1f} s"
            for (base, _), (peak, cpu) in zip(bases, costs, strict=True)
        )
        print(f"| {name} | {size:.0f} MB |", " | ".join(cells), "|", flush=True)


def time_courses():
    print("| CPU (wall) | lock | verify | verify again | verify after an edit |\n|---|---|---|---|---|")
    for count in COUNTS:
        with tempfile.TemporaryDirectory(prefix="bench-") as folder:
            time_questions(Path(folder), count)


PARTS = {
    "questions": time_courses,
    "inputs": lambda: weigh_inputs(CASES),
    "more-inputs": lambda: weigh_inputs(10 * CASES),
}


def main():
    for part in sys.argv[1:] or ("questions", "inputs"):
        PARTS[part]()


if __name__ == "__main__":
    main()
