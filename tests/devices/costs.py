"""What a compiler tells of one kernel, and the means to run a compiler and read its figures."""

import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import command
from command import Broken, Words
from loops import Loop


@dataclass
class Costs:
    listing: str = ""
    loop: Loop = field(default_factory=Loop)  # the hottest
    registers: int = 0
    private_bytes: int = 0  # a stack frame, scratch or spills
    spills: int = 0  # bytes on NVIDIA and Intel, and registers on AMD and Mali
    seconds: float = 0  # of a processor, to compile it
    warnings: list[str] = field(default_factory=list)
    note: str = ""
    # Only clang's targets have the rest.
    local_bytes: int = 0
    widest: dict[str, int] = field(default_factory=dict)  # bits of a global "load" and "store"
    divisions: int = 0  # of 64 bits, in loops
    missing: list[str] = field(default_factory=list)  # built-ins; with any, nothing else is known


@dataclass
class Build:
    """A folder in which the steps of one compilation run. It adds up their time and warnings."""

    folder: Path
    seconds: float = 0
    warnings: list[str] = field(default_factory=list)

    def run(self, words: Words, environment: Mapping[str, str] | None = None) -> str:
        """Returns all that the step printed."""
        variables = {**os.environ, **(environment or {})}
        try:
            step = subprocess.Popen(
                words,
                cwd=self.folder,
                env=variables,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            raise Broken(f"could not start {words[0]}: {error.strerror}") from error
        assert step.stdout
        with step.stdout:
            output = step.stdout.read().decode(errors="replace")
        # Only wait4 gives the time of one child, when other threads have children too.
        _, status, usage = os.wait4(step.pid, 0)
        step.returncode = os.waitstatus_to_exitcode(status)
        if step.returncode:
            raise Broken(f"status {step.returncode} from {command.spell(words)}\n{output[-4000:]}")
        self.seconds += usage.ru_utime + usage.ru_stime
        # Intel's compiler also warns when it cuts a listing short, which is no kernel's fault.
        warning = r"^(?!ShaderDumpEnable).*\bwarnings?\b.*"
        self.warnings += re.findall(warning, output, re.IGNORECASE | re.MULTILINE)
        return output


def numbers(pattern: str, text: str) -> list[int]:
    """A tool that words its figures differently must not pass for one that found nothing."""
    if not (found := re.findall(pattern, text)):
        raise Broken(f"the compiler's output has no '{pattern}'")
    return [int(number) for number in found]
