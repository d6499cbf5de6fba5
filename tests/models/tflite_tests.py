"""Generates a small TensorFlow Lite model for each op, option and type, and compares `weft run`
with LiteRT's reference kernels. Each runs twice: on its inputs, and behind a pool that changes
nothing but leaves them as a convolution would."""

import argparse
import importlib
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from command import WEFT, attempt, exit_with, in_parallel, say
from tflite_drawing import BYTES, FAMILIES, Case, Drawing
from tflite_writer import Node, Tensor, inputs_of, options, write

TOLERANCE = 1e-5  # of floats, as a share of the largest value

litert = importlib.import_module("ai_edge_litert.interpreter")
for module in "products", "numbers", "movement", "search", "recurrent":
    importlib.import_module(f"tflite_{module}")


def behind_pools(nodes: list[Node]) -> list[Node]:
    table = options("Pool2D", filterHeight=1, filterWidth=1, strideH=1, strideW=1)
    pools = {
        id(x): Node("MAX_POOL_2D", [x], [replace(x, data=None)], table)
        for x in inputs_of(nodes)
        if x.data.ndim == 4 and x.kind in BYTES
    }

    def pooled(x: Tensor | None) -> Tensor | None:
        return pools[id(x)].outputs[0] if id(x) in pools else x

    readers = [replace(node, inputs=[pooled(x) for x in node.inputs]) for node in nodes]
    return [*pools.values(), *readers] if pools else []


def in_litert(case: Case) -> list[Any]:
    nodes, resolver = case.twin or case.nodes, litert.OpResolverType[case.resolver]
    interpreter = litert.Interpreter(
        model_content=write(nodes), experimental_op_resolver_type=resolver
    )
    interpreter.allocate_tensors()
    for port, x in zip(interpreter.get_input_details(), inputs_of(nodes), strict=True):
        interpreter.set_tensor(port["index"], x.data)
    interpreter.invoke()
    return [interpreter.get_tensor(port["index"]) for port in interpreter.get_output_details()]


def in_weft(nodes: list[Node], flags: list[str], folder: Path) -> list[Any]:
    (folder / "model.tflite").write_bytes(write(nodes))
    words: list[str | Path] = [WEFT, "run", folder / "model.tflite", *flags]
    for index, x in enumerate(inputs_of(nodes)):
        np.save(folder / f"x{index}.npy", x.data)
        words.append(folder / f"x{index}.npy")
    paths = [folder / f"y{index}.npy" for index, _ in enumerate(nodes[-1].outputs)]
    words += [word for path in paths for word in ("-o", str(path))]
    done = attempt(words, {"WEFT_STRICT": "1"})
    if done.returncode:
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.strip()}")
    return [np.load(path) for path in paths]


def fault_of(case: Case, got: Any, expected: Any) -> str | None:
    if (got.dtype, got.shape) != (expected.dtype, expected.shape):
        return f"it gives {got.dtype} {got.shape}, not {expected.dtype} {expected.shape}"
    is_quantized = bool(case.nodes[-1].outputs[0].scales)
    if is_quantized and case.saturates and int(expected.max()) - int(expected.min()) != 255:
        return "the case does not saturate"
    allowed = case.steps if is_quantized else 0
    if expected.dtype.kind == "f":
        allowed = TOLERANCE * np.abs(expected).max()
    error = np.abs(got.astype(float) - expected.astype(float))
    if error.max() <= allowed:
        return None
    return f"{np.sum(~(error <= allowed))} of {error.size} are off, by up to {error.max():.3g}"


def judge(case: Case, flags: list[str]) -> str | None:
    try:
        expected = in_litert(case)
        for nodes in filter(None, (case.nodes, behind_pools(case.nodes))):
            with tempfile.TemporaryDirectory() as folder:
                outputs = in_weft(nodes, flags, Path(folder))
            for got, wanted in zip(outputs, expected, strict=True):
                if fault := fault_of(case, got, wanted):
                    return fault if nodes is case.nodes else f"behind a pool, {fault}"
    except (RuntimeError, ValueError) as error:
        return str(error)
    return None


def all_cases() -> Iterator[Case]:
    for cases, kinds in FAMILIES:
        for kind in kinds:
            yield from (replace(case, name=f"{kind} {case.name}") for case in cases(Drawing(kind)))


def main() -> bool:
    parser = argparse.ArgumentParser(prog="./dev tflite-tests", description=__doc__)
    parser.add_argument("--only", default="", metavar="PATTERN", help="as in 'int8 CONV'")
    parser.add_argument("--profile")
    parser.add_argument("--variant", help="'general' compiles the fewest programs")
    arguments = parser.parse_args()
    flags = [
        f"--{name}={value}" for name in ("profile", "variant") if (value := vars(arguments)[name])
    ]
    cases = [case for case in all_cases() if re.search(arguments.only, case.name)]
    faults = in_parallel(lambda case: judge(case, flags), cases, os.cpu_count() or 1)
    wrong = 0
    for case, fault in zip(cases, faults, strict=True):
        if fault:
            say(f"{case.name}: {fault}")
            wrong += 1
    say(f"{len(cases) - wrong} of {len(cases)} agree")
    return bool(cases) and not wrong


if __name__ == "__main__":
    exit_with(main)
