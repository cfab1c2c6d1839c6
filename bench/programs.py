"""Times a program question of 100 cases against starting `python` for each case, as other graders do."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.measure import ENVIRONMENT, cost_of, measure
from grader.disk import write_files

CASES, CLASS, PEER_CLASS = 100, 100, 3
REFERENCE = """
from hypothesis import strategies as st

from grader import program
from grader.strategies import lines


@program(points=3, stdin=lines(st.lists(st.just("none"), max_size=2), st.integers(0, 999)))
def verdict():
    while not (answer := input("Score: ")).isdigit():
        print("Not a number")
    print(answer, "is a", "pass" if int(answer) >= 500 else "fail")
"""
# Each student's prompt differs, so that no verdict can be reused.
ANSWER = """
while True:
    try:
        score = int(input("Score, sample {number}? "))
        break
    except ValueError:
        print("Not a number")
print(f"{{score}} is a {{'fail' if score < 500 else 'pass'}}")
"""


def start_for_each_case(path):
    for score in range(CASES):
        typed = "none\n" * (score % 3) + f"{score * 10}\n"
        done = subprocess.run(
            [sys.executable, "-S", path], input=typed, capture_output=True, text=True, env=ENVIRONMENT
        )
        assert done.stdout.endswith("pass\n" if score >= 50 else "fail\n")


def main():
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        folder = Path(name)
        files = {
            "course/reference/course.toml": 'id = "bench"\ntitle = "Bench"\n',
            "course/reference/hw/verdict.py": REFERENCE,
            "course/exercises/hw/verdict.py": '"""Pass or fail."""\n',
            **{f"class/sample-{number}/verdict.py": ANSWER.format(number=number) for number in range(CLASS)},
        }
        write_files(folder, {path: text.encode() for path, text in files.items()})
        batch = [sys.executable, "-m", "grader", "batch", "class", "--course", "course", "--out"]
        measure([*batch, "first"], folder)  # which makes the lock
        ours = measure([*batch, "out"], folder).cpu / CLASS
        with open(folder / "out/scores.csv", encoding="utf-8-sig") as file:
            assert [line["score"] for line in csv.DictReader(file)] == ["3"] * CLASS
        paths = [folder / f"class/sample-{number}/verdict.py" for number in range(PEER_CLASS)]
        peer = cost_of(lambda: (0, list(map(start_for_each_case, paths)))).cpu / PEER_CLASS
    print(f"| A program of {CASES} cases | {ours * 1e3:.0f} ms | {peer / ours:.0f}x the peer's {peer * 1e3:.0f} ms |")


if __name__ == "__main__":
    main()
