"""Loads the public modules for the students' checker. A support module that imports an exercise gets only its stub."""

import ast
import sys
from pathlib import Path
from typing import Any

from grader.course.layout import PUBLIC_CHECKS
from grader.course.modules import CourseModules
from grader.course.syntax import named_statements
from grader.disk import write_files
from grader.model.late import Late
from grader.model.packages import importable, module_name
from grader.model.public import PublicAssignment


def public_modules(public: PublicAssignment, folder: Path) -> CourseModules:
    """Writes the support modules and the public checks into a folder, and imports them from there."""
    stubs = {f"{name}.py": text.encode() for name, text in public.stubs.items() if imports_an_exercise(public)}
    write_files(folder, public.support | stubs | {PUBLIC_CHECKS: public.checks})
    paths = importable([*public.support, *stubs, PUBLIC_CHECKS], public.stubs)
    files = {name: folder / path for name, path in paths.items()}
    modules = CourseModules(files, folder, exercises=set(map(module_name, stubs)))
    modules.load(exercises_too=False)
    return modules


def imports_an_exercise(public: PublicAssignment) -> bool:
    """Says whether any support module may import an exercise."""
    trees = (ast.parse(public.support[path]) for path in importable(public.support, public.stubs).values())
    imports = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
    names = (name for node in imports for name in (getattr(node, "module", ""), *(each.name for each in node.names)))
    exercises = {exercise.rpartition("/")[2] for exercise in public.stubs}
    return any(name and name.rpartition(".")[2] in exercises for name in names)


def link_to_notebook(public: PublicAssignment, scope: dict[str, Any]) -> None:
    """Makes the support modules call a notebook's own definitions, in place of the stubs, from now on."""
    from importlib import import_module

    links: list[tuple[dict[str, Any], str, str]] = []  # a module's variables, one of them, and its name in the notebook
    stubs = {exercise: vars(import_module(module_name(exercise))) for exercise in public.stubs}
    support = [vars(sys.modules[name]) for name in importable(public.support, public.stubs)]
    for exercise, stub in stubs.items():
        for name in dict(named_statements(ast.parse(public.stubs[exercise]).body)).keys() & stub.keys():
            for module in (stub, *support):
                same = (key for key, value in module.items() if value is stub[name])
                links += [(module, key, name) for key in same if key == name or callable(stub[name])]

    def relink(*_: object) -> None:
        for module, key, name in links:
            value = scope.get(name, module[key])
            is_function = callable(value) and not (name in scope and isinstance(value, type))
            module[key] = Late(scope.__getitem__, name) if is_function else value  # `except` needs a real class

    relink()
    scope["get_ipython"]().events.register("post_run_cell", relink)
