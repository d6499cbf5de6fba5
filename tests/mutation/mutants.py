"""Seeds the faults of mutants.toml into a copy of the tree, one at a time. The judge of each must
pass without it and fail with it."""

import argparse
import os
import shutil
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import command
import lists
from command import DEVICE_TESTS, ROOT, TOOLS, Broken, say

TREE = TOOLS / "mutants"
# The same place in its tree as the tests' own build has, so that ccache can share their objects.
BUILD = TREE / "build-test"


@dataclass(frozen=True)
class Mutant:
    title: str
    judge: str
    file: str
    right: str
    wrong: str

    def spoil(self) -> str:
        text = (ROOT / self.file).read_text()
        if (count := text.count(self.right)) != 1:
            raise Broken(f"'{self.title}' has {count} places in {self.file}, and needs one")
        return text.replace(self.right, self.wrong)


def read_mutants() -> list[Mutant]:
    judges = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    return [
        Mutant(title, judge, *change)
        for judge, changes in judges.items()
        for title, change in changes.items()
    ]


def copy_if_changed(source: str, target: str) -> None:
    """A file that changes gets a new time, so that it is built again."""
    if not Path(target).exists() or Path(source).read_bytes() != Path(target).read_bytes():
        shutil.copy(source, target)


def copy_tree() -> None:
    skipped = shutil.ignore_patterns(".*", "build", "build-*", "demo-output")
    shutil.copytree(ROOT, TREE, ignore=skipped, copy_function=copy_if_changed, dirs_exist_ok=True)
    command.run(["cmake", "-S", TREE, "-B", BUILD, "-DWEFT_BUILD_TESTS=ON", "-DWEFT_WERROR=ON"])


def passes(judge: str) -> bool:
    kind, name, *op = judge.split()
    words: command.Words
    if kind == "test":
        target = "test_" + name.replace("/", "_")
        words = [
            "ctest",
            "--test-dir",
            BUILD,
            "--no-tests=error",
            "--output-on-failure",
            "-R",
            f"^{name}$",
        ]
    else:
        target = "weft_command"
        words = [sys.executable, DEVICE_TESTS / "check_on.py", kind, "--profile", name]
        cases = [case.text for case in lists.read(lists.VARIANTS) if case.words[:1] == op]
        (BUILD / "cases.txt").write_text("\n".join(cases))
        words = [*words, "--cases", BUILD / "cases.txt"]
    command.run(["cmake", "--build", BUILD, "--target", target, "-j", str(os.cpu_count())])
    settings = {"CMOCKA_TEST_ABORT": "1", "WEFT_COMMAND": str(BUILD / "weft")}
    done = command.attempt(words, settings)
    if "could not build the kernel" in done.stdout + done.stderr and "faults/" not in judge:
        raise Broken(f"{judge} failed only because a kernel does not compile")
    return done.returncode == 0


def is_caught(mutant: Mutant) -> bool:
    (TREE / mutant.file).write_text(mutant.spoil())
    try:
        return not passes(mutant.judge)
    finally:
        shutil.copy(ROOT / mutant.file, TREE / mutant.file)


def try_mutants(mutants: list[Mutant]) -> bool:
    copy_tree()
    for judge in dict.fromkeys(mutant.judge for mutant in mutants):
        if not passes(judge):
            raise Broken(f"{judge} fails with no fault seeded")
    caught = 0
    for mutant in mutants:
        verdict = is_caught(mutant)
        say(f"{'caught' if verdict else 'MISSED'}  {mutant.judge:24} {mutant.title}")
        caught += verdict
    say(f"{caught} of {len(mutants)} faults were caught")
    return caught == len(mutants)


def main() -> bool:
    parser = argparse.ArgumentParser(prog="./dev mutants", description=__doc__)
    parser.add_argument("words", nargs="*", help="only the faults with one in their title or judge")
    parser.add_argument("--quick", action="store_true", help="only those that need no device")
    options = parser.parse_args()
    os.environ["CCACHE_BASEDIR"] = str(TREE)
    mutants = read_mutants()
    for mutant in mutants:
        mutant.spoil()  # even a short run says which no longer fit the code
    words = options.words or ["test graph/" if options.quick else ""]
    chosen = [one for one in mutants if any(word in f"{one.judge} {one.title}" for word in words)]
    if not chosen:
        raise Broken(f"no fault has {' or '.join(words)} in its title or judge")
    return try_mutants(chosen)


if __name__ == "__main__":
    command.exit_with(main)
