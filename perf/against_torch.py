#!/usr/bin/env python3
"""Times benchmark lists in Weft and in PyTorch, on the same GPU, or as many threads.

A share is of a copy's speed, and a ratio of PyTorch's: above 1, Weft is faster.
Needs PyTorch and NumPy.
Words after `--` go to weft:  perf/against_torch.py perf/relayout.txt -- --profile cpu
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import cases
import numpy
import torch
import torch_products
import torch_ways
from weft_command import Weft


def median_ms(way: torch_ways.Way, runs: int, device: str) -> float:
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        way()
        if device == "cuda":
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times[1:])


def verify(weft: Weft, line: str, inputs: list[torch.Tensor], result: torch.Tensor) -> None:
    """Has `weft check` confirm that PyTorch is being timed on the same work."""
    op, *words = line.split()
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{index}.npy" for index in range(len(inputs) + 1)]
        for path, tensor in zip(paths, [*inputs, result], strict=True):
            numpy.save(path, tensor.cpu().numpy())
        parameters = [word for word in words if "=" in word]
        weft.ask("check", op, *paths[:-1], *parameters, "--expect", paths[-1])


def time_product(weft: Weft, line: str, options: argparse.Namespace) -> float:
    case = cases.parse(line)
    inputs = [
        torch.randn(each.shape, dtype=torch_ways.DTYPES[each.type], device=options.torch)
        for each in case.inputs
    ]
    ways = torch_products.ways_of(case, inputs)
    for way in ways if options.verify else []:
        verify(weft, line, inputs, way())
    return min(median_ms(way, options.runs, options.torch) for way in ways)


def time_torch(weft: Weft, line: str, timing: dict[str, Any], options: argparse.Namespace) -> float:
    case = cases.parse(line)
    if case.op in torch_products.OPS:
        return time_product(weft, line, options)
    result = cases.Operand(tuple(timing["shape"]), timing["layout"], timing["type"])
    block = torch_ways.common_block(case, result)
    *inputs, out = (
        torch_ways.allocate(each, block, options.torch) for each in (*case.inputs, result)
    )
    for tensor in inputs:
        tensor.copy_(torch.rand(tensor.shape) * (4 if tensor.is_floating_point() else 100) + 0.25)
    ways = torch_ways.ways_of(case, inputs, out)
    for way in ways if options.verify else []:
        out.zero_()
        *whole, got = (each.flatten(1, 2) if block > 1 else each for each in (*inputs, way()))
        verify(weft, line, whole, got)
    return min(median_ms(way, options.runs, options.torch) for way in ways)


def compare(weft: Weft, path: Path, options: argparse.Namespace) -> None:
    print(f"\n{path}")
    print(f"{'share':>6} {'ratio':>6} {'Weft ms':>9} {'torch ms':>9}  {'variant':10} case")
    shares, ratios = [], []
    for line in cases.read(path):
        [timing] = weft.ask("bench", *line.split(), "--runs", str(options.runs))
        weft_ms, what = timing["median_ms"], f"{timing['variant']:10} {line}"
        shares.append(timing["copy_ms"] / weft_ms)
        try:
            torch_ms = time_torch(weft, line, timing, options)
        except cases.Inexpressible as reason:
            print(f"{shares[-1]:6.2f} {'-':>6} {weft_ms:9.4f} {'-':>9}  {what}  ({reason})")
            continue
        ratios.append(torch_ms / weft_ms)
        print(f"{shares[-1]:6.2f} {ratios[-1]:6.2f} {weft_ms:9.4f} {torch_ms:9.4f}  {what}")
    share = statistics.geometric_mean(shares)
    ratio = f"{statistics.geometric_mean(ratios):6.2f}" if ratios else f"{'-':>6}"
    print(f"{share:6.2f} {ratio} are geometric means of {len(shares)} and {len(ratios)}")


def set_up_torch(device: str, threads: int) -> None:
    if device == "cpu":
        torch.set_num_threads(threads)
    torch.backends.cudnn.allow_tf32 = False  # Weft's f32 is not rounded to 10 bits either
    torch.backends.cudnn.benchmark = True


def pair_devices(weft: Weft, options: argparse.Namespace) -> None:
    """Puts PyTorch on the kind of device that Weft is on, with the same precision."""
    device = weft.device()
    if (device["kind"] == "cpu") != (options.torch == "cpu"):
        sys.exit(
            f"Weft is on a {device['kind']} and PyTorch on {options.torch}; "
            "give another --torch, or -- --device WHICH"
        )
    set_up_torch(options.torch, device["compute_units"])
    print(f"Weft on {device['name']}, {device['compute_units']} compute units, ", end="")
    print(f"driver {device['driver']}, profile {device['profile']}")
    print(f"PyTorch {torch.__version__} on {options.torch}, {torch.get_num_threads()} threads")


def parse(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[str]]:
    """Adds the options of a comparison. Also returns the words for weft."""
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser.add_argument("--torch", default="cpu", choices=["cpu", "cuda"], help="PyTorch's device")
    parser.add_argument("--runs", default=15, type=int, help="timed runs of each case")
    parser.add_argument("--verify", action="store_true", help="also check PyTorch's results")
    return parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", nargs="+", type=Path, help="files of cases")
    parser.add_argument("--weft", default="build/weft", help="the command (default build/weft)")
    options, flags = parse(parser)
    weft = Weft(options.weft, flags)
    try:
        pair_devices(weft, options)
        for path in options.lists:
            compare(weft, path, options)
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
