"""Compiles a program by Mesa's OpenCL driver. A preloaded library of Mesa's, its DRM shim, answers
in place of the GPU's kernel driver, so programs build but can't run."""

import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import loops
import spirv
from command import DEVICE_TESTS, TOOLS, Broken, Words
from costs import Build, Costs, numbers
from programs import Program

ARM_ROOT = TOOLS / "mesa-arm64"
ARM_LIBRARIES = ARM_ROOT / "usr/lib/aarch64-linux-gnu"
EMPTY = Program("empty", ("-w",), "kernel void empty(global int *output) { *output = 0; }")


def last_listing(output: str, heading: str) -> str:
    """Mesa compiles a general form of each kernel, then the form for launches with no offset."""
    _, found, listing = output.rpartition(heading)
    if not found:
        raise Broken(f"Mesa printed no '{heading.strip()}'")
    return listing.partition("\n")[2].replace("MESA: info: ", "")


def read_adreno(output: str) -> Costs:
    listing = last_listing(output, "Native code")
    return Costs(
        listing=listing,
        loop=loops.hottest(listing.splitlines(), loops.ADRENO),
        registers=numbers(r"(\d+) full", listing)[0],
        note="waves of 128" if numbers(r"(\d) double_threadsize", listing)[0] else "waves of 64",
    )


def read_amd(output: str) -> Costs:
    listing = last_listing(output, "Shader main disassembly")
    return Costs(
        listing=listing,
        loop=loops.hottest(listing.partition("*** SHADER STATS")[0].splitlines(), loops.AMD),
        registers=numbers(r"\nVGPRS: (\d+)", listing)[0],
        private_bytes=numbers(r"\nScratch: (\d+)", listing)[0],
        spills=sum(numbers(r"\nSpilled [SV]GPRs: (\d+)", listing)),
    )


def with_labels(code: list[str]) -> list[str]:
    """Mali's branches count instructions from the next one. This gives them labels instead."""
    lines = []
    for place, line in enumerate(code):
        if offset := re.search(r"BRANCH.*offset:(-?\d+)", line):
            line += f" -> at{place + 1 + int(offset[1])}"
        lines += [f"at{place}:", line]
    return lines


def read_mali(output: str) -> Costs:
    # The machine code follows the last block of the compiler's own form, which ends in a brace.
    machine_code, _, summary = last_listing(output, "\n}").partition("MESA_SHADER_KERNEL shader:")
    lines = with_labels([line for line in machine_code.splitlines() if line.strip()])
    used = set(re.findall(r"-> (at\d+)", "\n".join(lines)))
    lines = [line for line in lines if not line.endswith(":") or line[:-1] in used]
    return Costs(
        listing="\n".join([*lines, summary]),
        loop=loops.hottest(lines, loops.MALI),
        registers=numbers(r"(\d+) registers used", summary)[0],
        spills=numbers(r"(\d+):\d+ spills:fills", summary)[0],
    )


def build_natively(program: Program, shim: str, build: Build) -> Words:
    (build.folder / "program.cl").write_text(program.source)
    builder: Words = [TOOLS / "build_one-amd64", "program.cl", program.option_text]
    return [DEVICE_TESTS / "with_mesa", f"LD_PRELOAD={shim}", *builder]


def build_emulated(program: Program, shim: str, build: Build) -> Words:
    """Debian builds Mesa's Mali driver only for Arm. It gets optimised SPIR-V, since it fails on
    what its own front end makes of Weft's source."""
    loader: Words = [ARM_LIBRARIES / "ld-linux-aarch64.so.1", "--library-path", ARM_LIBRARIES]
    builder: Words = [TOOLS / "build_one-arm64", spirv.write(program, build), ""]
    return ["qemu-aarch64", "-L", ARM_ROOT, *loader, "--preload", ARM_LIBRARIES / shim, *builder]


@dataclass(frozen=True)
class Mesa:
    driver: str
    shim: str
    settings: dict[str, str]  # they choose the GPU, and ask for listings
    command_for: Callable[[Program, str, Build], Words]
    read: Callable[[str], Costs]

    @property
    def first_cache(self) -> Path:
        return TOOLS / f"mesa-cache-{self.driver}"

    def run(self, program: Program, build: Build, cache: Path) -> str:
        words = self.command_for(program, f"lib{self.shim}_noop_drm_shim.so", build)
        settings = {"OCL_ICD_VENDORS": "libRusticlOpenCL.so.1", "RUSTICL_ENABLE": self.driver}
        return build.run(words, {**settings, **self.settings, "MESA_SHADER_CACHE_DIR": str(cache)})

    def prepare(self) -> None:
        """Mesa compiles its library of built-ins as it starts, which takes longer than most
        programs do. So each build starts from a copy of a cache that holds the library."""
        with tempfile.TemporaryDirectory() as folder:
            self.run(EMPTY, Build(Path(folder)), self.first_cache)

    def compile(self, program: Program, build: Build) -> Costs:
        output = self.run(program, build, shutil.copytree(self.first_cache, build.folder / "cache"))
        costs = self.read(output)
        costs.private_bytes = numbers(r"(\d+) private bytes", output)[0] or costs.private_bytes
        costs.seconds = numbers(r"build_one: (\d+) ms", output)[0] / 1000
        return costs


ADRENO_740 = Mesa(
    "freedreno",
    "freedreno",
    {"FD_GPU_ID": "740", "IR3_SHADER_DEBUG": "cs"},
    build_natively,
    read_adreno,
)
NAVI31 = Mesa(
    "radeonsi",
    "amdgpu",
    {"AMDGPU_GPU_ID": "navi31", "AMD_DEBUG": "cs,asm,stats"},
    build_natively,
    read_amd,
)
MALI_G610 = Mesa(
    "panfrost",
    "panfrost",
    {"PAN_GPU_ID": "a867", "BIFROST_MESA_DEBUG": "shaders,shaderdb"},
    build_emulated,
    read_mali,
)
