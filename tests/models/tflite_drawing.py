"""Random tensors of one type, and what a case is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from tflite_writer import Node, Shape, Tensor

PICTURE = (2, 7, 6, 5)


@dataclass
class Case:
    name: str
    nodes: list[Node]
    steps: int = 1  # that a quantized result may be off
    twin: list[Node] | None = None  # the same for LiteRT, where its kernels differ or are missing
    resolver: str = "BUILTIN_REF"  # LiteRT's kernels
    saturates: bool = False  # its quantized result must reach both ends of its type


def constant(values: Any, kind: str = "int32") -> Tensor:
    return Tensor(kind, np.array(values, kind), is_constant=True)


class Drawing:
    def __init__(self, kind: str) -> None:
        self.kind, self.random = kind, np.random.default_rng(0)
        self.is_quantized = kind.endswith(("int8", "int16"))

    def result(self, scale: float = 0.031, zero: int = -7) -> Tensor:
        """`zero` counts from the middle of the type."""
        if not self.is_quantized:
            return Tensor(self.kind)
        if self.kind == "int16":  # it is symmetric, and spans about what a byte would
            return Tensor(self.kind, scales=[scale / 256], zeros=[0])
        return Tensor(self.kind, scales=[scale], zeros=[zero + 128 * (self.kind == "uint8")])

    def input(self, shape: Shape = PICTURE, scale: float = 0.031, zero: int = -7) -> Tensor:
        tensor = self.result(scale, zero)
        if self.is_quantized:
            tensor.data = self.random.integers(
                0, 256 ** np.dtype(self.kind).itemsize, shape
            ).astype(self.kind)
        else:
            tensor.data = self.random.uniform(-4, 4, shape) * (10 if self.kind == "int32" else 1)
            tensor.data = np.asarray(tensor.data).astype(self.kind)
        return tensor

    def positive(self, shape: Shape = PICTURE) -> Tensor:
        tensor = self.input(shape, zero=-128)
        least = tensor.zeros[0] + 16 if self.is_quantized else 1
        tensor.data = np.maximum(tensor.data, least).astype(self.kind)
        return tensor

    def constant(self, shape: Shape, scale: float = 0.031, zero: int = -7) -> Tensor:
        tensor = self.input(shape, scale, zero)
        tensor.is_constant = True
        return tensor

    def weights(self, shape: Shape, axis: int | None) -> Tensor:
        """Signed ones are symmetric, with their scales along the axis if there is one."""
        if self.kind == "int16":
            return Drawing("int8").weights(shape, axis)
        tensor = self.constant(shape, 0.0043, 11)
        if self.kind == "int8":
            count = 1 if axis is None else shape[axis]
            tensor.data = np.maximum(tensor.data, -127)
            tensor.scales = self.random.uniform(0.003, 0.006, count).astype("f4").tolist()
            tensor.zeros, tensor.axis = [0] * count, axis or 0
        return tensor

    def bias(self, x: Tensor, weights: Tensor, count: int) -> Tensor:
        if not self.is_quantized:
            return self.constant((count,))
        steps = self.random.integers(-9000, 9000, count)
        tensor = constant(steps * 256, "int64") if self.kind == "int16" else constant(steps)
        tensor.scales = [x.scales[0] * scale for scale in weights.scales]
        tensor.zeros = [0] * len(tensor.scales)
        return tensor


Family = Callable[[Drawing], Iterator[Case]]
FAMILIES: list[tuple[Family, tuple[str, ...]]] = []
FLOAT, SIGNED, BYTES = ("float32",), ("float32", "int8"), ("float32", "int8", "uint8")


def family(*kinds: str) -> Callable[[Family], Family]:
    def register(cases: Family) -> Family:
        FAMILIES.append((cases, kinds))
        return cases

    return register
