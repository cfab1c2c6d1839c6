"""Stands in for `nose.tools`, which older notebooks' tests import and which today's Python cannot install."""

import ast
import unittest

from grader.importing.notebook import parse

# nose names each of unittest's assertions with underscores, and has a few of its own.
_METHODS = {name.lower(): name for name in dir(unittest.TestCase) if name.startswith("assert") and "_" not in name}
_METHODS |= {"eq": "assertEqual", "ok": "assertTrue", "assertequals": "assertEqual"}
_METHODS |= {"assertalmostequals": "assertAlmostEqual", "assertnotequals": "assertNotEqual"}


def without_nose(code: str) -> str:
    """Replaces each top-level `from nose.tools import ...` by the unittest assertions that it stands for."""
    lines = code.split("\n")
    for node in reversed(parse(code).body):
        if isinstance(node, ast.ImportFrom) and node.module == "nose.tools":
            methods = {each.asname or each.name: _METHODS.get(each.name.replace("_", "")) for each in node.names}
            if all(methods.values()):
                assignments = (f"{name} = unittest.TestCase().{method}" for name, method in methods.items())
                lines[node.lineno - 1 : node.end_lineno] = ["import unittest", *assignments]
    return "\n".join(lines)
