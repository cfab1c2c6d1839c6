"""Sample submissions in which a statement changes something that it does not name.

Each comes with the answers that are wrong under a plain run.
"""

from notebooks.course import cells

UNSEEN = {}

# Code that is run by its name in a string, or found by a search

_MEAN = "mean_rain = sum(readings) / len(readings)"
_CASE = "import unittest\nclass Checks(unittest.TestCase):\n    def test_it(self):\n        "
_CALLERS = {
    "unittest_main": (_CASE + "{}", "unittest.main(argv=[''], exit=False)"),
    "unittest_main_by_name": (
        _CASE + "{}",
        "from unittest import main\nmain(argv=['x', '-v'], exit=False)",
    ),
    "a_unittest_runner": (
        _CASE + "{}",
        "unittest.TextTestRunner().run(unittest.TestLoader().loadTestsFromTestCase(Checks))",
    ),
    "doctest": ("def helper():\n    '''\n    >>> {}\n    '''", "import doctest\ndoctest.testmod()"),
    "cprofile": ("def job():\n    {}", "import cProfile\ncProfile.run('job()')"),
    "cprofile_by_name": ("def job():\n    {}", "from cProfile import run\nrun('job()', sort='cumtime')"),
    "cprofile_runctx": ("def job():\n    {}", "import cProfile\ncProfile.runctx('job()', globals(), locals())"),
    "timeit": ("def job():\n    {}", "import timeit\ntimeit.timeit('job()', globals=globals(), number=1)"),
    "timeit_from_main": (
        "def job():\n    {}",
        "import timeit\ntimeit.timeit('job()', 'from __main__ import job', number=1)",
    ),
    "eval": ("def job():\n    {}", "eval('job()')"),
    "a_loop_over_globals": (
        "def test_it():\n    {}",
        "for name, test in list(globals().items()):\n    if name.startswith('test_'):\n        test()",
    ),
    "a_loop_over_dir": (
        "def test_it():\n    {}",
        "for name in [each for each in dir() if each.startswith('test_')]:\n    eval(name)()",
    ),
    "a_helper_over_globals": (
        "def run_all():\n    for name in list(globals()):\n        if name.startswith('test_'):\n"
        "            globals()[name]()\ndef test_it():\n    {}",
        "run_all()",
    ),
    "a_built_name": ("def step_1():\n    {}", "for n in [1]:\n    globals()[f'step_{n}']()"),
}
for _way, (_definition, _call) in _CALLERS.items():
    _drop = _definition.format("readings.pop()")
    UNSEEN[f"cleaned_by_{_way}"] = ([], cells("readings = [4, 17, -999]", _drop, _call, _MEAN))
    UNSEEN[f"spoilt_by_{_way}"] = (["mean_rain"], cells("readings = [4, 17]", _drop, _call, _MEAN))

_INCH = "size = 25.4\ndef to_inches(mm):\n    return mm / size"
UNSEEN["answer_assigned_in_a_profile"] = ([], "import cProfile\ncProfile.run('mean_rain = 105 / 10')")
UNSEEN["constant_assigned_in_a_profile"] = (["to_inches"], cells(_INCH, "import cProfile\ncProfile.run('size = 3')"))
UNSEEN["constant_assigned_by_a_test"] = (
    ["to_inches"],
    cells(_INCH, _CASE + "global size\n        size = 3", "unittest.main(argv=[''], exit=False)"),
)
UNSEEN["lists_emptied_through_globals"] = (
    ["mean_rain"],
    cells(
        "readings = [4, 17]",
        "for key, x in list(globals().items()):\n    if key[0] == 'r' and type(x) is list:\n        x.pop()",
        _MEAN,
    ),
)
UNSEEN["answer_gathered_from_globals"] = (
    [],
    cells(
        "day_1 = 4\nday_2 = 17", "mean_rain = sum(v for k, v in list(globals().items()) if k.startswith('day_')) / 2"
    ),
)
UNSEEN["too_much_gathered_from_globals"] = (
    ["mean_rain"],
    cells(
        "day_1 = 4\nday_2 = 17\nprint(day_1)\nday_3 = 9",
        "mean_rain = (day_1 + day_2) / len([k for k in list(globals()) if k.startswith('day_')])",
    ),
)
UNSEEN["tests_run_midway_in_a_script"] = (
    [],
    {"work.py": f"readings = [4, 17, -999]\n{_CASE}readings.pop()\nunittest.main(exit=False)\n{_MEAN}"},
)

# Settings of the whole process

_CATCHES = """import numpy as np
def to_inches(mm):
    try:
        np.float64(1) / 0
    except (FloatingPointError, RuntimeWarning):
        return mm / 25.4"""
_OVERFLOWS = "import numpy as np\ndef to_inches(mm):\n    return mm / 25.4 + 1 / np.exp(1000)"
_STRICT = {
    "seterr": "import numpy as np\nnp.seterr(all='raise')",
    "seterr_kept": "import numpy\nold = numpy.seterr(over='raise', divide='raise')",
    "seterr_by_name": "from numpy import seterr\nseterr(all='raise')",
    "seterr_in_a_helper": "def strict():\n    import numpy\n    numpy.seterr(all='raise')\nstrict()",
    "simplefilter": "import warnings\nwarnings.simplefilter('error')",
    "filterwarnings": "import warnings\nwarnings.filterwarnings('error', category=RuntimeWarning)",
    "filterwarnings_by_name": "from warnings import filterwarnings\nfilterwarnings('error')",
}
for _way, _setting in _STRICT.items():
    UNSEEN[f"caught_after_{_way}"] = ([], cells(_setting, _CATCHES))
    UNSEEN[f"raised_after_{_way}"] = (["to_inches"], cells(_OVERFLOWS, _setting))
UNSEEN["strict_and_then_lenient"] = ([], cells(_STRICT["simplefilter"], _OVERFLOWS, "warnings.resetwarnings()"))
UNSEEN["strict_only_within_a_block"] = (
    [],
    cells(_OVERFLOWS, "import warnings\nwith warnings.catch_warnings():\n    warnings.simplefilter('error')"),
)
UNSEEN["strict_above_what_the_compiler_warns_of"] = (
    [],
    {"work.py": _STRICT["simplefilter"] + "\ndef to_inches(mm):\n    return 0 if mm is 0 else mm / 25.4"},
)
UNSEEN["seterr_reaches_a_frames_values"] = (
    ["to_inches"],
    cells(
        "import pandas as pd\ndef to_inches(mm):\n    return mm / 25.4 + 1 / (pd.Series([1.0]).to_numpy() / 0)[0]",
        _STRICT["seterr"],
    ),
)
UNSEEN["strict_in_an_imported_file"] = (
    ["to_inches"],
    {"setup_course.py": _STRICT["simplefilter"], "work.py": f"import setup_course\n{_OVERFLOWS}"},
)
UNSEEN["print_options"] = (
    ["mean_rain"],
    cells(
        "import numpy as np\nnp.set_printoptions(precision=1)",
        "import pandas as pd\nmean_rain = float(str(pd.Series([10.25]).to_numpy())[1:-1]) + 0.25",
    ),
)
for _way, _setting in {
    "set_option": "pd.set_option('display.precision', 1)",
    "an_attribute": "pd.options.display.precision = 1",
    "a_reset": "pd.set_option('display.precision', 1)\npd.reset_option('display.precision')",
}.items():
    UNSEEN[f"frames_shown_after_{_way}"] = (
        [] if "reset" in _way else ["median_rain"],
        cells("import pandas as pd", _setting, "median_rain = float(pd.Series([8.25]).to_string(index=False))"),
    )
_DECIMAL = "from decimal import Decimal\ndef to_inches(mm):\n    return float(Decimal(mm) / Decimal('25.4'))"
for _way, _setting in {
    "setcontext": "import decimal\ndecimal.setcontext(decimal.Context(prec=1))",
    "a_trap": "import decimal\ndecimal.getcontext().traps[decimal.Subnormal] = True\ndecimal.getcontext().Emax = 0",
    "a_helper": "def coarse():\n    from decimal import getcontext\n    getcontext().prec = 1\ncoarse()",
}.items():
    UNSEEN[f"decimals_after_{_way}"] = (["to_inches"], cells(_DECIMAL, _setting))
UNSEEN["recursion_limit_lowered"] = (
    ["last_digits"],
    cells(
        "from sys import setrecursionlimit as limit\nlimit(200)",
        "def down(n):\n    return down(n - 1) if n else 801501\nlast_digits = down(500)",
    ),
)
UNSEEN["environment_updated"] = (
    ["to_inches"],
    cells(
        "import os\ndef to_inches(mm):\n    return mm / float(os.getenv('INCH', 25.4))",
        "os.environ.update(INCH='2.54')",
    ),
)
UNSEEN["time_zone"] = (
    ["mean_rain"],
    cells(
        "import os, time\nos.environ['TZ'] = 'UTC-3'\ntime.tzset()",
        "from datetime import datetime\nmean_rain = 10.5 + datetime.fromtimestamp(0).hour",
    ),
)
UNSEEN["first_weekday"] = (
    ["mean_rain"],
    cells("import calendar\ncalendar.setfirstweekday(6)", "mean_rain = 10.5 + calendar.firstweekday()"),
)

# A second name that `copy=False` makes

_ARRAY = "import numpy as np, pandas as pd\nrain = np.array([4.0, 17.0])"
for _way, _alias in {
    "array": "np.array(rain, copy=False)",
    "array_if_needed": "np.array(rain, copy=None)",
    "astype": "rain.astype(float, copy=False)",
    "a_series": "pd.Series(rain, copy=False)",
    "nan_to_num": "np.nan_to_num(rain, copy=False)",
    "a_masked_array": "np.ma.masked_invalid(rain, copy=False)",
    "ascontiguousarray": "np.ascontiguousarray(rain)",
    "flip": "np.flip(rain)",
    "a_memoryview": "memoryview(rain)",
}.items():
    UNSEEN[f"changed_through_{_way}"] = (
        ["mean_rain"],
        cells(_ARRAY, f"other = {_alias}", "other[0] = 0.0", "mean_rain = rain.mean()"),
    )
UNSEEN["cleaned_through_no_copy"] = (
    [],
    cells(_ARRAY, "rain[0] = 9\nother = rain.astype(float, copy=False)", "other[0] = 4", "mean_rain = rain.mean()"),
)

# Statements that fail

_FAILING = {
    "a_missing_key": "{}['readings']",
    "a_missing_file": "open('old.csv').read()",
    "a_missing_name": "older_readings",
    "a_refused_import": "__import__('polars_extras').read_csv('rain.csv')",
}
for _way, _failing in _FAILING.items():
    UNSEEN[f"older_value_outlives_{_way}"] = ([], cells("readings = [4, 17]", f"readings = {_failing}", _MEAN))
    UNSEEN[f"older_answer_outlives_{_way}"] = ([], cells("mean_rain = 10.5", f"mean_rain = {_failing}"))
    UNSEEN[f"older_constant_outlives_{_way}"] = ([], cells(_INCH, f"size = {_failing}"))
    UNSEEN[f"older_change_outlives_{_way}"] = (
        ["mean_rain"],
        cells("readings = [4, 17]", "readings = [4, 18]", f"readings = {_failing}", _MEAN),
    )
UNSEEN["leftover_import"] = ([], cells(_INCH, "import torch_extras\nprint(torch_extras.ones(3))", "mean_rain = 10.5"))
UNSEEN["leftover_import_under_a_used_name"] = (
    [],
    cells("import numpy as np", "import cupy_extras as np", "mean_rain = np.mean([4, 17])"),
)
UNSEEN["leftover_import_and_what_it_made"] = (
    [],
    cells("readings = [4, 17]", "import torch_extras\nreadings = torch_extras.tensor(readings)", _MEAN),
)
UNSEEN["leftover_import_above_other_data"] = (
    [],
    cells("readings = [4, 17]", "import torch_extras\nreadings = [1, 2, 3]\ntorch_extras.tensor(readings)", _MEAN),
)
UNSEEN["leftover_import_above_another_version"] = (
    [],
    cells(_INCH, "import torch_extras\ndef to_inches(mm):\n    return torch_extras.tensor(mm) / 25.4"),
)

# A generator that is kept, and changes its argument as it is read

_DROPPING = """
def dropping(items):
    items.pop()
    yield len(items)
def started(items):
    steps = dropping(items)
    return steps
class Cleaner:
    def steps(self, items):
        items.pop()
        yield
"""
_GENERATORS = {
    "next": ("steps = dropping(readings)", "print(next(steps))"),
    "a_loop": ("steps = dropping(readings)", "for left in steps:\n    print(left)"),
    "list": ("steps = dropping(items=readings)", "print(list(steps))"),
    "send": ("steps = dropping(readings)", "steps.send(None)"),
    "way_of_a_helper": ("steps = started(readings)", "print(*steps)"),
    "way_of_a_method": ("steps = Cleaner().steps(readings)", "print(*steps)"),
    "way_of_a_list": ("runs = [dropping(readings)]", "print(sum(runs[0]))"),
    "way_of_a_dictionary": ("runs = {}\nruns['a'] = dropping(readings)", "print(sum(runs['a']))"),
    "another_name": ("steps = dropping(readings)\nsame = steps", "print(max(same))"),
}
for _way, _steps in _GENERATORS.items():
    UNSEEN[f"cleaned_by_a_generator_by_{_way}"] = ([], cells(_DROPPING, "readings = [4, 17, -999]", *_steps, _MEAN))
    UNSEEN[f"spoilt_by_a_generator_by_{_way}"] = (["mean_rain"], cells(_DROPPING, "readings = [4, 17]", *_steps, _MEAN))
