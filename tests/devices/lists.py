"""The lists of cases, and what their comments demand."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

from command import DEVICE_TESTS, ROOT, Broken

VARIANTS = DEVICE_TESTS / "variants.txt"
ATTENTION = DEVICE_TESTS / "attention.txt"
STREAMING = ("stream.txt", "relayout.txt")
LARGE_SIDE = 512
DEMANDS = {"load store": ("load", "store"), "load": ("load",), "store": ("store",), "none": ()}


@dataclass(frozen=True)
class Case:
    text: str
    wide: tuple[str, ...] = ()  # which of "load" and "store" must have 128 bits
    kinds: frozenset[str] = frozenset()  # of a product whose loop is measured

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


def kinds_of(case: Case) -> frozenset[str]:
    """A product of floats is "f16" or "f32" by its arithmetic, and "depthwise" or "dense". A dense
    one may also be a "large" matrix product, or have its filter's size, as in "3x3". A product of
    one row is neither depthwise nor dense, since memory limits it. For the same reason,
    "attention" is "busy" only if over 8 queries share each key."""
    op = case.words[0]
    shapes = [[*map(int, text.split("x"))] for text in re.findall(r" (\d+(?:x\d+)+)", case.text)]
    if op == "attention" and len(shapes) > 2:
        rows = math.prod(shapes[0][:-1]) // math.prod(shapes[1][:-2])
        return frozenset({op, "busy"} if rows > 8 else {op})
    if op not in ("conv2d", "linear", "matmul") or len(shapes) < 2 or "scale=" in case.text:
        return frozenset()
    kinds = {"f16" if re.search(r"--precision[ =]f16", case.text) else "f32"}
    if kinds == {"f32"} and ":f16" in case.text:
        return frozenset()  # it may run on a matrix engine, whose instructions count otherwise
    if op == "conv2d" and shapes[1][1] == 1 and "groups=" in case.text:
        kinds |= {"depthwise"}
    elif op == "conv2d":
        kinds |= {"dense", "x".join(map(str, shapes[1][2:]))}
    elif math.prod(shapes[0][:-1]) > 1:
        is_large = min(*shapes[0][-2:], *shapes[1][-2:]) >= LARGE_SIDE
        kinds |= {"dense", "large"} if is_large else {"dense"}
    return frozenset(kinds)


def products(path: Path) -> list[Case]:
    """The list's cases with their kinds, which choose the limits on their loops."""
    return [replace(case, kinds=kinds_of(case)) for case in read(path)]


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
