import inspect
import io
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import till
from goods import Item
from till import CALLS


@pytest.fixture
def basket():
    made = till.Basket()
    made.add("fig", 2)
    return made


def test_types(basket):
    lines = basket.lines()
    assert inspect.isgenerator(lines)
    (line,) = lines
    assert line == ("fig", 2) and (line.item, line.count) == ("fig", 2) and type(line) is till.Line
    assert type(basket.items) is list


def test_in_place():
    prices = [3, -1, 2]
    assert till.arrange(prices, key=lambda price: -price) is prices
    assert prices == [3, 2, -1]


def test_numbers(monkeypatch):
    assert till.mean([0.1, 0.2]) == pytest.approx(0.15)
    monkeypatch.setattr(till, "RATE", 3)
    np.testing.assert_array_equal(till.taxed([1, 2]), np.array([3, 6], "float32"), strict=True)


def test_table():
    frame = pd.DataFrame({"kind": pd.Categorical(["a", "b", "a"]), "price": pd.array([1, 2, None], "Int64")})
    pd.testing.assert_frame_equal(till.by_kind(frame), frame.groupby("kind", observed=True).sum())


def test_provided_class():
    item = Item("fig", 9)
    assert till.halve(item) == Item("FIG", 4)
    assert item.price == 4


def test_terminal(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("Bo\n"))
    till.greet()
    assert capsys.readouterr().out == "Name: Hello, Bo!\n"


def test_files(tmp_path):
    (tmp_path / "a.txt").write_text("fig")
    till.copy_upper(tmp_path / "a.txt", str(tmp_path / "b.txt"))
    assert (tmp_path / "b.txt").read_text() == "FIG"
    assert till.first_line(Path(__file__).with_name("words.txt")) == "secret first line\n"


def test_random(monkeypatch):
    random.seed(3)
    assert till.lucky() == random.Random(3).randint(1, 10**6)
    monkeypatch.setattr("random.randint", lambda low, high: 4)
    assert till.lucky() == 4


def test_warns():
    with pytest.warns(DeprecationWarning, match="use total"):
        till.old()


def test_patched_method(monkeypatch, basket):
    with monkeypatch.context() as patch:
        patch.setattr(till.Basket, "add", lambda self, item: item * 2)
        assert basket.add("a") == "aa"
    assert basket.add("a") is None


def test_subclass():
    class Generous(till.Basket):
        def add(self, item, count=1):
            super().add(item, count + 1)

    basket = Generous()
    basket.add("fig")
    assert isinstance(basket, till.Basket) and basket.items == ["fig", "fig"]


def test_how_it_is_written(monkeypatch, caplog):
    assert "raise" in inspect.getsource(till.Basket.add) and "def lines" not in inspect.getsource(till.Basket.add)
    before = len(CALLS)
    with monkeypatch.context() as patch, pytest.warns(DeprecationWarning):
        patch.setattr("builtins.sorted", lambda *_, **__: pytest.fail("sorted is not allowed"))
        till.old()
    assert caplog.messages == ["old was called"] and len(CALLS) == before + 1
