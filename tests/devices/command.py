"""Runs programs, and above all the `weft` command that is on trial."""

import argparse
import json
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
DEVICE_TESTS = ROOT / "tests/devices"
TOOLS = ROOT / "build-tools"
WEFT = Path(os.environ.get("WEFT_COMMAND") or ROOT / "build" / "weft")

Words = Sequence[str | Path]
Item = TypeVar("Item")
Result = TypeVar("Result")


class Broken(Exception):
    """There is no evidence either way, since a tool or its input is at fault."""


def attempt(
    words: Words, environment: Mapping[str, str] | None = None, feed: str = ""
) -> subprocess.CompletedProcess[str]:
    # A program from Weft's cache would not meet the compiler that is on trial.
    variables = {**os.environ, "WEFT_CACHE_DIR": "", "WEFT_TUNING_DB": "", **(environment or {})}
    try:
        return subprocess.run(
            words, env=variables, input=feed, capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        raise Broken(f"could not start {words[0]}: {error.strerror}") from error


def run(
    words: Words, environment: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    # Strictly, or the general variant would stand in for one that does not build.
    done = attempt(words, {"WEFT_STRICT": "1", **(environment or {})})
    if done.returncode:
        raise Broken(f"{ending_of(done)} from {spell(words)}\n{done.stdout}{done.stderr}")
    return done


def ending_of(done: subprocess.CompletedProcess[str]) -> str:
    status = done.returncode
    return signal.Signals(-status).name if status < 0 else f"exit {status}"


def spell(words: Words) -> str:
    return shlex.join(str(word) for word in words)


def json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def profiles() -> list[str]:
    """The command lists them when it refuses one."""
    refusal = attempt([WEFT, "devices", "--profile", "?"]).stderr
    _, found, names = refusal.partition("choose from ")
    if not found:
        raise Broken(f"weft did not list its profiles: {refusal}")
    return names.strip().split(", ")


def is_view(outcome: Mapping[str, Any]) -> bool:
    """Of `weft run --json`. Any kernel that ran then was not the op's, but read the result back."""
    return outcome["variant"] in ("view", "none")


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(work, items)


def count_of_jobs(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")
    return int(text)


def make_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"./dev {name}", description=description)
    parser.add_argument("--quick", action="store_true", help="only a fixed sample")
    parser.add_argument("--cases", type=Path, metavar="FILE", help="only these, a case a line")
    parser.add_argument("--profile", action="append", help="only this one; may be repeated")
    parser.add_argument(
        "--jobs", type=count_of_jobs, default=os.cpu_count(), metavar="N", help="programs at a time"
    )
    return parser


def say(line: str) -> None:
    print(line, flush=True)


def exit_with(passes: Callable[[], bool]) -> None:
    try:
        sys.exit(0 if passes() else 1)
    except Broken as error:
        print(f"dev: {error}", file=sys.stderr)
        sys.exit(2)
