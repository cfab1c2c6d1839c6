"""Brings over nbgrader's partial credit: a test cell that ends in a number earns that number."""

import ast

from grader.importing.scopes import bound_names, free_names

_ARITHMETIC = ("abs", "float", "int", "len", "max", "min", "round", "sum")
_TEST = """\
from numbers import Real
from gradescope_utils.autograder_utils.decorators import partial_credit

@partial_credit({points:g})
def test_cell(set_score=None):
    if isinstance(cell_result, Real) and not isinstance(cell_result, bool) and cell_result >= 0:
        set_score(cell_result)
"""


def may_give_a_score(code: str) -> bool:
    """Says whether a test cell's last statement may show a number."""
    body = ast.parse(code).body
    if not body or not isinstance(body[-1], ast.Expr) or code.rstrip().endswith(";"):
        return False
    match body[-1].value:
        case ast.Constant(value):
            return type(value) in (int, float)
        case ast.Call(ast.Name(name)):
            functions = (node for node in body if isinstance(node, ast.FunctionDef) and node.name == name)
            parts = (part for function in functions for part in ast.walk(function))
            return name in _ARITHMETIC or any(isinstance(part, ast.Return) and part.value for part in parts)
    return isinstance(body[-1].value, ast.Name | ast.BinOp | ast.IfExp)


def scoring_test(code: str, points: float) -> str:
    """Makes a cell that ends in its score a test function that reports it. Raises SyntaxError if it cannot be one."""
    *body, last = ast.parse(code).body
    assert isinstance(last, ast.Expr)
    deletes = any(isinstance(part, ast.Delete) for node in body for part in ast.walk(node))
    if deletes or any(bound_names(node) & free_names(body) for node in body):
        raise SyntaxError("it both ends in a score and changes the student's variables")
    module = ast.parse(_TEST.format(points=points))
    test = module.body[-1]
    assert isinstance(test, ast.FunctionDef)
    test.body[:0] = [*body, *ast.parse(f"cell_result = {ast.unparse(last.value)}").body]
    return ast.unparse(module) + "\n"
