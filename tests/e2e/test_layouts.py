"""Exercises in a package, helpers without points, and provided code that calls the student's."""

import json
import shutil
import sys

import nbclient
import nbformat
import pytest
from harness import REFERENCE, SMALL, STUB, grade_class, lost, notebook, run, said, small_course, unzipped, write

SUPPORT = {
    "shop/__init__.py": "from .prices import cost\n\nSHOP = 'Corner'\n",
    "shop/items.py": (
        "from dataclasses import dataclass\n\n@dataclass\nclass Item:\n    price: int\n\nclass Free(Exception): pass\n"
    ),
    "shop/till.py": (
        "from .prices import cost, tax\nfrom . import prices\n\n"
        "def ring(item):\n    return cost(item) + tax(item.price) + prices.fee()\n"
    ),
    "shop/rate.txt": "2\n",
}
PRICES = '''"""# Prices"""

from . import items
from .items import Item


def tax(price):
    """Return twice the price."""
    raise NotImplementedError


def fee():
    """Return 1."""
    raise NotImplementedError


def twice(item):
    return 2 * cost(item)


def cost(item):
    """Return the price of an `Item`, plus its tax.

    >>> cost(Item(1))
    3
    >>> twice(Item(1))
    6
    >>> ring(Item(1))
    6
    """
    raise NotImplementedError


def taxes(prices):
    """This is written for you. It earns its points once `tax` is right."""
    return [tax(price) for price in prices]
'''
CART = '''"""# Carts"""

from . import prices
from .prices import cost


def total(items, price_of):
    """Add up `price_of` each item."""
    raise NotImplementedError
'''
COURSE = {
    **{f"exercises/hw/{path}": text for path, text in SUPPORT.items()},
    "reference/course.toml": 'id = "shop"\ntitle = "Shop"\n',
    "exercises/hw/shop/prices.py": PRICES,
    "exercises/hw/shop/cart.py": CART,
    "reference/hw/shop/__init__.py": "",
    "reference/hw/shop/draws.py": (
        "from hypothesis import strategies as st\nfrom .items import Item\nITEMS = st.builds(Item, st.integers(1, 99))"
    ),
    "reference/hw/shop/prices.py": """
from hypothesis import strategies as st
from grader import question
from . import till
from .draws import ITEMS

ORDER = 1
HELPERS = ["tax", "fee"]

def tax(price):
    return price + price  # SECRET

def fee():
    return 1

@question(points=1, inputs={"item": ITEMS}, cases=5)
def cost(item):
    return item.price + tax(item.price)

@question(points=2, inputs={"prices": st.lists(st.integers(1, 9), min_size=1)}, cases=5)
def taxes(prices):
    return [tax(price) for price in prices]
""",
    "reference/hw/shop/cart.py": """
from hypothesis import strategies as st
from grader import question
from shop.till import ring
from .draws import ITEMS

@question(points=4, inputs={"items": st.lists(ITEMS, min_size=1), "price_of": st.just(ring)}, cases=5)
def total(items, price_of):
    return sum(map(price_of, items))
""",
}
BODIES = {
    "def tax": "return RATE * price",
    "def fee": "return ONE[0]",
    "def cost": "assert isinstance(item, Item) and items.Item is Item\n    return item.price + tax(item.price)",
    "def total": "assert prices.fee() == 1 and cost(items[0])\n    return sum(price_of(item) for item in items)",
}
NEEDED = "RATE = int('2')\nONE = []\nONE.append(1)\nwhile True: pass\n"
READS_RATE = "from pathlib import Path\nRATE = int((Path(__file__).parent / 'rate.txt').read_text())\n"


def filled(source, bodies=BODIES):
    for start, body in bodies.items():
        before, found, after = source.partition(f"{start}(")
        source = before + found + after.replace("raise NotImplementedError", body, 1)
    return source


def answered_notebook(handout, bodies=BODIES, needed=NEEDED):
    cells = json.loads((handout / "hw.ipynb").read_text())["cells"]
    cells = [cell | {"source": filled("".join(cell["source"]), bodies)} for cell in cells]
    extra = cells[0] | {"source": f"import shop.till\n{needed}", "id": "extra", "metadata": {}}
    return notebook(cells[0], extra, *cells[1:])


RIGHT = {"shop/prices.py": filled(PRICES) + NEEDED + READS_RATE, "shop/cart.py": filled(CART)}
BARE = {path.removeprefix("shop/"): text for path, text in RIGHT.items()}


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layouts")
    run("release", "--out", folder / "out", "--course", write(folder / "course", COURSE))
    return folder / "out/hw"


@pytest.fixture(scope="module")
def results(handout):
    stubs = {"shop/prices.py": PRICES, "shop/cart.py": CART}
    students = {
        "parent": SUPPORT | RIGHT | {"README.md": "Mine."},
        "nested": {f"work/hw/{path}": text for path, text in (SUPPORT | RIGHT).items()} | {"notes.txt": "Mine."},
        "package": SUPPORT | RIGHT,
        "bare": BARE,
        "absolute": {
            path: text.replace("from . ", "from shop ").replace(" .", " shop.") for path, text in BARE.items()
        },
        "from-init": BARE | {"cart.py": BARE["cart.py"].replace("from .prices import", "from . import SHOP,")},
        "notebook": {"hw.ipynb": answered_notebook(handout)},
        "notebook-and-stubs": SUPPORT | stubs | {"hw.ipynb": answered_notebook(handout)},
        "edited": SUPPORT | RIGHT | {"shop/items.py": "class Item: pass"},
        "wrong-fee": {"hw.ipynb": answered_notebook(handout, BODIES | {"def fee": "return True + 1"})},
        "wrong-tax": RIGHT | {"shop/prices.py": RIGHT["shop/prices.py"].replace("RATE * price", "price")},
        "untouched": SUPPORT | stubs,
    }
    files = {f"{student}/{path}": text for student, work in students.items() for path, text in work.items()}
    return grade_class(handout.parent, handout.parents[1] / "course", files)


@pytest.mark.parametrize(
    "student", ["parent", "nested", "package", "bare", "absolute", "from-init", "notebook", "notebook-and-stubs"]
)
def test_a_package_is_graded_however_it_is_handed_in(results, student):
    assert (results[student]["score"], said(results[student]).strip()) == (7, "")


def test_the_courses_support_modules_replace_a_students_copies(results):
    assert results["edited"]["score"] == 7 and "items.py belongs to the course" in said(results["edited"])


def test_provided_code_calls_the_students_helpers(results):
    assert lost(results["wrong-fee"]) == {"total"} and lost(results["wrong-tax"]) == {"cost", "taxes", "total"}
    assert {check["status"] for each in results["untouched"]["questions"] for check in each["checks"]} == {"missing"}


def test_no_secret_reaches_the_handout(handout):
    files = unzipped(handout.with_suffix(".zip"))
    assert {name[3:] for name in files if "shop/" in name} == {*SUPPORT, *RIGHT}
    assert not any(b"SECRET" in data or b"price + price" in data for data in files.values())


def test_check_and_submit_work_in_a_package(handout, tmp_path):
    folder = write(shutil.copytree(handout, tmp_path / "hw"), RIGHT)
    assert "2 passing" in run("check", "prices", cwd=folder / "shop").stdout
    assert "passing      total" in run("check", "shop/cart.py", cwd=folder).stdout
    assert "3 passing" in run("submit", cwd=folder).stdout
    assert set(unzipped(folder / "submission.zip")) == set(RIGHT)


def test_in_a_live_notebook_provided_code_calls_the_cells(handout, tmp_path):
    book = nbformat.reads(answered_notebook(handout, needed="RATE, ONE = 2, [1]"), 4)
    book.cells.append(nbformat.v4.new_code_cell("def fee(): return 10\nprint(shop.till.ring(Item(1)))"))
    nbclient.NotebookClient(book, resources={"metadata": {"path": tmp_path}}).execute()
    printed = [output["text"] for cell in book.cells for output in cell.get("outputs", ())]
    assert "3 passing" in printed[-2] and printed[-1] == "15\n"


def test_pytest_finds_the_checks_in_a_package(handout):
    command = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
    assert "3 passed" in run("reference/", command=command, cwd=handout.parents[1] / "course").stdout


def test_a_plain_support_module_finds_the_exercise_under_any_name(tmp_path):
    changed = {
        "exercises/hw/driver.py": "from work import *\n\ndef both(n):\n    return first(n) + second(n)\n",
        STUB: SMALL[STUB].replace(">>> second(2)\n    6", ">>> both(2)\n    9"),
    }
    course = small_course(tmp_path / "course", changed)
    run("verify", "--course", course)
    work = "import driver\ndef first(n): return n + 1\ndef second(n): return n * 3\nthird = driver.both(106060) + 1"
    assert grade_class(tmp_path, course, {"mine.py": work})["mine"]["score"] == 7


@pytest.mark.parametrize(
    ("helpers", "words"),
    [("[]", 'write HELPERS = ["extra"]'), ("['extra', 'first']", "`first` is a question"), ("'extra'", "as a list")],
)
def test_verify_still_notices_a_forgotten_question(tmp_path, helpers, words):
    changed = {
        STUB: SMALL[STUB] + "def extra(n):\n    raise NotImplementedError\n",
        REFERENCE: SMALL[REFERENCE] + f"def extra(n):\n    return n\nHELPERS = {helpers}\n",
    }
    assert words in run("verify", "--course", small_course(tmp_path, changed), status=1).stdout
