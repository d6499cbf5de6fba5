"""Exports networks with random weights by both of PyTorch's exporters, and compares `weft run` with
PyTorch. The error is a share of the largest value."""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import torch
from command import WEFT, exit_with, run, say
from networks import NETWORKS, export, pictures, randomize

TOLERANCE = 1e-4
EXPORTERS = {"torchscript": False, "dynamo": True}
ROW = "{:20}{:13}{:9}{:>9}{:>10}{:>17}{:>10}"


def measure(model: Path, folder: Path, profile: str | None) -> tuple[float, dict[str, object]]:
    case: list[str | Path] = [model, folder / "x.npy", *(["--profile", profile] if profile else [])]
    run([WEFT, "run", *case, "-o", folder / "got.npy"])
    got, expected = np.load(folder / "got.npy"), np.load(folder / "y.npy")
    error = np.abs(got - expected).max() if got.shape == expected.shape else np.inf
    report = json.loads(run([WEFT, "bench", *case, "--runs", "1", "--json"]).stdout)
    return float(error / np.abs(expected).max()), report


def compare(name: str, folder: Path, profiles: list[str | None]) -> bool:
    torch.manual_seed(0)
    network, x = randomize(NETWORKS[name]()), pictures(1)
    np.save(folder / "x.npy", x.numpy())
    np.save(folder / "y.npy", network(x).detach().numpy())
    agrees = True
    for exporter, dynamo in EXPORTERS.items():
        model = folder / f"{name}.{exporter}.onnx"
        export(network, x, model, dynamo)
        for profile in profiles:
            error, report = measure(model, folder, profile)
            figures = [report[key] for key in ("launches", "activation_bytes", "live_bytes")]
            row = ROW.format(name, exporter, report["profile"], f"{error:.1e}", *figures)
            say(row if error <= TOLERANCE else f"{row}  WRONG")
            agrees &= error <= TOLERANCE
    return agrees


def main() -> bool:
    parser = argparse.ArgumentParser(prog="./dev networks", description=__doc__)
    parser.add_argument("--network", action="append", choices=NETWORKS, help="may be repeated")
    parser.add_argument("--profile", action="append", help="may be repeated")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the exports there")
    arguments = parser.parse_args()
    say(
        ROW.format(
            "network", "exporter", "profile", "error", "launches", "activation bytes", "live"
        )
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        profiles = arguments.profile or [None]
        verdicts = [compare(name, folder, profiles) for name in arguments.network or NETWORKS]
    return all(verdicts)


if __name__ == "__main__":
    exit_with(main)
