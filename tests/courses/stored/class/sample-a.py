def first(n):
    return n + 1


def second(n):
    return n * 3


third = 424242
