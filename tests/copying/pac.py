"""Classes for the assignment `pac`. Each student has a favourite style, habits of their own, and some slips."""

import ast
import random
from itertools import combinations

from answers import PREAMBLE, pac

from copying.disguises import as_notebook, broken, commented, disguised, renamed

STYLES = [style for style in pac.STYLES if style != "with_scipy"]  # which is slow to grade
_MIRRORED = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
_TRIALS = ["print({})", "print('got', {})", "check = {}", "print(type({}))", "assert {} is not None"]


class Habits(ast.NodeTransformer):
    """Rewrites an answer as one student would have written it, with the same meaning."""

    def __init__(self, rng):
        self.rng = rng
        self.rates = {habit: rng.betavariate(1, 3) for habit in ("swap", "mirror", "spell", "steps", "else")}

    def has(self, habit):
        return self.rng.random() < self.rates[habit]

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.Mult) and self.has("swap"):
            node.left, node.right = node.right, node.left
        return node

    def visit_Compare(self, node):
        self.generic_visit(node)
        if len(node.ops) == 1 and type(node.ops[0]) in _MIRRORED and self.has("mirror"):
            return ast.Compare(node.comparators[0], [_MIRRORED[type(node.ops[0])]()], [node.left])
        return node

    def visit_AugAssign(self, node):
        self.generic_visit(node)
        if self.has("spell"):
            return ast.copy_location(ast.Assign([node.target], ast.BinOp(node.target, node.op, node.value)), node)
        return node

    def visit_Return(self, node):
        """Works out a part of the result, or all of it, in a statement of its own."""
        self.generic_visit(node)
        if not self.has("steps"):
            return node
        fields = [name for name in ("left", "right") if isinstance(getattr(node.value, name, 0), ast.BinOp | ast.Call)]
        owner, field = (node.value, self.rng.choice(fields)) if fields else (node, "value")
        step = ast.copy_location(ast.Assign([ast.Name("step", ast.Store())], getattr(owner, field)), node)
        setattr(owner, field, ast.Name("step", ast.Load()))
        return [step, node]

    def visit_FunctionDef(self, node):
        self.generic_visit(node)
        first, *rest = node.body
        if (
            isinstance(first, ast.If)
            and isinstance(first.body[-1], ast.Return)
            and not first.orelse
            and self.has("else")
        ):
            first.orelse, node.body = rest, [first]
        return node


def own_answers(rng):
    """Question -> source, for a student who works alone."""
    favourite, habits, care = rng.choices(STYLES, [3, 4, 3, 1])[0], Habits(rng), rng.betavariate(1, 10)
    answers = {}
    for name in pac.RIGHT:
        source = pac.STYLES[favourite if rng.random() < 0.5 else rng.choice(STYLES)][name]
        slips = [each for each in pac.WRONG.get(name, ()) if "scipy" not in each and "while" not in each]
        if slips and rng.random() < care:  # the first few are much the commonest
            source = rng.choices(slips, [1 / rank for rank in range(1, len(slips) + 1)])[0]
        answers[name] = ast.unparse(habits.visit(ast.parse(source))) + "\n"
    return answers


def _script(answers, rng):
    trials = [
        rng.choice(_TRIALS).format(f"rectangle_sample_size({rng.choice([0.1, 0.05, 0.2])}, {rng.choice([0.05, 0.01])})")
        for _ in range(rng.randrange(3))
    ]
    source = renamed("\n".join([PREAMBLE, *answers.values(), *trials]), rng, pac.RIGHT)
    return commented(source, rng, rng.random() / 5)


def make_class(count, rings=(), seed=0):
    """Returns the files of a class, and the pairs of students in it who share work.

    Each of `rings` is how many students share one piece of work. In turn, the copies are a script, a notebook, a script
    with syntax errors, and half of the answers beside the student's own.
    """
    rng = random.Random(seed)
    students = [f"sample-{number:04}" for number in range(count)]
    answers = {student: own_answers(rng) for student in students}
    sources = {student: _script(answers[student], rng) for student in students}
    notebooks = {student for student in students if rng.random() < 0.3}
    unused, planted, turn = rng.sample(students, count), set(), 0
    for size in rings:
        author, *copiers = ring = [unused.pop() for _ in range(size)]
        planted |= set(combinations(sorted(ring), 2))
        for copier in copiers:
            form, turn = ("script", "notebook", "broken", "half")[turn % 4], turn + 1
            taken = rng.sample(sorted(pac.RIGHT), len(pac.RIGHT) // (2 if form == "half" else 1))
            mixed = answers[copier] | {name: answers[author][name] for name in taken}
            source = disguised(_script(mixed, rng) if form == "half" else sources[author], rng, pac.RIGHT)
            sources[copier] = broken(source, rng) if form == "broken" else source
            (notebooks.add if form == "notebook" else notebooks.discard)(copier)
    files = {f"{student}.py": source for student, source in sources.items() if student not in notebooks}
    return files | {f"{student}.ipynb": as_notebook(sources[student]) for student in sorted(notebooks)}, planted
