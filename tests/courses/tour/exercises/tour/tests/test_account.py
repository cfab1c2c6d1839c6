from account import deposit


def test_adds():
    assert deposit(10, 5) == 15
