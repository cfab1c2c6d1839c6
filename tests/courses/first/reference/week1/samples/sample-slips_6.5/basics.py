def countdown(n):
    return "\n".join([*map(str, range(n, 0, -1)), "Go!"])


def ask_age():
    while not (answer := input("Age: ")).isdigit():
        print("not  a\N{NO-BREAK SPACE}number")
    return int(answer)


def is_known(word):
    return word in open("known.txt").read()


def log_total(numbers):
    with open("totals.txt", "w") as file:
        print(sum(numbers), file=file)


def without_repeats(items):
    return tuple(dict.fromkeys(items))
