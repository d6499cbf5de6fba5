#!/usr/bin/env python3
"""Times loading, and the first run with warm caches, of ONNX graphs of 1,000 and 10,000 nodes. Both
should take ten times as long for the larger.

Needs onnx. Words after `--` go to weft:  perf/growth.py -- --profile adreno
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy
import onnx
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from weft_command import Weft, parse_arguments

SIZES = 1000, 10000
RUNS = 3
Nodes = Callable[[int], Iterator[Any]]


def residual(count: int) -> Iterator[Any]:
    for block in range(count // 3):
        yield make_node("Conv", [f"t{block}", f"w{block}"], [f"c{block}"])
        yield make_node("Add", [f"c{block}", f"t{block}"], [f"s{block}"])
        yield make_node("Relu", [f"s{block}"], [f"t{block + 1}"])


def wide(count: int) -> Iterator[Any]:
    """A graph in which half of the tensors are alive at once."""
    for branch in range(count // 2):
        yield make_node("Conv", ["t0", f"w{branch}"], [f"c{branch}"])
    for branch in range(count // 2):
        yield make_node("MatMul", [f"t{branch}", f"c{branch}"], [f"t{branch + 1}"])


def views(count: int) -> Iterator[Any]:
    for step in range(count):
        yield make_node("Transpose" if step % 2 else "Identity", [f"t{step}"], [f"t{step + 1}"])


def write(nodes: list[Any], path: Path) -> None:
    """Saves the nodes as a model that also lists its weights as inputs, as old exporters do."""
    random = numpy.random.default_rng(0)
    names = [name for node in nodes for name in node.input if name.startswith("w")]
    weights = [
        onnx.numpy_helper.from_array(random.random((4, 4, 1, 1), numpy.float32) / 8, name)
        for name in names
    ]
    inputs = [make_tensor_value_info("t0", 1, (1, 4, 4, 4))]
    inputs += [make_tensor_value_info(name, 1, (4, 4, 1, 1)) for name in names]
    outputs = [make_tensor_value_info(nodes[-1].output[0], 1, None)]
    graph = make_graph(nodes, "growth", inputs, outputs, weights)
    onnx.save(make_model(graph, opset_imports=[make_opsetid("", 17)]), path)


def least_ms(weft: Weft, *words: str) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        [report] = weft.ask(*words)
        times.append(report.get("first_ms", (time.perf_counter() - start) * 1e3))
    return float(min(times))


def measure(weft: Weft, nodes: Nodes, count: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "graph.onnx"
        write(list(nodes(count)), path)
        return [least_ms(weft, "info", str(path)), least_ms(weft, "bench", str(path), "--runs=1")]


def main() -> None:
    _, weft = parse_arguments(argparse.ArgumentParser(description=__doc__))
    print(f"{'graph':10}{'nodes':>8}{'info ms':>10}{'first run ms':>14}")
    for nodes in residual, wide, views:
        for count in SIZES:
            loading, first = measure(weft, nodes, count)
            print(f"{nodes.__name__:10}{count:8}{loading:10.0f}{first:14.0f}")


if __name__ == "__main__":
    main()
