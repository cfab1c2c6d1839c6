def countdown(n):
    while n > 0:
        print(n)
        n -= 1
    print("Go!")


def ask_age():
    while True:
        try:
            return int(input("How old? "))
        except ValueError:
            print("Not a number")


def is_known(word):
    for line in open("known.txt"):
        if line.strip() == word:
            return True
    return False


def log_total(numbers):
    file = open("totals.txt", "a")
    file.write(str(sum(numbers)) + "\n")
    file.close()


def without_repeats(items):
    seen = []
    for item in items:
        if item not in seen:
            seen.append(item)
    return seen


countdown(3)
log_total([1, 2])
print(ask_age())
