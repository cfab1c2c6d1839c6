"""Sends SciPy's sparse matrices as their stored entries, so that a large one stays small."""

import sys
from typing import Any

import numpy as np


def is_sparse(value: Any) -> bool:
    """Says whether a value is a sparse matrix that can be sent, without importing SciPy."""
    sparse: Any = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(value) and value.ndim == 2 and _fits(value.shape[0], value.nnz))


def sparse_items(matrix: Any) -> tuple[Any, ...]:
    """Returns the items of a sparse matrix's tree."""
    entries = matrix.tocoo()
    is_matrix = isinstance(matrix, sys.modules["scipy.sparse"].spmatrix)  # whose `*` is the matrix product
    return is_matrix, *matrix.shape, entries.row, entries.col, entries.data


def sparse_from(items: list[Any]) -> Any:
    """Builds a sparse matrix from the decoded items of its tree, which student code may have forged."""
    is_matrix, rows, columns, row, column, data = items
    if any(type(each) is not np.ndarray for each in (row, column, data)) or data.dtype.kind not in "biufc":
        raise ValueError("not a sparse matrix")
    if not _fits(rows, data.size):
        raise ValueError("too many rows")
    from scipy import sparse  # type: ignore[import-untyped]

    return (sparse.csr_matrix if is_matrix else sparse.csr_array)((data, (row, column)), shape=(rows, columns))


def _fits(rows: int, entries: int) -> bool:
    """Says whether a matrix is worth its rows, each of which takes memory even if it is empty."""
    return rows <= 64 * entries + 4096
