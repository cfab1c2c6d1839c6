import os
import sys

from hypothesis import strategies as st

from grader import program
from grader.strategies import lines, words


@program(points=4, args=["in.txt", "out.txt"], files={"in.txt": lines(st.lists(words(), max_size=5))}, cases=15)
def number_lines():
    if len(sys.argv) != 3 or not os.path.exists(sys.argv[1]):
        sys.exit("Usage: number_lines.py SOURCE TARGET")
    with open(sys.argv[1]) as source, open(sys.argv[2], "w") as target:
        numbered = [f"{number}: {line}" for number, line in enumerate(source, 1)]
        target.writelines(numbered)
    print(len(numbered), "lines")


number_lines.corner("Refuses wrong arguments.", {"args": []}, {"args": ["absent.txt", "out.txt"]})
