import functools


def slope(f, x):
    return (f(x + 1e-7) - f(x)) / 1e-7


def batches(size, step):
    indices = range(size)
    yield from (indices[start : start + step] for start in range(0, size, step))
    yield from batches(size, step)


class counted:
    def __init__(self, function):
        functools.update_wrapper(self, function)
        self.calls = 0

    def __call__(self, *args, **keywords):
        self.calls += 1
        return self.__wrapped__(*args, **keywords)


class evaluating:
    def __init__(self, model):
        self.model = model

    def __enter__(self):
        self.model.set_training(False)

    def __exit__(self, kind, error, trace):
        self.model.set_training(True)


class Momentum:
    velocity = 0

    def __init__(self, rate, decay):
        self.rate, self.decay = rate, decay

    def step(self, weights, gradient):
        self.velocity = self.velocity * self.decay - gradient * self.rate
        return weights + self.velocity


parameter_count = sum((before + 1) * after for before, after in [(4, 8), (8, 3)])
