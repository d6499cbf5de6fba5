"""Cases of the ops that sort, find, scatter and detect."""

import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from tflite_drawing import BYTES, FLOAT, Case, Drawing, constant, family
from tflite_writer import Node, Tensor, options

flexbuffers = importlib.import_module("flatbuffers.flexbuffers")

ANCHORS = 70
DETECTION = {
    "max_detections": 12,
    "max_classes_per_detection": 1,
    "num_classes": 3,
    "nms_score_threshold": 0.0,
    "nms_iou_threshold": 0.3,
    "y_scale": 10.0,
    "x_scale": 8.0,
    "h_scale": 5.0,
    "w_scale": 6.0,
}


@family(*BYTES, "int32")
def best_elements(draw: Drawing) -> Iterator[Case]:
    for shape, k in ((2, 7, 6, 5), 3), ((2, 900), 40):
        outputs = [draw.result(), Tensor("int32")]
        yield Case(f"TOPK_V2 {k}", [Node("TOPK_V2", [draw.input(shape), constant(k)], outputs)], 0)


@family("float32", "int32", "bool")
def places(draw: Drawing) -> Iterator[Case]:
    x = Tensor(draw.kind, (draw.random.random((2, 7, 6, 5)) < 0.2).astype(draw.kind))
    yield Case("WHERE", [Node("WHERE", [x], [Tensor("int64")])])
    indices = Tensor("int32", draw.random.integers(0, 3, (4, 5, 2), np.int32))
    updates = draw.input((4, 5, 6))
    inputs: list[Tensor | None] = [indices, updates, constant([3, 4, 6])]
    yield Case("SCATTER_ND", [Node("SCATTER_ND", inputs, [draw.result()])])


@family("float32", "int32")
def distinct_elements(draw: Drawing) -> Iterator[Case]:
    x = Tensor(draw.kind, draw.random.integers(-9, 9, 40).astype(draw.kind))
    yield Case("UNIQUE", [Node("UNIQUE", [x], [draw.result(), Tensor("int32")], options("Unique"))])


@family(*FLOAT)
def suppressions(draw: Drawing) -> Iterator[Case]:
    """The corners are whole numbers, so some boxes overlap by exactly the threshold. No box is
    empty, since LiteRT would keep such a one again and again."""
    corners = draw.random.integers(0, 3, (60, 2))
    opposite = corners + draw.random.choice([-2, -1, 1, 2], (60, 2))
    boxes = Tensor("float32", np.hstack([corners, opposite]).astype("f4"))
    for version, most, overlap in (4, 70, 0.5), (4, 5, 0.0), (5, 9, 0.25), (5, 50, 1.0):
        numbers = (constant(each, "float32") for each in (overlap, -2.0, 0.0)[: version - 2])
        inputs: list[Tensor | None] = [boxes, draw.input((60,)), constant(most), *numbers]
        kinds = ("int32", "int32") if version == 4 else ("int32", "float32", "int32")
        outputs = [Tensor(kind) for kind in kinds]
        op = f"NON_MAX_SUPPRESSION_V{version}"
        yield Case(f"{op} {most} {overlap}", [Node(op, inputs, outputs)])


def detection(draw: Drawing, columns: int = 4, **changes: Any) -> Case:
    anchors = draw.positive((ANCHORS, 4))
    anchors.is_constant = True
    inputs: list[Tensor | None] = [
        draw.input((1, ANCHORS, columns)),
        draw.input((1, ANCHORS, 4)),
        anchors,
    ]
    op, outputs = "TFLite_Detection_PostProcess", [Tensor("float32") for _ in range(4)]
    node = Node(op, inputs, outputs, bytes(flexbuffers.Dumps(DETECTION | changes)))
    return Case(f"{op} {changes}", [node])


@family("float32", "uint8")
def detections(draw: Drawing) -> Iterator[Case]:
    """LiteRT leaves the fast way's padding unwritten, so those cases fill every place."""
    yield detection(draw, nms_iou_threshold=0.6)
    yield detection(draw, 6, num_classes=4, max_detections=4, max_classes_per_detection=2)
    yield detection(draw, use_regular_nms=True, max_detections=30)
    yield detection(draw, use_regular_nms=True, detections_per_class=3, nms_score_threshold=1.0)
