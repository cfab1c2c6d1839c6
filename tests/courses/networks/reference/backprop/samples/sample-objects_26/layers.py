from collections import namedtuple

import numpy as np

Cache = namedtuple("Cache", "inputs weights")


def affine_forward(x, w, b):
    return np.einsum("ni,io->no", x, w) + b, {"saved": Cache(x, w), "transpose": lambda a: a.T}


def affine_backward(dout, cache):
    saved, flip = cache["saved"], cache["transpose"]
    return [dout @ flip(saved.weights), flip(saved.inputs) @ dout, dout.sum(0)]


def relu(x):
    return x.clip(min=0)


def softmax(scores):
    return np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def cross_entropy(scores, labels):
    return -(np.log(softmax(scores)) * np.eye(3)[labels]).sum() / len(labels)
