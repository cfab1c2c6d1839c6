"""Sample notebooks that depend on IPython's magics. Each comes with the answers that are wrong under a plain run."""

from notebooks.course import cells

MAGICS = {}

# A file that is written more than once

_RIGHT_INCH, _WRONG_INCH = "%%writefile units.py\nINCH = 25.4", "%%writefile units.py\nINCH = 2.54"
_BY_UNITS = "def to_inches(mm):\n    return mm / units.INCH"
_RELOAD = "import importlib\nimportlib.reload(units)"
_AUTORELOAD = "%load_ext autoreload\n%autoreload 2 --full"
_PAUSE = "import time\ntime.sleep(0.02)"  # autoreload goes by the file's time
_MEAN = "%%writefile job.py\nresult = 105 / 10"
_MEDIAN = "%%writefile job.py\nresult = (7.5 + 9) / 2"

MAGICS["rewritten_after_its_import"] = ([], cells(_RIGHT_INCH, "import units", _BY_UNITS, _WRONG_INCH))
MAGICS["mended_and_never_reloaded"] = (
    ["to_inches"],
    cells(_WRONG_INCH, "import units", _RIGHT_INCH, "import units", _BY_UNITS),
)
MAGICS["mended_after_an_idle_import"] = (
    ["to_inches"],
    cells(_WRONG_INCH, "import units as trial\nprint(trial.INCH)", _RIGHT_INCH, "import units", _BY_UNITS),
)
MAGICS["mended_before_its_import"] = ([], cells(_WRONG_INCH, _RIGHT_INCH, "import units", _BY_UNITS))
MAGICS["mended_and_reloaded"] = ([], cells(_WRONG_INCH, "import units", _RIGHT_INCH, _RELOAD, _BY_UNITS))
MAGICS["spoilt_and_reloaded"] = (
    ["to_inches"],
    cells(_RIGHT_INCH, "import units", _BY_UNITS, _WRONG_INCH, _RELOAD),
)
MAGICS["reloaded_between_two_answers"] = (
    [],
    cells(
        _MEAN,
        "import job\nmean_rain = job.result",
        _MEDIAN,
        "from importlib import reload\nreload(job)\nmedian_rain = job.result",
    ),
)
MAGICS["run_after_each_write"] = (
    [],
    cells(_MEAN, "%run job.py", "mean_rain = result", _MEDIAN, "%run job.py", "median_rain = result"),
)
MAGICS["run_before_and_after_an_append"] = (
    [],
    cells(
        _MEAN,
        "%run job.py\nmean_rain = result",
        "%%writefile -a job.py\nresult -= 2.25",
        "%run job.py\nmedian_rain = result",
    ),
)
MAGICS["each_run_gives_an_answer"] = (
    [],
    cells("%%writefile job.py\nmean_rain = 10.5", "%run job", "%%writefile job.py\nmedian_rain = 8.25", "%run job"),
)
MAGICS["appended_after_its_import"] = (
    ["to_inches"],
    cells("%%writefile units.py\nFOOT = 304.8", "import units", "%%writefile -a units.py\nINCH = 25.4", _BY_UNITS),
)
MAGICS["rewritten_below_another_module"] = (
    [],
    cells(
        _RIGHT_INCH,
        "%%writefile tools.py\nimport units\ndef convert(mm):\n    return mm / units.INCH",
        "from tools import convert as to_inches",
        _WRONG_INCH,
    ),
)
MAGICS["rewritten_before_a_function_imports_it"] = (
    [],
    cells(_WRONG_INCH, "def to_inches(mm):\n    import units\n    return mm / units.INCH", _RIGHT_INCH),
)
MAGICS["reloaded_by_autoreload"] = (
    [],
    cells(_AUTORELOAD, _WRONG_INCH, f"import units\n{_PAUSE}", _RIGHT_INCH, _BY_UNITS),
)
MAGICS["data_rewritten_between_reads"] = (
    [],
    cells(
        "%%writefile n.txt\n10.5",
        "mean_rain = float(open('n.txt').read())",
        "%%writefile n.txt\n8.25",
        "median_rain = float(open('n.txt').read())",
    ),
)
MAGICS["handed_in_file_is_appended_to"] = (
    [],
    {
        "units.py": "FOOT = 304.8\n",
        "work.ipynb": cells("%%writefile -a units.py\nINCH = FOOT / 12", "import units", _BY_UNITS),
    },
)
MAGICS["handed_in_file_is_overwritten"] = (
    [],
    {"units.py": "INCH = 2.54\n", "work.ipynb": cells(_RIGHT_INCH, "import units", _BY_UNITS)},
)
MAGICS["handed_in_with_the_file_that_it_wrote"] = (
    [],
    {
        "job.py": "result = (7.5 + 9) / 2\n",
        "work.ipynb": cells(_MEAN, "%run job.py\nmean_rain = result", _MEDIAN, "%run job.py\nmedian_rain = result"),
    },
)

# What `%%capture` binds

MAGICS["captured_print"] = ([], cells("%%capture out\nprint(105 / 10)", "mean_rain = float(out.stdout)"))
MAGICS["captured_in_a_loop_and_a_helper"] = (
    [],
    cells(
        "def show(x):\n    print('reading', x)",
        "%%capture --no-stderr log\nrows = [4, 17]\nfor each in rows:\n    show(each)\nmedian_rain = 8.25",
        "print('not captured', 99)",
        "mean_rain = sum(int(line.split()[1]) for line in str(log).splitlines()) / len(rows)",
    ),
)
MAGICS["captured_errors"] = (
    [],
    cells(
        "%%capture out\nimport sys\nprint(8.25)\nprint(10.5, file=sys.stderr)",
        "out.show()\nmean_rain, median_rain = float(out.stderr), float(out.stdout)",
    ),
)
MAGICS["captured_twice"] = (
    [],
    cells(
        "%%capture out\nprint(1)",
        "%%capture out\n%%time\nx = 1",
        "%%capture out\nprint(10.5)",
        "mean_rain = float(out.stdout)",
    ),
)
MAGICS["capture_replaces_a_variable"] = (
    ["to_inches"],
    cells("size = 25.4\ndef to_inches(mm):\n    return mm / size", _MEAN, "%%capture size\n%run job.py"),
)
MAGICS["captured_around_a_slow_experiment"] = (
    [],
    cells("%%capture out\nmean_rain = 10.5\nprint(sum(range(10**5)))", "out.show()"),
)
MAGICS["captured_script"] = (
    [],
    cells("%%writefile job.py\nprint(105 / 10)", "%%capture out\n%run job.py", "mean_rain = float(out.stdout)"),
)

# `%pylab`

_ROWS = "rows = [[4.0, 0.0], [17.0, 8.25]]"
MAGICS["pylab_sum_takes_an_axis"] = ([], cells("%pylab inline", _ROWS, "mean_rain = sum(rows, axis=0)[0] / 2"))
MAGICS["pylab_min_takes_an_axis"] = (["median_rain"], cells("%pylab inline", "median_rain = min(8.25, 9)"))
MAGICS["pylab_all_takes_no_generator"] = (
    ["to_inches"],
    cells("%pylab inline", "def to_inches(mm):\n    return 0 if all(x == 0 for x in [mm]) else mm / 25.4"),
)
MAGICS["pylab_names"] = (
    [],
    cells(
        "%pylab inline",
        "figsize(8, 4); mean_rain = numpy.mean([4, 17])",
        "random.seed(3)\nrandom.randint(1, 7, 20)\ndice_total = random.randint(1, 7, 20).sum()",
        "median_rain = 8.25 if pylab and matplotlib and pyplot and plt and mlab else 0",
    ),
)
MAGICS["pylab_without_import_all"] = (
    [],
    cells("e = 10.5", "%pylab --no-import-all inline", "mean_rain = e if all(x for x in [0]) == 0 else np.nan"),
)
MAGICS["pylab_replaces_a_variable"] = (["mean_rain"], cells("e = 10.5", "%pylab inline", "mean_rain = e"))
MAGICS["pylab_replaces_random"] = (
    ["top_card"],
    cells(
        "import random",
        "%pylab inline",
        "random.seed(11)\ncards = list(range(52))\nrandom.shuffle(cards)\nrandom.shuffle(cards)\ntop_card = cards[0]",
    ),
)
MAGICS["pylab_below_an_answer_that_needs_it"] = (
    [],
    cells("def to_inches(mm):\n    return sum([[mm, 0]]) / 25.4", "%pylab inline"),
)

# `%cd`

_IN_DATA = {"data/n.txt": "10.5", "n.txt": "8.25"}
_READ = "float(open('n.txt').read())"
for _way, _there, _back in [
    ("cd", "%cd data", "%cd .."),
    ("cd_with_options", "%cd .\n%cd -q 'data/'", "%cd -"),
    ("cd_by_a_variable", "import os\ntop, folder = os.getcwd(), 'data'\n%cd $folder", "%cd {top}"),
    ("cd_without_its_percent", "cd data", "cd .."),
    ("cd_in_a_condition", "if True:\n    %cd data", "top = %pwd\nif top.endswith('data'):\n    %cd .."),
    ("pushd", "%pushd data", "%popd"),
]:
    MAGICS[_way] = (
        [],
        _IN_DATA | {"work.ipynb": cells(_there, f"mean_rain = {_READ}", _back, f"median_rain = {_READ}")},
    )
MAGICS["cd_away_from_the_data"] = (
    ["median_rain"],
    _IN_DATA | {"work.ipynb": cells("%cd data", f"median_rain = {_READ}")},
)
MAGICS["cd_to_a_missing_folder"] = (
    [],
    _IN_DATA | {"work.ipynb": cells(f"%cd /content/drive/MyDrive/hw\nmedian_rain = {_READ}")},
)
MAGICS["cd_before_an_answer_reads"] = (
    [],
    _IN_DATA | {"work.ipynb": cells("%cd data", f"def to_inches(mm):\n    return mm / ({_READ} + 14.9)")},
)
MAGICS["cd_to_a_folder_just_made"] = (
    [],
    cells(
        "%mkdir out\n%cd out",
        "%%writefile rain.csv\n10.5",
        "mean_rain = float(open('rain.csv').read())",
        "%cd ..",
        "median_rain = 8.25 if 'north' in open('rain.csv').read() else 0",
    ),
)
MAGICS["environment_set_by_a_magic"] = (
    [],
    cells("%env INCH=25.4", "import os\ndef to_inches(mm):\n    return mm / float(os.environ['INCH'])"),
)
MAGICS["reloaded_function_by_autoreload"] = (
    [],
    cells(
        _AUTORELOAD,
        "%%writefile tools.py\ndef convert(mm):\n    return mm / 2.54",
        "from tools import convert\ndef to_inches(mm):\n    return convert(mm)",
        _PAUSE,
        "%%writefile tools.py\ndef convert(mm):\n    return mm / 25.4",
        "to_inches(254)",
    ),
)
for _way in ("del sys.modules['units']", "sys.modules.pop('units')"):
    MAGICS[f"imported_afresh_after_{_way[:3]}"] = (
        [],
        cells(_WRONG_INCH, "import sys, units", _RIGHT_INCH, f"{_way}\nimport units", _BY_UNITS),
    )

# A built-in that is hidden above an answer

_WAYS = "def ways(n):\n    return sum(math.comb(n - twos, twos) for twos in range(n // 2 + 1))"
_HIDING = "import math\nsum = 0\nfor n in range(3):\n    sum += n"
for _name, _magic in {"reset": "%reset -f", "xdel": "%xdel sum", "del_and_reset": "del sum\n%reset -f"}.items():
    MAGICS[f"built_in_uncovered_by_{_name}"] = ([], cells(_HIDING, _magic, "import math", _WAYS))
MAGICS["built_in_still_hidden_after_xdel"] = (["ways"], cells(_HIDING, "%xdel n", _WAYS))
MAGICS["built_in_hidden_below_a_draft"] = (["ways"], cells("def ways(n):\n    return sum([n])", _HIDING, _WAYS))
MAGICS["built_in_hidden_below_a_helper"] = (
    ["ways"],
    cells("def add(terms):\n    return sum(terms)", _HIDING, _WAYS.replace("sum", "add")),
)

# Timing and showing, inside a loop that makes an answer

_ASIDES = {
    "a_kept_timing": (
        "",
        "took = %timeit -o -q -n1 -r1 sum(range(9))\n    print(took.average / took.best)",
    ),
    "a_timed_statement": ("", "%timeit -n1 -r1 mean_rain = 0"),
    "maths": ("from IPython.display import display, Math", "display(Math(f'm = {mean_rain}'))"),
    "a_cleared_screen": ("from IPython import display", "display.clear_output(wait=True)"),
    "all_of_display": ("from IPython.display import *", "display(HTML('<b>'), Markdown('*'), Latex('x'))"),
    "an_updated_display": ("import IPython.display as shown", "shown.display(1, display_id=True).update(2)"),
    "the_shell": ("import IPython", "IPython.get_ipython().run_line_magic('pwd', '')"),
}
for _name, (_import, _aside) in _ASIDES.items():
    for _ending, _totals, _wrong in (("right", "[90, 105]", []), ("wrong", "[105, 90]", ["mean_rain"])):
        _loop = f"for total in {_totals}:\n    mean_rain = total / 10\n    {_aside}"
        MAGICS[f"loop_ends_{_ending}_beside_{_name}"] = (_wrong, cells(f"{_import}\n{_loop}"))
for _name, _timing in {"in_a_loop": "for _ in [0]:\n    %timeit", "and_kept": "took = %timeit -o"}.items():
    _drop = f"{_timing} -n1 -r1 readings.pop()"
    _mean = "mean_rain = sum(readings) / len(readings)"
    MAGICS[f"cleaned_by_timing_{_name}"] = ([], cells("readings = [4, 17, -999]", _drop, _mean))
    MAGICS[f"spoilt_by_timing_{_name}"] = (["mean_rain"], cells("readings = [4, 17]", _drop, _mean))
