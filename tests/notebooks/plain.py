"""A plain run: the cells top to bottom in IPython, or a script as Python runs it. It uses nothing of the grader."""

import importlib
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

NOTEBOOK, SCRIPT = "work.ipynb", "work.py"


def plain_runs(root, expressions, preload=()):
    """For each folder in `root`, the value of each expression once its work has run. Those that raise are left out."""
    order = json.dumps([str(root), expressions, preload])
    settings = {"MPLBACKEND": "agg", "IPYTHONDIR": str(root / ".ipython"), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-B", __file__, order], env=os.environ | settings, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return {path.parent.name: json.loads(path.read_text()) for path in root.glob("*/values.json")}


def new_shell():
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.register_magic_function(lambda line: None, magic_name="matplotlib")  # there is no screen
    shell.enable_matplotlib = lambda _: (None, "agg")  # nor for `%pylab`
    shell.showtraceback = lambda *_, **__: None  # slow, and nobody reads it
    shell.run_cell("None")
    return shell


def run_work(shell):
    """An error ends a cell, or the whole of a script."""
    if Path(SCRIPT).exists():
        sys.modules["__main__"] = module = ModuleType("__main__")
        scope, module.__file__ = vars(module), os.path.abspath(SCRIPT)
        with suppress(Exception, SystemExit):
            exec(Path(SCRIPT).read_text(), scope)
        return scope
    for cell in json.loads(Path(NOTEBOOK).read_text())["cells"]:
        shell.run_cell(cell["source"])
    return shell.user_ns


def record(shell, folder, expressions):
    os.chdir(folder)
    sys.path[0], sys.argv = str(folder), [SCRIPT]
    scope, values = run_work(shell), {}
    for name, expression in expressions.items():
        with suppress(Exception):
            values[name] = eval(expression, scope)
    (folder / "values.json").write_text(json.dumps(values, default=float))


def main(root, expressions, preload):
    for library in preload:
        importlib.import_module(library)
    shell = new_shell()
    for folder in sorted(Path(root).glob("[!.]*")):
        if (child := os.fork()) == 0:
            record(shell, folder, expressions)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0, f"The plain run of {folder.name} crashed."


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
