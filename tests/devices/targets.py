"""The GPUs that ./dev compile knows: for each, what it says of itself and what compiles for it."""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

import by_clang
import by_mesa
import stand_ins
from by_ocloc import Ocloc
from command import Broken
from costs import Build, Costs
from programs import Program
from stand_ins import StandIn


class Compiler(Protocol):
    def prepare(self) -> None: ...

    def compile(self, program: Program, build: Build) -> Costs: ...


@dataclass(frozen=True)
class Target:
    gpu: StandIn
    compiler: Compiler
    # The layout that perf/phone.txt is compiled in, which is the one that graphs choose there.
    phone_layout: str | None = None
    # Its compiler is too slow for any list but perf/phone.txt, and for --quick.
    is_emulated: bool = False


TARGETS = {
    "adreno740": Target(stand_ins.ADRENO_740, by_mesa.ADRENO_740, "image"),
    "mali-g610": Target(stand_ins.MALI_G610, by_mesa.MALI_G610, "nchw4c", is_emulated=True),
    "navi31": Target(stand_ins.RX_7900_XTX, by_mesa.NAVI31),
    "gfx1030": Target(stand_ins.RX_6900_XT, by_clang.GFX1030),
    "dg2": Target(stand_ins.ARC_A770, Ocloc("dg2")),
    "tgllp": Target(stand_ins.IRIS_XE, Ocloc("tgllp")),
    "sm_90": Target(stand_ins.H100, by_clang.SM_90),
}


@cache  # Many cases share a program.
def costs_of(program: Program, target: str) -> Costs:
    with tempfile.TemporaryDirectory() as folder:
        build = Build(Path(folder))
        try:
            costs = TARGETS[target].compiler.compile(program, build)
        except Broken as error:
            raise Broken(f"{program.kernel} on {target}: {error}") from error
    costs.warnings = build.warnings
    return costs
