"""Checks what has changed, in under three minutes. The checks that are most likely to fail start
first, and any that the time does not allow are named. Compiled kernels are cached, so a second run
gets further."""

import argparse
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import command
import lists
from command import ROOT, Words, say

BUILD = ROOT / "build-test"
WEFT = BUILD / "weft"
LINTERS = ROOT / "build-lint/venv/bin"
MOST_SECONDS = 170
MOST_LINES_SHOWN = 40
UNFINISHED = 3  # the exit status if nothing failed, but the time ran out
# A folder of host/ has its tests in the folder of the same name in tests/. These folders also have
# tests whose names start so.
MORE_TESTS = {
    "base": ("ops/examples", "cli/verbs"),
    "demo": ("cli/demo",),
    "examples": ("cli/example_programs", "cli/upscale"),
    "harness": ("cli/",),
    "include": ("library/",),
    "support": ("ops/examples", "runtime/"),
    "tuning": ("cli/tune", "graph/tuning"),
    "verify": ("cli/broken_kernel", "tuning/"),
}
# A family whose fast variants run another family's kernels.
BORROWERS = {"elementwise": "movement", "reduce": "pool"}
STRUCTURE_TESTS = [
    "tests/release/test_layers.py",
    "tests/release/test_docs.py::test_links_lead_somewhere",
]
PROFILES_OF = {"cpu": ["cpu"], "gpu": ["nvidia", "adreno"]}
ENVIRONMENT = {
    "WEFT_STRICT": "1",
    "WEFT_TUNING_DB": "",
    "WEFT_CACHE_DIR": "",
    "POCL_CACHE_DIR": str(BUILD / "cache/pocl"),
}


@dataclass(frozen=True)
class Check:
    title: str
    words: tuple[str, ...]


def check(title: str, words: Words) -> Check:
    return Check(title, tuple(map(str, words)))


def git(*words: str) -> list[str]:
    return command.run(["git", "-C", ROOT, *words]).stdout.split("\0")[:-1]


def changed_files(revision: str | None) -> list[Path]:
    """With no revision: what is not committed, or else what the last commit changed."""
    difference = ["diff", "-z", "--name-only", "--diff-filter=d"]
    names = git(*difference, revision or "HEAD", "--")
    names += git("ls-files", "-z", "--others", "--exclude-standard")
    if not names and not revision:
        names = git(*difference, "HEAD~1", "--")
    return [Path(name) for name in names]


def with_suffix(files: list[Path], *suffixes: str) -> list[Path]:
    return [file for file in files if file.suffix in suffixes]


def format_checks(files: list[Path]) -> Iterator[Check]:
    if sources := with_suffix(files, ".c", ".h", ".cl", ".cpp"):
        yield check("clang-format", ["clang-format", "--dry-run", "--Werror", *sources])
    if scripts := with_suffix(files, ".py"):
        yield check("ruff check", [LINTERS / "ruff", "check", "--quiet", *scripts])
        yield check("ruff format", [LINTERS / "ruff", "format", "--quiet", "--diff", *scripts])
        yield check("mypy", [LINTERS / "mypy", "--no-error-summary", "perf", "tests"])


def ctest(*options: str) -> Words:
    return ["ctest", "--test-dir", BUILD, "--output-on-failure", *options]


def is_kernel_or_planner(file: Path) -> bool:
    return file.parts[0] in ("cl_kernels", "layouts") or file.parts[:2] in (
        ("host", "ops"),
        ("host", "reference"),
    )


def kernel_checks(files: list[Path]) -> Iterator[Check]:
    """A path names its family and its kind of device. One that names none is shared by all."""
    ops = command.json_lines(command.run([WEFT, "ops", "--json"]).stdout)
    families = {op["family"] for op in ops}
    for file in filter(is_kernel_or_planner, files):
        named = {*file.parts, file.stem, file.stem.partition("_")[0]}
        named |= {BORROWERS[family] for family in named & BORROWERS.keys()}
        targets = sorted(named & PROFILES_OF.keys() or PROFILES_OF)
        for family in sorted(named & families or families):
            members = [op["name"] for op in ops if op["family"] == family]
            for profile in (profile for target in targets for profile in PROFILES_OF[target]):
                yield from family_checks(family, members, profile)


def family_checks(family: str, ops: list[str], profile: str) -> Iterator[Check]:
    """The listed cases reach the fast variants, and a few random ones try other types."""
    common: Words = [WEFT, "check", "--variants", "all", "--profile", profile]
    if listed := [case.text for case in lists.read(lists.VARIANTS) if case.words[0] in ops]:
        cases = BUILD / f"quick-{family}.txt"
        cases.write_text("\n".join(listed))
        yield check(f"{family} under {profile}", [*common, "--cases", cases])
    for op in (ops[0], ops[-1]):
        yield check(f"random {op} under {profile}", [*common, "--op", op, "--count", "3"])


def test_checks(files: list[Path]) -> Iterator[Check]:
    """The tests that changed, and then those that need a device in the folders that changed."""
    listing = command.run(ctest("--show-only", "--label-regex", "^device$")).stdout
    tests = re.findall(r"Test +#\d+: (\S+)", listing)
    changed = {f"{file.parent.name}/{file.stem.removeprefix('test_')}" for file in files}
    folders = {file.parts[file.parts[0] in ("host", "tests")] for file in files}
    starts = [start for name in folders for start in (f"{name}/", *MORE_TESTS.get(name, ()))]
    if "python" in folders:
        yield check("the Python package", [ROOT / "dev", "python"])
    for file in files:
        if file.match("tests/release/test_*.py"):
            yield check(str(file), [ROOT / "dev", "release", "-k", file.name])
    for name in sorted(tests, key=lambda name: name not in changed):
        if name.startswith(tuple(starts)):
            yield check(name, ctest("--tests-regex", f"^{name}$"))


def checks_of(files: list[Path]) -> list[Check]:
    structure: Words = [BUILD / "venv/bin/pytest", "-q", *STRUCTURE_TESTS]
    tidy: Words = ["clang-tidy", "--quiet", "-p", BUILD]
    checks = [
        *format_checks(files),
        check("the tests that need no device", ctest("--label-regex", "^host$")),
        check("the layers and the docs' links", structure),
        *sorted(kernel_checks(files), key=lambda one: one.title.startswith("random")),
        *(check(f"clang-tidy {file}", [*tidy, file]) for file in with_suffix(files, ".c")),
        *test_checks(files),
    ]
    return list(dict.fromkeys(checks))


def passes(one: Check, deadline: float) -> bool | None:
    """None if the time ran out first."""
    if time.monotonic() >= deadline:
        return None
    with subprocess.Popen(
        one.words,
        cwd=ROOT,
        env=os.environ | ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return None
    if process.returncode:
        shown = "\n".join(output.splitlines()[-MOST_LINES_SHOWN:])
        say(f"FAIL  {one.title}\n{shown}\nto repeat: {command.spell(one.words)}")
    else:
        say(f"ok    {one.title}")
    return process.returncode == 0


def main() -> bool:
    parser = argparse.ArgumentParser(prog="./dev quick", description=__doc__)
    parser.add_argument("revision", nargs="?", help="check all that has changed since this one")
    parser.add_argument("--spent", type=float, default=0, help=argparse.SUPPRESS)
    options = parser.parse_args()
    deadline = time.monotonic() + MOST_SECONDS - options.spent
    checks = checks_of(changed_files(options.revision))
    jobs = os.cpu_count() or 1
    verdicts = list(command.in_parallel(lambda one: passes(one, deadline), checks, jobs))
    late = [one.title for one, verdict in zip(checks, verdicts, strict=True) if verdict is None]
    say(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    if late:
        say(f"no time for: {', '.join(late)}")
    if late and False not in verdicts:
        sys.exit(UNFINISHED)
    return all(verdicts)


if __name__ == "__main__":
    command.exit_with(main)
