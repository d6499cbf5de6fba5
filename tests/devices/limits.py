"""The limits that the compiled kernels must keep, and the faults that no kernel may have."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from costs import Costs
from lists import Case

WIDE_BITS = 128
INSTRUCTIONS = "instructions per multiplication"
REGISTERS, PRIVATE, SPILLS = "registers", "private bytes", "spills"
DIVISION, WARNING = "a 64-bit division in a loop", "a warning"
UNKNOWN = "it calls a built-in that libclc lacks"
NARROW = {"load": "no 128-bit load", "store": "no 128-bit store"}


@dataclass(frozen=True)
class Limit:
    targets: str
    kinds: str  # it holds for the cases that are of all these kinds; see lists.kinds_of
    figure: str
    most: float
    is_mean: bool = False  # it holds for the cases' geometric mean, and not for each case

    def covers(self, target: str, case: Case) -> bool:
        return target in self.targets.split() and set(self.kinds.split()) <= case.kinds


# fmt: off
LIMITS = (
    Limit("adreno740",  "f16 3x3",       INSTRUCTIONS, 1.9, is_mean=True),
    Limit("adreno740",  "f16 1x1",       INSTRUCTIONS, 1.9, is_mean=True),
    Limit("adreno740",  "f16 depthwise", INSTRUCTIONS, 3.5, is_mean=True),
    Limit("adreno740",  "f16",           REGISTERS,    32),
    Limit("mali-g610",  "f16 3x3",       INSTRUCTIONS, 3.0, is_mean=True),
    Limit("dg2 tgllp",  "f32 dense",     INSTRUCTIONS, 1.7, is_mean=True),
    Limit("dg2 tgllp",  "f32 depthwise", INSTRUCTIONS, 3.5, is_mean=True),
    Limit("dg2 tgllp",  "f32",           PRIVATE,      0),
    Limit("sm_90",      "f32 large",     INSTRUCTIONS, 1 / 0.7),  # 70% of them multiply
    Limit("adreno740 navi31 gfx1030 dg2 tgllp sm_90", "attention busy", INSTRUCTIONS, 2.5),
    Limit("dg2 tgllp",  "attention",     PRIVATE,      0),
    Limit("adreno740 navi31 gfx1030 sm_90", "", PRIVATE, 0),
    Limit("mali-g610 navi31 gfx1030 sm_90", "", SPILLS,  0),
)
# fmt: on


def instructions_in(costs: Costs) -> float:
    return costs.loop.per_multiplication(costs.loop.instructions)


def densest(kernels: list[Costs]) -> Costs:
    """Of a product's kernels, this is the one that multiplies, and not one that packs weights."""
    return min(kernels, key=instructions_in, default=Costs())


FIGURES: dict[str, Callable[[list[Costs]], float]] = {
    INSTRUCTIONS: lambda kernels: instructions_in(densest(kernels)),
    REGISTERS: lambda kernels: densest(kernels).registers,
    PRIVATE: lambda kernels: max((costs.private_bytes for costs in kernels), default=0),
    SPILLS: lambda kernels: max((costs.spills for costs in kernels), default=0),
}


def narrow_accesses(case: Case, kernels: list[Costs]) -> list[str]:
    """One kernel of a case may meet a demand, since another may only add up partial sums."""
    widths = [costs.widest for costs in kernels if costs.widest]
    return [
        NARROW[access]
        for access in case.wide
        if widths and all(widest[access] < WIDE_BITS for widest in widths)
    ]


def faults_of(target: str, case: Case, kernels: list[Costs]) -> list[str]:
    faults = [
        f"{limit.figure} above {limit.most:.3g}"
        for limit in LIMITS
        if limit.covers(target, case)
        and not limit.is_mean
        and FIGURES[limit.figure](kernels) > limit.most
    ]
    for costs in kernels:
        found = {DIVISION: costs.divisions, UNKNOWN: costs.missing, WARNING: costs.warnings}
        faults += [fault for fault, evidence in found.items() if evidence and fault not in faults]
    return faults + narrow_accesses(case, kernels)


def mean_of(limit: Limit, kernels_of_cases: list[list[Costs]]) -> float:
    figures = [FIGURES[limit.figure](kernels) for kernels in kernels_of_cases]
    return math.pow(math.prod(figures), 1 / len(figures))
