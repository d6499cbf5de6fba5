"""Times the benchmark lists and the models, one thing at a time, and holds them to the targets."""

import importlib.util
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import cases
from findings import KIT, Findings, Record
from kit_models import MODELS

SHARE_TARGETS = {"stream.txt": 0.9, "relayout.txt": 0.8}
PRODUCTS = "compute.txt"
MOST_TIMES_PYTORCH = 1.5

Lists = dict[str, list[Record]]


def time_lists(findings: Findings, deadline: float) -> Lists:
    """Each list gets an equal share of the time that is left, and the slowest comes last."""
    lists: Lists = {}
    names = [*SHARE_TARGETS, PRODUCTS]
    for place, name in enumerate(names):
        end = time.monotonic() + (deadline - time.monotonic()) / (len(names) - place)
        outcome = findings.weft(name, ["bench", "--cases", KIT / name], end)
        lists[name] = outcome.records
        if outcome.has_failed:
            findings.judge(False, f"{name}: weft bench failed")
    return lists


def time_models(findings: Findings, scratch: Path, deadline: float) -> list[Record]:
    timings = []
    for name, make in MODELS.items():
        path = Path(shutil.copy(KIT / f"{name}.onnx", scratch))
        path.with_suffix(".weights").write_bytes(make().weight_bytes())
        outcome = findings.weft("models", ["bench", path], deadline)
        timings += [{**record, "file": str(path)} for record in outcome.records]
        if outcome.has_failed:
            findings.judge(False, f"{name}: weft bench failed")
        elif not outcome.records:
            findings.judge(None, f"{name}: the time ran out")
    return timings


def check_models(findings: Findings, models: list[Record], deadline: float) -> None:
    """Against the reference, and against PyTorch's result where there is one."""
    for path in (Path(timing["file"]) for timing in models):
        given, expected = path.with_suffix(".input.npy"), path.with_suffix(".output.npy")
        words: list[str | Path] = [given, "--expect", expected] if expected.exists() else []
        outcome = findings.weft("models", ["check", path, *words], deadline)
        against = "the reference and PyTorch" if words else "the reference"
        if outcome.status is None:
            findings.judge(None, f"{path.stem}: no time to check it")
        else:
            findings.judge(not outcome.has_failed, f"{path.stem}: checked against {against}")


def time_pytorch(
    findings: Findings, device: Record, lists: Lists, models: list[Record], deadline: float
) -> dict[str, float]:
    """Its milliseconds by case. It is timed only if it can use the same kind of device."""
    kind = "cpu" if device["kind"] == "cpu" else "cuda" if "NVIDIA" in device["platform"] else None
    if not kind or not all(map(importlib.util.find_spec, ("torch", "numpy"))):
        findings.say("PyTorch is not timed: it is not installed, or can't use this device")
        return {}
    timings = [*models, *(timing for name in reversed(lists) for timing in lists[name])]
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(timings, file)
        file.flush()
        words = [kind, str(device["compute_units"]), file.name]
        outcome = findings.run(
            "pytorch", [sys.executable, KIT / "torch_times.py", *words], deadline
        )
    if outcome.records:
        findings.say("PyTorch {pytorch} on {device}".format(**outcome.records[0]))
    else:
        findings.say("PyTorch is not timed: it has no CUDA, or it failed, or the time ran out")
    return {record["case"]: record["median_ms"] for record in outcome.records[1:]}


def print_table(
    findings: Findings, title: str, timings: list[Record], peer: dict[str, float]
) -> None:
    findings.say(f"\n{title}\n{'share':>6} {'Weft ms':>9} {'torch ms':>9}  {'variant':10} case")
    for timing in timings:
        case = timing["case"]
        share = f"{timing['share']:6.2f}" if "share" in timing else f"{'-':>6}"
        peer_ms = f"{peer[case]:9.4f}" if case in peer else f"{'-':>9}"
        what = f"{timing['variant']:10} {Path(timing['file']).stem if 'file' in timing else case}"
        findings.say(f"{share} {timing['median_ms']:9.4f} {peer_ms}  {what}")


def judge_list(
    findings: Findings, name: str, timings: list[Record], peer: dict[str, float]
) -> None:
    """A mean of only some of the cases is reported, but is not held to the target."""
    total = len(cases.read(KIT / name))
    if name in SHARE_TARGETS:
        figures = [timing["share"] for timing in timings]
        unit = f"of a copy's speed, for at least {SHARE_TARGETS[name]}"
    else:
        figures = [x["median_ms"] / peer[x["case"]] for x in timings if x["case"] in peer]
        unit = f"times PyTorch's time, for at most {MOST_TIMES_PYTORCH}"
    if not figures:
        findings.judge(None, f"{name}: {len(timings)} of {total} cases timed, and none compared")
        return
    mean = geometric_mean(figures)
    holds = mean >= SHARE_TARGETS[name] if name in SHARE_TARGETS else mean <= MOST_TIMES_PYTORCH
    text = f"{name}: {mean:.2f} {unit} ({len(figures)} of {total} cases)"
    findings.judge(holds if len(figures) == total else None, text)


def judge(findings: Findings, lists: Lists, models: list[Record], peer: dict[str, float]) -> None:
    for name, timings in lists.items():
        print_table(findings, name, timings, peer)
        judge_list(findings, name, timings, peer)
    print_table(findings, "models, at batch 1", models, peer)
    for timing in models:
        name = Path(timing["file"]).stem
        if timing["case"] in peer:
            ratio = timing["median_ms"] / peer[timing["case"]]
            findings.judge(ratio < 1, f"{name}: {ratio:.2f} times PyTorch's time, for under 1")
        else:
            findings.judge(None, f"{name}: timed, and not compared with PyTorch")
    findings.say("")
