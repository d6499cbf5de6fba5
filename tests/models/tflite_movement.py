"""Cases of the ops that only move elements, or work on shapes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from tflite_drawing import BYTES, FLOAT, Case, Drawing, constant, family
from tflite_writer import Node, Tensor, options

SLICES: list[tuple[list[int], list[int], list[int], dict[str, int]]] = [
    ([0, 1, 0, 1], [2, 6, 9, -1], [1, 2, 1, 1], {}),
    ([1, 1, 1, 1], [2, 3, 3, 3], [1, 1, 2, 1], {"beginMask": 5, "endMask": 10}),
    ([-1, 5, -2, 9], [-9, 0, 0, -9], [-1, -2, -3, -1], {}),
    ([0, 3, 3, 0], [0, 1, 1, 0], [1, -1, -1, -2], {"beginMask": 11, "endMask": 13}),
    ([1, -2, 0, 4], [2, -1, 6, 5], [1, 1, 1, 1], {"shrinkAxisMask": 10}),
    ([0, 1], [0, 4], [1, 2], {"ellipsisMask": 1}),
    ([1, 0, 0, 2], [2, 0, 0, 3], [1] * 4, {"ellipsisMask": 2, "newAxisMask": 4}),
    ([0, 1, 2], [0, 2, 5], [1, 1, 1], {"newAxisMask": 1, "shrinkAxisMask": 2}),
    ([1, 2], [2, 5], [1, 1], {}),
    ([0, 1, 2, 1], [1, 3, 2, 3], [1] * 4, {"offset": True}),
]


def moved(draw: Drawing, op: str, *given: Any, table: Any = None, x: Tensor | None = None) -> Case:
    inputs = [x or draw.input(), *(constant(each) for each in given)]
    fields = {name: value for name, value in vars(table).items() if value} if table else ""
    return Case(f"{op} {given} {fields}", [Node(op, [*inputs], [draw.result()], table)], 0)


@family(*BYTES)
def slices(draw: Drawing) -> Iterator[Case]:
    for begin, end, strides, masks in SLICES:
        table = options("StridedSlice", **masks)
        yield moved(draw, "STRIDED_SLICE", begin, end, strides, table=table)
    yield moved(draw, "SLICE", [1, 2, 0, 1], [1, -1, 4, 3])
    yield moved(draw, "REVERSE_V2", [2])
    yield moved(draw, "REVERSE_V2", [1, 2])
    for axis, places in (3, [4, 0, 0]), (1, [[6, 1], [2, 2]]), (-2, 3):
        yield moved(draw, "GATHER", places, table=options("Gather", axis=axis))
    yield moved(
        draw, "GATHER", [[6, 1, 0], [2, 2, 5]], table=options("Gather", axis=1, batchDims=1)
    )
    yield moved(draw, "GATHER_ND", [[[1, 6], [0, 2]], [[1, 0], [1, 3]]])


@family(*BYTES)
def margins(draw: Drawing) -> Iterator[Case]:
    for pads in [[0, 0], [1, 0], [1, 1], [0, 0]], [[1, 0], [2, 3], [0, 1], [4, 2]]:
        yield moved(draw, "PAD", pads)
        case = moved(draw, "PADV2", pads)
        case.nodes[0].inputs.append(draw.constant((1,)))
        yield case
        for mode in 0, 1:
            yield moved(draw, "MIRROR_PAD", pads, table=options("MirrorPad", mode=mode))


@family(*BYTES)
def shuffles(draw: Drawing) -> Iterator[Case]:
    for op, table in ("DEPTH_TO_SPACE", "DepthToSpace"), ("SPACE_TO_DEPTH", "SpaceToDepth"):
        yield moved(draw, op, table=options(table, blockSize=2), x=draw.input((2, 4, 6, 12)))
    yield moved(draw, "SPACE_TO_BATCH_ND", [2, 3], [[1, 2], [3, 0]])
    yield moved(draw, "SPACE_TO_BATCH_ND", [2], [[1, 2]], x=draw.input((2, 7, 3)))
    yield moved(draw, "BATCH_TO_SPACE_ND", [2, 3], [[1, 2], [3, 0]], x=draw.input((12, 4, 3, 5)))
    yield moved(draw, "BATCH_TO_SPACE_ND", [2], [[1, 0]], x=draw.input((4, 7, 3)))
    for order in [0, 3, 1, 2], [2, 0, 3, 1]:
        yield moved(draw, "TRANSPOSE", order)


@family(*BYTES)
def shapes(draw: Drawing) -> Iterator[Case]:
    yield moved(draw, "RESHAPE", [3, -1, 10])
    yield moved(draw, "RESHAPE", table=options("Reshape", newShape=[14, 30]))
    yield moved(draw, "EXPAND_DIMS", -2)
    for axes in [], [-2]:
        table = options("Squeeze", squeezeDims=axes)
        yield moved(draw, "SQUEEZE", table=table, x=draw.input((1, 4, 1, 3)))
    yield moved(draw, "TILE", [2, 1, 3, 2], x=draw.input((1, 4, 2, 3)))
    yield moved(draw, "BROADCAST_TO", [2, 3, 4, 5, 3], x=draw.input((1, 4, 1, 3)))


@family(*BYTES)
def joins(draw: Drawing) -> Iterator[Case]:
    for axis, count in (-1, 2), (1, 7), (0, 1):
        for op, table in (
            ("CONCATENATION", options("Concatenation", axis=axis)),
            ("PACK", options("Pack", axis=axis, valuesCount=count)),
        ):
            node = Node(op, [draw.input() for _ in range(count)], [draw.result()], table)
            yield Case(f"{op} {axis}", [node], 0)
    if draw.kind == "uint8":
        parts: list[Tensor | None] = [draw.input(), draw.input(scale=0.05, zero=30)]
        node = Node("CONCATENATION", parts, [draw.result(0.04)], options("Concatenation", axis=3))
        yield Case("CONCATENATION of scales", [node])
    for op, inputs, count, table in (
        ("SPLIT", [constant(2), draw.input()], 3, options("Split", numSplits=3)),
        (
            "SPLIT_V",
            [draw.input(), constant([1, -1, 2]), constant(-1)],
            3,
            options("SplitV", numSplits=3),
        ),
        ("UNPACK", [draw.input()], 5, options("Unpack", num=5, axis=-1)),
    ):
        yield Case(op, [Node(op, [*inputs], [draw.result() for _ in range(count)], table)], 0)


@family(*FLOAT)
def shape_arithmetic(draw: Drawing) -> Iterator[Case]:
    x, (shape, batch, wanted) = draw.input(), (Tensor("int32") for _ in range(3))
    sizes = Node("SHAPE", [x], [shape], options("Shape", outType=2))
    first = [constant([0]), constant([1]), constant([1])]
    flatten = [
        Node("STRIDED_SLICE", [shape, *first], [batch], options("StridedSlice", shrinkAxisMask=1)),
        Node("PACK", [batch, constant(-1)], [wanted], options("Pack", valuesCount=2)),
        Node("RESHAPE", [x, wanted], [draw.result()]),
    ]
    yield Case("SHAPE", [sizes])
    yield Case("SHAPE to RESHAPE", [sizes, *flatten])
    yield Case("FILL", [sizes, Node("FILL", [shape, draw.input(())], [draw.result()])])
    yield Case("RANK", [Node("RANK", [x], [batch])])
    both = Node("BROADCAST_ARGS", [shape, constant([3, 1, 1, 6, 1])], [wanted])
    yield Case("BROADCAST_ARGS", [sizes, both])
    for kind, numbers in ("int32", (9, -2, -3)), ("float32", (0.5, 2.2, 0.25)):
        bounds: list[Tensor | None] = [Tensor(kind, constant(each, kind).data) for each in numbers]
        yield Case(f"RANGE {kind}", [Node("RANGE", bounds, [Tensor(kind)])])
    rows = Tensor("int32", constant([3, 0, 8]).data)
    node = Node("EMBEDDING_LOOKUP", [rows, draw.constant((9, 4))], [draw.result()])
    yield Case("EMBEDDING_LOOKUP", [node])


@family("float32", "int32")
def positions(draw: Drawing) -> Iterator[Case]:
    for lengths, time, batch in ([7, 3], 1, 0), ([0, 1, 6, 2, 5], 2, 3):
        table = options("ReverseSequence", seqDim=time, batchDim=batch)
        yield moved(draw, "REVERSE_SEQUENCE", lengths, table=table)
    classes = Tensor("int32", np.array([[0, 3, -1], [4, 2, 1]], "int32"))
    for axis in -1, 0, 1:
        case = moved(draw, "ONE_HOT", 4, table=options("OneHot", axis=axis), x=classes)
        case.nodes[0].inputs += [draw.constant(()), draw.constant(())]
        yield case
