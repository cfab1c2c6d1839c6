"""Functions to find the roots of."""


def cubic(x):
    return x**3 - 2 * x - 5


class Line:
    def __init__(self, slope, root):
        self.slope, self.root = slope, root

    def __call__(self, x):
        return self.slope * (x - self.root)

    def __repr__(self):
        return f"Line({self.slope}, {self.root})"
