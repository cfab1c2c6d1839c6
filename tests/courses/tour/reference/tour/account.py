from grader import suite


def deposit(balance, amount):
    if amount < 0:
        raise ValueError("negative amount")
    return balance + amount


deposits = suite("tests/test_account.py", points=4)
