#!/usr/bin/env python3
"""Measures what new shapes, weights and a first result cost, beside ONNX Runtime on the processor.

A decoder takes tokens, a mask, positions and its cache, and gives logits and the longer cache. An
encoder takes tokens, a mask, and perhaps token types. Needs the weft package, onnx, onnxruntime,
psutil and GNU time.
"""

import argparse
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy
import onnx
import onnxruntime
import psutil
import weft
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from weft_command import Weft, parse_arguments

ROUNDS = 5
STEPS = 64
WARM_LENGTHS = 1, 16, 128
LONGEST = 512
MEGABYTE = 1e6
# Takes the inputs and gives the outputs. The first is on the host, and others may be on the device.
Runner = Callable[[Sequence[Any]], list[Any]]
Inputs = Callable[[weft.Model, int], list[Any]]


def load(path: Path, cache: Path | None = None) -> weft.Model:
    return weft.Model(path, context=weft.Context(tuning_file="", cache_directory=cache))


def weft_runner(model: weft.Model) -> Runner:
    def run(inputs: Sequence[Any]) -> list[Any]:
        first, *rest = model(*inputs)
        return [first.numpy(), *rest]

    return run


def onnx_runtime_runner(path: Path) -> Runner:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = psutil.cpu_count()
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [port.name for port in session.get_inputs()]
    return lambda inputs: list(session.run(None, dict(zip(names, inputs, strict=True))))


def tokens(count: int) -> Any:
    return numpy.random.default_rng(count).integers(1000, 20000, (1, count))


def sentence(model: weft.Model, length: int) -> list[Any]:
    ones = numpy.ones((1, length), numpy.int64)
    return [tokens(length), ones, 0 * ones][: len(model.inputs)]


def cache_of(model: weft.Model, length: int) -> list[Any]:
    shapes = [port.shape or () for port in model.inputs[3:]]
    sizes = [[size if isinstance(size, int) else length for size in shape] for shape in shapes]
    return [numpy.zeros(each, numpy.float32) for each in sizes]


def decoder_inputs(new: Any, past: int, cache: list[Any]) -> list[Any]:
    length = past + new.shape[1]
    return [new, numpy.ones((1, length), numpy.int64), numpy.arange(past, length)[None], *cache]


def decoder_step(model: weft.Model, length: int) -> list[Any]:
    return decoder_inputs(tokens(1), length, cache_of(model, length))


def picture(_: weft.Model, length: int) -> list[Any]:
    return [numpy.zeros((1, 3, 64 + length // 2, 64 + length * 3 // 4), numpy.float32)]


def generate(run: Runner, model: weft.Model, prompt: Any) -> tuple[list[int], list[float]]:
    """Returns the likeliest tokens, one after another, and the seconds that each step took."""
    logits, *cache = run(decoder_inputs(prompt, 0, cache_of(model, 0)))
    chosen, times = [], []
    for past in range(prompt.shape[1], prompt.shape[1] + STEPS):
        chosen.append(int(logits[0, -1].argmax()))
        start = time.perf_counter()
        logits, *cache = run(decoder_inputs(numpy.array([chosen[-1:]]), past, cache))
        times.append(time.perf_counter() - start)
    return chosen, times


def report_times(what: str, rounds: list[list[float]]) -> None:
    """Each round holds Weft's seconds and ONNX Runtime's."""
    ours, theirs = (1e3 * statistics.median(side) for side in zip(*rounds, strict=True))
    ratio = statistics.median(one / other for one, other in rounds)
    print(f"  {what}: {ours:.2f} ms, ONNX Runtime {theirs:.2f} ms, ratio {ratio:.2f}", flush=True)


def rest() -> None:
    time.sleep(0.3)  # lets one side's spinning threads go idle before the other is timed


def time_decoder(path: Path) -> None:
    model = load(path)
    runners = weft_runner(model), onnx_runtime_runner(path)
    for length in WARM_LENGTHS:
        model.prepare(*decoder_step(model, length))
    rounds = []
    for turn in range(ROUNDS):
        # Each prompt is longer than the last round's whole text, so no length comes twice.
        prompt, results = tokens(8 + turn * STEPS), []
        for run in runners:
            results.append(generate(run, model, prompt))
            rest()
        if results[0][0] != results[1][0]:
            sys.exit(f"{path.stem} generates {results[0][0]}, and in ONNX Runtime {results[1][0]}")
        rounds.append([statistics.mean(times) for _, times in results])
    print(f"  {STEPS} tokens from each of {ROUNDS} prompts are ONNX Runtime's")
    report_times("a step at a new length", rounds)


def time_encoder(path: Path) -> None:
    model = load(path)
    runners = weft_runner(model), onnx_runtime_runner(path)
    for run in runners:
        for length in WARM_LENGTHS:
            run(sentence(model, length))
    rounds: list[list[float]] = []
    for turn in range(ROUNDS):
        lengths = [each for each in range(8 + turn, 128, ROUNDS) if each not in WARM_LENGTHS]
        sentences = [sentence(model, length) for length in lengths]
        rounds.append([])
        for run in runners:
            start = time.perf_counter()
            for inputs in sentences:
                run(inputs)
            rounds[-1].append((time.perf_counter() - start) / len(sentences))
            rest()
    report_times("a sentence of a new length, from 8 to 127", rounds)


def count_programs_and_memory(path: Path, inputs: Inputs) -> None:
    model = load(path)
    run, context = weft_runner(model), model.context

    def report_memory(when: str) -> None:
        held = context.statistics().used_bytes + context.statistics().idle_bytes
        print(f"  device memory over the file's size, {when}: {held / path.stat().st_size:.2f}")

    for length in WARM_LENGTHS:
        run(inputs(model, length))
    report_memory("after 3 sizes")
    before = context.statistics().compilations + context.statistics().cache_loads
    for length in range(1, LONGEST + 1):
        model.prepare(*inputs(model, length))
    built = context.statistics().compilations + context.statistics().cache_loads - before
    report_memory(f"after {LONGEST} sizes")
    print(f"  programs that those {LONGEST} added: {built}", flush=True)


def write_large_model(path: Path) -> None:
    """Saves 15 layers of 4096x4096 floats, which take 1 GB."""
    width, layers, random = 4096, 15, numpy.random.default_rng(0)
    nodes = [make_node("MatMul", [f"t{n}", f"w{n}"], [f"t{n + 1}"]) for n in range(layers)]
    weights = [
        onnx.numpy_helper.from_array(random.random((width, width), numpy.float32) / width, f"w{n}")
        for n in range(layers)
    ]
    first, last = (make_tensor_value_info(f"t{n}", 1, ("rows", width)) for n in (0, layers))
    graph = make_graph(nodes, "large", [first], [last], weights)
    onnx.save(make_model(graph, opset_imports=[make_opsetid("", 17)], ir_version=10), path)


def resident_bytes(path: Path, is_weft: bool) -> tuple[int, int]:
    """Runs the large model at three sizes, and returns this process's memory and its peak."""
    os.environ["POCL_CACHE_DIR"] = str(path.parent / "pocl")
    run = weft_runner(load(path, path.parent)) if is_weft else onnx_runtime_runner(path)
    for rows in WARM_LENGTHS:
        run([numpy.ones((rows, 4096), numpy.float32)])
    return psutil.Process().memory_info().rss, resource.getrusage(
        resource.RUSAGE_SELF
    ).ru_maxrss * 1024


def measure_large_model(command: Weft, folder: Path) -> None:
    path = folder / "large.onnx"
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as processes:
        processes.apply(write_large_model, [path])
        print(f"a model of {path.stat().st_size / MEGABYTE:.0f} MB")
        for name in "Weft, compiling", "Weft, with its programs cached", "ONNX Runtime":
            now, peak = processes.apply(resident_bytes, [path, name.startswith("Weft")])
            print(f"  resident in {name}: {now / MEGABYTE:.0f} MB, peak {peak / MEGABYTE:.0f} MB")
    words = ["time", "-f", "%M", command.command, "info", str(path)]
    kibibytes = int(subprocess.run(words, capture_output=True, check=True).stderr.split()[-1])
    print(f"  peak of weft info: {kibibytes * 1024 / MEGABYTE:.0f} MB", flush=True)


def first_result_seconds(command: Weft, path: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        [port] = command.ask("info", str(path))[0]["inputs"]
        numpy.save(f"{folder}/x.npy", numpy.zeros(port["shape"], numpy.float32))
        names = "WEFT_CACHE_DIR", "POCL_CACHE_DIR", "XDG_CACHE_HOME"
        cold = replace(command, settings={name: f"{folder}/{name}" for name in names})
        start = time.perf_counter()
        cold.ask("run", str(path), f"{folder}/x.npy", "-o", f"{folder}/y.npy")
        return time.perf_counter() - start


def time_first_result(commands: list[Weft], path: Path) -> None:
    rounds = [[first_result_seconds(each, path) for each in commands] for _ in range(3)]
    ours, *others = (statistics.median(side) for side in zip(*rounds, strict=True))
    against = "".join(f", baseline {other:.1f} s, ratio {ours / other:.2f}" for other in others)
    print(f"  the first result from empty caches: {ours:.1f} s{against}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    models: dict[str, Any] = {"nargs": "+", "default": [], "type": Path, "metavar": "MODEL"}
    parser.add_argument("--decoders", **models)
    parser.add_argument("--encoders", **models)
    parser.add_argument("--pictures", **models, help="with an open height and width")
    parser.add_argument("--first", **models, help="of one fixed input, to time a first result")
    parser.add_argument("--baseline", metavar="WEFT", help="another command's first results too")
    parser.add_argument("--large", action="store_true", help="write and run a model of 1 GB")
    options, command = parse_arguments(parser)
    if options.large:
        with tempfile.TemporaryDirectory() as folder:
            measure_large_model(command, Path(folder))
    for paths, inputs, timer in (
        (options.decoders, decoder_step, time_decoder),
        (options.encoders, sentence, time_encoder),
        (options.pictures, picture, None),
    ):
        for path in paths:
            print(path.stem)
            if timer:
                timer(path)
            count_programs_and_memory(path, inputs)
    baselines = [replace(command, command=options.baseline)] if options.baseline else []
    for path in options.first:
        print(path.stem)
        time_first_result([command, *baselines], path)


if __name__ == "__main__":
    main()
