"""Classes for the assignment `pac`. Each student has a favourite style, habits of their own, and some slips."""

import ast

from answers import PREAMBLE, pac

from copying.disguises import commented, renamed

STYLES = [style for style in pac.STYLES if style != "with_scipy"]  # which is slow to grade
VARIABLES = list(pac.RIGHT)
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


def script(answers, rng):
    trials = [
        rng.choice(_TRIALS).format(f"rectangle_sample_size({rng.choice([0.1, 0.05, 0.2])}, {rng.choice([0.05, 0.01])})")
        for _ in range(rng.randrange(3))
    ]
    source = renamed("\n".join([PREAMBLE, *answers.values(), *trials]), rng, VARIABLES)
    return commented(source, rng, rng.random() / 5)
