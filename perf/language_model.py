#!/usr/bin/env python3
"""Times a language model's prompt and its steps beside ONNX Runtime, and gives its device memory.

The model takes tokens, a mask, perhaps positions, and its cache, and gives logits and the longer
cache. Both sides are given the same tokens, and must find the same ones likeliest. Needs the weft
package, onnx, onnxruntime and psutil.
"""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import numpy
import weft
from changing_shapes import MEGABYTE, Runner, load, onnx_runtime_runner, report_times, rest, tokens


def empty_cache(model: weft.Model, head_size: int) -> list[Any]:
    shapes = [port.shape for port in model.inputs if port.shape and len(port.shape) == 4]
    sizes = [
        (1, heads, 0, last if isinstance(last, int) else head_size) for _, heads, _, last in shapes
    ]
    return [numpy.zeros(each, numpy.float32) for each in sizes]


def generate(
    run: Runner, model: weft.Model, options: argparse.Namespace
) -> tuple[list[int], list[float], list[Any]]:
    """Returns the likeliest tokens, the seconds of the prompt and of a mean step, and the cache."""
    cache = empty_cache(model, options.head_size)
    has_positions = len(model.inputs) - len(cache) == 3
    text, seen, times = tokens(options.prompt)[0].tolist(), 0, [time.perf_counter()]
    while len(text) <= options.prompt + options.steps:
        new = numpy.array([text[seen:][: options.part]])
        positions = [numpy.arange(seen, seen + new.size)[None]] * has_positions
        seen += new.size
        logits, *cache = run([new, numpy.ones((1, seen), numpy.int64), *positions, *cache])
        if seen == len(text):
            text.append(int(numpy.asarray(logits[0, -1]).argmax()))
            times.append(time.perf_counter())
        del logits
    step = (times[-1] - times[1]) / options.steps
    return text[options.prompt :], [times[1] - times[0], step], cache


def report_memory(model: weft.Model, cache: list[weft.Tensor], options: argparse.Namespace) -> None:
    cache_bytes = sum(4 * numpy.prod(each.shape) for each in cache)
    file_bytes, now = options.model.stat().st_size, model.context.statistics()
    print(
        f"  the file has {file_bytes / MEGABYTE:.1f} MB, and the cache {cache_bytes / MEGABYTE:.1f}"
    )
    for when, held in (
        ("at the end", now.used_bytes + now.idle_bytes),
        ("at its peak", now.peak_bytes),
    ):
        print(f"  device memory over those two, {when}: {held / (file_bytes + cache_bytes):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--prompt", type=int, default=128, help="its tokens")
    parser.add_argument("--part", type=int, help="feed the prompt so many tokens at a time")
    parser.add_argument("--steps", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--head-size", type=int, default=64, help="if the file leaves it open")
    options = parser.parse_args()
    model = load(options.model)
    runners: list[Runner] = [lambda inputs: model(*inputs), onnx_runtime_runner(options.model)]
    print(options.model.stem)
    # The first round builds the programs, and is not timed.
    report_memory(model, generate(runners[0], model, options)[2], options)
    rounds = []
    for _ in range(options.rounds):
        results = []
        for run in runners:
            results.append(generate(run, model, options)[:2])
            rest()
        (ours, our_times), (theirs, their_times) = results
        if ours != theirs:
            sys.exit(f"Weft generates {ours}, and ONNX Runtime {theirs}")
        rounds.append([our_times, their_times])
    print(f"  the {len(ours)} tokens are ONNX Runtime's")
    for part, what in enumerate((f"a prompt of {options.prompt} tokens", "a step")):
        report_times(what, [[side[part] for side in sides] for sides in rounds])


if __name__ == "__main__":
    main()
