"""Other ONNX runtimes. Each loads a model, and returns a function that runs it once. Only
ONNX Runtime takes a model of several inputs."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

Runner = Callable[[], list[Any]]


def onnx_runtime(model: Path, inputs: list[Any], device: dict[str, Any]) -> Runner:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    if device["kind"] == "cpu":
        options.intra_op_num_threads = device["compute_units"]
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    feeds = {port.name: x for port, x in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: list(session.run(None, feeds))


def tinygrad(model: Path, inputs: list[Any], device: dict[str, Any]) -> Runner:
    os.environ["DEV"] = "CL"
    from tinygrad import Tensor, TinyJit
    from tinygrad.nn.onnx import OnnxRunner

    runner, [x] = OnnxRunner(model), inputs
    name, tensor = next(iter(runner.graph_inputs)), Tensor(x).realize()
    compiled = TinyJit(
        lambda given: [each.contiguous().realize() for each in runner({name: given}).values()],
        prune=True,
    )
    return lambda: [each.numpy() for each in compiled(tensor)]


def opencv(model: Path, inputs: list[Any], device: dict[str, Any]) -> Runner:
    os.environ["OPENCV_OPENCL_DEVICE"] = f":{device['kind'].upper()}:"
    os.environ["OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES"] = "1"
    import cv2
    import onnx

    if cv2.ocl.Device.getDefault().name() != device["name"]:
        raise RuntimeError("it is not on Weft's device")
    net, [x] = cv2.dnn.readNetFromONNX(str(model)), inputs
    net.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
    names = [output.name for output in onnx.load(model).graph.output]

    def run() -> list[Any]:
        net.setInput(x)
        return list(net.forward(names))

    return run


PEERS = {"onnxruntime": onnx_runtime, "tinygrad": tinygrad, "opencv": opencv}
