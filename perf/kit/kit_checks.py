"""Checks every variant against the reference. Compiling takes most of the time, so each core checks
cases of its own."""

import itertools
import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import cases
from findings import KIT, Findings, Outcome

# Each process has a context of its own, which may take half a gigabyte of the GPU's memory.
CORES = min(8, len(os.sched_getaffinity(0)))
CHECK = ("check", "--variants", "all")
CASES_PER_SEED = 90  # about one for each op


def judge(findings: Findings, title: str, outcomes: list[Outcome], is_whole: bool) -> None:
    records = [record for outcome in outcomes for record in outcome.records]
    counts = Counter(record["variant"] for record in records if record["ok"])
    wrong = [record for record in records if not record["ok"]]
    failed_runs = sum(outcome.has_failed for outcome in outcomes)
    for record in wrong:
        findings.say(f"wrong: {record['repeat']}")
    findings.say(f"{title}: " + ", ".join(f"{name} {count}" for name, count in counts.items()))
    text = f"{title}: {counts.total()} right, {len(wrong)} wrong, {failed_runs} commands failed"
    if wrong or failed_runs:
        findings.judge(False, text)
    elif records and is_whole:
        findings.judge(True, text)
    else:
        findings.judge(None, f"{text}; the time ran out")


def check_listed(findings: Findings, deadline: float) -> None:
    """These cases reach each fast variant, which random ones may miss."""

    def check(line: str) -> Outcome:
        return findings.weft("checks", [*CHECK, *line.split()], deadline)

    with ThreadPoolExecutor(CORES) as pool:
        outcomes = list(pool.map(check, cases.read(KIT / "variants.txt")))
    judge(findings, "listed checks", outcomes, all(each.status is not None for each in outcomes))


def check_random(findings: Findings, deadline: float) -> None:
    """Goes on with new seeds until the deadline. Every fourth checks half arithmetic."""
    seeds = itertools.count(1)

    def check_until_deadline(_: int) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while time.monotonic() < deadline and not any(each.has_failed for each in outcomes):
            seed = next(seeds)
            words = [*CHECK, "--seed", str(seed), "--count", str(CASES_PER_SEED)]
            halves = ["--precision", "f16", "--op", "conv2d"] if seed % 4 == 0 else []
            outcomes.append(findings.weft("checks", [*words, *halves], deadline))
        return outcomes

    with ThreadPoolExecutor(CORES) as pool:
        outcomes = list(itertools.chain(*pool.map(check_until_deadline, range(CORES))))
    judge(findings, "random checks", outcomes, is_whole=True)
