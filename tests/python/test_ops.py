import inspect
import operator
import os
import threading

import numpy as np
import pytest
import stand_ins
import weft
from numpy.testing import assert_allclose, assert_array_equal

A = np.float32([[1, -2, 3], [4, 5, -6]])
B = np.float32([2, 5, 4])


def test_parameters_and_the_result_are_keywords():
    x = np.arange(8, dtype=np.float32).reshape(1, 4, 1, 2)
    y = weft.pixel_shuffle(x, factor=2, layout="nchw4c", dtype="f16", then=("clip", {"max": 6}))
    assert (y.layout, y.dtype) == ("nchw4c", "f16")
    assert_array_equal(y, [[[[0, 2, 1, 3], [4, 6, 5, 6]]]])


def test_several_outputs_are_a_tuple():
    out = weft.tensor(np.zeros((2, 1), np.float16))
    values, indices = weft.max_with_index(A, axis=1, out=out)
    assert values is out
    assert_array_equal(values, [[3], [5]])
    assert_array_equal(indices, [[2], [1]])


def test_a_size_may_depend_on_the_data():
    for mask in A > 3, A > 9:
        assert_array_equal(weft.nonzero(mask), np.nonzero(mask))


def test_inputs_may_be_optional_or_many():
    assert_array_equal(weft.linear(A, A), A @ A.T)
    assert_array_equal(weft.linear(A, A, B[:2]), A @ A.T + B[:2])
    assert_array_equal(weft.concat([A, weft.tensor(A), A], axis=1), np.hstack([A, A, A]))
    assert weft.run("concat", [A, A], axis=1).shape == (2, 6)
    assert weft.reshape(B[:1], shape=()).shape == ()


def test_a_vector_of_slopes_goes_by_channel():
    x = -np.ones((1, 3, 2, 3), np.float32)
    assert_array_equal(weft.prelu(x, B), x * B[:, None, None])


def test_a_signature_is_the_op_tables_row():
    signature = inspect.signature(weft.conv2d)
    assert [*signature.parameters][:6] == ["x", "w", "bias", "scales", "table", "stride"]
    assert "default 1" in weft.conv2d.__doc__


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "truediv", "mod", "lt", "le", "gt", "ge", "eq", "ne"]
)
def test_operators_are_numpys(name):
    apply = getattr(operator, name)
    for left, right in [
        (weft.tensor(A), B),
        (A, weft.tensor(B)),
        (weft.tensor(A), 5),
        (5, weft.tensor(A)),
    ]:
        got = apply(left, right)
        assert isinstance(got, weft.Tensor)
        assert_allclose(got.numpy(), apply(np.float32(left), np.float32(right)), rtol=1e-6)


def test_the_other_operators():
    a = weft.tensor(A)
    assert_array_equal(a @ B, A @ B)
    assert_allclose(abs(-a) ** 2, A**2, rtol=1e-6)
    assert_array_equal(~(a > 0) | (a > 2) & (a < 5), ~(A > 0) | (A > 2) & (A < 5))


def test_operators_on_the_bits_of_integers():
    given = np.int64([3, -6, 2**40])
    x = weft.tensor(given)
    assert_array_equal((~x & 5 | x << 3) ^ x >> 1, (~given & 5 | given << 3) ^ given >> 1)
    with pytest.raises(weft.InvalidArgument, match="plain integers"):
        weft.tensor(A) & 1


@pytest.mark.parametrize("name", ["iadd", "isub", "imul", "itruediv", "imod", "ipow"])
def test_in_place_operators_write_through_views(name):
    got, wanted = weft.tensor(A), A.copy()
    for whole in (got, wanted):
        getattr(operator, name)(whole[1], 2)
    assert_allclose(got, wanted, rtol=1e-6)


def test_integers_and_bools_that_meet_a_float_become_floats():
    a = weft.tensor(A)
    assert_array_equal(a * [1, 2, 3], A * [1, 2, 3])
    assert_array_equal(a * (a > 1), A * (A > 1))
    assert_array_equal(
        (weft.tensor(np.uint8([1, 2])) * 0.5).numpy(), np.float32([0.5, 1]), strict=True
    )
    assert (weft.tensor(np.int32([1])) * np.int64(2)).dtype == "i32"


def test_a_tensor_differs_from_what_is_none():
    assert weft.tensor(A) not in [None, "text"]


def test_an_index_of_gather_may_be_a_number():
    assert_array_equal(weft.gather(A, 1, axis=1), A[:, 1])


def test_a_number_takes_the_tensors_type():
    halves, integers = weft.tensor(np.float16([1000])), weft.tensor(np.int8([7]))
    assert_array_equal((halves * 1e-8).numpy(), np.float16([1e-5]), strict=True)
    assert (halves > 1).dtype == "bool"
    assert_array_equal((integers + 1).numpy(), np.int8([8]), strict=True)
    assert_array_equal((integers / 2).numpy(), np.float32([3.5]), strict=True)
    with pytest.raises(weft.InvalidArgument, match="300 does not fit i8"):
        integers + 300


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: weft.add(A, B[:2]), "add: .*2x3"),
        (lambda: weft.run("rleu", A), "relu"),
        (lambda: weft.mean(A, axis=1), "no parameter 'axis'.*axes"),
        (lambda: weft.pad(A, pads=[1, 1], pad_value=1), "no parameter 'pad_value'"),
        (lambda: weft.pixel_shuffle(np.ones((1, 4, 1, 1)), factor=1.5), "factor"),
        (lambda: weft.pad(np.ones((1, 1, 2, 2)), pads=(1, 2, 3, 4)), "pads=0,0,0,0,3,4,1,2"),
        (lambda: weft.pad([1], pads=(1, 0), value=2**62 + 1), "53 bits"),
        (lambda: weft.tensor(np.int8([1]), scale=1e-60), "too small"),
        (lambda: weft.relu(A, layout="nwhc"), "choose from"),
        (lambda: weft.relu(A, then=weft.relu), "then= takes a name"),
        (lambda: weft.tensor(A, context="cpu"), "weft.Context"),
        (lambda: weft.Context(memory_limit=-5), "number of bytes"),
        (lambda: operator.imul(weft.tensor(np.int32([1])), 0.5), "in place into i32"),
        (lambda: operator.setitem(weft.tensor(A), 0, A), "does not fit"),
        (lambda: weft.relu(A, out=A), "weft.Tensor"),
        (lambda: weft.linear(A, A, None, B), "left out"),
        (lambda: weft.tensor(A) + weft.tensor(A, context=weft.Context()), "different contexts"),
    ],
)
def test_a_refusal_is_an_exception_with_its_cause(call, message):
    with pytest.raises(weft.InvalidArgument, match=message):
        call()


def test_each_status_has_its_exception():
    with pytest.raises(weft.OutOfMemory, match="limit of 16"):
        weft.tensor(A, context=weft.Context(memory_limit=16))
    with pytest.raises(weft.Unsupported):
        weft.expand(B, shape=[2**20, 2**20, 3])


def test_what_was_survived_is_a_warning(tmp_path):
    (tmp_path / "tunings").write_text("not a database")
    x = weft.tensor(A, context=weft.Context(tuning_file=tmp_path / "tunings"))
    with pytest.warns(weft.WeftWarning, match="damaged"):
        assert_array_equal(-x, -A)


def test_other_threads_run_while_one_waits(tmp_path):
    """The loader waits for a pipe that only this thread can fill."""
    os.mkfifo(tmp_path / "pipe")
    models = []
    loading = threading.Thread(target=lambda: models.append(weft.Model(tmp_path / "pipe")))
    loading.start()
    (tmp_path / "pipe").write_bytes(stand_ins.sum_and_difference())
    loading.join()
    assert len(models[0].outputs) == 2
