"""Compiles a program for a GPU that is not there, and reads what it would cost."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import command
import divisions
from command import DEVICE_TESTS, TOOLS, Broken
from programs import Program

LIBCLC = Path("/usr/lib/clc")
OWN_LIBRARIES = ("halves", "images")
# For NVIDIA, clang 15 moves at most four integers at once, however narrow and however aligned.
SPLIT_ACCESS = re.compile(r"(load|store) <(16 x i8|8 x i16)>.*addrspace\(1\).*align 16")


@dataclass
class Costs:
    registers: int = 0
    local_bytes: int = 0
    stack_bytes: int = 0
    spills: int = 0  # bytes on NVIDIA, and registers on AMD
    widest: dict[str, int] = field(default_factory=dict)  # bits of a global "load" and "store"
    divisions: int = 0  # of 64 bits, in loops
    splits_vectors: bool = False
    missing: list[str] = field(default_factory=list)  # built-ins; with any, nothing else is known


@dataclass(frozen=True)
class Target:
    name: str
    triple: str
    flags: tuple[str, ...]
    read_assembly: Callable[[Path, str], Costs]

    @property
    def compiler(self) -> list[str]:
        return ["clang-15", "-O3", "-target", self.triple, *self.flags]

    def library(self, name: str) -> Path:
        return TOOLS / f"{name}-{self.name}.bc"


def numbers(pattern: str, text: str) -> list[int]:
    """A tool that words its figures differently must not pass for one that found nothing."""
    if not (found := re.findall(pattern, text)):
        raise Broken(f"the compiler's output has no '{pattern}'")
    return [int(number) for number in found]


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


def read_ptx(path: Path, module: str) -> Costs:
    ptx = declare_group_size(path.read_text(), module)
    path.write_text(ptx)
    done = command.run(["ptxas", "-v", "-arch=sm_80", path, "-o", path.with_suffix(".cubin")])
    report = done.stdout + done.stderr
    return Costs(
        registers=max(numbers(r"Used (\d+) registers", report)),
        local_bytes=sum(int(size) for size in re.findall(r"(\d+) bytes smem", report)),
        stack_bytes=sum(numbers(r"(\d+) bytes stack frame", report)),
        spills=sum(numbers(r"(\d+) bytes spill stores", report)),
        widest={"load": widest_in_ptx(ptx, "ld"), "store": widest_in_ptx(ptx, "st")},
        splits_vectors=bool(SPLIT_ACCESS.search(module)),
    )


def widest_in_gcn(assembly: str, operation: str) -> int:
    bits = {"byte": 8, "short": 16, "dword": 32}
    pattern = rf"\b(?:global|flat)_{operation}_[su]?(byte|short|dword)(?:x(\d))?"
    found = re.findall(pattern, assembly)
    return max((bits[unit] * int(count or 1) for unit, count in found), default=0)


def read_gcn(path: Path, module: str) -> Costs:
    assembly = path.read_text()
    return Costs(
        registers=max(numbers(r"; NumVgprs: (\d+)", assembly)),
        local_bytes=max(numbers(r"; LDSByteSize: (\d+)", assembly)),
        stack_bytes=max(numbers(r"; ScratchSize: (\d+)", assembly)),
        spills=sum(numbers(r"\.[sv]gpr_spill_count: +(\d+)", assembly)),
        widest={operation: widest_in_gcn(assembly, operation) for operation in ("load", "store")},
    )


TARGETS = (
    Target("sm_80", "nvptx64--nvidiacl", ("-march=sm_80", "-DHAS_DP4A"), read_ptx),
    Target("gfx1030", "amdgcn--amdhsa", ("-mcpu=gfx1030", "-nogpulib"), read_gcn),
)


def build_libraries(target: Target) -> None:
    flags = ["-cl-std=CL1.2", "-Xclang", "-cl-ext=+cl_khr_fp16", "-emit-llvm", "-c"]
    for name in OWN_LIBRARIES:
        source = DEVICE_TESTS / f"built_ins/{name}.cl"
        command.run([*target.compiler, *flags, source, "-o", target.library(name)])


def optimise(program: Program, target: Target, folder: Path) -> Path:
    source, module = folder / f"{program.kernel}.cl", folder / "module.ll"
    source.write_text(program.source)
    words = [*target.compiler, "-cl-std=CL1.2", *program.options, "-emit-llvm", "-S"]
    for library in (*map(target.library, OWN_LIBRARIES), LIBCLC / f"{target.triple}.bc"):
        words += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library)]
    command.run([*words, source, "-o", module])
    return module


def costs_of(program: Program, target: Target) -> Costs:
    with tempfile.TemporaryDirectory() as folder:
        path, assembly = optimise(program, target, Path(folder)), Path(folder) / "assembly.s"
        module = path.read_text()
        if len(re.findall(r"^define .* !kernel_arg_type ", module, re.MULTILINE)) > 1:
            raise Broken(
                f"the program of {program.kernel} has other kernels, whose figures would mix"
            )
        # ptxas refuses a call that is left open, and AMD's back end charges 16 KB of stack for it.
        if missing := re.findall(r"^declare [^@]*@(?!llvm\.)([\w.]+)", module, re.MULTILINE):
            return Costs(missing=missing)
        only_back_end = ["-Xclang", "-disable-llvm-passes", "-S"]
        command.run([*target.compiler, *only_back_end, path, "-o", assembly])
        costs = target.read_assembly(assembly, module)
    costs.divisions = divisions.count_in_loops(module, program.kernel)
    return costs
