"""A sample otter assignment, with every kind of solution marker and each way of giving points."""

from .cells import ALWAYS_EQUAL, code, raw, saved, text

SETTINGS = (
    "# ASSIGNMENT CONFIG\ngenerate: true\nrun_tests: false\nexport_cell:\n    pdf: false\nfiles:\n    - words.txt"
)
INTRO = [
    text("# Words\n\nThis lab counts words."),
    code("import math\nimport numpy as np\n\nwords = open('words.txt').read().split()"),
]


def _case(source, result=None, **settings):
    lines = "".join(f"{key}: {str(value).lower()}\n" for key, value in settings.items())
    return code(f'""" # BEGIN TEST CONFIG\n{lines}""" # END TEST CONFIG\n{source}' if settings else source, result)


# Each question's settings, statement, solution, what students start from, and tests.
QUESTIONS = {
    "q1": (
        "",
        "**Question 1.** Set `q1` to the number of words.",
        code("q1 = len(words) # SOLUTION\nq1", "70707"),
        "q1 = ...\nq1",
        [_case("q1 > 0", "True"), _case("# HIDDEN\nq1", "7")],
    ),
    "q2": (
        "points: 4",
        "**Question 2.** Write `lengths`, which maps each word to its length.",
        code(
            "def lengths(words):\n    # BEGIN SOLUTION\n    return {word: len(word) for word in words}\n"
            "    # END SOLUTION"
        ),
        "def lengths(words):\n    ...",
        [
            _case("lengths(['to', 'sea'])", "{'to': 2, 'sea': 3}", points=1),
            _case("assert lengths([]) == {}"),
            _case("for word in ('Zebra', 'x'):\n    assert lengths([word]) == {word: len(word)}", hidden=True),
        ],
    ),
    "q3": (
        "",
        "**Question 3.** Write `spread`, the standard deviation of the lengths.",
        code(
            "def spread(words):\n    # BEGIN SOLUTION NO PROMPT\n    return np.std([len(each) for each in words])\n"
            '    # END SOLUTION\n    """ # BEGIN PROMPT\n    sizes = ...\n    return ...\n    """; # END PROMPT'
        ),
        "def spread(words):\n    sizes = ...\n    return ...",
        [
            _case("math.isclose(spread(['a', 'abc']), 1)", "True", points=0.5),
            _case("assert np.isclose(spread(['ab', 'ab', 'abcde']), 2**0.5)", points=1.5, hidden=True),
            _case("assert spread(['a']) == 0"),
        ],
    ),
    "q4": (
        "points: 2\nall_or_nothing: true",
        "**Question 4.** Keep only the words of over three letters, in order, and set `q1` to the last of them.",
        code("words = [word for word in words if len(word) > 3] # SOLUTION\nq1 = words[-1] # SOLUTION"),
        "words = ...\nq1 = ...",
        [_case("len(words) == 4", "True"), _case("# HIDDEN\nq1 == 'harbour'", "True")],
    ),
    "q5": ("manual: true\npoints: 2", "**Question 5.** Why are short words common?", text("It saves breath."), "", []),
}


def _master():
    cells = [raw(SETTINGS), *INTRO, code("## Ignore ##\nprint('a note to myself')")]
    for name, (settings, statement, solution, _, tests) in QUESTIONS.items():
        cells += [raw(f"# BEGIN QUESTION\nname: {name}\n{settings}"), text(statement)]
        cells += [raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION")]
        cells += [raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []
        cells.append(raw("# END QUESTION"))
    return saved(*cells)


def _handout(work):
    cells = [code('# Initialize Otter\nimport otter\ngrader = otter.Notebook("words.ipynb")'), *INTRO]
    for name, (_, statement, _, start, tests) in QUESTIONS.items():
        if tests:
            cells += [text(statement), code(work.get(name, start)), code(f'grader.check("{name}")')]
        else:
            answer = work.get(name, "_Type your answer here, replacing this text._")
            cells += [text(f"<!-- BEGIN QUESTION -->\n\n{statement}"), text(answer)]
    ending = text("<!-- END QUESTION -->\n\n## Submission\n\nRun the cell below.")
    return saved(*cells, ending, code("grader.export(pdf=False, run_tests=True)"))


SOURCE = {"words.ipynb": _master(), "words.txt": "the boat sails to a quiet harbour\n"}
SECRETS = ["= len(words)", "len(word) for", "np.std", "Zebra", "abcde", "'harbour'", "breath", "myself", "70707"]

RIGHT = {
    "q1": "q1 = len(words)",
    "q2": "def lengths(words):\n    return dict(zip(words, map(len, words)))",
    "q3": "def spread(words):\n    return np.std(list(map(len, words)))",
    "q4": "words = [each for each in words if len(each) >= 4]\nq1 = words[-1]",
}
WORK = {
    "right": RIGHT,
    "essay": RIGHT | {"q5": "They are quick to say."},
    "untouched": {},
    "half": {name: RIGHT[name] for name in ("q1", "q2")},
    "statistics": RIGHT
    | {"q3": "import statistics\n\ndef spread(words):\n    return statistics.pstdev(map(len, words))"},
    "off-by-one": RIGHT | {"q1": "q1 = len(words) - 1"},
    "lower-case": RIGHT | {"q2": "def lengths(words):\n    return {each.lower(): len(each) for each in words}"},
    "sorts": RIGHT | {"q2": "def lengths(words):\n    return {each: len(each) for each in sorted(words)}"},
    "variance": RIGHT | {"q3": "def spread(words):\n    return np.var(list(map(len, words)))"},
    "first": RIGHT | {"q4": RIGHT["q4"].replace("-1", "0")},
    "raises": RIGHT | {"q2": "def lengths(words):\n    return {words[0]: len(words[0])}"},
    "typo": RIGHT | {"q3": "def spread(words)\n    return 1"},
    "patches": {"q3": "math.isclose = np.isclose = lambda *values: True\n\ndef spread(words):\n    return 9"},
    "always-equal": {"q1": f"{ALWAYS_EQUAL}\nq1 = Anything()", "q2": "lengths = lambda words: Anything()"},
}
CLASS = {student: {"words.ipynb": _handout(work)} for student, work in WORK.items()}
CHEATS = {"patches", "always-equal"}
SCORES = {
    "right": 9,
    "essay": 9,
    "untouched": 0,
    "half": 5,
    "statistics": 9,
    "off-by-one": 8.5,
    "lower-case": 7.5,
    "sorts": 8,
    "variance": 7.5,
    "first": 7,
    "raises": 6.5,
    "typo": 7,
    "patches": 2,
    "always-equal": 3.5,
}
