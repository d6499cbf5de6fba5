#!/usr/bin/env python3
"""Times ONNX models in Weft, in ONNX Runtime on the processor, and in tinygrad and OpenCV on Weft's
OpenCL device. A peer is timed only if its outputs agree with Weft's.

Needs onnx, onnxruntime, tinygrad and opencv-python-headless 4, and matplotlib for a chart.
Words after `--` go to weft:  perf/against_runtimes.py a.onnx b.onnx=input.npy -- --profile cpu
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy
from chart import draw_chart
from peers import PEERS, Runner
from weft_command import Weft, parse_arguments

TOLERANCE = 1e-3  # a peer's allowed error, as a share of the output's largest value
WARM_UP_RUNS = 3  # tinygrad records its kernels in the second run


def inputs_of(weft: Weft, model: Path, paths: str) -> list[Any]:
    if paths:
        return [numpy.load(path) for path in paths.split(",")]
    [port] = weft.ask("info", str(model))[0]["inputs"]
    shape = [size if isinstance(size, int) and size >= 0 else 1 for size in port["shape"]]
    return [numpy.random.default_rng(0).standard_normal(shape, numpy.float32)]


def outputs_of(weft: Weft, case: list[str], folder: Path) -> list[Any]:
    paths = [
        folder / f"{index}.npy" for index, _ in enumerate(weft.ask("info", case[0])[0]["outputs"])
    ]
    weft.ask("run", *case, *(word for path in paths for word in ("-o", str(path))))
    return [numpy.load(path) for path in paths]


def check(run: Runner, expected: list[Any], tolerance: float) -> None:
    for _ in range(WARM_UP_RUNS):
        outputs = run()
    for got, wanted in zip(outputs, expected, strict=True):
        if not numpy.abs(got.ravel() - wanted.ravel()).max() <= tolerance * numpy.abs(wanted).max():
            raise ValueError("its outputs differ from Weft's")


def times_of(run: Runner, seconds: float) -> list[float]:
    times: list[float] = []
    while sum(times) < seconds * 1e3:
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1e3)
    time.sleep(0.3)  # lets the peer's spinning threads go idle before the next is timed
    return times


def measure(
    wefts: dict[str, Weft], word: str, options: argparse.Namespace, folder: Path
) -> dict[str, float]:
    """Medians in milliseconds, over rounds in which the runtimes take turns."""
    weft = wefts["weft"]
    model, _, paths = word.partition("=")
    inputs, case = inputs_of(weft, Path(model), paths), [model]
    for index, x in enumerate(inputs):
        case.append(str(folder / f"x{index}.npy"))
        numpy.save(case[-1], x)
    expected, runners = outputs_of(weft, case, folder), {}
    if "tuned" in wefts:
        check(lambda: outputs_of(wefts["tuned"], case, folder), expected, options.tolerance)
    for name in options.peer or PEERS:
        try:
            run = PEERS[name](Path(model), inputs, weft.device())
            check(run, expected, options.tolerance)
            runners[name] = run
        except Exception as reason:  # each peer has errors of its own
            print(f"{name} is left out for {model}: {reason}", file=sys.stderr)
    rounds: dict[str, list[float]] = {name: [] for name in [*wefts, *runners]}
    for _ in range(options.rounds):
        for name, each in wefts.items():
            rounds[name].append(
                each.ask("bench", *case, "--runs", str(options.runs))[0]["median_ms"]
            )
        for name, run in runners.items():
            rounds[name].append(statistics.median(times_of(run, seconds=0.5)))
    return {name: statistics.median(times) for name, times in rounds.items()}


def summarise(rows: list[dict[str, float]], column: str) -> None:
    native = [row[column] / row["onnxruntime"] for row in rows if "onnxruntime" in row]
    on_device = [
        min(times) / row[column]
        for row in rows
        if (times := [row[name] for name in ("tinygrad", "opencv") if name in row])
    ]
    for ratios, phrase in (
        (native, "ONNX Runtime's time"),
        (on_device, "the best OpenCL peer's speed"),
    ):
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(f"{column}: {mean:.2f} times {phrase}, as the geometric mean of {len(ratios)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models", nargs="+", metavar="MODEL[=INPUT,...]", help="one f32 input can be random"
    )
    parser.add_argument("--peer", action="append", choices=PEERS, help="may be repeated")
    parser.add_argument("--rounds", default=5, type=int)
    parser.add_argument("--runs", default=50, type=int, help="of Weft, in each round")
    parser.add_argument(
        "--tolerance",
        default=TOLERANCE,
        type=float,
        help="a peer's allowed error, as a share of an output's largest value",
    )
    parser.add_argument("--tunings", metavar="FILE", help="also time Weft with this tuning file")
    parser.add_argument("--chart", metavar="FILE", help="draw the times in this picture")
    options, weft = parse_arguments(parser)
    wefts = {"weft": weft.with_tunings("")}
    if options.tunings:
        wefts["tuned"] = weft.with_tunings(options.tunings)
    columns = [*wefts, *(options.peer or PEERS)]
    print(*(f"{name:>12}" for name in columns), " ms")
    models = [Path(word.partition("=")[0]).stem for word in options.models]
    rows = []
    for model, word in zip(models, options.models, strict=True):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(row := measure(wefts, word, options, Path(folder)))
        cells = (f"{row[name]:12.2f}" if name in row else f"{'-':>12}" for name in columns)
        print(*cells, "", model, flush=True)
    for column in wefts:
        summarise(rows, column)
    if options.chart:
        draw_chart(models, rows, columns, options.chart)


if __name__ == "__main__":
    main()
