"""The lists of cases, and what their comments demand."""

import re
from dataclasses import dataclass
from pathlib import Path

from command import DEVICE_TESTS, ROOT, Broken

VARIANTS = DEVICE_TESTS / "variants.txt"
STREAMING = ("stream.txt", "relayout.txt")
DEMANDS = {"load store": ("load", "store"), "load": ("load",), "store": ("store",), "none": ()}


@dataclass(frozen=True)
class Case:
    text: str
    wide: tuple[str, ...] = ()  # which of "load" and "store" must have 128 bits

    @property
    def words(self) -> list[str]:
        return self.text.split()


def parse(line: str) -> Case:
    text, _, comment = (part.strip() for part in line.partition("#"))
    if not comment.startswith("wide:"):
        return Case(text)
    demand = comment.removeprefix("wide:").partition(";")[0].strip()
    if demand not in DEMANDS:
        raise Broken(f"after 'wide:' comes one of {', '.join(DEMANDS)}: {line}")
    return Case(text, DEMANDS[demand])


def read(path: Path) -> list[Case]:
    try:
        lines = path.read_text(errors="replace").splitlines()
    except OSError as error:
        raise Broken(f"could not read {path}: {error.strerror}") from error
    if not (cases := [parse(line) for line in lines if line.partition("#")[0].strip()]):
        raise Broken(f"{path} has no cases")
    return cases


def without_sizes(case: Case) -> list[str]:
    return [re.sub(r"^[\dx]+|(?<=^size=).*", "", word) for word in case.words]


def reduced(name: str) -> list[Case]:
    """Refuses a list that no longer follows the benchmark list of that name."""
    small, full = read(DEVICE_TESTS / name), read(ROOT / "perf" / name)
    for number, case in enumerate(full):
        if number >= len(small) or without_sizes(small[number]) != without_sizes(case):
            raise Broken(f"case {number + 1} of tests/devices/{name} must be a small '{case.text}'")
    if len(small) > len(full):
        raise Broken(f"tests/devices/{name} has more cases than perf/{name}")
    return small


def full_size(name: str) -> list[Case]:
    """The benchmark's cases, with the demands of their reduced forms."""
    pairs = zip(read(ROOT / "perf" / name), reduced(name), strict=True)
    return [Case(full.text, small.wide) for full, small in pairs]


def sample(cases: list[Case], count: int, turn: int) -> list[Case]:
    """At most `count`, spread over the list. The golden ratio spreads the turns between them."""
    step = max(1, -(-len(cases) // count))
    return cases[int(turn * 0.618 % 1 * step) :: step]
