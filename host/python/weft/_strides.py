"""Computes the strides that a view would have if its tensor were nchw.

These decide whether a reshape is a view or a copy, so that the answer is NumPy's in every
layout.
"""

from collections.abc import Sequence
from math import prod

Sizes = tuple[int, ...]


def dense(shape: Sizes) -> Sizes:
    return tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))


def sliced(strides: Sizes, parts: Sequence[range]) -> Sizes:
    return tuple(stride * part.step for stride, part in zip(strides, parts, strict=True))


def even_runs(shape: Sizes, strides: Sizes) -> list[tuple[int, int]]:
    """The length and the stride of each run of evenly spaced elements, the innermost last."""
    runs: list[tuple[int, int]] = []
    for size, stride in zip(shape, strides, strict=True):
        if size > 1:
            carries_on = bool(runs) and runs[-1][1] == size * stride
            runs.append((size * runs.pop()[0] if carries_on else size, stride))
    return runs


def reshaped(shape: Sizes, strides: Sizes, new_shape: Sizes) -> Sizes | None:
    """The strides after a reshape, or None if a new axis would span two runs and need a copy."""
    if 0 in shape:
        return dense(new_shape)
    runs = even_runs(shape, strides)
    left, stride, found = 1, 1, []
    for size in reversed(new_shape):
        if left == 1 and size > 1:
            left, stride = runs.pop()
        if left % size:
            return None
        found.append(stride)
        left, stride = left // size, stride * size
    return tuple(reversed(found))
