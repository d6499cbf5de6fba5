"""Gets the programs that Weft builds for a case."""

import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

import command
from command import WEFT, Broken
from lists import Case

# Variants are planned from the device's limits, so Oclgrind reports those of a large card: an A100,
# or for `amd` a Radeon RX 6900 XT, whose driver counts its compute units in pairs.
NVIDIA_LIMITS = {"compute-units": 108, "local-mem-size": 48 << 10, "max-wgsize": 1024}
AMD_LIMITS = {"compute-units": 40, "local-mem-size": 64 << 10, "max-wgsize": 256}
MEMORY_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Program:
    kernel: str
    options: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class Plan:
    variant: str
    programs: list[Program]


def read_dump(path: Path) -> Program:
    heading, _, source = path.read_text().partition("\n")
    options = shlex.split(heading.removeprefix("// Options:"))
    return Program(path.stem.rpartition("-")[0], tuple(options), source)


def simulator(profile: str) -> list[str]:
    """With --quick it runs only a launch's first and last groups, so that any size is cheap."""
    limits = AMD_LIMITS if profile == "amd" else NVIDIA_LIMITS
    flags = [word for name, value in limits.items() for word in (f"--{name}", str(value))]
    return ["oclgrind", "--quick", "--global-mem-size", str(MEMORY_BYTES), *flags]


def plan_of(case: Case, profile: str) -> Plan:
    with tempfile.TemporaryDirectory() as folder:
        arguments = [*case.words, "--profile", profile, "--dump", folder, "--json"]
        done = command.run([*simulator(profile), WEFT, "run", "--device", "Oclgrind", *arguments])
        programs = [read_dump(path) for path in sorted(Path(folder).iterdir())]
    outcome = command.json_lines(done.stdout)[0]
    if command.is_view(outcome):
        return Plan(outcome["variant"], [])
    if not programs:
        raise Broken(f"the variant {outcome['variant']} dumped no program for {case.text}")
    return Plan(outcome["variant"], programs)
