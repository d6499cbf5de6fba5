"""Checks every variant against the reference, on one of the OpenCL devices that need no GPU."""

import argparse
import re
import time
from dataclasses import dataclass, field, replace

import command
import lists
from command import DEVICE_TESTS, TOOLS, WEFT, Broken, say

MOST_LINES_SHOWN = 40
SIMULATOR = ("oclgrind", "--data-races", "--check-api")
HALF_ARITHMETIC = ["--precision", "f16"]
PRODUCTS = ("conv2d", "conv_transpose2d", "linear", "matmul")


@dataclass(frozen=True)
class Sample:
    """How many cases each profile gets."""

    random: int
    listed: int | None = None  # of variants.txt; None is all
    half: int = 0  # of each product, in half arithmetic


@dataclass(frozen=True)
class Device:
    name: str  # as --device takes it
    quick: Sample
    full: Sample
    environment: dict[str, str] = field(default_factory=dict)
    runner: tuple[str, ...] = ()
    takes_cpu_profile: bool = False
    is_simulated: bool = False  # by Oclgrind, whose reports fail a run


DEVICES = {
    "pocl": Device(
        "Portable Computing",
        Sample(1, 1),
        Sample(183),
        takes_cpu_profile=True,
    ),
    "pocl7": Device(
        "Portable Computing",
        Sample(1, 1),
        Sample(122),
        {"OCL_ICD_VENDORS": str(TOOLS / "pocl7/etc/OpenCL/vendors")},
        takes_cpu_profile=True,
    ),
    "llvmpipe": Device(
        "llvmpipe",
        Sample(1, 1),
        Sample(122, half=20),
        {"RUSTICL_ENABLE": "llvmpipe"},
        runner=(str(DEVICE_TESTS / "with_mesa"),),
    ),
    "rusticl": Device("llvmpipe", Sample(3, 2), Sample(183), {"RUSTICL_ENABLE": "llvmpipe"}),
    "intel": Device(
        "Intel(R) OpenCL",
        Sample(1, 1, half=1),
        Sample(122, half=20),
        {"OCL_ICD_VENDORS": str(TOOLS / "intel/lib/libintelocl.so")},
        takes_cpu_profile=True,
    ),
    "oclgrind": Device("Oclgrind", Sample(1, 2), Sample(61), runner=SIMULATOR, is_simulated=True),
}


@dataclass(frozen=True)
class Check:
    title: str
    arguments: list[str]
    cases: list[lists.Case] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    summary: str
    complaints: list[str]
    seconds: float


def checks_of(profile: str, turn: int, sample: Sample, listed: list[lists.Case]) -> list[Check]:
    """Each profile has a seed of its own, and so other cases and another place for the result."""
    common = ["--variants", "all", "--profile", profile, "--seed", str(turn + 1)]
    cases = lists.sample(listed, sample.listed or len(listed), turn)
    checks = [Check(f"{profile}, listed", [*common, "--cases", "-"], cases)]
    if sample.random:
        checks.append(Check(f"{profile}, random", [*common, "--count", str(sample.random)]))
    if sample.half:
        halves = [case for case in listed if case.words[0] in PRODUCTS and "f16" in case.words[1]]
        cases = lists.sample(halves, sample.listed or len(listed), turn)
        arguments = [*common, *HALF_ARITHMETIC, "--cases", "-"]
        checks += [Check(f"{profile}, listed in f16", arguments, cases)] if cases else []
    for op in ("conv2d", "matmul") if sample.half else ():
        half = [*HALF_ARITHMETIC, "--op", op, "--count", str(sample.half)]
        checks.append(Check(f"{profile}, {op} in f16", [*common, *half]))
    return checks


def soak_checks(profile: str, turn: int, op_count: int) -> list[Check]:
    """Compiling takes nearly all the time. A fast variant needs a program for most cases, and the
    general one serves all that are alike, so it can have many more."""

    def check(title: str, seed: int, count: int, *flags: str) -> Check:
        common = ["--profile", profile, "--seed", str(100 * seed + turn), "--count", str(count)]
        return Check(f"{profile}, {count} {title}", [*common, *flags])

    return [
        check("on all variants", 1, 5 * op_count, "--variants", "all", "--alike", "5"),
        *(check(f"of {op}", 2, 10, "--variants", "all", "--op", op) for op in PRODUCTS),
        check("on general", 3, 25 * op_count, "--variant", "general", "--alike", "25"),
    ]


def simulator_reports(errors: str) -> list[str]:
    """Oclgrind's exit status ignores what it finds, so any text but Weft's and clang's counts."""
    harmless = re.compile(r"weft: |\d+ warnings? generated\.$|$")
    return [line for line in errors.splitlines() if not harmless.match(line)]


def carry_out(device: Device, check: Check) -> Outcome:
    words = [*device.runner, str(WEFT), "check", "--device", device.name, *check.arguments]
    start = time.monotonic()
    done = command.attempt(words, device.environment, "\n".join(c.text for c in check.cases))
    complaints = simulator_reports(done.stderr) if device.is_simulated else []
    if done.returncode:
        failures = re.findall(r"^FAIL.*(?:\n .*)*", done.stdout, re.MULTILINE)
        complaints = [*"\n".join(failures).splitlines(), *filter(None, done.stderr.splitlines())]
    summary = re.search(r"^[1-9]\d* passed, \d+ failed, \d+ skipped", done.stdout, re.MULTILINE)
    if done.returncode or complaints or not summary:
        settings = [f"{name}={value}" for name, value in device.environment.items()]
        ending = f"{command.ending_of(done)} from {command.spell([*settings, *words])}"
        complaints = [*complaints[:MOST_LINES_SHOWN], ending, *(c.text for c in check.cases[:8])]
    return Outcome(summary[0] if summary else "", complaints, time.monotonic() - start)


def test_itself(device: Device) -> None:
    """Several work-items share this sum through local memory."""
    check = Check("", ["mean", "2x512", "axes=1", "--profile", "generic", "--variant", "general"])
    without_barriers = (*device.runner, "--build-options", "-Dbarrier=mem_fence")
    outcome = carry_out(replace(device, runner=without_barriers), check)
    if not any("data race" in line for line in outcome.complaints):
        raise Broken("self-test: a sum without its barriers drew no report of a data race")
    say("self-test: a missing barrier is reported")


def choose_profiles(device: Device, wanted: list[str] | None) -> list[tuple[int, str]]:
    known = command.profiles()
    for name in set(wanted or []) - set(known):
        raise Broken(f"there is no profile '{name}'; choose from {', '.join(known)}")
    chosen = wanted or [name for name in known if name != "cpu" or device.takes_cpu_profile]
    return [(known.index(name), name) for name in chosen]


def choose_sample(device: Device, is_quick: bool, has_own_cases: bool) -> Sample:
    sample = device.quick if is_quick else device.full
    return Sample(0, sample.listed) if has_own_cases else sample


def choose_checks(device: Device, options: argparse.Namespace) -> list[Check]:
    profiles = choose_profiles(device, options.profile)
    if options.soak:
        op_count = len(command.json_lines(command.run([WEFT, "ops", "--json"]).stdout))
        return [check for turn, name in profiles for check in soak_checks(name, turn, op_count)]
    listed = lists.read(options.cases or lists.VARIANTS)
    sample = choose_sample(device, options.quick, bool(options.cases))
    return [check for turn, name in profiles for check in checks_of(name, turn, sample, listed)]


def main() -> bool:
    parser = command.make_parser("check-on", __doc__)
    parser.add_argument("device", choices=DEVICES)
    parser.add_argument("--soak", action="store_true", help="over 20,000 random cases; takes hours")
    options = parser.parse_args()
    if options.soak and (options.quick or options.cases):
        parser.error("--soak goes with neither --quick nor --cases")
    device = DEVICES[options.device]
    checks = choose_checks(device, options)
    if device.is_simulated:
        test_itself(device)
    failed = 0
    outcomes = command.in_parallel(lambda check: carry_out(device, check), checks, options.jobs)
    for check, outcome in zip(checks, outcomes, strict=True):
        verdict = "FAIL" if outcome.complaints else "ok"
        say(f"{verdict:4} {outcome.seconds:4.0f} s  {check.title:32} {outcome.summary}")
        for line in outcome.complaints:
            say(f"     {line}")
        failed += bool(outcome.complaints)
    say(f"{failed} of {len(checks)} runs failed on {options.device}")
    return not failed


if __name__ == "__main__":
    command.exit_with(main)
