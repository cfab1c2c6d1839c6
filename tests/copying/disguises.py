"""What a student does to hide a copy. Each disguise takes source text and a random generator, and gives source text."""

import ast
import json

NAMES = [
    "a",
    "b",
    "c",
    "i",
    "j",
    "k",
    "n",
    "t",
    "u",
    "v",
    "w",
    "acc",
    "res",
    "out",
    "tmp",
    "val",
    "cur",
    "item",
    "total",
    "count",
    "result",
    "answer",
    "data",
    "first",
    "second",
    "part",
]
REMARKS = [
    "TODO check this", "compute the result", "return the answer", "edge case", "loop over all the items",
    "formula from the lecture", "this works now", "see the notes", "not sure about this one", "handle the empty case",
]  # fmt: skip
_SENTENCE = """we need to first then keep track of the each every value count bound edge because so that it is not too
small large here use check case again only when left over sum points after before why works slow simple trick"""
WORDS = _SENTENCE.split()


def remark(rng):
    """A comment: half are ones that many students write."""
    return rng.choice(REMARKS) if rng.random() < 0.5 else " ".join(rng.choices(WORDS, k=rng.randint(3, 9)))


def names_in(node, context=ast.expr_context):
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)}


def renamed(source, rng, kept=()):
    """Renames the variables of every function, and those at the top level but for `kept`."""
    tree = ast.parse(source)
    parameters = {each.arg for each in ast.walk(tree) if isinstance(each, ast.arg)}
    old = sorted(names_in(tree, ast.Store) - parameters - set(kept))
    new = {name: f"{rng.choice(NAMES)}_{number}" for number, name in enumerate(old)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
    return ast.unparse(tree) + "\n"


def reordered(source, rng):
    """Shuffles the functions, and swaps neighbouring assignments that do not depend on each other."""
    tree = ast.parse(source)
    places = [at for at, node in enumerate(tree.body) if isinstance(node, ast.FunctionDef)]
    for at, node in zip(places, rng.sample([tree.body[at] for at in places], len(places)), strict=True):
        tree.body[at] = node
    for body in [node.body for node in ast.walk(tree) if isinstance(getattr(node, "body", None), list)]:
        for at in range(len(body) - 1):
            if _are_independent(*body[at : at + 2]) and rng.random() < 0.7:
                body[at : at + 2] = body[at + 1], body[at]
    return ast.unparse(tree) + "\n"


def _are_independent(one, other):
    is_plain = all(isinstance(each, ast.Assign) and "input" not in names_in(each) for each in (one, other))
    return is_plain and not (names_in(one, ast.Store) & names_in(other) or names_in(other, ast.Store) & names_in(one))


def commented(source, rng, rate=0.15):
    """Drops the comments and the layout, and adds new comments, docstrings, blank lines and another indent."""
    lines, indent = [], rng.choice(["  ", "    ", "\t"])
    for line in ast.unparse(ast.parse(source)).split("\n"):
        margin = indent * ((len(line) - len(line.lstrip())) // 4)
        lines += [f"{margin}# {remark(rng)}"] * (rng.random() < rate) + [""] * (rng.random() < 0.1)
        lines.append(margin + line.lstrip())
        if line.startswith("def ") and rng.random() < rate:
            lines.append(f'{indent}"""{remark(rng)}"""')
    return "\n".join(lines) + "\n"


def broken(source, rng):
    """Drops the colon of two lines."""
    lines = source.split("\n")
    headers = [at for at, line in enumerate(lines) if line.endswith(":")]
    for at in rng.sample(headers, min(2, len(headers))):
        lines[at] = lines[at][:-1]
    return "\n".join(lines)


def disguised(source, rng, kept=()):
    return commented(reordered(renamed(source, rng, kept), rng), rng)


def as_notebook(source):
    """A cell for each top-level statement, below one of magics."""
    lines = source.splitlines(keepends=True)
    ends = [0, *(node.end_lineno for node in ast.parse(source).body)]
    texts = ["%matplotlib inline", *("".join(lines[start:end]) for start, end in zip(ends, ends[1:], strict=False))]
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": text} for text in texts]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
