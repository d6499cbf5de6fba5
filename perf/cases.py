"""Parses the part of Weft's case syntax that the benchmark lists use."""

from dataclasses import dataclass, field
from pathlib import Path

BLOCKS = {"nchw": 1, "nhwc": 1, "nchw4c": 4, "nchw8c": 8, "nchw16c": 16}
TYPES = ("f32", "f16", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "bool")


class Inexpressible(Exception):
    """The peer has no fair way to run the case."""


@dataclass
class Operand:
    shape: tuple[int, ...]
    layout: str = "nchw"
    type: str = "f32"

    def tag(self, tags: list[str]) -> None:
        for tag in tags:
            if tag in BLOCKS:
                self.layout = tag
            elif tag in TYPES:
                self.type = tag
            else:
                raise Inexpressible(f"the tag {tag}")


@dataclass
class Case:
    op: str
    inputs: list[Operand] = field(default_factory=list)
    parameters: dict[str, str] = field(default_factory=dict)

    def numbers(self, name: str, default: list[int] | None = None) -> list[int]:
        if name not in self.parameters:
            return default or []
        return [int(number) for number in self.parameters[name].split(",")]

    def number(self, name: str, default: int = 0) -> int:
        return self.numbers(name, [default])[0]


def parse(line: str) -> Case:
    op, *words = line.lower().split()
    case = Case(op)
    for word in words:
        head, *tags = word.split(":")
        if "=" in head:
            name, value = word.split("=", 1)
            case.parameters[name] = value
        elif head == "scalar" or head.replace("x", "").isdigit():
            shape = () if head == "scalar" else tuple(int(size) for size in head.split("x"))
            case.inputs.append(Operand(shape))
            case.inputs[-1].tag(tags)
        else:
            raise Inexpressible("a file")
    return case


def read(path: Path) -> list[str]:
    lines = (line.partition("#")[0].strip() for line in path.read_text("utf-8-sig").splitlines())
    return [line for line in lines if line]
