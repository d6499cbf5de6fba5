"""attention from Python. ONNX Runtime's Attention and MultiHeadAttention are held to a definition
in NumPy, and that to ONNX Runtime where it is installed."""

from dataclasses import dataclass, field

import numpy as np
import onnx
import pytest
import weft
from onnx import helper

BATCH, HEADS, LENGTH, WIDTH = 2, 2, 3, 4
HIDDEN = HEADS * WIDTH
LOWEST = float(np.finfo(np.float32).min)
INPUTS = {
    "Attention": ["x", "weights", "bias", "mask", "past", "attention_bias"],
    "MultiHeadAttention": [
        "query",
        "key",
        "value",
        "bias",
        "mask",
        "attention_bias",
        "past_key",
        "past_value",
    ],
}


def softmax(scores):
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def test_the_scale_is_that_of_the_scores_and_lengths_need_no_mask():
    q, k, v = np.random.default_rng(0).standard_normal((3, 2, 1, 5, 4), np.float32)
    k[0, :, 3:] = v[0, :, 3:] = np.nan
    y = weft.attention(q, k, v, lengths=np.array([3, 5]), scale=0.25).numpy()
    for index, length in enumerate([3, 5]):
        weights = softmax(q[index, 0] @ k[index, 0, :length].T * 0.25)
        np.testing.assert_allclose(y[index, 0], weights @ v[index, 0, :length], atol=1e-5)


@dataclass
class Case:
    op: str
    mask: object = None
    extras: str = ""
    attributes: dict = field(default_factory=dict)
    past: int = 0
    keys: int = LENGTH


CAUSAL = {"unidirectional": 1}
BY_QUERY = [[[1, 0, 1], [0, 1, 1], [1, 1, 0]], [[1, 1, 1], [1, 0, 0], [0, 0, 2]]]
CASES = {
    "no mask": Case("Attention", attributes={"scale": 0.3}),
    "lengths": Case("Attention", [2, 3], "attention_bias"),
    "no valid key": Case("Attention", [0, 1], attributes={"mask_filter_value": LOWEST}),
    "ends and starts": Case("Attention", [3, 2, 1, 0]),
    "by key": Case("Attention", [[1, 0, 1], [0, 1, 1]], attributes={"mask_filter_value": -1.0}),
    "by query": Case("Attention", BY_QUERY),
    "left padding": Case("Attention", [[0, 1, 1], [1, 1, 1]], attributes=CAUSAL),
    "wider values": Case("Attention", attributes={"qkv_hidden_sizes": [HIDDEN, HIDDEN, 12]}),
    "past": Case("Attention", [[1, 0, 1, 1, 1], [1] * 5], attributes=CAUSAL, past=2),
    "cross": Case("MultiHeadAttention", [4, 5], "bias attention_bias", keys=5),
    "cached cross": Case("MultiHeadAttention", extras="bias apart", keys=5),
    "offsets": Case("MultiHeadAttention", [2, 3, 0, 3, 6, 0, 3, 6]),
    "masked by query": Case("MultiHeadAttention", BY_QUERY, "scores"),
    "self with a past": Case("MultiHeadAttention", None, "bias scores", CAUSAL, past=2),
    "packed": Case("MultiHeadAttention", extras="packed"),
    "packed keys": Case("MultiHeadAttention", extras="packed_keys", keys=5),
}


def shapes_of(case):
    extras, past = case.extras.split(), (BATCH, HEADS, case.past, WIDTH)
    if case.op == "Attention":
        columns = sum(case.attributes.get("qkv_hidden_sizes", [3 * HIDDEN]))
        shapes = {"x": (BATCH, LENGTH, 5), "weights": (5, columns), "bias": (columns,)}
        return shapes | ({"past": (2, *past)} if case.past else {})
    if "packed" in extras:
        return {"query": (BATCH, LENGTH, HEADS, 3, WIDTH)}
    shapes = {"query": (BATCH, LENGTH, HIDDEN)}
    if "packed_keys" in extras:
        return shapes | {"key": (BATCH, case.keys, HEADS, 2, WIDTH)}
    keys = (BATCH, HEADS, case.keys, WIDTH) if "apart" in extras else (BATCH, case.keys, HIDDEN)
    shapes |= {"key": keys, "value": keys} | ({"bias": (3 * HIDDEN,)} if "bias" in extras else {})
    return shapes | ({"past_key": past, "past_value": past} if case.past else {})


def inputs_of(case):
    random, shapes = np.random.default_rng(0), shapes_of(case)
    if "attention_bias" in case.extras:
        shapes["attention_bias"] = (1, HEADS, LENGTH, case.past + case.keys)
    inputs = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    return inputs | ({} if case.mask is None else {"mask": np.array(case.mask, np.int32)})


def model_of(case, inputs):
    outputs = ["y", "present"] if case.op == "Attention" else ["y", "keys", "values", "scores"]
    outputs = outputs if case.past or "scores" in case.extras else outputs[:1]
    names = [name if name in inputs else "" for name in INPUTS[case.op]]
    attributes = {"num_heads": HEADS, **case.attributes}
    node = helper.make_node(case.op, names, outputs, domain="com.microsoft", **attributes)
    ports = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in inputs.items()
    ]
    results = [helper.make_tensor_value_info(y, onnx.TensorProto.FLOAT, None) for y in outputs]
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph([node], "attention", ports, results)
    return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


def heads_of(inputs):
    """The queries, keys and values as B,H,L,D, with the past."""
    if "x" in inputs:
        packed = inputs["x"] @ inputs["weights"] + inputs["bias"]
        parts = np.split(packed, [HIDDEN, 2 * HIDDEN], -1)
    else:
        parts = []
        for x in (inputs[name] for name in ("query", "key", "value") if name in inputs):
            parts += (
                list(np.moveaxis(x, 3, 0).reshape(-1, *x.shape[:2], HIDDEN)) if x.ndim == 5 else [x]
            )
        biases = np.split(inputs.get("bias", np.zeros(3, np.float32)), 3)
        parts = [x + bias if x.ndim == 3 else x for x, bias in zip(parts, biases, strict=True)]
    q, k, v = (
        x.reshape(*x.shape[:2], HEADS, -1).swapaxes(1, 2) if x.ndim == 3 else x for x in parts
    )
    past = inputs.get("past", [inputs.get("past_key"), inputs.get("past_value")])
    if past[0] is not None:
        k, v = np.concatenate([past[0], k], 2), np.concatenate([past[1], v], 2)
    return q, k, v


def is_valid(mask, keys):
    """It broadcasts to B,H,L,S."""
    if mask.ndim > 1:
        return mask.reshape(BATCH, 1, -1, len(keys)) > 0
    ends, starts = mask[:BATCH], mask[BATCH:] if len(mask) == 2 * BATCH else np.zeros(BATCH)
    return ((starts[:, None] <= keys) & (keys < ends[:, None]))[:, None, None]


def assert_as_defined(case, inputs, outputs):
    q, k, v = heads_of(inputs)
    keys = np.arange(k.shape[2])
    scores = q @ k.swapaxes(2, 3) * np.float32(case.attributes.get("scale", WIDTH**-0.5))
    scores += inputs.get("attention_bias", 0)
    if "mask" in inputs:
        filtered = np.float32(case.attributes.get("mask_filter_value", -10000))
        scores += np.where(is_valid(inputs["mask"], keys), np.float32(0), filtered)
    if "unidirectional" in case.attributes:
        scores[..., keys > case.past + np.arange(LENGTH)[:, None]] = LOWEST
    y = (softmax(scores) @ v).swapaxes(1, 2).reshape(BATCH, LENGTH, -1)
    expected = [y, np.stack([k, v])] if "past" in inputs else [y, k, v, scores]
    for given, wanted in zip(outputs, expected, strict=False):
        np.testing.assert_allclose(np.asarray(given), wanted, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_op_is_as_defined(case):
    inputs = inputs_of(case)
    outputs = weft.Model(model_of(case, inputs))(**inputs)
    assert_as_defined(case, inputs, [outputs] if isinstance(outputs, weft.Tensor) else outputs)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_definition_is_that_of_onnx_runtime(case):
    if "packed" in case.extras:
        pytest.skip("ONNX Runtime takes packed inputs only on a GPU")
    inputs = inputs_of(case)
    session = pytest.importorskip("onnxruntime").InferenceSession(model_of(case, inputs))
    assert_as_defined(case, inputs, session.run(None, inputs))
