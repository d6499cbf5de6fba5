"""Finds 64-bit divisions and remainders that lie in loops, in optimised LLVM IR."""

import re
from dataclasses import dataclass

# Division by a constant becomes a multiplication, so only a register counts as a divisor.
DIVISION = re.compile(
    r"= [us](?:div|rem) (?:exact )?(?:i64|<\d+ x i64>) .*, %[\w.]+$", re.MULTILINE
)


@dataclass(frozen=True)
class Block:
    divisions: int
    successors: set[str]
    callees: list[str]


Function = dict[str, Block]


def parse_block(text: str) -> Block:
    return Block(
        len(DIVISION.findall(text)),
        set(re.findall(r"label %([\w.$-]+)", text)),
        re.findall(r"\bcall [^@\n]*@([\w.$]+)\(", text),
    )


def parse_function(body: str) -> Function:
    # The entry block may have no label, and nothing can jump to it.
    parts = ["(entry)", *re.split(r"^([\w.$-]+):", body, flags=re.MULTILINE)]
    return {label: parse_block(text) for label, text in zip(parts[::2], parts[1::2], strict=True)}


def parse_module(text: str) -> dict[str, Function]:
    definitions = re.findall(r"^define [^@]*@([\w.$]+)\([^\n]*\n(.*?)^}", text, re.M | re.DOTALL)
    return {name: parse_function(body) for name, body in definitions}


def is_in_loop(function: Function, label: str) -> bool:
    reached: set[str] = set()
    frontier = function[label].successors
    while frontier and label not in reached:
        reached |= frontier
        frontier = {after for block in frontier for after in function[block].successors} - reached
    return label in reached


def count_from(module: dict[str, Function], name: str, is_called_in_loop: bool) -> int:
    """OpenCL has no recursion, so this ends."""
    total = 0
    for label, block in module[name].items():
        callees = [callee for callee in block.callees if callee in module]
        if block.divisions or callees:
            repeats = is_called_in_loop or is_in_loop(module[name], label)
            total += block.divisions if repeats else 0
            total += sum(count_from(module, callee, repeats) for callee in callees)
    return total


def count_in_loops(text: str, kernel: str) -> int:
    return count_from(parse_module(text), kernel, False)
