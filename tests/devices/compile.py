"""Compiles the benchmarks' programs by real GPUs' compilers, and holds their machine code to the
limits in tests/devices/limits.py. The figures are static counts, not speeds."""

import argparse
import re
from dataclasses import dataclass, replace
from pathlib import Path

import command
import compile_probes
import limits
import lists
from command import ROOT, Broken, say
from costs import Costs
from lists import Case
from programs import Plan, plan_of
from targets import TARGETS, Target, costs_of

# A mean says nothing of a part of its cases, so --quick takes every case of these kinds.
WHOLE_IN_QUICK = {"adreno740": "f16", "dg2": "f32", "sm_90": "large"}
COLUMNS = ("loop", "per mul", "loads/mul", "registers", "private B", "spills", "seconds")


@dataclass(frozen=True)
class Report:
    case: Case
    plan: Plan
    kernels: list[Costs]  # of the plan's programs, in their order


def own_lists(target: Target) -> list[list[Case]]:
    found = []
    if layout := target.phone_layout:
        cases = lists.products(ROOT / "perf/phone.txt")
        found.append([replace(one, text=one.text.replace("image", layout)) for one in cases])
    if not target.is_emulated:
        found += [lists.products(ROOT / "perf/compute.txt"), *map(lists.full_size, lists.STREAMING)]
        found += [lists.read(lists.VARIANTS), lists.products(lists.ATTENTION)]
    return found


def sample(name: str, groups: list[list[Case]]) -> list[Case]:
    """One case of each list, and another for each target."""
    turn, whole = list(TARGETS).index(name), WHOLE_IN_QUICK.get(name)
    drawn = [case for group in groups for case in lists.sample(group, 1, turn)]
    return [case for group in groups for case in group if case in drawn or whole in case.kinds]


def examine(case: Case, name: str, profile: str | None) -> Report:
    try:
        plan = plan_of(case, TARGETS[name].gpu, profile)
        return Report(case, plan, [costs_of(program, name) for program in plan.programs])
    except Broken as error:
        raise Broken(f"{case.text}: {error}") from error


def describe(costs: Costs) -> str:
    if costs.missing:
        return f"  not measured: libclc lacks {', '.join(costs.missing)}"
    loop = costs.loop
    counts = (loop.instructions, loop.loads)
    figures = [
        f"{loop.instructions}/{loop.multiplications}",
        *(f"{loop.per_multiplication(n):.2f}" if loop.multiplications else "" for n in counts),
        *map(str, (costs.registers, costs.private_bytes, costs.spills)),
        f"{costs.seconds:.2f}",
    ]
    notes = [f"{access}s of {bits} bits" for access, bits in costs.widest.items()]
    notes += [f"{costs.local_bytes} local B" if costs.local_bytes else "", costs.note]
    return "".join(f"{figure:>10}" for figure in figures) + "  " + ", ".join(filter(None, notes))


def print_case(name: str, report: Report) -> bool:
    faults = limits.faults_of(name, report.case, report.kernels)
    seconds = sum(costs.seconds for costs in report.kernels)
    summary = f"{report.plan.variant}; programs: {len(report.kernels)}, in {seconds:.1f} s"
    say(f"{'FAIL' if faults else 'ok':4} {report.case.text}  [{summary}]")
    for program, costs in zip(report.plan.programs, report.kernels, strict=True):
        say(f"     {program.kernel:28}{describe(costs)}")
        for warning in costs.warnings[:3]:
            say(f"       {warning}")
    if faults:
        say(f"     {'; '.join(faults)}")
    return not faults


def print_means(name: str, cases: list[Case], reports: list[Report]) -> bool:
    """A mean is held only if all of its cases were compiled."""
    passed = True
    for limit in (limit for limit in limits.LIMITS if limit.is_mean):
        count = sum(limit.covers(name, case) for case in cases)
        kernels = [report.kernels for report in reports if limit.covers(name, report.case)]
        title = f"{name}, {limit.kinds}"
        if len(kernels) < count:
            say(f"--   {title}: no mean, since the sample has {len(kernels)} of its {count} cases")
        elif count:
            mean = limits.mean_of(limit, kernels)
            passed &= mean <= limit.most
            verdict = "ok" if mean <= limit.most else "FAIL"
            say(f"{verdict:4} {title}: mean of {mean:.2f} {limit.figure}, for at most {limit.most}")
    return passed


def keep_listings(folder: Path, report: Report) -> None:
    folder /= re.sub(r"[^\w=,-]+", "_", report.case.text)[:200]
    folder.mkdir(parents=True, exist_ok=True)
    pairs = zip(report.plan.programs, report.kernels, strict=True)
    for number, (program, costs) in enumerate(pairs, 1):
        stem = folder / f"{number}-{program.kernel}"
        stem.with_suffix(".s").write_text(costs.listing)
        stem.with_suffix(".cl").write_text(f"// Options: {program.option_text}\n{program.source}")


def check_target(name: str, profile: str | None, options: argparse.Namespace) -> bool:
    groups = [lists.products(options.cases)] if options.cases else own_lists(TARGETS[name])
    cases = [case for group in groups for case in group]
    chosen = sample(name, groups) if options.quick else cases
    title = f"{name} under {profile}" if profile else name
    say(f"{title:33}{''.join(f'{column:>10}' for column in COLUMNS)}")
    reports, failed = [], 0
    for report in command.in_parallel(
        lambda one: examine(one, name, profile), chosen, options.jobs
    ):
        reports.append(report)
        failed += not print_case(name, report)
        if options.listings:
            keep_listings(options.listings / title.replace(" ", "-"), report)
    means_hold = print_means(name, cases, reports)
    say(f"{failed} of {len(chosen)} cases failed on {title}\n")
    return means_hold and not failed


def main() -> bool:
    parser = command.make_parser("compile", __doc__)
    parser.add_argument(
        "--target", action="append", choices=TARGETS, help="only this GPU; may be repeated"
    )
    parser.add_argument(
        "--listings", type=Path, metavar="FOLDER", help="keep the sources and machine code there"
    )
    parser.add_argument("--list-targets", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    usual = [name for name, one in TARGETS.items() if not (options.quick and one.is_emulated)]
    names = options.target or usual
    if options.list_targets:
        say(" ".join(names))
        return True
    verdicts = []
    for name in names:
        TARGETS[name].compiler.prepare()
        compile_probes.test(name, options.jobs)
        verdicts += [check_target(name, profile, options) for profile in options.profile or [None]]
    return all(verdicts)


if __name__ == "__main__":
    command.exit_with(main)
