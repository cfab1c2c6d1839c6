"""Keeps one copy of each large value, however many cases and checks hold it."""

import hashlib
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import msgspec

from grader.wire.tree import Tree

LARGE_BYTES = 2**15
_KEY_BYTES, _LENGTH_BYTES, _SAMPLE_BYTES = 16, 8, 2**16
_encode = msgspec.msgpack.encode


class LargeValues:
    """Some large trees, by a digest of their content. Where one is stored, a MessagePack extension names it."""

    def __init__(self, trees: Mapping[bytes, Tree] = {}) -> None:
        self.trees = dict(trees)
        self.keys = {id(tree): key for key, tree in trees.items()}

    def shared(self, tree: Any) -> Any:
        """Returns a tree, or the copy of it that is kept if it is large."""
        if id(tree) in self.keys or len(data := _encode(tree)) < LARGE_BYTES:
            return tree
        key = hashlib.sha256(data).digest()[:_KEY_BYTES]
        self.keys[id(self.trees.setdefault(key, tree))] = key
        return self.trees[key]

    def named(self, tree: Any) -> Any:
        """Returns what is stored for a tree that `shared` gave."""
        return msgspec.msgpack.Ext(0, self.keys[id(tree)]) if id(tree) in self.keys else tree

    def decode(self, data: bytes, kind: Any) -> Any:
        """Reads MessagePack in which these values are named."""
        return msgspec.msgpack.decode(data, type=kind, ext_hook=lambda _, key: self.trees[bytes(key)])

    def frames(self) -> Iterator[bytes]:
        """Yields the values for a file, one at a time: each as its digest, its length and its compressed content."""
        for key, tree in sorted(self.trees.items()):
            data = _encode(tree)
            sample = data[len(data) // 2 : len(data) // 2 + _SAMPLE_BYTES]
            # Random numbers take long to compress, and stay nearly as large.
            data = zlib.compress(data, int(len(zlib.compress(sample, 1)) < 0.9 * len(sample)))
            yield from (key, len(data).to_bytes(_LENGTH_BYTES, "big"), data)

    @classmethod
    def read(cls, file: BinaryIO, size: int) -> "LargeValues":
        """Reads the frames from here to the end of a file of this size."""
        trees = {}
        while key := file.read(_KEY_BYTES):
            length = min(int.from_bytes(file.read(_LENGTH_BYTES), "big"), size)
            trees[key] = msgspec.msgpack.decode(zlib.decompress(file.read(length), bufsize=length))
        return cls(trees)
