import io
import unittest
from unittest import mock

import till
from gradescope_utils.autograder_utils.decorators import number, partial_credit, visibility, weight
from till import Basket, OutOfStock


class BasketTest(unittest.TestCase):
    def setUp(self):
        self.basket = Basket()

    @weight(2)
    @number("1.1")
    def test_adds(self):
        """Items are added."""
        self.basket.add("fig", 2)
        self.assertEqual(len(self.basket), 2)
        self.assertIsInstance(self.basket, Basket)

    @weight(3)
    @visibility("hidden")
    def test_refuses(self):
        with self.assertRaisesRegex(OutOfStock, "no fig left") as caught:
            self.basket.add("fig", 10)
        self.assertIsInstance(caught.exception, LookupError)
        self.assertEqual(caught.exception.item, "fig")

    def test_equal(self):
        other = Basket()
        other.items.append("fig")
        self.basket.add("fig")
        self.assertEqual(self.basket, other)

    def test_each(self):
        for count in (1, 2, 3):
            with self.subTest(count=count):
                self.assertEqual(till.total([7] * count), 7 * count, "the secret wording")

    @partial_credit(4)
    def test_shares(self, set_score=None):
        set_score(sum(till.total([n, 1]) == n + 1 for n in range(4)))

    @mock.patch("sys.stdout", new_callable=io.StringIO)
    @mock.patch("builtins.input", side_effect=["Ann"])
    def test_greets(self, asked, printed):
        till.greet()
        asked.assert_called_once_with("Name: ")
        self.assertEqual(printed.getvalue(), "Hello, Ann!\n")

    def test_mocked_file(self):
        with mock.patch("builtins.open", mock.mock_open(read_data="a\nb\n")):
            self.assertEqual(till.first_line("nowhere.txt"), "a\n")

    def test_uses_total(self):
        with mock.patch("till.total", return_value=10) as total:
            self.assertEqual(till.mean([1, 1]), 5)
        total.assert_called_once_with([1, 1])
        self.assertEqual(till.mean([1, 1]), 1)

    def test_empty(self):
        self.assertRaises(RuntimeError, till.mean, [])

    @unittest.skip("not this year")
    def test_skipped(self):
        self.fail()
