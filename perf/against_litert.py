#!/usr/bin/env python3
"""Times TensorFlow Lite models in Weft, with and without --dequantize, and in LiteRT on as many
cores. A model is timed only if Weft's outputs agree with those of LiteRT's reference kernels.

Needs ai-edge-litert.
Words after `--` go to weft:  perf/against_litert.py a.tflite b.tflite=input.npy -- --profile cpu
"""

import argparse
import importlib
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy
from against_runtimes import TOLERANCE, outputs_of, times_of
from weft_command import Weft, parse_arguments

litert = importlib.import_module("ai_edge_litert.interpreter")

# How many steps a quantized output may be off, since ops other than products round differently.
STEPS = 3
LABELS = 0.02  # the share of an output's class indices that may differ for that reason
COLUMNS = ("weft ms", "MiB", "in f32 ms", "MiB", "time/f32", "memory/f32", "litert ms")


def input_of(model: str, path: str) -> Any:
    if path:
        return numpy.load(path)
    [port] = litert.Interpreter(model).get_input_details()
    samples = numpy.random.default_rng(0).integers(0, 256, port["shape"])
    return (samples / 255 if port["dtype"] == numpy.float32 else samples).astype(port["dtype"])


def prepare(model: str, x: Any, **options: Any) -> Any:
    interpreter = litert.Interpreter(model, **options)
    [port] = interpreter.get_input_details()
    interpreter.resize_tensor_input(port["index"], x.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(port["index"], x)
    interpreter.invoke()
    return interpreter


def agrees(got: Any, wanted: Any) -> bool:
    error = numpy.abs(got.astype(float) - wanted)
    if wanted.dtype.kind == "f":
        return bool(error.max() <= TOLERANCE * numpy.abs(wanted).max())
    return bool(error.max() <= STEPS if wanted.itemsize == 1 else (error > 0).mean() <= LABELS)


def check(model: str, x: Any, outputs: list[Any]) -> None:
    """Compares Weft's outputs with LiteRT's.

    Quantized models use LiteRT's reference kernels, whose rounding Weft follows. Float models use
    its default kernels, since only those include MediaPipe's custom op.
    """
    kernels = "AUTO" if x.dtype.kind == "f" else "BUILTIN_REF"
    peer = prepare(model, x, experimental_op_resolver_type=litert.OpResolverType[kernels])
    for got, port in zip(outputs, peer.get_output_details(), strict=True):
        if not agrees(got, peer.get_tensor(port["index"])):
            raise ValueError(f"its output {port['name']} differs from LiteRT's")


def measure(weft: Weft, word: str, rounds: int, folder: Path) -> list[float]:
    """One row of COLUMNS: medians over rounds in which Weft, Weft in f32 and LiteRT take turns."""
    model, _, path = word.partition("=")
    x, device = input_of(model, path), weft.device()
    numpy.save(folder / "x.npy", x)
    case = [model, str(folder / "x.npy")]
    check(model, x, outputs_of(weft, case, folder))
    cores = device["compute_units"] if device["kind"] == "cpu" else os.cpu_count()
    peer, rows = prepare(model, x, num_threads=cores), []
    for _ in range(rounds):
        row: list[float] = []
        for flags in [], ["--dequantize"]:
            [report] = weft.ask("bench", *case, *flags, "--runs", "20")
            row += [report["median_ms"], report["device_bytes"] / 2**20]
        ratios = [row[0] / row[2], row[1] / row[3]]
        rows.append([*row, *ratios, statistics.median(times_of(peer.invoke, seconds=0.5))])
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL[=INPUT]", help="of one input")
    parser.add_argument("--rounds", default=5, type=int)
    options, weft = parse_arguments(parser)
    status = 0
    print(*(f"{name:>10}" for name in COLUMNS))
    for word in options.models:
        name = Path(word.partition("=")[0]).name
        try:
            with tempfile.TemporaryDirectory() as folder:
                row = measure(weft, word, options.rounds, Path(folder))
            print(*(f"{figure:10.2f}" for figure in row), "", name, flush=True)
        except (RuntimeError, ValueError) as reason:
            print(f"{name} is left out: {reason}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
