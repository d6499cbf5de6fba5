"""Decoders and their caches. GroupQueryAttention is held to a definition in NumPy, and that to ONNX
Runtime where it is installed."""

from dataclasses import dataclass, field

import numpy as np
import onnx
import pytest
import stand_ins
import weft
from onnx import helper

HEADS, KV_HEADS, WIDTH = 4, 2, 32
INPUTS = ["query", "key", "value", "past_key", "past_value", "seqlens_k", "total"]
INPUTS += ["cos", "sin", "position_ids", "bias", "sink", "k_scale", "v_scale", "q_norm", "k_norm"]


@dataclass
class Case:
    lengths: list[int]  # of the sequences, with the new tokens
    new: int
    past: int
    attributes: dict = field(default_factory=dict)
    extras: str = ""


ROTARY = {"do_rotary": 1}
CASES = {
    "prompt": Case([5], 5, 0, ROTARY, "packed"),
    "prompt without a past": Case([5, 5], 5, 0, {"scale": 0.3}, "no_past"),
    "padded prompts": Case([5, 3], 5, 0, ROTARY),
    "prompts with position ids": Case([5, 5], 5, 0, ROTARY, "position_ids"),
    "prompts into a buffer": Case([3, 5], 5, 12, ROTARY, "bias"),
    "step": Case([8, 8], 1, 7, {**ROTARY, "rotary_interleaved": 1}, "packed"),
    "later prompt": Case([9], 3, 6, {**ROTARY, "local_window_size": 4}),
    "unequal steps": Case([8, 4, 1], 1, 7, ROTARY, "packed"),
    "step after padding": Case([6], 1, 7, ROTARY, "padded"),
    "steps in a buffer": Case([8, 4], 1, 12, {**ROTARY, "local_window_size": 5}),
    "later prompt in a buffer": Case([9], 3, 12, {**ROTARY, "softcap": 0.7}, "bias"),
    "steps with position ids": Case([8, 8], 1, 7, ROTARY, "position_ids bias"),
    "bidirectional": Case([5, 3], 5, 0, {"causal": 0}),
    "step with norms": Case([8], 1, 7, {**ROTARY, "k_norm_epsilon": 0.5}, "norms"),
}


def inputs_of(case):
    random, batch = np.random.default_rng(0), len(case.lengths)
    total = case.past + case.new if "padded" in case.extras else max(case.lengths)
    shapes = {"query": (batch, case.new, (HEADS + 2 * KV_HEADS) * WIDTH)}
    if "packed" not in case.extras:
        heads = {"query": HEADS, "key": KV_HEADS, "value": KV_HEADS}
        shapes = {name: (batch, case.new, count * WIDTH) for name, count in heads.items()}
    if "no_past" not in case.extras:
        shapes["past_key"] = shapes["past_value"] = (batch, KV_HEADS, case.past, WIDTH)
    if "do_rotary" in case.attributes:
        shapes["cos"] = shapes["sin"] = (20, WIDTH // 2)
    if "bias" in case.extras:
        shapes["bias"] = (batch, 1, case.new, total)
    if "norms" in case.extras:
        shapes["q_norm"] = shapes["k_norm"] = (WIDTH,)
    inputs = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    inputs["seqlens_k"] = np.array(case.lengths, np.int32) - 1
    inputs["total"] = np.array(total, np.int32)
    if "position_ids" in case.extras:
        inputs["position_ids"] = random.integers(0, 10, (batch, case.new))
    return inputs


def model_of(inputs, attributes):
    ports = [
        helper.make_tensor_value_info(
            name,
            helper.np_dtype_to_tensor_dtype(x.dtype),
            [*x.shape[:-2], "past", WIDTH] if name.startswith("past") else x.shape,
        )
        for name, x in inputs.items()
    ]
    outputs = ["y", "present_key", "present_value"]
    node = helper.make_node(
        "GroupQueryAttention",
        [name if name in inputs else "" for name in INPUTS],
        outputs,
        domain="com.microsoft",
        num_heads=HEADS,
        kv_num_heads=KV_HEADS,
        **attributes,
    )
    results = [helper.make_tensor_value_info(y, onnx.TensorProto.FLOAT, None) for y in outputs]
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph([node], "attention", ports, results)
    return helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()


def rotated(x, cos, sin, interleaved):
    half = WIDTH // 2
    first, second = np.s_[::2, 1::2] if interleaved else np.s_[:half, half:]
    y = np.empty_like(x)
    y[..., first] = x[..., first] * cos - x[..., second] * sin
    y[..., second] = x[..., second] * cos + x[..., first] * sin
    return y


def normalized(x, weight, epsilon):
    return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + epsilon) * weight


def defined(case, inputs, sequence):
    """One sequence's results, without the rows of its padding."""
    option, length = case.attributes.get, case.lengths[sequence]
    is_prompt = inputs["total"] == case.new
    start = 0 if is_prompt else length - case.new
    own = np.arange(start, length)
    joined = np.hstack([inputs[name][sequence] for name in INPUTS[:3] if name in inputs])
    heads = joined.reshape(case.new, -1, WIDTH).swapaxes(0, 1)[:, : len(own)]
    q, k, v = np.split(heads, [HEADS, HEADS + KV_HEADS])
    if "q_norm" in inputs:
        q = normalized(q, inputs["q_norm"], 1e-6)
        k = normalized(k, inputs["k_norm"], option("k_norm_epsilon"))
    if option("do_rotary"):
        ids = inputs.get("position_ids")
        at = own if ids is None else ids[0, 0] + own if is_prompt else ids[sequence]
        tables = inputs["cos"][at], inputs["sin"][at], option("rotary_interleaved")
        q, k = rotated(q, *tables), rotated(k, *tables)
    if start:
        k = np.hstack([inputs["past_key"][sequence, :, :start], k])
        v = np.hstack([inputs["past_value"][sequence, :, :start], v])
    scores = q @ k.repeat(HEADS // KV_HEADS, 0).swapaxes(1, 2) * option("scale", WIDTH**-0.5)
    if cap := option("softcap"):
        scores = cap * np.tanh(scores / cap)
    if "bias" in inputs:
        scores += inputs["bias"][sequence, :, : len(own), :length]
    age = own[:, None] - np.arange(length)
    is_seen = (age >= 0) & (age < option("local_window_size", length)) | (not option("causal", 1))
    weights = np.exp(scores) * is_seen
    y = weights / weights.sum(-1, keepdims=True) @ v.repeat(HEADS // KV_HEADS, 0)
    return y.swapaxes(0, 1).reshape(len(own), -1), k, v


def assert_as_defined(case, inputs, outputs):
    assert outputs[1].shape == outputs[2].shape
    assert outputs[1].shape[2] == max(case.past, inputs["total"])
    for sequence in range(len(case.lengths)):
        for got, wanted in zip(outputs, defined(case, inputs, sequence), strict=True):
            rows = np.asarray(got)[sequence, ..., : wanted.shape[-2], :]
            np.testing.assert_allclose(rows, wanted, atol=1e-4)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_group_query_attention_is_as_defined(case):
    inputs = inputs_of(case)
    assert_as_defined(case, inputs, weft.Model(model_of(inputs, case.attributes))(**inputs))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_definition_is_that_of_onnx_runtime(case):
    if "norms" in case.extras:
        pytest.skip("ONNX Runtime has the norms only on GPUs")
    inputs = inputs_of(case)
    session = pytest.importorskip("onnxruntime").InferenceSession(model_of(inputs, case.attributes))
    assert_as_defined(case, inputs, session.run(None, inputs))


def test_a_step_of_group_query_attention_grows_its_cache_in_place():
    context, case = weft.Context(), Case([8], 1, 7, ROTARY, "packed")
    inputs = inputs_of(case)
    model = weft.Model(model_of(inputs, case.attributes), context=context)
    _, key, value = model(**inputs)
    longer = {
        "past_key": key,
        "past_value": value,
        "total": np.int32(9),
        "seqlens_k": np.int32([8]),
    }
    before = context.statistics().launches
    _, *present = model(**inputs | longer)
    assert context.statistics().launches - before == 4  # two rotations, the values, attention
    for old, new in zip((key, value), present, strict=True):
        assert weft._library.shares_buffer(old._handle, new._handle)
        np.testing.assert_array_equal(new.numpy()[:, :, :8], old.numpy())


def test_a_buffer_is_updated_in_place_if_it_is_given_as_the_output():
    case = CASES["steps in a buffer"]
    inputs = inputs_of(case)
    cache = {name: weft.tensor(inputs[name]) for name in ("past_key", "past_value")}
    model = weft.Model(model_of(inputs, case.attributes))
    y, *_ = model.run(list((inputs | cache).values()), out=[None, *cache.values()])
    assert_as_defined(case, inputs, [y, *cache.values()])
    with pytest.raises(weft.InvalidArgument, match="out takes 3"):
        model.run(list(inputs.values()), out=[None])


def test_a_length_past_the_buffer_is_an_error():
    case = Case([8, 4], 1, 12)
    inputs = inputs_of(case)
    with pytest.raises(weft.InvalidArgument, match="the index 12 is outside axis 2"):
        weft.Model(model_of(inputs, {}))(**inputs | {"seqlens_k": np.int32([7, 12])})


def test_a_past_without_heads_is_an_error():
    inputs = inputs_of(Case([8], 1, 7))
    inputs["past_value"] = inputs["past_value"][0]
    with pytest.raises(weft.Error, match="must be batch x heads x length x features"):
        weft.Model(model_of(inputs, {}))(**inputs)


def test_a_merged_decoder_grows_its_cache_in_the_branch_that_has_one():
    model = weft.Model(
        stand_ins.from_text("""
        merged (float[2, n] x, float[2, p] past, bool[1] use_cache_branch)
            => (float[2, t] present) {
            present = If(use_cache_branch) <
                then_branch = later () => (float[2, t] longer) {
                    negated = Neg(x)
                    joined = Concat<axis = 1>(past, negated)
                    longer = Identity(joined)
                },
                else_branch = first () => (float[2, t] own) { own = Neg(x) }>
        }""")
    )
    x = np.arange(12, dtype=np.float32).reshape(2, 6)
    caches = model(x[:, :3], x[:, :0], np.array([False]))
    for at in range(3, 6):
        caches += model(x[:, at : at + 1], caches[-1], np.array([True]))
    assert weft._library.shares_buffer(caches[1]._handle, caches[3]._handle)
    caches[2][:, 0] = 7
    assert caches[2].numpy()[:, 0].tolist() == [7, 7]
    for index in 0, 1, 3:
        np.testing.assert_array_equal(caches[index].numpy(), -x[:, : 3 + index])


def test_a_short_concat_of_large_pictures_gets_little_spare_room():
    context = weft.Context()
    graph = stand_ins.from_text("""
        batches (float[n, 512, 512] a, float[1, 512, 512] b) => (float[m, 512, 512] both) {
            both = Concat<axis = 0>(a, b)
        }""")
    picture = np.ones((1, 512, 512), np.float32)
    (both,) = weft.Model(graph, context=context)(picture, -picture)
    assert context.statistics().used_bytes < 3 * picture.nbytes
    np.testing.assert_array_equal(both.numpy(), np.vstack([picture, -picture]))


def test_a_cache_grows_in_place_in_the_last_of_several_segments():
    model = weft.Model(
        stand_ins.from_text("""
        finder (float[2, 20] x, int64[2, p] past) => (int64[2, t] present) {
            found = NonZero(x)
            present = Concat<axis = 1>(past, found)
        }""")
    )
    x = np.eye(2, 20, 3, np.float32)
    caches = model(x, np.zeros((2, 0), np.int64))
    for _ in range(2):
        caches += model(x, caches[-1])
    assert weft._library.shares_buffer(caches[1]._handle, caches[2]._handle)
    for count, cache in enumerate(caches, 1):
        assert cache.numpy().tolist() == [[0, 1] * count, [3, 4] * count]
