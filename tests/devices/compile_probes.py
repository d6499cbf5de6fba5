"""Proves that ./dev compile can fail: kernels with known faults must show those and no others."""

import command
import limits
from by_clang import Clang
from command import DEVICE_TESTS, Broken, say
from costs import Costs
from limits import DIVISION, NARROW, UNKNOWN, WARNING
from lists import Case
from programs import Program
from targets import TARGETS, costs_of

PRIVATE, SPILLS = f"{limits.PRIVATE} above 0", f"{limits.SPILLS} above 0"
FAULTS_UNDER_CLANG = {
    "SOUND": [],
    "HALVES": [],
    "WARNING": [WARNING],
    "PRIVATE_ARRAY": [PRIVATE],
    "TOO_MANY_SUMS": [PRIVATE, SPILLS],
    "SCALAR_LOADS": [NARROW["load"]],
    "SCALAR_STORES": [NARROW["store"]],
    "LONG_DIVISION": [DIVISION],
    "CALLED_DIVISION": [DIVISION],
    "IMAGES": [],
    "UNKNOWN_BUILT_IN": [UNKNOWN],
}


def probe(name: str, target: str) -> Costs:
    source = (DEVICE_TESTS / "probes/costs.cl").read_text()
    return costs_of(Program("probe", (f"-D{name}",), source), target)


def test_faults(name: str, target: str) -> None:
    found = limits.faults_of(target, Case(name, ("load", "store")), [probe(name, target)])
    if found != FAULTS_UNDER_CLANG[name]:
        raise Broken(f"self-test: {name} on {target} has {found}, not {FAULTS_UNDER_CLANG[name]}")


def test_reading(target: str) -> None:
    tight = probe("TIGHT_LOOP", target)
    loop = tight.loop
    if loop.per_multiplication(loop.loads) != 1 / 8 or tight.private_bytes or tight.spills:
        raise Broken(f"self-test: TIGHT_LOOP on {target} was misread as {loop}")
    if not probe("PRIVATE_ARRAY", target).private_bytes:
        raise Broken(f"self-test: PRIVATE_ARRAY on {target} shows no private memory")


def test(target: str, jobs: int) -> None:
    test_reading(target)
    if isinstance(TARGETS[target].compiler, Clang):
        list(command.in_parallel(lambda name: test_faults(name, target), FAULTS_UNDER_CLANG, jobs))
    say("self-test: the probe kernels show their known loops and faults")
