"""A finding is worded only when it is shown, so a missing field would otherwise fail late."""

import ast
import importlib
import string

from harness import ROOT

from grader.model.findings import Code

TREES = {path.relative_to(ROOT): ast.parse(path.read_text()) for path in sorted((ROOT / "grader").rglob("*.py"))}


def code_classes():
    for path, tree in TREES.items():
        if any(isinstance(node, ast.ClassDef) and "Code" in map(ast.unparse, node.bases) for node in tree.body):
            importlib.import_module(".".join(path.with_suffix("").parts))
    return {kind.__name__: kind for kind in Code.__subclasses__()}


def codes_in(node, classes):
    """The codes that an expression may be: `SomeCode.NAME`, or a choice between such."""
    match node:
        case ast.Attribute(ast.Name(kind), name) if kind in classes:
            return [classes[kind][name]]
        case ast.IfExp(_, one, other):
            return codes_in(one, classes) + codes_in(other, classes)
    return []


def fields_given(call, path):
    """A call's keywords. Those of `**function(...)` are the keys of that function's TypedDict."""
    for keyword in call.keywords:
        if keyword.arg:
            yield keyword.arg
        else:
            module = importlib.import_module(".".join(path.with_suffix("").parts))
            yield from getattr(module, keyword.value.func.id).__annotations__["return"].__annotations__


def findings_made():
    """Each place that makes a finding of a named code, with that code and the fields that it gives."""
    classes = code_classes()
    for path, tree in TREES.items():
        for node in ast.walk(tree):
            match node:
                case (
                    ast.Call(ast.Attribute(code, "found"))
                    | ast.Call(ast.Name("Stopped"), [code, *_])
                    | ast.Call(ast.Attribute(attr="note"), [_, code, *_])
                ):
                    for each in codes_in(code, classes):
                        yield f"{path}:{node.lineno}", each, set(fields_given(node, path))


def fields_of(code):
    return {field for _, field, _, _ in string.Formatter().parse(code.template) if field is not None}


def test_every_finding_is_given_exactly_the_fields_of_its_template():
    made = list(findings_made())
    assert {type(code) for _, code, _ in made} == set(code_classes().values())
    assert [(place, code.name, given) for place, code, given in made if given != fields_of(code)] == []


def test_no_code_is_an_alias_of_another_with_the_same_wording():
    members = [pair for kind in code_classes().values() for pair in kind.__members__.items()]
    assert members and [name for name, code in members if name != code.name] == []
