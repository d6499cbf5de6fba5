"""Writes TensorFlow Lite models of one op."""

import importlib
import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

flatbuffers = importlib.import_module("flatbuffers")
schema = importlib.import_module("ai_edge_litert.schema_py_generated")

Shape = tuple[int, ...]


@dataclass
class Tensor:
    """An input of the model if it has data and is not constant, and else a result."""

    kind: str
    data: Any = None
    is_constant: bool = False
    scales: list[float] = field(default_factory=list)
    zeros: list[int] = field(default_factory=list)
    axis: int = 0
    shape: Shape = ()  # of a result, for the few ops that read it
    sparse_block: Shape | None = None
    is_variable: bool = False


@dataclass
class Node:
    op: str
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    options: Any = None  # a table of the schema, or a custom op's bytes
    intermediates: list[Tensor] = field(default_factory=list)


def options(table: str, **fields: Any) -> Any:
    made = getattr(schema, f"{table}OptionsT")()
    for name, value in fields.items():
        getattr(made, name)
        setattr(made, name, value)
    return made


def sparse_level(size: int, lists: list[list[int]] | None = None) -> Any:
    level = schema.DimensionMetadataT()
    level.denseSize = size
    if lists is not None:
        level.format = schema.DimensionType.SPARSE_CSR
        level.arraySegmentsType = schema.SparseIndexVector.Uint16Vector
        level.arrayIndicesType = schema.SparseIndexVector.Uint8Vector
        level.arraySegments, level.arrayIndices = schema.Uint16VectorT(), schema.Uint8VectorT()
        level.arraySegments.values = [0, *itertools.accumulate(map(len, lists))]
        level.arrayIndices.values = [place for places in lists for place in places]
    return level


def sparsify(dense: Any, block: Shape) -> tuple[Any, Any]:
    """The blocks that are not all zero, and their places, which the last axis lists."""
    rank, counts = dense.ndim, [size // side for size, side in zip(dense.shape, block, strict=True)]
    split = dense.reshape([size for pair in zip(counts, block, strict=True) for size in pair])
    blocks = split.transpose(*range(0, 2 * rank, 2), *range(1, 2 * rank, 2))
    rows = blocks.reshape(-1, counts[-1], int(np.prod(block)))
    kept = rows.any(axis=2)
    sparsity = schema.SparsityParametersT()
    sparsity.blockMap = [axis for axis in range(rank) if block[axis] > 1]
    sparsity.traversalOrder = list(range(rank + len(sparsity.blockMap)))
    sparsity.dimMetadata = [
        *(sparse_level(count) for count in counts[:-1]),
        sparse_level(counts[-1], [np.flatnonzero(row).tolist() for row in kept]),
        *(sparse_level(block[axis]) for axis in sparsity.blockMap),
    ]
    return rows[kept], sparsity


def store(tensor: Tensor, table: Any) -> Any:
    data = tensor.data
    if tensor.sparse_block:
        data, table.sparsity = sparsify(data, tensor.sparse_block)
    if tensor.kind == "int4":
        pairs = np.append(data, np.zeros(data.size % 2)).astype(np.int8).view(np.uint8)
        data = pairs[::2] & 15 | pairs[1::2] << 4
    buffer = schema.BufferT()
    buffer.data = np.frombuffer(data.tobytes(), np.uint8)
    return buffer


def describe(tensor: Tensor, number: int, buffers: list[Any]) -> Any:
    table = schema.TensorT()
    table.name, table.type = f"t{number}", getattr(schema.TensorType, tensor.kind.upper())
    table.shape = list(tensor.shape if tensor.data is None else tensor.data.shape)
    table.isVariable = tensor.is_variable
    if tensor.scales:
        table.quantization = schema.QuantizationParametersT()
        table.quantization.scale, table.quantization.zeroPoint = tensor.scales, tensor.zeros
        table.quantization.quantizedDimension = tensor.axis
    if tensor.is_constant:
        table.buffer = len(buffers)
        buffers.append(store(tensor, table))
    return table


def code_of(node: Node) -> Any:
    code = schema.OperatorCodeT()
    code.builtinCode = getattr(schema.BuiltinOperator, node.op, schema.BuiltinOperator.CUSTOM)
    code.deprecatedBuiltinCode = min(code.builtinCode, 127)
    code.version = 2 if node.op == "BROADCAST_TO" else 1
    code.customCode = node.op if code.builtinCode == schema.BuiltinOperator.CUSTOM else None
    return code


def operator_of(node: Node, index: int, numbers: dict[int, int]) -> Any:
    operator = schema.OperatorT()
    operator.opcodeIndex = index
    operator.inputs = [numbers[id(tensor)] if tensor else -1 for tensor in node.inputs]
    operator.outputs = [numbers[id(tensor)] for tensor in node.outputs]
    operator.intermediates = [numbers[id(tensor)] for tensor in node.intermediates]
    if isinstance(node.options, bytes):
        operator.customOptions = list(node.options)
    elif node.options:
        operator.builtinOptions = node.options
        table = type(node.options).__name__.removesuffix("T")
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, table)
    return operator


def tensors_of(nodes: list[Node]) -> list[Tensor]:
    lists = ((*node.inputs, *node.outputs, *node.intermediates) for node in nodes)
    every = filter(None, itertools.chain.from_iterable(lists))
    return list({id(tensor): tensor for tensor in every}.values())


def inputs_of(nodes: list[Node]) -> list[Tensor]:
    return [each for each in tensors_of(nodes) if each.data is not None and not each.is_constant]


def write(nodes: list[Node]) -> bytes:
    """The last node's outputs are the model's."""
    tensors, model, graph = tensors_of(nodes), schema.ModelT(), schema.SubGraphT()
    numbers = {id(tensor): number for number, tensor in enumerate(tensors)}
    model.version, model.buffers, model.subgraphs = 3, [schema.BufferT()], [graph]
    model.operatorCodes = [code_of(node) for node in nodes]
    graph.tensors = [describe(each, number, model.buffers) for number, each in enumerate(tensors)]
    graph.operators = [operator_of(node, index, numbers) for index, node in enumerate(nodes)]
    graph.inputs = [numbers[id(tensor)] for tensor in inputs_of(nodes)]
    graph.outputs = graph.operators[-1].outputs
    builder = flatbuffers.Builder(0)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
