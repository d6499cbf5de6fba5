#!/usr/bin/env python3
"""Checks Weft on this machine's GPU, and holds its speed there to the targets. If this Python has
PyTorch with CUDA, that is timed too.

The exit status is 1 if a check fails or a target is missed, 2 for bad flags, and 3 with no device.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import find_driver
import kit_checks
import kit_speed
from findings import KIT, Findings

# The share of the budget by which each stage must have ended. The next gets what one leaves.
LISTED_CHECKS_END, LISTS_END, MODELS_END, PYTORCH_END, MODEL_CHECKS_END = 0.2, 0.45, 0.65, 0.8, 0.9
DAY = 86400


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "-o", dest="folder", type=Path, default="weft-findings", help="default: %(default)s"
    )
    parser.add_argument(
        "--budget", type=float, default=450, metavar="SECONDS", help="default: %(default)s"
    )
    parser.add_argument("--device", help="an index or a part of a name, as weft takes it")
    parser.add_argument("--profile", help="in place of the one that suits the device")
    return parser


def run_stages(findings: Findings, budget: float, scratch: Path) -> None:
    start = time.monotonic()
    device = find_driver.find_device(findings, scratch)
    kit_checks.check_listed(findings, start + LISTED_CHECKS_END * budget)
    lists = kit_speed.time_lists(findings, start + LISTS_END * budget)
    models = kit_speed.time_models(findings, scratch, start + MODELS_END * budget)
    peer = kit_speed.time_pytorch(findings, device, lists, models, start + PYTORCH_END * budget)
    kit_speed.judge(findings, lists, models, peer)
    kit_speed.check_models(findings, models, start + MODEL_CHECKS_END * budget)
    # These come last, since they can use any amount of time.
    kit_checks.check_random(findings, start + budget)
    findings.say(f"\nIn {time.monotonic() - start:.0f} s, on {device['name']}:")


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    if not 0 < options.budget <= DAY:
        parser.error(f"--budget takes a number of seconds, above 0 and at most {DAY}")
    chosen = {"WEFT_DEVICE": options.device, "WEFT_PROFILE": options.profile}
    os.environ.update({name: value for name, value in chosen.items() if value})
    try:
        findings = Findings(options.folder)
    except FileExistsError as error:
        parser.error(f"{error.filename} has an earlier run's findings; give another folder with -o")
    except OSError as error:
        parser.error(f"can't write {error.filename}: {error.strerror}")
    findings.say((KIT / "VERSION").read_text().strip())
    with tempfile.TemporaryDirectory() as scratch:
        # A variant that fails must show, and nothing that the machine has stored may count.
        os.environ.update(WEFT_STRICT="1", WEFT_CACHE_DIR=f"{scratch}/cache")
        os.environ.setdefault("WEFT_TUNING_DB", "")
        run_stages(findings, options.budget, Path(scratch))
    sys.exit(0 if findings.conclude() else 1)


if __name__ == "__main__":
    main()
