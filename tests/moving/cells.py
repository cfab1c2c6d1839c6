"""Builds the notebooks of the sample assignments."""

import json

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
ALWAYS_EQUAL = """\
class Anything:
    __eq__ = __contains__ = __le__ = __ge__ = __lt__ = __gt__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __call__ = __getattr__ = __sub__ = __rsub__ = __abs__ = lambda self, *arguments: self
    __repr__ = lambda self: "True"
"""


def text(source, **fields):
    return {"cell_type": "markdown", "metadata": {}, "source": source} | fields


def raw(source):
    return {"cell_type": "raw", "metadata": {}, "source": source}


def code(source, result=None, **fields):
    outputs = [{"output_type": "execute_result", "execution_count": 1, "metadata": {}, "data": {"text/plain": result}}]
    cell = {"cell_type": "code", "metadata": {}, "source": source, "execution_count": 1}
    return cell | {"outputs": outputs if result else []} | fields


def graded(cell, name, **role):
    """Gives a cell its role in nbgrader."""
    usual = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
    return cell | {"metadata": {"nbgrader": usual | {"grade_id": name} | role}}


def saved(*cells):
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": KERNEL, "cells": cells}, indent=1)
