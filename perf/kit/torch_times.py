"""Times in PyTorch, eagerly and in strict f32, what Weft has been timed on, and prints JSON.
It is a program of its own, since the rest of the kit needs neither PyTorch nor NumPy.

usage: torch_times.py cpu|cuda THREADS FILE, where the file has a list of `weft bench`'s records.
"""

import argparse
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import against_torch
import cases
import numpy
import torch
import torch.nn.functional as functional
from findings import WEFT
from kit_models import MODELS, Model
from weft_command import Weft

RUNS = 15
# Each takes a node's attributes, and then its inputs.
OPS: dict[str, Callable[..., Any]] = {
    "Add": lambda _, a, b: a + b,
    "Conv": lambda the, *x: functional.conv2d(*x, the["strides"], the["pads"][:2], 1, the["group"]),
    "DepthToSpace": lambda the, x: functional.pixel_shuffle(x, the["blocksize"]),
    "Flatten": lambda _, x: x.flatten(1),
    "Gemm": lambda _, *x: functional.linear(*x),
    "GlobalAveragePool": lambda _, x: functional.adaptive_avg_pool2d(x, 1),
    "MaxPool": lambda the, x: functional.max_pool2d(
        x, the["kernel_shape"], the["strides"], the["pads"][:2]
    ),
    "Relu": lambda _, x: x.relu_(),
}


def run_model(model: Model, inputs: dict[str, Any]) -> Any:
    values = dict(inputs)
    for node in model.nodes:
        values[node.output] = OPS[node.op](node.attributes, *(values[x] for x in node.inputs))
    return values[model.nodes[-1].output]


def time_model(path: Path, device: str) -> float:
    """The faster of its two layouts. The input and the result are saved beside the model, for Weft
    to show that it computes the same."""
    model = MODELS[path.stem]()
    floats = torch.from_numpy(numpy.fromfile(path.with_suffix(".weights"), numpy.float32))
    inputs = {
        name: floats[each.offset : each.offset + each.count].reshape(each.shape)
        for name, each in model.weights.items()
    }
    inputs["x"] = torch.randn(model.input_shape)
    times = []
    for layout in (torch.contiguous_format, torch.channels_last):
        placed = {
            name: x.to(device).contiguous(memory_format=layout) if x.ndim == 4 else x.to(device)
            for name, x in inputs.items()
        }
        times.append(against_torch.median_ms(partial(run_model, model, placed), RUNS, device))
    numpy.save(path.with_suffix(".input.npy"), inputs["x"].numpy())
    numpy.save(path.with_suffix(".output.npy"), run_model(model, placed).cpu().contiguous().numpy())
    return min(times)


def main() -> None:
    device, threads, file = sys.argv[1:]
    if device == "cuda" and not torch.cuda.is_available():
        return
    against_torch.set_up_torch(device, int(threads))
    name = torch.cuda.get_device_name() if device == "cuda" else f"{threads} threads"
    print(json.dumps({"pytorch": torch.__version__, "device": name}), flush=True)
    options = argparse.Namespace(torch=device, runs=RUNS, verify=False)
    for timing in json.loads(Path(file).read_text()):
        line = timing["case"]
        try:
            with torch.inference_mode():
                if "steps" in timing:
                    ms = time_model(Path(timing["file"]), device)
                else:
                    ms = against_torch.time_torch(Weft(str(WEFT), []), line, timing, options)
        except cases.Inexpressible:
            continue
        print(json.dumps({"case": line, "median_ms": ms}), flush=True)


if __name__ == "__main__":
    main()
