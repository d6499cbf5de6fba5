"""Cases of the LSTMs and the plain RNNs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tflite_drawing import FLOAT, SIGNED, Case, Drawing, family
from tflite_writer import Node, Shape, Tensor, options

STEPS, BATCH, FEATURES, UNITS, PROJECTED = 5, 3, 7, 18, 6
NONE, RELU, RELU_N1_TO_1, RELU6, TANH = range(5)
X_SCALE, HIDDEN_SCALE, SUM_SCALE = 0.031, 0.0079, 0.0004

Inputs = list[Tensor | None]


@dataclass
class Layer:
    """Draws the tensors of one direction."""

    drawing: Drawing
    features: Sequence[str] = ()

    @property
    def outputs(self) -> int:
        return PROJECTED if "projection" in self.features else UNITS

    def parameter(self, shape: Shape, kind: str = "int8", largest: float = 0.4) -> Tensor:
        values = self.drawing.random.uniform(-largest, largest, shape).astype("f4")
        if not self.drawing.is_quantized:
            return Tensor("float32", values, is_constant=True)
        scale = float(np.abs(values).max()) / {"int8": 127, "int16": 32767, "int32": 9000}[kind]
        return Tensor(kind, np.round(values / scale).astype(kind), True, [scale], [0])

    def gates(self, shape: Shape, kind: str = "int8", count: int = 4, needs: str = "") -> Inputs:
        if needs and needs not in self.features:
            return [None] * count
        first = None if "coupled" in self.features else self.parameter(shape, kind)
        return [first, *(self.parameter(shape, kind) for _ in range(count - 1))]

    def parameters(self) -> Inputs:
        projects, has_bias = "projection" in self.features, "no_bias" not in self.features
        return [
            *self.gates((UNITS, FEATURES)),
            *self.gates((UNITS, self.outputs)),
            *self.gates((UNITS,), "int16", 3, needs="peepholes"),
            *self.gates((UNITS,), "int32"),
            self.parameter((PROJECTED, UNITS)) if projects else None,
            self.parameter((PROJECTED,), "int32") if projects and has_bias else None,
        ]

    def hidden(self) -> Tensor:
        return self.drawing.result(HIDDEN_SCALE, -3)

    def states(self) -> Inputs:
        cell = Tensor("int16", scales=[2**-11], zeros=[0]) if self.drawing.is_quantized else None
        return [
            replace(self.hidden(), shape=(BATCH, self.outputs), is_variable=True),
            replace(cell or self.hidden(), shape=(BATCH, UNITS), is_variable=True),
        ]

    def lstm(self, x: Tensor, op: str = "UNIDIRECTIONAL_SEQUENCE_LSTM", **fields: Any) -> Node:
        norms = self.gates((UNITS,), "int16", needs="norm")
        table = "LSTM" if op == "LSTM" else "UnidirectionalSequenceLSTM"
        node = Node(
            op,
            [x, *self.parameters(), *self.states(), *norms],
            [self.hidden()],
            options(table, **{"fusedActivationFunction": TANH, **fields}),
        )
        if self.drawing.is_quantized:
            sums = [Tensor("int16", scales=[SUM_SCALE * gate], zeros=[0]) for gate in (1, 2, 3, 4)]
            node.intermediates = [*sums, self.hidden()]
        return node

    def rnn_inputs(self) -> Inputs:
        shapes = (UNITS, FEATURES), (UNITS, UNITS), (UNITS,)
        return [*map(self.parameter, shapes), self.states()[0]]


def sequence(d: Drawing, is_time_major: bool = False) -> Tensor:
    return d.input((STEPS, BATCH, FEATURES) if is_time_major else (BATCH, STEPS, FEATURES), X_SCALE)


def exact(name: str, *nodes: Node) -> Case:
    return Case(name, list(nodes), steps=0)


@family(*SIGNED)
def lstms(d: Drawing) -> Iterator[Case]:
    """In int8, LiteRT misplaces the peepholes of a layer with a projection."""
    name = "UNIDIRECTIONAL_SEQUENCE_LSTM"
    everything = "coupled norm projection" + ("" if d.is_quantized else " peepholes")
    for features in "", "coupled peepholes", "projection no_bias", everything:
        yield exact(f"{name} {features}", Layer(d, features.split()).lstm(sequence(d)))
    limits: dict[str, Any] = {"cellClip": 0.4, "projClip": 0.2}
    layer = Layer(d, ["projection"])
    yield exact(f"{name} clipped", layer.lstm(sequence(d, True), timeMajor=True, **limits))
    yield exact("LSTM", Layer(d).lstm(d.input((BATCH, FEATURES), X_SCALE), "LSTM"))


@family(*SIGNED)
def states(d: Drawing) -> Iterator[Case]:
    given = Layer(d).lstm(sequence(d))
    for state in filter(None, given.inputs[18:20]):
        largest = {"float32": 1, "int8": 127, "int16": 3000}[state.kind]
        state.data = d.random.uniform(-largest, largest, state.shape).astype(state.kind)
    yield exact("LSTM from states that are inputs", given)
    first, second = Layer(d).lstm(sequence(d)), Layer(d).lstm(sequence(d))
    second.inputs[18:20] = first.inputs[18:20]
    yield exact("LSTM from the states of another", first, second)


def with_weights_in_bytes(node: Node) -> tuple[Node, Node]:
    """The node with int8 weights, and with the floats that those stand for."""
    in_bytes, in_floats = list(node.inputs), list(node.inputs)
    for index, tensor in enumerate(node.inputs):
        if tensor and tensor.is_constant and tensor.data.ndim == 2:
            steps = np.round(tensor.data * 256)
            in_bytes[index] = Tensor("int8", steps.astype("int8"), True, [1 / 256], [0])
            in_floats[index] = replace(tensor, data=steps / 256)
    return replace(node, inputs=in_bytes), replace(node, inputs=in_floats)


@family(*FLOAT)
def float_lstms(d: Drawing) -> Iterator[Case]:
    for activation in RELU, RELU6:
        node = Layer(d).lstm(sequence(d), fusedActivationFunction=activation)
        yield Case(f"LSTM with the activation {activation}", [node])
    hybrid, twin = with_weights_in_bytes(Layer(d, ["projection"]).lstm(sequence(d)))
    yield Case("LSTM with int8 weights", [hybrid], twin=[twin])


def auxiliary_forms(d: Drawing) -> Iterator[tuple[str, bool, Inputs]]:
    """A name, whether time is the first axis, and x with any auxiliary input."""
    yield "", False, [sequence(d), None]
    for name in "with an input for each direction", "with auxiliary weights":
        yield name, True, [sequence(d, True), sequence(d, True)]


@family(*FLOAT)
def both_directions(d: Drawing) -> Iterator[Case]:
    for name, is_time_major, (x, auxiliary) in auxiliary_forms(d):
        # With the batch first, LiteRT's LSTM misplaces its states if the outputs are merged.
        has_weights, merges = "weights" in name, is_time_major
        fields = {"timeMajor": is_time_major, "mergeOutputs": merges}
        results = [d.result() for _ in range(1 if merges else 2)]
        layers = Layer(d), Layer(d, [] if has_weights else ["coupled"])
        inputs = [x, *layers[0].parameters(), *layers[1].parameters()]
        inputs += [*layers[0].states(), *layers[1].states(), auxiliary]
        for layer in layers:
            inputs += layer.gates((UNITS, FEATURES)) if has_weights else [None] * 4
        table = options("BidirectionalSequenceLSTM", fusedActivationFunction=TANH, **fields)
        op = "BIDIRECTIONAL_SEQUENCE_LSTM"
        yield Case(f"{op} {name}", [Node(op, inputs, results, table)])

        inputs = [x, *layers[0].rnn_inputs(), *layers[1].rnn_inputs(), auxiliary]
        inputs += [layer.parameter((UNITS, FEATURES)) if has_weights else None for layer in layers]
        table = options("BidirectionalSequenceRNN", fusedActivationFunction=TANH, **fields)
        op = "BIDIRECTIONAL_SEQUENCE_RNN"
        yield Case(f"{op} {name}", [Node(op, inputs, results, table)])


@family(*FLOAT)
def rnns(d: Drawing) -> Iterator[Case]:
    op = "UNIDIRECTIONAL_SEQUENCE_RNN"
    for is_time_major, activation in (False, TANH), (True, RELU_N1_TO_1):
        table = options("SequenceRNN", timeMajor=is_time_major, fusedActivationFunction=activation)
        inputs = [sequence(d, is_time_major), *Layer(d).rnn_inputs()]
        yield Case(f"{op} {activation}", [Node(op, inputs, [d.result()], table)])
    inputs = [d.input((BATCH, FEATURES)), *Layer(d).rnn_inputs()]
    table = options("RNN", fusedActivationFunction=NONE)
    yield Case("RNN", [Node("RNN", inputs, [d.result()], table)])
