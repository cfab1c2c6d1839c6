"""Names the modules of an assignment. An exercise inside a package is named by its path, such as `shop/cart`."""

from collections.abc import Iterable

TESTS = "tests"  # the folder of an assignment's test suites, in its public half and in its secret one


def is_suite_code(path: str) -> bool:
    """Says whether one of an assignment's files is a test suite's code, which only the judge runs."""
    return path.startswith(f"{TESTS}/") and path.endswith(".py")


def module_name(path: str) -> str:
    """Returns the name that a file or an exercise is imported by: `shop/cart.py` gives `shop.cart`."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def packages_of(exercises: Iterable[str]) -> set[str]:
    """Returns the top-level folders that hold exercises."""
    return {exercise.partition("/")[0] for exercise in exercises if "/" in exercise}


def importable(paths: Iterable[str], exercises: Iterable[str]) -> dict[str, str]:
    """Returns the files that are modules, by their names: those at the top, and those in the exercises' packages."""
    packages = packages_of(exercises)
    code = (path for path in paths if path.endswith(".py") and not path.endswith("/__main__.py"))
    return {module_name(path): path for path in code if "/" not in path or path.partition("/")[0] in packages}
