"""Runs the node tests of the onnx package through `weft run`. Each must pass at its own tolerances,
or be refused with exit 2. Those in passing_node_tests.txt must pass."""

import argparse
import os
import re
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from command import WEFT, attempt, count_of_jobs, ending_of, exit_with, in_parallel, say
from onnx.backend.test.case.node import collect_testcases

PASSING_LIST = Path(__file__).with_name("passing_node_tests.txt")


def as_array(value: Any) -> Any:
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def save(value: Any, path: Path) -> Path:
    """What a .npy file can't hold becomes bytes, since the model is to be refused anyway."""
    array = as_array(value)
    is_plain = isinstance(array, np.ndarray | np.generic) and array.dtype.kind in "biuf"
    np.save(path, array if is_plain else np.zeros(1, np.uint8))
    return path


def difference(got: Any, expected: Any, test: Any) -> str | None:
    if (got.dtype, got.shape) != (expected.dtype, expected.shape):
        return f"{got.dtype}{got.shape} for {expected.dtype}{expected.shape}"
    if got.dtype.kind == "f":
        pair = got.astype(np.float64), expected.astype(np.float64)
        agrees = np.isclose(*pair, rtol=test.rtol, atol=test.atol, equal_nan=True)
    else:
        agrees = got == expected
    if agrees.all():
        return None
    return f"{np.sum(~agrees)} of {got.size}, as {got[~agrees][0]} for {expected[~agrees][0]}"


def judge(test: Any, folder: Path, options: list[str]) -> tuple[str, str]:
    model = folder / "model.onnx"
    model.write_bytes(test.model.SerializeToString())
    for inputs, outputs in test.data_sets:
        given = [save(value, folder / f"in{index}.npy") for index, value in enumerate(inputs)]
        results = [folder / f"out{index}.npy" for index in range(len(outputs))]
        flags = [f"-o{path}" for path in results]
        done = attempt([WEFT, "run", model, *given, *flags, *options], {"WEFT_STRICT": "1"})
        message = " ".join(done.stderr.replace(str(model), "").split())
        if done.returncode:
            is_refused = done.returncode == 2
            return (
                ("refused", message) if is_refused else ("FAILED", f"{ending_of(done)} {message}")
            )
        for path, expected in zip(results, outputs, strict=True):
            if fault := difference(np.load(path), np.asarray(as_array(expected)), test):
                return "WRONG", f"{path.stem}: {fault}"
    return "passed", ""


def check_list(verdicts: dict[str, str], rewrites: bool) -> bool:
    """Holds the verdicts, by the tests' names, to the list of those that must pass. A listed test
    that did not run is no failure, since onnx's releases differ in their tests."""
    listed = set(PASSING_LIST.read_text().split())
    passed = {name for name, verdict in verdicts.items() if verdict == "passed"}
    refused = {name for name, verdict in verdicts.items() if verdict == "refused"}
    if rewrites:
        PASSING_LIST.write_text("".join(f"{name}\n" for name in sorted(listed - refused | passed)))
        return True
    for name in sorted(listed & refused):
        say(f"REGRESSED {name} is listed as passing, and was refused")
    for name in sorted(passed - listed):
        say(f"{name} passes, and is not in {PASSING_LIST.name}")
    if listed & refused or passed - listed:
        say("To rewrite the list: ./dev onnx-tests --rewrite-list")
    if listed.isdisjoint(verdicts):
        print(f"dev: no test of {PASSING_LIST.name} was run", file=sys.stderr)
        return False
    return listed.isdisjoint(refused)


def main() -> bool:
    parser = argparse.ArgumentParser(prog="./dev onnx-tests", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the tests that it matches")
    parser.add_argument("--profile", help="by default the device's own")
    parser.add_argument("--verbose", action="store_true", help="say why each was refused")
    parser.add_argument("--rewrite-list", action="store_true", help="list the tests that pass")
    parser.add_argument("--jobs", type=count_of_jobs, default=os.cpu_count(), metavar="N")
    arguments = parser.parse_args()
    options = ["--profile", arguments.profile] if arguments.profile else []

    def run_one(test: Any) -> tuple[str, str]:
        with tempfile.TemporaryDirectory() as folder:
            return judge(test, Path(folder), options)

    with warnings.catch_warnings(action="ignore"):
        tests = [test for test in collect_testcases() if re.search(arguments.pattern, test.name)]
    # These expect the numbers of NumPy's generator, which the standard does not ask for.
    tests = [test for test in tests if not test.name.startswith("test_bernoulli")]
    verdicts: dict[str, str] = {}
    results = in_parallel(run_one, tests, arguments.jobs)
    for test, (verdict, reason) in zip(tests, results, strict=True):
        verdicts[test.name] = verdict
        if verdict.isupper() or arguments.verbose:
            say(f"{verdict} {test.name} {reason}")
    tally = Counter(verdicts.values())
    say(
        f"onnx {onnx.__version__}: of {len(tests)} tests, {tally['passed']} passed, "
        f"{tally['refused']} were refused, {tally['WRONG']} wrong and {tally['FAILED']} failed"
    )
    matches_list = check_list(verdicts, arguments.rewrite_list)
    return matches_list and not tally["WRONG"] and not tally["FAILED"]


if __name__ == "__main__":
    exit_with(main)
