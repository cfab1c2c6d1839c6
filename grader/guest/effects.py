"""What calls to libraries and to common methods are known to do.

These tables need not be complete. A dependency that they miss is made good by the second try, after a whole run.
"""

import ast

import numpy as np

from grader.guest.usage import CallSite
from grader.wire.messages import FILES, NUMPY_RANDOM, PYTHON_RANDOM

# Stands for a change that any code could feel, such as to the recursion limit. Whatever makes one is always run.
PROCESS = "<process>"
# Stands for the figures, which pyplot changes without naming the variables that hold them.
FIGURES = "<figures>"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Methods that leave their object as it was, unless they are given `inplace=`.
READ_ONLY_METHODS = _words("""
    all any argmax argmin argsort astype copy corr count cumsum describe dot drop dropna endswith fillna flatten format
    get groupby head hist idxmax idxmin index info isna isnull items join keys lower max mean median merge min nlargest
    nonzero nunique plot predict query rename replace reshape round sample scatter score sort_values split startswith
    std strip sum tail to_numpy to_string tolist transpose unique upper value_counts values var
""")
# Functions and methods that change an argument.
CHANGE_AN_ARGUMENT = _words("""
    at copyto delattr fill_diagonal heapify heappop heappush heappushpop heapreplace insort insort_left insort_right
    next place put put_along_axis putmask reload setattr setitem shuffle
""")
# Where NumPy's functions take `out`, into which they write their result. A ufunc takes it after its inputs.
_OUT_PLACES = {name: each.nin for name, each in vars(np).items() if isinstance(each, np.ufunc)}
_OUT_PLACES |= dict.fromkeys(
    _words("all amax amin any argmax argmin around choose concatenate dot max median min outer ptp round stack"), 2
)
_OUT_PLACES |= dict.fromkeys(_words("clip compress cumprod cumsum mean prod std sum take var"), 3)
# What these return may be, or hold, the very objects that they were given.
PASS_ON_OBJECTS = _words("""
    asanyarray asarray atleast_1d atleast_2d chain choice choices combinations copy cycle deque dict enumerate filter
    get getattr groupby islice items iter list map max min moveaxis next nlargest nsmallest partial permutations pop
    popitem popleft product ravel reshape reversed sample set setdefault sorted split squeeze swapaxes to_numpy
    transpose tuple type values view zip
    array_split ascontiguousarray asfortranarray asmatrix atleast_3d broadcast_to diagonal expand_dims flip fliplr
    flipud frombuffer hsplit memoryview nditer real rollaxis rot90 vars vsplit
""")
# What these return is changed by being read: it is used up, or gains keys.
MAKE_ITERATORS = _words("""
    DictReader chain combinations count cycle defaultdict enumerate filter islice iter map open permutations product
    reader reversed zip
    accumulate finditer iterdir iterrows itertuples pairwise scandir starmap takewhile zip_longest StringIO
""")

_WRITE_FILES = _words("""
    chdir connect copyfile copytree dump extractall makedirs mkdir move rmdir rmtree save savetxt savez
    savez_compressed to_csv to_excel to_json to_parquet to_pickle tofile touch unlink write write_bytes write_text
    writelines writerow writerows
""")
_READ_FILES = _words("exists fromfile genfromtxt getcwd glob is_file isfile iterdir listdir open walk")
_OWN_GENERATORS = _words("default_rng Generator RandomState Random SeedSequence")
_DRAW_FROM_NUMPY = _words("sklearn torch")
_SAMPLING_METHODS = _words("rvs sample")
_PLOTTING_METHODS = _words("boxplot hist plot scatter")  # methods of frames and axes that otherwise count as read-only
_PROCESS_WIDE = _words("exec putenv run_cell_magic setrecursionlimit set_int_max_str_digits setlocale tzset")
SET_WARNINGS = _words("filterwarnings resetwarnings simplefilter")
# These say whether a warning, or an error of floating point, stops the code that meets it.
SET_ALERTS = SET_WARNINGS | {"seterr", "seterrcall"}
_LENIENT = _words("always default ignore module once print warn")
_SETTERS = ("set", "reset", "register", "getcontext", "field_size_limit")  # how their names start
_NOT_SETTERS = _words("reset_index set_axis set_index setdiff1d setxor1d")
_CHANGE_A_CONTAINER = _words("append clear extend insert pop remove update")
_BUILT_ON_NUMPY = _words("matplotlib pandas pylab scipy seaborn sklearn statsmodels")
# What `pylab` takes from `numpy.random`, as far as courses use it.
_PYLAB_DRAWS = _words("""
    binomial choice exponential normal permutation poisson rand randint randn random_sample seed shuffle uniform
""")


def is_out_place(name: str, place: int | str, is_method: bool) -> bool:
    """Says whether one of NumPy's functions, or an array's method, takes `out` at this place among its arguments."""
    return name in _OUT_PLACES and place == _OUT_PLACES[name] - is_method and place != 0


def library_state(top: str) -> str:
    """Returns the name that stands for a library's own settings and attributes."""
    return f"<library {top}>"


# Using these libraries does not change what they compute for others, apart from the random generators and `set...`.
_STATELESS = frozenset(
    map(
        library_state,
        _words("""
    bisect builtins cmath collections copy dataclasses fractions functools heapq itertools json math matplotlib numpy
    operator pandas re scipy statistics string typing
"""),
    )
)


def is_shared_state(name: str) -> bool:
    """Says whether a name stands for state that has no variable."""
    return name.startswith("<")


def is_library_state(name: str) -> bool:
    return name.startswith("<library ")


def may_hide_state(name: str) -> bool:
    """Says whether code can change this shared state in ways that the analysis does not see."""
    return is_shared_state(name) and name not in _STATELESS


def generator_drawn_from(path: tuple[str, ...], in_library: bool) -> str:
    """Returns the shared random generator that a call seeds or draws from, or "". `path` starts at its library."""
    if in_library and "random" in path and not _OWN_GENERATORS.intersection(path):
        return PYTHON_RANDOM if path[0] == "random" else NUMPY_RANDOM
    if in_library and "pylab" in path and path[-1] in _PYLAB_DRAWS:
        return NUMPY_RANDOM
    draws = path[-1] in _SAMPLING_METHODS or (in_library and path[0] in _DRAW_FROM_NUMPY)
    return NUMPY_RANDOM if draws else ""


def shared_state_used(call: CallSite, path: tuple[str, ...], in_library: bool) -> tuple[set[str], set[str]]:
    """Returns the state without a variable that a call reads, and that which it changes."""
    name = path[-1]
    reads = {generator_drawn_from(path, in_library)} - {""}
    changes = set(reads)
    is_from_os = in_library and path[0] in ("os", "shutil") and name in ("remove", "rename", "replace", "copy")
    if name in _WRITE_FILES or is_from_os or (name == "open" and _opens_to_write(call.node)):
        reads.add(FILES)
        changes.add(FILES)
    elif _reads_files(name):
        reads.add(FILES)
    if (
        (in_library and path[0] in ("matplotlib", "pylab", "seaborn"))
        or not _PLOTTING_METHODS.isdisjoint(path[1:])
        or name in _PLOTTING_METHODS
    ):
        changes.add(FIGURES)
    if name in _PROCESS_WIDE or (name in SET_ALERTS and _may_be_strict(call.node)):
        reads.add(library_state("os"))  # the time zone and the locale come from the environment
        changes.add(PROCESS)
    elif in_library and _changes_a_setting(path):
        changes.update(map(library_state, (path[0], *(_BUILT_ON_NUMPY if path[0] == "numpy" else ()))))
    return reads, changes


def _changes_a_setting(path: tuple[str, ...]) -> bool:
    """Says whether a call into a library changes it, as `pd.set_option` and `os.environ.update` do."""
    if path[-1] in _CHANGE_A_CONTAINER:
        return len(path) > 2 and library_state(path[0]) not in _STATELESS
    return path[-1].startswith(_SETTERS) and path[-1] not in _NOT_SETTERS and path[0] != "builtins"


def _may_be_strict(call: ast.Call) -> bool:
    """Says whether one of `SET_ALERTS` may make an error of what was not one."""
    actions = call.args[:1] or [keyword.value for keyword in call.keywords]
    return not all(isinstance(each, ast.Constant) and each.value in _LENIENT for each in actions)


def avoids_copy(call: ast.Call) -> bool:
    """Says whether a call is allowed to work on its argument itself, as by `copy=False`."""
    return any(
        (each.arg in ("copy", "copy_X") and getattr(each.value, "value", None) is not True)
        or (each.arg or "").startswith("overwrite_")
        for each in call.keywords
    )


def may_use_shared_state(words: set[str], with_generators: bool) -> bool:
    """Says whether code that mentions these names may use files, the whole process or, if asked, a shared generator."""
    draws = with_generators and not words.isdisjoint({"random", *_SAMPLING_METHODS, *_DRAW_FROM_NUMPY})
    return draws or not words.isdisjoint(_WRITE_FILES | _PROCESS_WIDE) or any(map(_reads_files, words))


def _reads_files(name: str) -> bool:
    return name in _READ_FILES or name.startswith(("read", "load"))


def _opens_to_write(call: ast.Call) -> bool:
    given = [*call.args, *(keyword.value for keyword in call.keywords)]
    modes = [each.value for each in given if isinstance(each, ast.Constant) and isinstance(each.value, str)]
    return any(set(mode) <= set("rwxabt+") and not set(mode) <= set("rbt") for mode in modes)
