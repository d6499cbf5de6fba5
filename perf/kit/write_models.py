"""Writes the kit's models into a folder as ONNX files, whose weights are external data. This runs
when the kit is made, since it needs the onnx package."""

import sys
from pathlib import Path
from typing import Any

from kit_models import MODELS, Model, Weight
from onnx import TensorProto, helper

FLOAT_BYTES = 4


def external_tensor(name: str, weight: Weight, file: str) -> Any:
    tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=weight.shape)
    tensor.data_location = TensorProto.EXTERNAL
    place = {"offset": weight.offset * FLOAT_BYTES, "length": weight.count * FLOAT_BYTES}
    for key, value in {"location": file, **place}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def as_onnx(name: str, model: Model) -> Any:
    nodes = [
        helper.make_node(node.op, node.inputs, [node.output], node.output, **node.attributes)
        for node in model.nodes
    ]
    graph = helper.make_graph(
        nodes,
        name,
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, model.input_shape)],
        [helper.make_tensor_value_info(model.nodes[-1].output, TensorProto.FLOAT, None)],
        [external_tensor(key, each, f"{name}.weights") for key, each in model.weights.items()],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


if __name__ == "__main__":
    for name, make in MODELS.items():
        Path(sys.argv[1], f"{name}.onnx").write_bytes(as_onnx(name, make()).SerializeToString())
