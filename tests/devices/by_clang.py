"""Compiles a program for NVIDIA or AMD by clang, with libclc for OpenCL's built-ins."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import command
import divisions
import loops
from command import DEVICE_TESTS, TOOLS, Broken
from costs import Build, Costs, numbers
from programs import Program

LIBCLC = Path("/usr/lib/clc")
OWN_LIBRARIES = ("halves", "images", "offsets", "subgroups")
# For NVIDIA, clang 15 moves at most four integers at once, however narrow and however aligned.
SPLIT_ACCESS = re.compile(r"(load|store) <(16 x i8|8 x i16)>.*addrspace\(1\).*align 16")
SPLIT_ADVICE = "clang splits uchar16 and ushort8: keep a uint4, and shift"


def declare_group_size(ptx: str, module: str) -> str:
    """NVIDIA's driver passes it on, and it bounds an item's registers. Clang 15 drops it."""
    node = re.search(r"!reqd_work_group_size (!\d+)", module)
    if not node:
        return ptx
    sizes = re.findall(rf"^{node[1]} = !{{(.*)}}", module, re.MULTILINE)[0].replace("i32 ", "")
    return re.sub(r"(\.entry [^)]*\))", rf"\1 .reqntid {sizes}", ptx)


def widest_in_ptx(ptx: str, operation: str) -> int:
    pattern = rf"\b{operation}(?:\.volatile)?\.global(?:\.\w+)*?(?:\.v(\d))?\.[bfsu](\d+)(x2)?\s"
    widths = (
        int(lanes or 1) * int(bits) * (2 if pair else 1)
        for lanes, bits, pair in re.findall(pattern, ptx)
    )
    return max(widths, default=0)


def read_ptx(path: Path, module: str, build: Build) -> Costs:
    ptx = declare_group_size(path.read_text(), module)
    path.write_text(ptx)
    report = build.run(["ptxas", "-v", "-arch=sm_90", path, "-o", "kernel.cubin"])
    listing = command.run(["nvdisasm", "--print-code", build.folder / "kernel.cubin"]).stdout
    widest = {"load": widest_in_ptx(ptx, "ld"), "store": widest_in_ptx(ptx, "st")}
    return Costs(
        listing=listing,
        loop=loops.hottest(re.sub(r"/\*\w+\*/", "", listing).splitlines(), loops.NVIDIA),
        registers=max(numbers(r"Used (\d+) registers", report)),
        local_bytes=sum(int(size) for size in re.findall(r"(\d+) bytes smem", report)),
        private_bytes=sum(numbers(r"(\d+) bytes stack frame", report)),
        spills=sum(numbers(r"(\d+) bytes spill stores", report)),
        widest=widest,
        note=SPLIT_ADVICE if SPLIT_ACCESS.search(module) and min(widest.values()) < 128 else "",
    )


def widest_in_gcn(assembly: str, operation: str) -> int:
    bits = {"byte": 8, "short": 16, "dword": 32}
    pattern = rf"\b(?:global|flat)_{operation}_[su]?(byte|short|dword)(?:x(\d))?"
    found = re.findall(pattern, assembly)
    return max((bits[unit] * int(count or 1) for unit, count in found), default=0)


def read_gcn(path: Path, module: str, build: Build) -> Costs:
    assembly = path.read_text()
    return Costs(
        listing=assembly,
        loop=loops.hottest(assembly.partition(".Lfunc_end")[0].splitlines(), loops.AMD),
        registers=max(numbers(r"; NumVgprs: (\d+)", assembly)),
        local_bytes=max(numbers(r"; LDSByteSize: (\d+)", assembly)),
        private_bytes=max(numbers(r"; ScratchSize: (\d+)", assembly)),
        spills=sum(numbers(r"\.[sv]gpr_spill_count: +(\d+)", assembly)),
        widest={operation: widest_in_gcn(assembly, operation) for operation in ("load", "store")},
    )


@dataclass(frozen=True)
class Clang:
    triple: str
    flags: tuple[str, ...]
    read_assembly: Callable[[Path, str, Build], Costs]

    @property
    def words(self) -> list[str]:
        return ["clang-15", "-O3", "-target", self.triple, *self.flags]

    def library(self, name: str) -> Path:
        return TOOLS / f"{name}-{self.triple}.bc"

    def prepare(self) -> None:
        flags = ["-cl-std=CL1.2", "-Xclang", "-cl-ext=+cl_khr_fp16", "-emit-llvm", "-c"]
        for name in OWN_LIBRARIES:
            source = DEVICE_TESTS / f"built_ins/{name}.cl"
            command.run([*self.words, *flags, source, "-o", self.library(name)])

    def optimise(self, program: Program, build: Build) -> Path:
        source, module = build.folder / f"{program.kernel}.cl", build.folder / "module.ll"
        source.write_text(program.source)
        # NVIDIA's driver counts warnings aloud even under -w, so the source must raise none.
        options = [option for option in program.options if option != "-w"]
        words = [*self.words, "-cl-std=CL1.2", *options, "-emit-llvm", "-S"]
        for library in (*map(self.library, OWN_LIBRARIES), LIBCLC / f"{self.triple}.bc"):
            words += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library)]
        build.run([*words, source.name, "-o", module])
        return module

    def compile(self, program: Program, build: Build) -> Costs:
        path, assembly = self.optimise(program, build), build.folder / "assembly.s"
        module = path.read_text()
        if len(re.findall(r"^define .* !kernel_arg_type ", module, re.MULTILINE)) > 1:
            raise Broken(
                f"the program of {program.kernel} has other kernels, whose figures would mix"
            )
        # ptxas refuses a call that is left open, and AMD's back end charges 16 KB of stack for it.
        if missing := re.findall(r"^declare [^@]*@(?!llvm\.)([\w.]+)", module, re.MULTILINE):
            return Costs(missing=missing)
        build.run([*self.words, "-Xclang", "-disable-llvm-passes", "-S", path, "-o", assembly])
        costs = self.read_assembly(assembly, module, build)
        costs.divisions = divisions.count_in_loops(module, program.kernel)
        costs.seconds = build.seconds
        return costs


# Clang 15 predates sm_90, and ptxas takes the PTX of older GPUs. Version 7.0 of PTX has `mma.sync`.
SM_90 = Clang(
    "nvptx64--nvidiacl",
    ("-march=sm_80", "-Xclang", "-target-feature", "-Xclang", "+ptx70"),
    read_ptx,
)
GFX1030 = Clang("amdgcn--amdhsa", ("-mcpu=gfx1030", "-nogpulib"), read_gcn)
