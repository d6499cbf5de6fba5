"""The ways in which PyTorch can run a case. The comparison takes the fastest of them.

A way writes into `out`, which lies in the result's layout, or returns a tensor of its own where
PyTorch has a kernel that takes no output.
"""

import itertools
from collections.abc import Callable, Iterator

import torch
import torch.nn.functional as functional
from cases import BLOCKS, Case, Inexpressible, Operand

Way = Callable[[], torch.Tensor]
Tensors = list[torch.Tensor]

DTYPES = {
    "f32": torch.float32,
    "f16": torch.float16,
    "i8": torch.int8,
    "u8": torch.uint8,
    "i32": torch.int32,
    "i64": torch.int64,
    "bool": torch.bool,
}
BINARY = ("add", "sub", "mul", "div", "maximum", "minimum")
UNARY = ("sigmoid", "hardsigmoid", "hardswish", "silu", "tanh", "gelu", "exp", "neg", "abs")
ELEMENTWISE = ("convert", *BINARY, *UNARY)


def allocate(operand: Operand, block: int, device: str) -> torch.Tensor:
    """A tensor that lies in the operand's layout, with its channels split by `block` if above 1.

    PyTorch has no blocked layouts, but the strides of a split tensor can describe a full block.
    """
    shape, dtype = list(operand.shape), DTYPES[operand.type]
    if block > 1 and (len(shape) < 2 or shape[1] % block):
        raise Inexpressible("a partial block of channels")
    if BLOCKS[operand.layout] > 1:
        stored = [shape[0], shape[1] // block, *shape[2:], block]
        return torch.zeros(stored, dtype=dtype, device=device).movedim(-1, 2)
    if operand.layout == "nhwc" and len(shape) >= 2:
        stored = [shape[0], *shape[2:], shape[1]]
        tensor = torch.zeros(stored, dtype=dtype, device=device).movedim(-1, 1)
    else:
        tensor = torch.zeros(shape, dtype=dtype, device=device)
    return torch.unflatten(tensor, 1, (-1, block)) if block > 1 else tensor


def common_block(case: Case, result: Operand) -> int:
    blocks = {BLOCKS[operand.layout] for operand in (*case.inputs, result)} - {1}
    same_rank = all(len(operand.shape) == len(result.shape) for operand in case.inputs)
    if blocks and not (case.op in ELEMENTWISE and same_rank and len(blocks) == 1):
        raise Inexpressible("a blocked layout")
    return max(blocks, default=1)


def elementwise(case: Case, inputs: Tensors, out: torch.Tensor) -> Iterator[Way]:
    if case.op == "convert":
        yield lambda: out.copy_(inputs[0])
        return
    op = getattr(torch.ops.aten, case.op).out
    yield lambda: op(*inputs, out=out)
    if case.op in BINARY:
        # Changing one operand's layout first leaves the arithmetic to a vectorised loop.
        a, b = inputs
        yield lambda: op(out.copy_(a), b, out=out)
        yield lambda: op(a, out.copy_(b), out=out)


def reduction(case: Case, inputs: Tensors, out: torch.Tensor) -> Iterator[Way]:
    axes = case.numbers("axes", list(range(inputs[0].dim())))
    op, keepdim = getattr(torch, case.op), bool(case.number("keepdims"))
    yield lambda: op(inputs[0], axes, keepdim, out=out)


def batch_norm(case: Case, inputs: Tensors, out: torch.Tensor) -> Iterator[Way]:
    x, mean, variance = inputs[:3]
    weight, bias = [*inputs[3:], None, None][:2]
    eps = float(case.parameters.get("eps", 1e-5))
    outs = (out, out.new_empty(0), out.new_empty(0))
    yield lambda: torch.native_batch_norm(
        x, weight, bias, mean, variance, False, 0.0, eps, out=outs
    )[0]


def adaptive_avg_pool(case: Case, inputs: Tensors, out: torch.Tensor) -> Iterator[Way]:
    size = list(out.shape[-2:])
    yield lambda: functional.adaptive_avg_pool2d(inputs[0], (size[0], size[1]))
    yield lambda: torch.ops.aten.adaptive_avg_pool2d.out(inputs[0], size, out=out)


def max_pool(case: Case, inputs: Tensors, out: torch.Tensor) -> Iterator[Way]:
    kernel, padding = case.numbers("kernel"), case.numbers("padding", [0])
    if len(padding) > 2:
        raise Inexpressible("uneven padding")
    window = (kernel, case.numbers("stride", kernel), padding, case.numbers("dilation", [1]))
    ceil_mode, indices = bool(case.number("ceil_mode")), torch.empty_like(out, dtype=torch.int64)
    yield lambda: torch.max_pool2d(inputs[0], *window, ceil_mode)
    with_indices = torch.ops.aten.max_pool2d_with_indices.out
    yield lambda: with_indices(inputs[0], *window, ceil_mode, out=out, indices=indices)[0]


def shuffle(case: Case, inputs: Tensors, out: torch.Tensor) -> Iterator[Way]:
    factor = case.number("factor") or case.number("block")
    is_native, to_space = "pixel" in case.op, case.op in ("pixel_shuffle", "depth_to_space")
    if is_native:
        yield lambda: getattr(functional, case.op)(inputs[0], factor)
    deep, wide = (inputs[0], out) if to_space else (out, inputs[0])
    # Both become [..., c, i, j, h, w], where wide[c, h * factor + i, w * factor + j].
    if is_native or case.parameters.get("mode") == "crd":
        deep = torch.unflatten(deep, -3, (-1, factor, factor))
    else:
        deep = torch.unflatten(deep, -3, (factor, factor, -1)).movedim(-3, -5)
    wide = torch.unflatten(torch.unflatten(wide, -1, (-1, factor)), -3, (-1, factor))
    wide = wide.movedim((-3, -1), (-4, -3))
    source, target = (deep, wide) if to_space else (wide, deep)
    yield copies([(target, source)], out)
    # One copy for each (i, j) has longer inner loops, but reads the memory several times.
    phases = itertools.product(range(factor), repeat=2)
    yield copies([(target[..., i, j, :, :], source[..., i, j, :, :]) for i, j in phases], out)


def copies(pairs: list[tuple[torch.Tensor, torch.Tensor]], out: torch.Tensor) -> Way:
    def way() -> torch.Tensor:
        for target, source in pairs:
            target.copy_(source)
        return out

    return way


def space_and_batch(case: Case, inputs: Tensors, out: torch.Tensor) -> Iterator[Way]:
    """One strided copy for each phase of the block, and a fill of just the padding."""
    to_batch = case.op == "space_to_batch_nd"
    space, batch = (inputs[0], out) if to_batch else (out, inputs[0])
    block, first = case.numbers("block"), case.number("axis", 1) % space.dim()
    before = case.numbers("paddings" if to_batch else "crops", [0, 0] * len(block))[::2]
    padding = out.new_full((), case.number("pad_value"))
    pairs = []
    phases = itertools.product(*(range(size) for size in block))
    for phase, inner in zip(phases, torch.split(batch, len(space)), strict=True):
        spread = space
        for axis, step, offset, skipped in zip(itertools.count(first), block, phase, before):
            lead = (slice(None),) * axis
            spread = spread[(*lead, slice((offset - skipped) % step, None, step))]
            start = -((offset - skipped) // step)
            stop = start + spread.shape[axis]
            if to_batch:
                pairs += [
                    (inner[(*lead, cut)], padding) for cut in (slice(start), slice(stop, None))
                ]
            inner = inner[(*lead, slice(start, stop))]
        pairs.append((inner, spread) if to_batch else (spread, inner))
    yield copies(pairs, out)


def flatten(case: Case, inputs: Tensors, out: torch.Tensor) -> Iterator[Way]:
    if inputs[0].is_contiguous() or not out.is_contiguous():
        raise Inexpressible("a flatten that is a view, or is not row-major")
    yield copies([(out.view(inputs[0].shape), inputs[0])], out)


FAMILIES = {
    ELEMENTWISE: elementwise,
    ("mean", "sum", "amax", "amin"): reduction,
    ("batch_norm",): batch_norm,
    ("adaptive_avg_pool2d",): adaptive_avg_pool,
    ("max_pool2d",): max_pool,
    ("pixel_shuffle", "pixel_unshuffle", "depth_to_space", "space_to_depth"): shuffle,
    ("space_to_batch_nd", "batch_to_space_nd"): space_and_batch,
    ("flatten",): flatten,
}


def lie_alike(a: torch.Tensor, b: torch.Tensor) -> bool:
    strides = zip(a.shape, a.stride(), b.stride(), strict=True)
    return a.dtype == b.dtype and all(size == 1 or first == other for size, first, other in strides)


def ways_of(case: Case, inputs: Tensors, out: torch.Tensor) -> list[Way]:
    """The ways to run the case that give the requested layout and type."""
    family = next((family for ops, family in FAMILIES.items() if case.op in ops), None)
    if not family or "then" in case.parameters:
        raise Inexpressible("a fused activation" if family else "no formulation of this op")
    wanted = out.detach()  # an op may give `out` new strides
    ways = [way for way in family(case, inputs, out) if lie_alike(way(), wanted)]
    if not ways:
        raise Inexpressible("the result's layout")
    return ways
