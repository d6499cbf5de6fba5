"""The kit's models, as lists of ONNX nodes. Their weights are random, and are made where the kit
runs, so that it stays small. Batch norms are left out, as if folded into the convolutions."""

import math
import random
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Node:
    op: str
    inputs: tuple[str, ...]
    output: str
    attributes: dict[str, Any]


@dataclass(frozen=True)
class Weight:
    shape: tuple[int, ...]
    offset: int  # in floats, from the start of the model's file of weights
    bound: float  # of its uniform distribution

    @property
    def count(self) -> int:
        return math.prod(self.shape)


@dataclass
class Model:
    """The input is "x", and the output is the last node's."""

    input_shape: tuple[int, ...]
    nodes: list[Node] = field(default_factory=list)
    weights: dict[str, Weight] = field(default_factory=dict)

    def add(self, op: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(Node(op, inputs, f"{op}{len(self.nodes)}", attributes))
        return self.nodes[-1].output

    def weight(self, shape: tuple[int, ...], bound: float) -> str:
        name = f"weight{len(self.weights)}"
        self.weights[name] = Weight(shape, sum(each.count for each in self.weights.values()), bound)
        return name

    def weight_and_bias(self, *shape: int) -> tuple[str, str]:
        """He's initialisation, which keeps the activations of one size from layer to layer."""
        bound = math.sqrt(6 / math.prod(shape[1:]))
        return self.weight(shape, bound), self.weight(shape[:1], 0.1)

    def conv(
        self, x: str, inputs: int, outputs: int, size: int, stride: int = 1, group: int = 1
    ) -> str:
        weights = self.weight_and_bias(outputs, inputs // group, size, size)
        return self.add(
            "Conv", x, *weights, strides=[stride] * 2, pads=[size // 2] * 4, group=group
        )

    def relu(self, x: str) -> str:
        return self.add("Relu", x)

    def classify(self, x: str, channels: int) -> None:
        x = self.add("Flatten", self.add("GlobalAveragePool", x))
        self.add("Gemm", x, *self.weight_and_bias(1000, channels), transB=1)

    def weight_bytes(self) -> bytes:
        """Python draws numbers slowly, so each weight repeats a prime number of them."""
        generator, values = random.Random(0), array("f")
        for each in self.weights.values():
            drawn = min(each.count, 10007)
            period = array("f", (generator.uniform(-each.bound, each.bound) for _ in range(drawn)))
            values += (period * math.ceil(each.count / drawn))[: each.count]
        return values.tobytes()


def resnet18() -> Model:
    model, channels = Model((1, 3, 224, 224)), 64
    x = model.relu(model.conv("x", 3, channels, 7, 2))
    x = model.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for width in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = width // channels
        y = model.conv(model.relu(model.conv(x, channels, width, 3, stride)), width, width, 3)
        shortcut = model.conv(x, channels, width, 1, stride) if stride > 1 else x
        x, channels = model.relu(model.add("Add", y, shortcut)), width
    model.classify(x, channels)
    return model


def mobilenet_v2() -> Model:
    """With ReLU in place of ReLU6."""
    model, channels = Model((1, 3, 224, 224)), 32
    x = model.relu(model.conv("x", 3, channels, 3, 2))
    stages = [(16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    for width, blocks, first_stride in stages:
        for block in range(blocks):
            wide = channels if width == 16 else 6 * channels
            y = model.relu(model.conv(x, channels, wide, 1)) if wide > channels else x
            y = model.relu(model.conv(y, wide, wide, 3, 1 if block else first_stride, wide))
            y = model.conv(y, wide, width, 1)
            x, channels = model.add("Add", y, x) if block else y, width
    model.classify(model.relu(model.conv(x, channels, 1280, 1)), 1280)
    return model


def espcn() -> Model:
    """Enlarges a picture three times."""
    model = Model((1, 1, 224, 224))
    x = model.relu(model.conv("x", 1, 64, 5))
    x = model.relu(model.conv(x, 64, 64, 3))
    x = model.relu(model.conv(x, 64, 32, 3))
    model.add("DepthToSpace", model.conv(x, 32, 9, 3), blocksize=3, mode="CRD")
    return model


MODELS: dict[str, Callable[[], Model]] = {
    "espcn": espcn,
    "resnet18": resnet18,
    "mobilenet_v2": mobilenet_v2,
}
