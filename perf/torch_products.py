"""The ways in which PyTorch can run a convolution or a matrix product.

Whatever layouts the case names, PyTorch gets its operands ready in each of its own two.
"""

from collections.abc import Iterator
from functools import partial

import torch
import torch.nn.functional as functional
from cases import Case, Inexpressible
from torch_ways import Tensors, Way

OPS = ("conv2d", "conv_transpose2d", "linear", "matmul")


def convolutions(case: Case, inputs: Tensors) -> Iterator[Way]:
    names = ("stride", "padding", "output_padding", "dilation")
    options = {name: case.numbers(name) for name in names if name in case.parameters}
    if len(options.get("padding", [])) > 2:
        raise Inexpressible("uneven padding")
    op = partial(getattr(functional, case.op), groups=case.number("groups", 1), **options)
    for order in (torch.contiguous_format, torch.channels_last):
        x, weight = (tensor.clone(memory_format=order) for tensor in inputs[:2])
        yield partial(op, x, weight, *inputs[2:])


def matrix_products(case: Case, inputs: Tensors) -> Iterator[Way]:
    op = functional.linear if case.op == "linear" else torch.matmul
    yield partial(op, *inputs)
    yield partial(op, *inputs, out=op(*inputs))


def ways_of(case: Case, inputs: Tensors) -> list[Way]:
    if "then" in case.parameters:
        raise Inexpressible("a fused activation")
    return list((convolutions if "conv" in case.op else matrix_products)(case, inputs))
