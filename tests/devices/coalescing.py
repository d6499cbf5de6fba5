"""Measures, under Oclgrind, how much of the global memory that warps touch they also use."""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import command
import lists
from command import DEVICE_TESTS, TOOLS, WEFT, Broken, say
from lists import Case
from programs import plan_of
from stand_ins import H100, RX_6900_XT

LEAST_MEAN, LEAST_CASE = 0.9, 0.7
PROFILES = ("nvidia", "amd")
QUICK_CASES = 2
PLUGIN = ["--plugins", str(TOOLS / "sectors.so")]
KNOWN_LOADS = {
    "contiguous": 1.0,
    "stride_two": 0.5,
    "broadcast": 0.125,
    "shifted": 0.8,
    "run_for_each_item": 0.25,
    "too_wide": 0.5,
    "between_barriers": 0.75,
    "other_memories": 1.0,
}

CaseList = dict[Case, Case | None]  # each with its full size, if it is a reduced one


@dataclass(frozen=True)
class Measurement:
    variant: str
    launches: list[Any]  # as the plugin prints them
    note: str = ""

    def total(self, count: str, directions: tuple[str, ...]) -> int:
        return sum(launch[way][count] for launch in self.launches for way in directions)

    def efficiency(self, directions: tuple[str, ...] = ("load", "store")) -> float:
        touched = self.total("touched", directions)
        return self.total("used", directions) / touched if touched else 1.0

    def wide_share(self, direction: str) -> float:
        return self.total("moved_wide", (direction,)) / max(1, self.total("moved", (direction,)))


def compare_with_full_size(launches: list[Any], full: Case, profile: str) -> str:
    """A reduced case says little about the benchmark if it runs other kernels."""
    small = {launch["kernel"] for launch in launches}
    gpu = RX_6900_XT if profile == "amd" else H100
    large = {program.kernel for program in plan_of(full, gpu, profile).programs}
    if small == large:
        return ""
    return f"it ran {', '.join(sorted(small))}; the full size runs {', '.join(sorted(large))}"


def measure_case(case: Case, full: Case | None, profile: str) -> Measurement:
    """`weft run` places tensors through mappings, so every launch is the op's."""
    arguments = [*case.words, "--device", "Oclgrind", "--profile", profile, "--check", "--json"]
    lines = command.json_lines(command.run(["oclgrind", *PLUGIN, WEFT, "run", *arguments]).stdout)
    launches = [line for line in lines if "kernel" in line]
    outcome = next(line for line in lines if "variant" in line)
    if command.is_view(outcome) or not launches:
        raise Broken(f"no kernel was measured for {case.text}")
    note = compare_with_full_size(launches, full, profile) if full else ""
    return Measurement(outcome["variant"], launches, note)


def measure_probe(kernel: str) -> Measurement:
    launch = ["256 1 1", "64 1 1", "<size=1024 fill=0>", "<size=8192 fill=1>"]
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "probe.cl").symlink_to(DEVICE_TESTS / "probes/accesses.cl")
        script = Path(folder) / "probe.sim"
        script.write_text("\n".join([f"{folder}/probe.cl", kernel, *launch, ""]))
        done = command.run(["oclgrind-kernel", *PLUGIN, script])
    if not (launches := command.json_lines(done.stdout)):
        raise Broken(f"self-test: the plugin measured nothing\n{done.stderr}")
    return Measurement(kernel, launches)


def faults_of(efficiencies: list[float], is_whole_list: bool = True) -> list[str]:
    """The limit on the mean is for a whole list: a sample's may be lower by chance."""
    faults = []
    if low := sum(efficiency < LEAST_CASE for efficiency in efficiencies):
        faults.append(f"{low} under {LEAST_CASE}")
    if is_whole_list and fmean(efficiencies) < LEAST_MEAN:
        faults.append(f"the mean is under {LEAST_MEAN}")
    return faults


def test_itself() -> None:
    measured = {kernel: measure_probe(kernel) for kernel in [*KNOWN_LOADS, "stride_eight"]}
    for kernel, known in KNOWN_LOADS.items():
        found = measured[kernel].efficiency(("load",)), measured[kernel].efficiency(("store",))
        if found != (known, 1.0):
            raise Broken(f"self-test: {kernel} loads and stores at {found}, not {(known, 1.0)}")
    good, fair, bad = (measured[k].efficiency() for k in ("contiguous", "shifted", "stride_eight"))
    if faults_of([good]) or not faults_of([fair]) or not faults_of([*[good] * 20, bad]):
        raise Broken("self-test: the limits do not tell strided loads from contiguous ones")
    say(f"self-test: {len(KNOWN_LOADS)} known answers are met, and strided loads fail")


def print_case(case: Case, found: Measurement) -> None:
    verdict = "FAIL" if found.efficiency() < LEAST_CASE else "ok"
    shares = [found.efficiency(), found.efficiency(("load",)), found.efficiency(("store",))]
    shares += [found.wide_share("load"), found.wide_share("store")]
    figures = "".join(f"{share:7.3f}" for share in shares)
    say(f"{verdict:4}{figures}  {found.variant:10} {case.text}")
    if found.note:
        say(f"{'':41}note: {found.note}")


def print_heading(title: str) -> None:
    columns = "".join(f"{column:>7}" for column in ("both", "loads", "stores", "loads", "stores"))
    say(f"\n{title}\n{'':4}{'used of touched':>21}{'in 128 bits':>14}")
    say(f"{'':4}{columns}  {'variant':10} case")


def check_list(full_sizes: CaseList, profile: str, turn: int, options: argparse.Namespace) -> bool:
    is_quick = options.quick
    cases = lists.sample(list(full_sizes), QUICK_CASES, turn) if is_quick else list(full_sizes)
    measurements = command.in_parallel(
        lambda case: measure_case(case, full_sizes[case], profile), cases, options.jobs
    )
    efficiencies = []
    for case, found in zip(cases, measurements, strict=True):
        print_case(case, found)
        efficiencies.append(found.efficiency())
    faults = faults_of(efficiencies, not is_quick)
    summary = f"is the mean of {len(cases)} cases, and {min(efficiencies):.3f} the lowest"
    say(f"{'FAIL' if faults else 'ok':4}{fmean(efficiencies):7.3f} {'; '.join([summary, *faults])}")
    return not faults


def choose_lists(path: Path | None) -> dict[str, CaseList]:
    if path:
        return {str(path): dict.fromkeys(lists.read(path))}
    return {
        name: dict(zip(lists.reduced(name), lists.full_size(name), strict=True))
        for name in lists.STREAMING
    }


def main() -> bool:
    options = command.make_parser("coalescing", __doc__).parse_args()
    chosen = choose_lists(options.cases)
    test_itself()
    passes = True
    for turn, profile in enumerate(options.profile or PROFILES):
        for name, cases in chosen.items():
            print_heading(f"{name}, profile {profile}")
            passes &= check_list(cases, profile, turn, options)
    return passes


if __name__ == "__main__":
    command.exit_with(main)
