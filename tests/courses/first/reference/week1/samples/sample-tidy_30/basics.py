from pathlib import Path

KNOWN = set((Path(__file__).parent / "known.txt").read_text().split())


def countdown(n):
    text = "\n".join([*map(str, range(n, 0, -1)), "Go!"])
    print(text)
    return text


def ask_age(ask=input):
    if (answer := ask("Age: ")).isdigit():
        return int(answer)
    print("Not a number")
    return ask_age()


is_known = KNOWN.__contains__


def log_total(numbers):
    path = Path("totals.txt")
    path.write_text((path.read_text() if path.exists() else "") + f"{sum(numbers)}\n")


def without_repeats(items):
    return sorted(set(items), key=items.index)
