"""Compiles a program for one of Intel's GPUs, by the compiler of Intel's own driver."""

import re
from dataclasses import dataclass

import loops
from command import TOOLS, Broken
from costs import Build, Costs, numbers
from programs import Program

FILES = TOOLS / "ocloc/usr"


@dataclass(frozen=True)
class Ocloc:
    device: str

    def prepare(self) -> None:
        """The unpacked compiler is ready as it is."""

    def compile(self, program: Program, build: Build) -> Costs:
        (build.folder / "program.cl").write_text(program.source)
        words = ["-file", "program.cl", "-device", self.device, "-options", program.option_text]
        build.run(
            [FILES / "bin/ocloc", "compile", *words],
            {
                "LD_LIBRARY_PATH": str(FILES / "lib/x86_64-linux-gnu"),
                "IGC_ShaderDumpEnable": "1",
                "IGC_DumpToCustomDir": str(build.folder / "dump"),
            },
        )
        # After a spill it compiles again with the arrays in memory, so the earlier tries count too.
        tries = sorted(build.folder.glob("dump/*.asm"), key=lambda path: path.stat().st_mtime_ns)
        if not tries:
            raise Broken(f"ocloc wrote no listing of {program.kernel}")
        listing = tries[-1].read_text()
        # On Arc a private array may lie in global memory, which only the .cos file tells.
        reports = "".join(path.read_text() for path in [*tries, *build.folder.glob("dump/*.cos")])

        def most(figure: str) -> int:
            return max(map(int, re.findall(rf"(?:{figure}) (\d+)", reports)), default=0)

        return Costs(
            listing=listing,
            loop=loops.hottest(listing.splitlines(), loops.INTEL),
            registers=numbers(r"numGRF=(\d+)", listing)[0],
            private_bytes=most("spill size|private memory size|PerThreadPrivateMemorySize="),
            spills=most("spill size"),
            seconds=build.seconds,
            note=f"SIMD{numbers(r'_simd([0-9]+)', tries[-1].name)[0]}",
        )
