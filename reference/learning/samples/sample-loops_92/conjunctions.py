import math


def conjunction_count(n):
    return sum(math.comb(n, size) * 2**size for size in range(n + 1))


conjunction_samples_needed = 149


class ConjunctionLearner:
    def __init__(self, n):
        self.kept = [i for i in range(-n, n + 1) if i != 0]

    def meets(self, row, literal):
        return row[abs(literal) - 1] == (1 if literal > 0 else 0)

    def fit(self, examples, labels):
        for i in range(len(examples)):
            if labels[i] == 1:
                self.kept = [literal for literal in self.kept if self.meets(examples[i], literal)]

    def literals(self):
        return self.kept

    def predict(self, examples):
        return [int(all(self.meets(row, literal) for literal in self.kept)) for row in examples]


def conjunction_risk(n, target, hypothesis):
    differ = 0
    for number in range(2**n):
        true = {i if number >> (i - 1) & 1 else -i for i in range(1, n + 1)}
        if (target <= true) != (hypothesis <= true):
            differ += 1
    return differ / 2**n
