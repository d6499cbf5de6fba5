#!/usr/bin/env python3
"""Builds Weft, checks it on this machine's GPU, and holds its speed there to the targets.

It downloads nothing: it needs the build's libraries, PyTorch with CUDA, and NumPy.
Words after `--` go to weft:  perf/on_gpu.py -- --device 1
The exit status is 1 if a check fails or a target is missed.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import against_torch
from weft_command import Weft

ROOT = Path(__file__).resolve().parent.parent
SHARE_TARGETS = {"stream.txt": 0.9, "relayout.txt": 0.8}
MOST_TIMES_PYTORCH = 2.0
CORES = len(os.sched_getaffinity(0))
CASES_PER_SEED = 61


def build() -> str:
    folder = ROOT / "build-gpu"
    for words in (
        ["-S", ROOT, "-B", folder, "-DWEFT_CLBLAST=OFF"],
        ["--build", folder, "--parallel", str(CORES), "--target", "weft_command"],
    ):
        if subprocess.run(["cmake", *map(str, words)], stdout=subprocess.DEVNULL).returncode:
            sys.exit("the build failed; docs/install.md lists what it needs")
    return str(folder / "weft")


def check_once(weft: Weft, words: list[str]) -> bool:
    command = [weft.command, "check", "--variants", "all", *words, *weft.flags]
    done = subprocess.run(command, capture_output=True, text=True)
    lines = (done.stdout + done.stderr).splitlines()
    shown = [line for line in lines if "to repeat" in line] if done.returncode else []
    print(*shown, *lines[-1:], sep="\n")
    return done.returncode == 0


def check(weft: Weft) -> bool:
    """Checks every variant. Compiling takes most of the time, so each core runs its own seed."""
    runs = [["--cases", str(ROOT / "tests/devices/variants.txt")]]
    runs += [["--seed", str(seed), "--count", str(CASES_PER_SEED)] for seed in range(1, CORES + 1)]
    with ThreadPoolExecutor(CORES) as pool:
        return all(list(pool.map(lambda words: check_once(weft, words), runs)))


def measure(weft: Weft, options: argparse.Namespace) -> dict[str, bool]:
    verdicts = {}
    for name, target in SHARE_TARGETS.items():
        share = against_torch.compare(weft, ROOT / "perf" / name, options).share
        verdicts[f"{name}: {share:.2f} of a copy, for {target}"] = share >= target
    ratio = against_torch.compare(weft, ROOT / "perf/compute.txt", options).ratio
    times = 1 / ratio if ratio else float("inf")
    text = f"compute.txt: {times:.2f} times PyTorch's time, for {MOST_TIMES_PYTORCH}"
    return {**verdicts, text: times <= MOST_TIMES_PYTORCH}


def main() -> None:
    start = time.monotonic()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", help="a command that is built already")
    options, flags = against_torch.parse(parser, "cuda")
    weft = Weft(options.weft or build(), flags)
    against_torch.pair_devices(weft, options)
    verdicts = {"the checks": check(weft), **measure(weft, options)}
    print()
    for text, holds in verdicts.items():
        print("ok  " if holds else "FAIL", text)
    print(f"in {time.monotonic() - start:.0f} s")
    sys.exit(0 if all(verdicts.values()) else 1)


if __name__ == "__main__":
    main()
