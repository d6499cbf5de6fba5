"""Compiles a program to optimised SPIR-V that Mesa accepts, by clang and LLVM's translator."""

import re
from pathlib import Path

from costs import Build
from programs import Program

# A GPU has no C library, so its compiler does not turn a loop into a call of memmove either.
CLANG = ("clang-15", "-target", "spir64", "-emit-llvm", "-fno-discard-value-names", "-fno-builtin")
BODY = re.compile(r"(?<={\n)entry:.*?(?=^})", re.MULTILINE | re.DOTALL)


def in_reverse_postorder(body: re.Match[str]) -> str:
    """SPIR-V wants a block to come after those that dominate it, and LLVM does not."""
    _, *parts = re.split(r"^([\w.$-]+):", body[0], flags=re.MULTILINE)
    blocks = dict(zip(parts[::2], parts[1::2], strict=True))
    seen, finished = set(), []

    def visit(label: str) -> None:
        seen.add(label)
        for successor in re.findall(r"label %([\w.$-]+)", blocks[label]):
            if successor not in seen:
                visit(successor)
        finished.append(f"{label}:{blocks[label]}")

    visit("entry")
    return "".join(reversed(finished))


def with_vector_condition(select: re.Match[str]) -> str:
    """Before version 1.4, SPIR-V selects between vectors only by a vector of conditions."""
    result, condition, lanes = select.groups()
    mask = f"<{lanes} x i1>"
    return (
        f"{result}.one = insertelement {mask} undef, i1 {condition}, i32 0\n"
        f"  {result}.all = shufflevector {mask} {result}.one, {mask} undef, "
        f"<{lanes} x i32> zeroinitializer\n"
        f"  {result} = select {mask} {result}.all, <{lanes} x"
    )


def translatable(module: str) -> str:
    """The translator takes neither loop metadata nor `freeze`."""
    module = re.sub(r", !llvm\.loop !\d+", "", module)
    module = re.sub(r"= freeze (<[^>]*>|\S+) (%[\w.]+)", r"= bitcast \1 \2 to \1", module)
    # Numbered values must stand in their order, so they get names before the blocks move.
    module = re.sub(r"(%|^(?=\d+:))(\d+)", r"\1unnamed.\2", module, flags=re.MULTILINE)
    module = re.sub(r"(%[\w.]+) = select i1 (%[\w.]+), <(\d+) x", with_vector_condition, module)
    return BODY.sub(in_reverse_postorder, module)


def write(program: Program, build: Build) -> Path:
    module, result = build.folder / "module.ll", build.folder / "program.spv"
    (build.folder / "program.cl").write_text(program.source)
    build.run([*CLANG, "-O2", "-cl-std=CL1.2", *program.options, "-S", "program.cl", "-o", module])
    module.write_text(translatable(module.read_text()))
    build.run([*CLANG, "-Xclang", "-disable-llvm-passes", "-c", module, "-o", "module.bc"])
    # From SPIR-V 1.4 on, the translator repeats decorations, which Mesa refuses.
    build.run(["llvm-spirv-15", "--spirv-max-version=1.3", "module.bc", "-o", result])
    return result
