"""Compiles the benchmarks' programs for NVIDIA and AMD, and looks for what is slow on a GPU."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import command
import lists
import targets
from command import DEVICE_TESTS, ROOT, Broken, say
from lists import Case
from programs import Program, plan_of
from targets import TARGETS, Costs, Target

PROFILES = ("nvidia", "amd")
WIDE_BITS = 128
QUICK_CASES_OF_A_LIST = 2
STACK, SPILL, DIVISION = "a stack frame or scratch", "spills", "a 64-bit division in a loop"
NARROW = {"load": "no 128-bit load", "store": "no 128-bit store"}
UNKNOWN = "it calls a built-in that libclc lacks"
KNOWN_FAULTS = {
    "SOUND": [],
    "HALVES": [],
    "PRIVATE_ARRAY": [STACK],
    "TOO_MANY_SUMS": [STACK, SPILL],
    "SCALAR_LOADS": [NARROW["load"]],
    "SCALAR_STORES": [NARROW["store"]],
    "LONG_DIVISION": [DIVISION],
    "CALLED_DIVISION": [DIVISION],
    "IMAGES": [],
    "UNKNOWN_BUILT_IN": [UNKNOWN, *NARROW.values()],
}

# Many cases share a program.
costs_of = cache(targets.costs_of)


@dataclass(frozen=True)
class Report:
    variant: str
    kernels: dict[Target, list[tuple[Program, Costs]]]


def kernel_faults(costs: Costs) -> list[str]:
    found = {STACK: costs.stack_bytes, SPILL: costs.spills, DIVISION: costs.divisions}
    return [fault for fault, count in {**found, UNKNOWN: costs.missing}.items() if count]


def faults_of(kernels: list[Costs], wide: tuple[str, ...]) -> list[str]:
    """One kernel of a case may meet a demand, since another may only add up partial sums."""
    faults = [fault for costs in kernels for fault in kernel_faults(costs)]
    for access in wide:
        if all(costs.widest.get(access, 0) < WIDE_BITS for costs in kernels):
            faults.append(NARROW[access])
    return faults


def test_probe(name: str) -> None:
    program = Program("probe", (f"-D{name}",), (DEVICE_TESTS / "probes/costs.cl").read_text())
    for target in TARGETS:
        found = faults_of([costs_of(program, target)], ("load", "store"))
        if found != KNOWN_FAULTS[name]:
            raise Broken(
                f"self-test: {name} on {target.name} has {found}, not {KNOWN_FAULTS[name]}"
            )


def test_itself(jobs: int) -> None:
    list(command.in_parallel(test_probe, KNOWN_FAULTS, jobs))
    say(f"self-test: {len(KNOWN_FAULTS)} kernels have their known faults and no others")


def examine(case: Case, profile: str) -> Report:
    plan = plan_of(case, profile)
    kernels = {
        target: [(program, costs_of(program, target)) for program in plan.programs]
        for target in TARGETS
    }
    return Report(plan.variant, kernels)


def describe(costs: Costs) -> str:
    if costs.missing:
        return f"  not measured: libclc lacks {', '.join(costs.missing)}"
    figures = [costs.registers, costs.local_bytes, costs.stack_bytes, costs.spills]
    figures += costs.widest.values()
    is_split = costs.splits_vectors and min(costs.widest.values()) < WIDE_BITS
    note = "  clang splits uchar16 and ushort8: keep a uint4, and shift" if is_split else ""
    return "".join(f"{figure:11}" for figure in figures) + note


def print_case(case: Case, report: Report) -> bool:
    faults = [
        f"{target.name}: {fault}"
        for target, kernels in report.kernels.items()
        for fault in faults_of([costs for _, costs in kernels], case.wide)
    ]
    say(f"{'FAIL' if faults else 'ok':4} {case.text}  [{report.variant}]")
    for target, kernels in report.kernels.items():
        for program, costs in kernels:
            say(f"     {target.name:8}{program.kernel:22}{describe(costs)}")
    if faults:
        say(f"     {'; '.join(faults)}")
    return not faults


def own_lists() -> list[list[Case]]:
    streaming = [lists.full_size(name) for name in lists.STREAMING]
    return [*streaming, lists.read(ROOT / "perf/compute.txt"), lists.read(lists.VARIANTS)]


def choose_cases(path: Path | None, is_quick: bool, turn: int) -> list[Case]:
    groups = [lists.read(path)] if path else own_lists()
    if is_quick:
        groups = [lists.sample(group, QUICK_CASES_OF_A_LIST, turn) for group in groups]
    return [case for group in groups for case in group]


def check_profile(profile: str, cases: list[Case], jobs: int) -> bool:
    columns = ("registers", "local B", "stack B", "spills", "load bits", "store bits")
    say(f"\n{'profile ' + profile:35}{''.join(f'{column:>11}' for column in columns)}")
    reports = command.in_parallel(lambda case: examine(case, profile), cases, jobs)
    failed = sum(not print_case(case, report) for case, report in zip(cases, reports, strict=True))
    say(f"{failed} of {len(cases)} cases failed under {profile}")
    return not failed


def main() -> bool:
    options = command.make_parser("compile", __doc__).parse_args()
    for target in TARGETS:
        targets.build_libraries(target)
    test_itself(options.jobs)
    verdicts = [
        check_profile(profile, choose_cases(options.cases, options.quick, turn), options.jobs)
        for turn, profile in enumerate(options.profile or PROFILES)
    ]
    return all(verdicts)


if __name__ == "__main__":
    command.exit_with(main)
