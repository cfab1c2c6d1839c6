"""Right and wrong answers to the course in `courses/tour`."""

# The questions are worth 1 (digit_sum), 2 (draw), 4 (deposits) and 8 (square), so a score says which were right.
DIGIT_SUM = "def digit_sum(n):\n    return sum(map(int, str(n)))  # Σ\n"
DRAW = "def draw(heights):\n    plt.plot(range(len(heights)), heights)\n"
DEPOSIT = "def deposit(balance, amount):\n    if amount < 0:\n        raise ValueError\n    return balance + amount\n"
SQUARE = "n = int(input('Number: '))\nprint(f'{n}² → {n**2}')\n"
RIGHT = {
    "work.py": f"import matplotlib.pyplot as plt\n{DIGIT_SUM}{DRAW}",
    "account.py": DEPOSIT,
    "square.py": SQUARE,
}
WRONG = {
    "work.py": RIGHT["work.py"].replace("str(n)", "str(n)[1:]").replace(", heights)", ", sorted(heights))"),
    "account.py": DEPOSIT.replace("+", "-"),
    "square.py": SQUARE.replace("n**2", "n*2"),
}
