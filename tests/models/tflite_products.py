"""Cases of convolutions and matrix products, and of the ways to store their weights."""

import itertools
import struct
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from tflite_drawing import BYTES, FLOAT, SIGNED, Case, Drawing, constant, family
from tflite_writer import Node, Shape, Tensor, options

SAME, VALID = 0, 1
WINDOWS: dict[str, dict[str, int]] = {
    "same": {},
    "valid": {"padding": VALID},
    "uneven": {"strideH": 2, "strideW": 2},
    "strides": {"strideH": 3, "strideW": 2, "padding": VALID},
    "dilated": {"dilationHFactor": 2, "dilationWFactor": 3},
    "relu": {"fusedActivationFunction": 1},
    "relu_n1_to_1": {"fusedActivationFunction": 2},
    "relu6": {"fusedActivationFunction": 3},
}


def window(table: str, **fields: int) -> Any:
    return options(table, **{"strideH": 1, "strideW": 1, **fields})


def product(draw: Drawing, op: str, x: Shape, w: Shape, axis: int | None, table: Any) -> Node:
    source, weights = draw.input(x), draw.weights(w, axis)
    bias = draw.bias(source, weights, w[3 if op == "DEPTHWISE_CONV_2D" else 0])
    return Node(op, [source, weights, bias], [draw.result(0.019, 9)], table)


@family(*BYTES)
def convolutions(draw: Drawing) -> Iterator[Case]:
    x = (2, 10, 9, 6)
    for name, fields in WINDOWS.items():
        node = product(draw, "CONV_2D", x, (7, 3, 2, 6), 0, window("Conv2D", **fields))
        yield Case(f"CONV_2D {name}", [node], 0, saturates="relu" not in name)
        for times in 1, 3:
            table = window("DepthwiseConv2D", depthMultiplier=times, **fields)
            node = product(draw, "DEPTHWISE_CONV_2D", x, (1, 4, 3, 6 * times), 3, table)
            yield Case(f"DEPTHWISE_CONV_2D {name} x{times}", [node], 0)
    node = product(draw, "CONV_2D", x, (7, 1, 1, 6), None, window("Conv2D"))
    yield Case("CONV_2D one scale", [node], 0)
    node = product(draw, "CONV_2D", x, (9, 3, 3, 2), 0, window("Conv2D"))
    yield Case("CONV_2D groups", [node], 0)


@family(*BYTES)
def transposed_convolutions(draw: Drawing) -> Iterator[Case]:
    for taps, stride, padding, short in itertools.product((1, 3, 4), (1, 2), (SAME, VALID), (0, 1)):
        if short >= stride:
            continue
        table = window("TransposeConv", strideH=stride, strideW=stride, padding=padding)
        table.fusedActivationFunction = int(taps == 4)
        node = product(draw, "TRANSPOSE_CONV", (2, 5, 4, 6), (7, taps, taps, 6), 0, table)
        sides = [
            size * stride - short if padding == SAME else (size - 1) * stride + taps + short
            for size in (5, 4)
        ]
        x, weights, bias = node.inputs
        node.inputs = [constant([2, *sides, 7]), weights, x, *([bias] if taps > 1 else [])]
        yield Case(f"TRANSPOSE_CONV {taps} by {stride} to {sides}", [node], 0)


def volume_window(strides: Shape, dilations: Shape, padding: int, activation: int) -> Any:
    fields = {f"stride{axis}": stride for axis, stride in zip("DHW", strides, strict=True)}
    fields |= {f"dilation{axis}Factor": step for axis, step in zip("DHW", dilations, strict=True)}
    return options("Conv3D", padding=padding, fusedActivationFunction=activation, **fields)


@family(*FLOAT)
def volumes(draw: Drawing) -> Iterator[Case]:
    taps, sizes = (3, 2, 4), (6, 7, 8)
    steps = ((1, 1, 1), (1, 1, 1)), ((2, 3, 1), (1, 1, 1)), ((1, 1, 2), (2, 3, 1))
    for (strides, dilations), padding in itertools.product(steps, (SAME, VALID)):
        table = volume_window(strides, dilations, padding, activation=strides[0] - 1)
        name = f"by {strides}, dilated by {dilations}, padding {padding}"
        bias = [draw.constant((5,))] if padding == SAME else []
        inputs: list[Tensor | None] = [
            draw.input((2, *sizes, 3)),
            draw.weights((*taps, 3, 5), None),
            *bias,
        ]
        yield Case(f"CONV_3D {name}", [Node("CONV_3D", inputs, [draw.result()], table)])
        reaches = np.multiply(np.subtract(taps, 1), dilations) * (padding == VALID)
        x = draw.input((2, *(np.subtract(sizes, reaches + 1) // strides + 1).tolist(), 3))
        inputs = [constant([2, *sizes, 5]), draw.weights((*taps, 5, 3), None), x, *bias]
        node = Node("CONV_3D_TRANSPOSE", inputs, [draw.result()], table)
        yield Case(f"CONV_3D_TRANSPOSE {name}", [node])


@family(*FLOAT)
def mediapipe(draw: Drawing) -> Iterator[Case]:
    for taps, padding, sides in (2, SAME, [12, 8]), (4, SAME, [12, 8]), (3, VALID, [13, 9]):
        table = struct.pack("<3i", padding + 1, 2, 2)
        op = "Convolution2DTransposeBias"
        node = product(draw, op, (1, 6, 4, 5), (3, taps, taps, 5), 0, table)
        x, weights, bias = node.inputs
        table = window("TransposeConv", strideH=2, strideW=2, padding=padding)
        inputs = [constant([1, *sides, 3]), weights, x, bias]
        yield Case(
            f"{op} {taps}", [node], twin=[Node("TRANSPOSE_CONV", inputs, node.outputs, table)]
        )


def as_convolution(node: Node) -> list[Node]:
    """LiteRT 2 rounds a quantized FULLY_CONNECTED once. TensorFlow 2.19 rounds it twice, as Weft
    does, and as both do a convolution."""
    x, weights, bias = node.inputs
    assert x and weights
    outputs, inputs = weights.data.shape
    rows = replace(x, data=x.data.reshape(1, 1, -1, inputs))
    filters = replace(weights, data=weights.data.reshape(outputs, 1, 1, inputs))
    table = window("Conv2D", fusedActivationFunction=node.options.fusedActivationFunction)
    shape = [*(x.data.shape[:-1] if node.options.keepNumDims else [-1]), outputs]
    y = replace(node.outputs[0])
    return [
        Node("CONV_2D", [rows, filters, bias], [y], table),
        Node("RESHAPE", [y, constant(shape)], node.outputs),
    ]


@family(*BYTES)
def fully_connected(draw: Drawing) -> Iterator[Case]:
    shapes = [(9, 40), (3, 2, 4, 5), (2, 3, 40)]
    for x, axis, activation in itertools.product(shapes, (None, 0), (0, 3)):
        table = options("FullyConnected", keepNumDims=len(x) == 3)
        table.fusedActivationFunction = activation
        node = product(draw, "FULLY_CONNECTED", x, (33, 40), axis, table)
        name = f"FULLY_CONNECTED {x} axis {axis} activation {activation}"
        yield Case(name, [node])
        yield Case(f"{name} as a convolution", [node], 0, twin=as_convolution(node))
        yield Case(f"{name} no bias", [replace(node, inputs=[*node.inputs[:2], None])])


@family(*SIGNED)
def batch_matmul(draw: Drawing) -> Iterator[Case]:
    for turns_x, turns_y in itertools.product((False, True), repeat=2):
        x = draw.input((2, 1, 9, 5) if turns_x else (2, 1, 5, 9))
        y = draw.input((3, 4, 9) if turns_y else (3, 9, 4), 0.02, 5)
        table = options("BatchMatMul", adjX=turns_x, adjY=turns_y)
        node = Node("BATCH_MATMUL", [x, y], [draw.result(0.11)], table)
        yield Case(f"BATCH_MATMUL {turns_x} {turns_y}", [node])


def with_weights(node: Node, weights: Tensor) -> Node:
    return replace(node, inputs=[node.inputs[0], weights, node.inputs[2]])


def layers(draw: Drawing) -> Iterator[tuple[Node, Shape, int]]:
    kinds: list[tuple[str, Shape, int, Any]] = [
        ("CONV_2D", (8, 3, 2, 12), 0, window("Conv2D")),
        ("DEPTHWISE_CONV_2D", (1, 3, 3, 12), 3, window("DepthwiseConv2D", depthMultiplier=1)),
        ("FULLY_CONNECTED", (8, 12), 0, options("FullyConnected")),
    ]
    for op, shape, axis, table in kinds:
        yield product(draw, op, (1, 5, 4, 12), shape, axis, table), shape, axis


@family(*FLOAT)
def stored_weights(draw: Drawing) -> Iterator[Case]:
    """LiteRT quantizes the input of a layer with int8 weights, so its twin has them in floats."""
    for node, shape, axis in layers(draw):
        real, signed = Tensor("float32", shape=shape), Drawing("int8")
        ways = {
            "float16": Drawing("float16").constant(shape),
            "uint8": Drawing("uint8").weights(shape, None),
            "int8": signed.weights(shape, None),
            "int8 by channel": signed.weights(shape, axis),
            "zero points by channel": replace(
                signed.weights(shape, axis), zeros=list(range(-3, shape[axis] - 3))
            ),
        }
        for way, stored in ways.items():
            nodes = [Node("DEQUANTIZE", [stored], [real]), with_weights(node, real)]
            yield Case(f"{node.op} DEQUANTIZE {way}", nodes)
            if way.startswith("int8"):
                yield Case(f"{node.op} {way}", [with_weights(node, stored)], twin=nodes)


@family("int8")
def nibbles(draw: Drawing) -> Iterator[Case]:
    for node, shape, axis in list(layers(draw))[:2]:
        weights = node.inputs[1]
        assert weights and weights.axis == axis and weights.data.shape == shape
        weights.kind, weights.data = "int4", weights.data // 16
        yield Case(f"{node.op} int4", [node], 0)


@family("float32", "float16", "int8")
def sparse_weights(draw: Drawing) -> Iterator[Case]:
    layer = Drawing("int8" if draw.is_quantized else "float32")
    for block in (1, 1, 1, 1), (1, 1, 1, 4), (4, 1, 1, 1), (2, 1, 1, 3):
        node, shape, _ = next(layers(layer))
        stored = node.inputs[1]
        assert stored
        kept = draw.random.random(np.array(shape) // block) < 0.4
        stored.kind, stored.sparse_block = draw.kind, block
        stored.data = (stored.data * np.kron(kept, np.ones(block))).astype(draw.kind)
        dense = replace(stored, data=None, is_constant=False, sparse_block=None, shape=shape)
        nodes = [Node("DENSIFY", [stored], [dense])]
        if draw.kind == "float16":
            nodes.append(Node("DEQUANTIZE", [dense], [Tensor("float32", shape=shape)]))
        yield Case(f"DENSIFY {block}", [*nodes, with_weights(node, nodes[-1].outputs[0])], 0)


@family("int16")
def wide_activations(draw: Drawing) -> Iterator[Case]:
    """LiteRT keeps 16 bits of the multiplier of such a layer, which can cost it a step."""
    for node, _, _ in layers(draw):
        yield Case(node.op, [node], 2)
        table = copy(node.options)
        table.fusedActivationFunction = 3
        yield Case(f"{node.op} relu6", [replace(node, options=table)], 2)
    node = product(draw, "FULLY_CONNECTED", (9, 40), (33, 40), None, options("FullyConnected"))
    yield Case("FULLY_CONNECTED no bias", [replace(node, inputs=[*node.inputs[:2], None])], 2)
    table = window("TransposeConv", strideH=2, strideW=2)
    node = product(draw, "TRANSPOSE_CONV", (2, 5, 4, 6), (7, 3, 3, 6), 0, table)
    x, weights, bias = node.inputs
    node.inputs = [constant([2, 10, 8, 7]), weights, x, bias]
    yield Case("TRANSPOSE_CONV", [node], 2)
    sides: list[Tensor | None] = [draw.input((2, 5, 9)), draw.input((9, 4), 0.02)]
    node = Node("BATCH_MATMUL", sides, [draw.result(0.11)], options("BatchMatMul"))
    yield Case("BATCH_MATMUL", [node], 2)
