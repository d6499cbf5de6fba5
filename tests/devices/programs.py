"""Gets the programs that Weft builds for a case."""

import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

import command
from command import TOOLS, WEFT, Broken
from lists import Case
from stand_ins import StandIn

ON_THE_STAND_IN = {"OCL_ICD_VENDORS": "pocl.icd", "LD_PRELOAD": str(TOOLS / "stand_in_gpu.so")}


@dataclass(frozen=True)
class Program:
    kernel: str
    options: tuple[str, ...]
    source: str

    @property
    def option_text(self) -> str:
        return " ".join(self.options)


@dataclass(frozen=True)
class Plan:
    variant: str
    programs: list[Program]


def read_dump(path: Path) -> Program:
    heading, _, source = path.read_text().partition("\n")
    options = shlex.split(heading.removeprefix("// Options:"))
    return Program(path.stem.rpartition("-")[0], tuple(options), source)


def plan_of(case: Case, gpu: StandIn, profile: str | None) -> Plan:
    """With no profile, Weft picks one as it would on that GPU. A case may also be a model."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = [*case.words, "--dump", folder, "--json"]
        arguments += ["--profile", profile] if profile else []
        done = command.run([WEFT, "run", *arguments], {**ON_THE_STAND_IN, **gpu.environment()})
        programs = [read_dump(path) for path in sorted(Path(folder).iterdir())]
    outcome = {"variant": "model", **command.json_lines(done.stdout)[0]}
    if command.is_view(outcome):
        return Plan(outcome["variant"], [])
    if not programs:
        raise Broken(f"the variant {outcome['variant']} dumped no program for {case.text}")
    return Plan(outcome["variant"], programs)
