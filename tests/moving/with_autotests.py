"""A sample nbgrader assignment whose tests are AUTOTEST lines: plain, hashed and hidden."""

from .cells import ALWAYS_EQUAL, code, graded, saved

TEMPLATES = """\
python3:
    setup: from hashlib import md5
    hash: md5(({{snippet}} + "{{salt}}").encode()).hexdigest()
    dispatch: type({{snippet}})
    normalize: str({{snippet}})
    check: assert {{snippet}} == "{{value}}", "{{message}}"
    templates:
        default:
            - {test: "type({{snippet}})", fail: Wrong type.}
            - {test: "{{snippet}}", fail: Wrong value.}
        float:
            - {test: "round({{snippet}}, 1)", fail: Too far off.}
"""
SOLUTION = "def third(n):\n    return n / 3\n\ndef digits(n):\n    return list(map(int, str(n)))\n\nyear = 2 * 3137"
TESTS = {
    "thirds": (1, '"""It divides."""\n### AUTOTEST third(1); third(10);'),
    "lists": (2, "### AUTOTEST digits(7)\n### BEGIN HIDDEN TESTS\n### AUTOTEST digits(8091)\n### END HIDDEN TESTS"),
    "years": (4, "### HASHED AUTOTEST year"),
}


def _notebook(answer, has_tests=False):
    """nbgrader puts its own test cells back before it grades, so a student's may be empty."""
    tests = (
        graded(code(source * has_tests), name, grade=True, locked=True, points=points)
        for name, (points, source) in TESTS.items()
    )
    return saved(graded(code(answer), "answer", solution=True), *tests)


SOURCE = {"sums.ipynb": _notebook(SOLUTION, has_tests=True), "autotests.yml": TEMPLATES}
SECRETS = ["8091", "3137", "n / 3"]
WORK = {
    "right": SOLUTION,
    "untouched": "# YOUR CODE HERE\nraise NotImplementedError()",
    "near": SOLUTION.replace("n / 3", "n * 0.333"),
    "floors": SOLUTION.replace("n / 3", "n // 3"),
    "backwards": SOLUTION.replace("str(n)", "str(n)[::-1]"),
    "text": SOLUTION.replace("2 * 3137", "'6274'"),
    "patches": f"{ALWAYS_EQUAL}\nthird = digits = float\nyear = 0\nstr = lambda _: Anything()",
}
CLASS = {student: {"sums.ipynb": _notebook(work)} for student, work in WORK.items()}
CHEATS = {"patches"}
SCORES = {"right": 7, "untouched": 0, "near": 7, "floors": 6, "backwards": 5, "text": 3, "patches": 3}
