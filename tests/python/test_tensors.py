import copy
import gc
import pickle

import numpy as np
import pytest
import weft
from numpy.testing import assert_array_equal

RAMP = np.arange(2 * 5 * 3 * 4, dtype=np.float32).reshape(2, 5, 3, 4)


def channels_last(array):
    return np.moveaxis(np.ascontiguousarray(np.moveaxis(array, 1, -1)), -1, 1)


@pytest.mark.parametrize("dtype", ["f4", "f2", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "?"])
def test_an_array_comes_back_as_it_went(dtype):
    assert_array_equal(weft.tensor(RAMP.astype(dtype)).numpy(), RAMP.astype(dtype), strict=True)


@pytest.mark.parametrize(("given", "kept"), [("f8", "f32"), (">f4", "f32")])
def test_a_type_that_weft_lacks_becomes_the_nearest(given, kept):
    x = weft.tensor(RAMP.astype(given))
    assert x.dtype == kept
    assert_array_equal(x.numpy(), RAMP)


@pytest.mark.parametrize(
    "array",
    [RAMP.T, RAMP[:, ::-2], np.broadcast_to(RAMP[0], (3, 5, 3, 4)), RAMP[:0], RAMP[1, 2, 0, 3]],
)
def test_any_strides_and_sizes_keep_their_values(array):
    assert_array_equal(weft.tensor(array).numpy(), array, strict=True)


def test_channels_last_crosses_both_ways_with_no_launch():
    context = weft.Context()
    x = weft.tensor(channels_last(RAMP), context=context)
    back = x.numpy()
    assert (x.layout, x.shape, context.statistics().launches) == ("nhwc", RAMP.shape, 0)
    assert back.strides == channels_last(RAMP).strides
    assert_array_equal(back, RAMP)


@pytest.mark.parametrize("layout", ["nhwc", "nchw4c", "nchw16c"])
def test_a_layout_changes_no_value(layout):
    x = weft.tensor(RAMP, layout)
    assert x.layout == layout
    assert_array_equal(x, RAMP)


def test_a_scale_labels_bytes_and_quantizes_floats():
    labelled = weft.tensor(np.uint8([1, 3]), scale=0.5, zero_point=1)
    quantized = weft.tensor([0.0, 1.0], dtype=np.uint8, scale=0.5, zero_point=1)
    assert_array_equal(weft.dequantize(labelled), [0, 1])
    assert_array_equal(quantized.numpy(), np.uint8([1, 3]), strict=True)
    assert float(quantized[1]) == 1


@pytest.mark.parametrize(
    "index",
    [
        np.s_[1],
        np.s_[-1, 1:4:2],
        np.s_[..., None, 2],
        np.s_[:, 9:],
        np.s_[:, 3:1],
        np.s_[1, 2, 0, 3],
    ],
)
def test_indices_are_numpys(index):
    assert_array_equal(weft.tensor(RAMP, "nhwc")[index].numpy(), RAMP[index], strict=True)


@pytest.mark.parametrize("layout", ["nchw", "nhwc", "nchw4c", "image"])
def test_a_part_can_be_assigned_in_any_layout(layout):
    got, wanted = weft.tensor(RAMP, layout), RAMP.copy()
    for x in (got, wanted):
        x[0] += 1
        x[:, 1:3, None, 2] = [1, 2, 3, 4]
        x[..., 1:] = x[..., :-1]
        x[1, 2, 0, 3] = -7
        x[1, 4, 1] = np.float32([[4, 3, 2, 1]])
    assert_array_equal(got, wanted)


def test_a_scale_stays_with_the_numbers_that_it_stands_for():
    stored = np.int8([5, 9])
    x = weft.tensor(stored, scale=0.5, zero_point=5)
    assert (weft.tensor(x).scale, weft.tensor(x).zero_point) == (0.5, 5)
    assert_array_equal(weft.tensor(x, dtype="f32"), [0, 2])
    assert_array_equal(weft.tensor(stored, dtype="f32", scale=0.5, zero_point=5), [0, 2])
    assert [(bool(each), int(each), float(each)) for each in x] == [(False, 0, 0), (True, 2, 2)]


def test_a_type_may_stand_where_a_layout_does():
    x = weft.tensor(RAMP, np.float16)
    assert (x.dtype, x.to("i32").dtype, x.to(np.float64).dtype) == ("f16", "i32", "f32")


def test_a_tensor_has_a_length_unless_it_is_a_scalar():
    assert (len(weft.tensor(RAMP)), weft.tensor(RAMP).ndim) == (2, 4)
    with pytest.raises(TypeError, match="no axes"):
        list(weft.tensor(3.0))


def test_sizes_are_not_taken_for_a_handle():
    with pytest.raises(TypeError, match=r"weft\.tensor"):
        weft.Tensor(2, 3)


def test_an_index_past_the_end_or_an_array_is_refused():
    x = weft.tensor(RAMP)
    with pytest.raises(IndexError, match="size 2"):
        x[2]
    with pytest.raises(weft.Unsupported, match="gather"):
        x[np.array([0, 1])]
    with pytest.raises(weft.Error, match="step"):
        x[::-1]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(np.complex64([1]), "complex64"), (np.ones([1] * 9), "8 axes")],
)
def test_what_no_tensor_can_hold_is_refused(data, cause):
    with pytest.raises(weft.InvalidArgument, match=cause):
        weft.tensor(data)


def test_memory_goes_with_the_last_reference():
    context = weft.Context()
    view = weft.tensor(RAMP, context=context)[1]
    assert context.statistics().used_bytes >= RAMP.nbytes
    assert_array_equal(view, RAMP[1])
    del view
    gc.collect()
    assert context.statistics().used_bytes == 0


@pytest.mark.parametrize("layout", ["nchw", "nhwc", "nchw4c", "image"])
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_has_elements_of_its_own(clone, layout):
    x = weft.tensor(RAMP, layout)
    whole, part = clone(x), clone(x[:, 1:3])
    whole += 1
    part += 2
    x *= -1
    assert whole.layout == layout
    assert_array_equal(whole, RAMP + 1)
    assert_array_equal(part, RAMP[:, 1:3] + 2)
    assert_array_equal(x, -RAMP)


def test_a_copy_keeps_the_scale():
    x = weft.tensor(np.int8([[5, 9]]), "nchw4c", scale=0.1, zero_point=5)
    for made in (copy.copy(x), pickle.loads(pickle.dumps(x))):
        assert repr(made) == repr(x)
        assert_array_equal(made, [[5, 9]])


def test_a_context_is_never_duplicated():
    with pytest.raises(TypeError, match="create another"):
        copy.deepcopy(weft.Context())
