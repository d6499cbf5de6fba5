"""Finds the hottest loop in a kernel's machine code, and counts what it holds."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

# A loop that has this share of the most multiplications of any loop is where the work is done.
HOT_SHARE = 0.7


@dataclass(frozen=True)
class Syntax:
    """Patterns for one instruction set. Each is matched at the start of an instruction, after its
    predicate. A multiplication is of floats, with or without an addition; a dot product of bytes
    and a matrix engine's instruction each count as one too."""

    multiplication: str
    load: str  # from any memory, or from an image
    jump: str  # the labels that it may go to are among the words of such an instruction
    comment: str  # this one is searched for, and the rest of its line is dropped
    ignored: str = r"[.;@]"


@dataclass(frozen=True)
class Loop:
    instructions: int = 0
    multiplications: int = 0
    loads: int = 0

    def per_multiplication(self, count: int) -> float:
        return count / self.multiplications if self.multiplications else math.inf


ADRENO = Syntax(
    r"(mad|mul)\.f|dp[24]acc",
    r"ld(g|ib|l|lw|p|c)\b|i?sam",
    r"jump|br|b(all|any)|get(one|last)",
    ";",
    ignored=r"@|nop|build_one",
)
AMD = Syntax(
    r"v_(dual_|pk_)?(fma|mad|mac|mul)\w*_f(16|32)|v_dot|v_[wm]\w?ma_",
    r"(global|flat|buffer|scratch|image|s|s_buffer)_(load|sample)|ds_(read|load)",
    r"s_c?branch",
    ";",
    # These two only tell the scheduler about the instructions beside them, as Adreno's nop does.
    ignored=r"\.|s_delay_alu|s_clause",
)
INTEL = Syntax(
    r"(mad|mul)\S* .*:h?f\b|dpas|dp4a",
    r"send\S*\s+\([^)]*\)\s+r\d",
    r"jmpi|goto|while",
    "//",
)
MALI = Syntax(r"FMA\.|IDPADD", r"LOAD|LD_|TEX_", r"BRANCH", "//")
NVIDIA = Syntax(
    r"FFMA|FMUL|HFMA2(?!\.MMA \w+, -RZ, RZ)|HMUL2|[HI]MMA|IDP", r"LD[GSLC]?\b|TEX|TLD", r"BRA", "//"
)

LABEL = re.compile(r"([.\w$]+):$")
PREDICATES = re.compile(r"^(\([^)]*\)\s*|@!?U?P\w+\s+)*")
# Adreno runs an instruction that starts with (rpt3) four times, on neighbouring registers.
REPEATS = re.compile(r"\(rpt(\d)\)")


def count(instruction: str, repeats: int, syntax: Syntax) -> Loop:
    # RDNA 3 issues two operations in one instruction, with :: between them.
    parts = instruction.split(" :: ")
    multiplications = sum(bool(re.match(syntax.multiplication, part)) for part in parts)
    return Loop(repeats, repeats * multiplications, bool(re.match(syntax.load, instruction)))


def total(code: list[Loop]) -> Loop:
    return Loop(
        sum(one.instructions for one in code),
        sum(one.multiplications for one in code),
        sum(one.loads for one in code),
    )


def hottest(lines: Iterable[str], syntax: Syntax) -> Loop:
    """A loop runs from a label to a jump back to it. Outer loops hold their inner loops'
    multiplications too, so the hottest is the shortest of those that have HOT_SHARE of the most.
    If no loop multiplies, it is the whole kernel."""
    code: list[Loop] = []
    loops: list[Loop] = []
    labels: dict[str, int] = {}
    for whole_line in lines:
        line = whole_line.partition(syntax.comment)[0].strip()
        instruction = PREDICATES.sub("", line)
        if label := LABEL.match(line):
            labels[label[1]] = len(code)
        elif instruction and not re.match(syntax.ignored, instruction):
            repeats = REPEATS.search(line)
            code.append(count(instruction, 1 + int(repeats[1]) if repeats else 1, syntax))
            if re.match(syntax.jump, instruction):
                words = re.findall(r"[.\w$]+", instruction)
                loops += [total(code[labels[word] :]) for word in words if word in labels]
    most = max((loop.multiplications for loop in loops), default=0)
    if not most:
        return total(code)
    hot = (loop for loop in loops if loop.multiplications >= HOT_SHARE * most)
    return min(hot, key=lambda loop: loop.instructions)
