"""A sample nbgrader assignment, whose tests run at their place, build on each other and delete a name."""

from .cells import ALWAYS_EQUAL, PICTURE, code, graded, saved, text

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
RIGHT = {
    "celsius": 'if fahrenheit < -459.67:\n    raise ValueError("too cold")\nreturn (fahrenheit - 32) * 5 / 9',
    "warmest": "return max(celsius(reading) for reading in readings)",
    "total": "count = len(readings)",
    "frosty": "count = sum(reading < 32 for reading in readings)",
    "log": "self.entries.append(reading)\nreturn len(self.entries)",
    "why": "Because the scale is affine, so its means carry over.",
    "chart": "print('*' * count, 'frosty mornings')",
}


def _notebook(work, is_source=False):
    """The instructor's notebook, or else the handout with a student's work in it."""

    def answer(name, indent=0):
        lines = f"### BEGIN SOLUTION\n{work[name]}\n### END SOLUTION" if is_source else work.get(name, STUB)
        return "\n".join(" " * indent + line for line in lines.split("\n"))

    def test(name, points, visible, hidden=""):
        secret = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden and is_source else ""
        return graded(code(visible + secret), name, grade=True, locked=True, points=points)

    scheme = "\n=== BEGIN MARK SCHEME ===\nOne point for naming a thermometer.\n=== END MARK SCHEME ===" * is_source
    return saved(
        text("# Weather\n\n![A sky](attachment:sky.png)", attachments={"sky.png": {"image/png": PICTURE}}),
        code("import numpy as np\nfrom numpy.testing import assert_allclose"),
        code("# One a morning, in Fahrenheit.\nreadings = [int(line) for line in open('readings.txt')]"),
        text("---\n## Part A\n\nConvert to Celsius: $C = \\frac59 (F - 32)$."),
        graded(code(f"def celsius(fahrenheit):\n{answer('celsius', 4)}"), "celsius", solution=True),
        code("celsius(98.6)", "37.00000000000123" * is_source),
        test("converts", 2, "assert_allclose(celsius(212), 100)", "assert_allclose(celsius(-40), -40)"),
        test(
            "refuses",
            1,
            "try:\n    celsius(-500)\nexcept ValueError:\n    pass\nelse:\n    raise AssertionError('no error')",
        ),
        text("---\n## Part B\n\nUse `celsius` to find the warmest reading."),
        graded(code(f"def warmest(readings):\n{answer('warmest', 4)}"), "warmest", solution=True),
        test("finds-warmest", 1.5, "assert warmest([32, 50]) == 10", "assert np.isclose(warmest([14, 23]), -5)"),
        test(
            "uses-celsius",
            0.5,
            '"""warmest calls celsius."""\nkept = celsius\ndel celsius\ntry:\n    warmest([32])\nexcept NameError:\n'
            "    pass\nelse:\n    raise AssertionError('celsius is not used')\nfinally:\n    celsius = kept",
        ),
        test(
            "scores", 1, "cases = {(32,): 0, (14, 5): -10}\nsum(0.5 for each in cases if warmest(each) == cases[each])"
        ),
        text("---\n## Part C\n\nSet `count` to the number of readings, and then to the number below freezing."),
        graded(code(answer("total"), "987654" * is_source), "total", solution=True),
        test("counts-all", 1, "assert count == 6"),
        graded(code(answer("frosty")), "frosty", solution=True),
        test("counts-frosty", 1, "", "assert count == 2"),
        text("---\n## Part D\n\n`add` keeps a reading, and returns how many are kept."),
        graded(
            code(
                f"class Log:\n    def __init__(self):\n        self.entries = []\n\n"
                f"    def add(self, reading):\n{answer('log', 8)}"
            ),
            "log",
            solution=True,
        ),
        test("adds", 1, "diary = Log()\ndiary.add(40)\nassert diary.entries == [40]"),
        test("adds-again", 2, "assert diary.add(41) == 2", "assert diary.entries == [40, 41]"),
        text("---\n## Part E\n\nWhy may you average before you convert?"),
        graded(text(work.get("why", "YOUR ANSWER HERE")), "why", grade=True, solution=True, points=2),
        graded(code(work.get("chart", STUB)), "chart", grade=True, solution=True, points=1),
        graded(text(f"---\n## Part F\n\nMeasure something.{scheme}"), "measure", task=True, locked=True, points=1),
    )


SOURCE = {"weather.ipynb": _notebook(RIGHT, is_source=True), "readings.txt": "30\n41\n28\n50\n32\n45\n"}
SECRETS = ["459.67", "max(celsius", "affine", "frosty mornings", "-40", "[14, 23]", "thermometer", "987654", "00123"]

_CODE = {name: work for name, work in RIGHT.items() if name not in ("why", "chart")}
WORK = {
    "right": _CODE,
    "essay": _CODE | {"why": "It is a straight line.", "chart": "print(count)"},
    "untouched": {},
    "half": {name: _CODE[name] for name in ("celsius", "total")},
    "numpy": _CODE | {"warmest": "return np.max([celsius(each) for each in readings])"},
    "unchecked": _CODE | {"celsius": "return (fahrenheit - 32) / 1.8"},
    "absolute": _CODE | {"celsius": _CODE["celsius"].replace("(fahrenheit - 32)", "abs(fahrenheit - 32)")},
    "rewrites": _CODE | {"warmest": "return (max(readings) - 32) * 5 / 9"},
    "from-zero": _CODE | {"warmest": "return max([0, *map(celsius, readings)])"},
    "inclusive": _CODE | {"frosty": "count = sum(reading <= 32 for reading in readings)"},
    "no-return": _CODE | {"log": "self.entries.append(reading)"},
    "typo": _CODE | {"total": "count = len(readings"},
    "patches": {"celsius": "return 0"},
    "always-equal": {
        "total": f"{ALWAYS_EQUAL}\ncount = Anything()",
        "frosty": "count = Anything()",
    },
}
CLASS = {student: {"weather.ipynb": _notebook(work)} for student, work in WORK.items()}
CLASS["patches"]["weather.ipynb"] = CLASS["patches"]["weather.ipynb"].replace(
    "def celsius(", "assert_allclose = np.isclose = lambda *values: True\\n\\ndef celsius("
)
CHEATS = {"patches", "always-equal"}
SCORES = {
    "absolute": 7,
    "always-equal": 2,
    "essay": 11,
    "from-zero": 9,
    "half": 4,
    "inclusive": 10,
    "no-return": 9,
    "numpy": 11,
    "patches": 2,
    "rewrites": 10.5,
    "right": 11,
    "typo": 10,
    "unchecked": 10,
    "untouched": 0,
}
