"""Cases of the ops that compute, other than products."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from tflite_drawing import BYTES, FLOAT, PICTURE, SIGNED, Case, Drawing, constant, family
from tflite_writer import Node, Shape, Tensor, options

SECONDS: list[Shape] = [PICTURE, (5,), (), (2, 1, 1, 5), (7, 1, 1)]


def unary(op: str, x: Tensor, y: Tensor, table: Any = None, name: str = "") -> Case:
    return Case(f"{op} {name}".strip(), [Node(op, [x], [y], table)])


@family(*BYTES)
def activations(draw: Drawing) -> Iterator[Case]:
    for op in "RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1", "HARD_SWISH":
        yield unary(op, draw.input(scale=0.06), draw.result(0.027, -100))
    yield unary("LOGISTIC", draw.input(), draw.result(1 / 256, -128))
    yield unary("TANH", draw.input(), draw.result(1 / 128, 0))
    yield unary("LEAKY_RELU", draw.input(), draw.result(0.02), options("LeakyRelu", alpha=0.3))
    for approximate in False, True:
        table = options("Gelu", approximate=approximate)
        yield unary("GELU", draw.input(), draw.result(0.02, -99), table, f"{approximate}")
    for beta in 1.0, 0.6:
        table = options("Softmax", beta=beta)
        yield unary("SOFTMAX", draw.input(), draw.result(1 / 256, -128), table, f"{beta}")
    yield unary("LOG_SOFTMAX", draw.input(), draw.result(1 / 16, 127))
    yield unary("L2_NORMALIZATION", draw.input(), draw.result(1 / 128, 0), options("L2Norm"))


@family(*SIGNED)
def functions(draw: Drawing) -> Iterator[Case]:
    for op in "ABS", "ELU", "EXP":
        yield unary(op, draw.input(), draw.result(0.05, -90))
    yield unary("RSQRT", draw.positive(), draw.result(0.007, -128))


@family(*FLOAT)
def functions_of_floats(draw: Drawing) -> Iterator[Case]:
    for op in "CEIL", "COS", "FLOOR", "NEG", "ROUND", "SIGN", "SIN", "SQUARE", "ZEROS_LIKE":
        yield unary(op, draw.input(), draw.result())
    for op in "LOG", "SQRT":
        yield unary(op, draw.positive(), draw.result())
    for radius in 1, 9:
        table = options("LocalResponseNormalization", radius=radius, bias=2, alpha=0.3, beta=0.75)
        case = unary(
            "LOCAL_RESPONSE_NORMALIZATION", draw.input(), draw.result(), table, f"{radius}"
        )
        # The reference kernel leaves out the window's last channel.
        yield replace(case, resolver="BUILTIN_WITHOUT_DEFAULT_DELEGATES")
    yield Case("POW", [Node("POW", [draw.positive(), draw.input((5,))], [draw.result()])])
    yield Case("ADD_N", [Node("ADD_N", [draw.input() for _ in range(3)], [draw.result()])])


@family(*BYTES)
def arithmetic(draw: Drawing) -> Iterator[Case]:
    for op, (activation, shape) in itertools.product(("ADD", "SUB", "MUL"), enumerate(SECONDS)):
        second = (draw.input if len(shape) == 4 else draw.constant)(shape, 0.023, 20)
        table = options(op.title(), fusedActivationFunction=activation % 4)
        node = Node(op, [draw.input(), second], [draw.result(0.027, 3)], table)
        yield Case(f"{op} {shape}", [node], saturates=activation == 0)
    for op, shape in itertools.product(("MAXIMUM", "MINIMUM", "PRELU"), SECONDS[1::3]):
        node = Node(op, [draw.input(), draw.constant(shape)], [draw.result()])
        yield Case(f"{op} {shape}", [node])
    for op in "EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL":
        x, y = draw.input(), draw.input((6, 5))
        x.data[0, 0] = y.data
        yield Case(op, [Node(op, [x, y], [Tensor("bool")])])
    for op, shape in ("SELECT", PICTURE), ("SELECT", (2,)), ("SELECT_V2", (6, 1)):
        condition = Tensor("bool", draw.random.random(shape) < 0.5)
        condition.data.flat[:2] = False, True
        node = Node(op, [condition, draw.input(), draw.input()], [draw.result()])
        yield Case(f"{op} {shape}", [node])


@family(*SIGNED, "int32")
def squared_difference(draw: Drawing) -> Iterator[Case]:
    inputs: list[Tensor | None] = [draw.input(), draw.input((2, 1, 1, 5), 0.02, 9)]
    yield Case("SQUARED_DIFFERENCE", [Node("SQUARED_DIFFERENCE", inputs, [draw.result(0.1, -128)])])


@family("float32", "int32")
def divisions(draw: Drawing) -> Iterator[Case]:
    for op in "DIV", "FLOOR_DIV", "FLOOR_MOD":
        divisors = constant([3, -3, 7, -1, 2], draw.kind)
        table = options("Div") if op == "DIV" else None
        yield Case(op, [Node(op, [draw.input(), divisors], [draw.result()], table)])


@family("bool")
def logic(draw: Drawing) -> Iterator[Case]:
    x, y = (Tensor("bool", draw.random.random(shape) < 0.6) for shape in (PICTURE, (5,)))
    yield unary("LOGICAL_NOT", x, draw.result())
    for op in "LOGICAL_AND", "LOGICAL_OR":
        yield Case(op, [Node(op, [x, y], [draw.result()])])
    for op in "REDUCE_ANY", "REDUCE_ALL":
        yield Case(op, [Node(op, [x, constant([0])], [draw.result()], options("Reducer"))])


@family("int8", "uint8", "int16", "uint16", "int32", "uint32")
def bits(draw: Drawing) -> Iterator[Case]:
    limits = np.iinfo(draw.kind)
    numbers = draw.random.integers(limits.min, limits.max, PICTURE, endpoint=True)
    x = Tensor(draw.kind, numbers.astype(draw.kind))
    others = Tensor(draw.kind, np.array([0, 3, -2, limits.bits - 1, 100]).astype(draw.kind))
    for op in "BITWISE_XOR", "RIGHT_SHIFT":
        yield Case(op, [Node(op, [x, others], [Tensor(draw.kind)])])


@family("float32", "int32", "int64")
def running_sums(draw: Drawing) -> Iterator[Case]:
    for axis, exclusive, reverse in (1, False, False), (-1, True, False), (2, True, True):
        table = options("Cumsum", exclusive=exclusive, reverse=reverse)
        node = Node("CUMSUM", [draw.input(), constant(axis)], [draw.result()], table)
        yield Case(f"CUMSUM {axis}", [node])


@family(*BYTES, "int32")
def reductions(draw: Drawing) -> Iterator[Case]:
    ops = ["MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"] + ["REDUCE_PROD"] * (draw.kind == "float32")
    for op, axes, keeps in itertools.product(ops, ([1, 2], [-1], [0, 2, 2]), (False, True)):
        y = {"MEAN": draw.result(0.012, 4), "SUM": draw.result(0.09, 4)}.get(op, draw.result())
        node = Node(op, [draw.input(), constant(axes)], [y], options("Reducer", keepDims=keeps))
        yield Case(f"{op} {axes} {keeps}", [node])
    for op, (axis, kind, code) in itertools.product(
        ("ArgMax", "ArgMin"), ((3, "int64", 4), (-3, "int32", 2))
    ):
        name, table = f"ARG_{op[3:].upper()}", options(op, outputType=code)
        node = Node(name, [draw.input(), constant([axis])], [Tensor(kind)], table)
        yield Case(f"{name} {axis}", [node])


@family(*BYTES)
def pools(draw: Drawing) -> Iterator[Case]:
    ops = ["AVERAGE_POOL_2D", "MAX_POOL_2D"] + ["L2_POOL_2D"] * (draw.kind == "float32")
    windows = (3, 3, 2, 0, 0), (2, 4, 1, 0, 1), (3, 2, 2, 1, 2), (7, 6, 1, 1, 0), (9, 8, 3, 0, 3)
    for op, (height, width, stride, padding, activation) in itertools.product(ops, windows):
        table = options("Pool2D", filterHeight=height, filterWidth=width, padding=padding)
        table.strideH, table.strideW, table.fusedActivationFunction = stride, 2, activation
        yield unary(op, draw.input(), draw.result(), table, f"{height}x{width}")


def in_floats(node: Node) -> list[Node]:
    x, y = Tensor("float32"), Tensor("float32")
    return [
        Node("DEQUANTIZE", node.inputs[:1], [x]),
        replace(node, inputs=[x, *node.inputs[1:]], outputs=[y]),
        Node("QUANTIZE", [y], node.outputs),
    ]


@family(*BYTES)
def resizes(draw: Drawing) -> Iterator[Case]:
    sizes = [14, 12], [3, 4], [1, 11], [23, 41], [13, 47]
    for size, corners, halves in itertools.product(sizes, (False, True), (False, True)):
        for op, table in ("BILINEAR", "Bilinear"), ("NEAREST_NEIGHBOR", "NearestNeighbor"):
            if op == "BILINEAR" and corners and halves:
                continue
            fields = options(f"Resize{table}", alignCorners=corners, halfPixelCenters=halves)
            node = Node(f"RESIZE_{op}", [draw.input(), constant(size)], [draw.result()], fields)
            case = Case(f"RESIZE_{op} {size} {corners} {halves}", [node], int(op == "BILINEAR"))
            # LiteRT holds the ratio of a signed bilinear resize in 10 bits, which costs it steps.
            is_coarse = op == "BILINEAR" and draw.kind == "int8"
            yield replace(case, twin=in_floats(node)) if is_coarse else case


@family(*BYTES)
def conversions(draw: Drawing) -> Iterator[Case]:
    for kind in "int8", "uint8":
        yield unary("QUANTIZE", draw.input(), Drawing(kind).result(0.02, 5), name=kind)
    if draw.is_quantized:
        yield unary("DEQUANTIZE", draw.input(), Tensor("float32"))


@family(*BYTES, "int32", "int64")
def casts(draw: Drawing) -> Iterator[Case]:
    for kind in "float32", "int32", "int64", "uint8", "int8", "bool":
        x = draw.positive() if draw.kind == "float32" and kind == "uint8" else draw.input()
        yield unary("CAST", x, Tensor(kind), name=kind)
