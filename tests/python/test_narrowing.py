"""What enters from the host keeps its values, or Weft says that it does not."""

import operator

import numpy as np
import pytest
import weft
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.filterwarnings("error")
MASKED = np.ma.array(np.float32([1, 2, 3]), mask=[0, 1, 0])


def ones(dtype="f32"):
    return weft.tensor([1, 1, 1], dtype=dtype)


@pytest.mark.parametrize(
    ("call", "loss"),
    [
        (lambda: weft.tensor(np.float64([0.1])), "lose digits"),
        (lambda: weft.tensor(np.float64([0.1]), dtype=np.float64), "lose digits"),
        (lambda: weft.tensor(np.float64([1e300]), dtype="f32"), "infinite"),
        (lambda: weft.tensor([1e5], dtype="f16"), "infinite"),
        (lambda: weft.tensor([1700000000.5]), "lose digits"),
        (lambda: weft.relu(np.float64([1 + 1e-12])), "lose digits"),
        (lambda: weft.where([True], 2**24 + 1, 0), "lose digits"),
        (lambda: ones() + np.full(3, 1e-60), "lose digits"),
        (lambda: ones() * 1e-60, "lose digits"),
        (lambda: ones() * 1e60, "infinite"),
        (lambda: operator.setitem(ones(), 0, 1e60), "infinite"),
        (lambda: weft.check("relu", np.float64([0.1])), "lose digits"),
    ],
)
def test_a_lossy_narrowing_warns_at_the_callers_line(call, loss):
    with pytest.warns(weft.WeftWarning, match=f"float64.*{loss}") as heard:
        call()
    assert [each.filename for each in heard] == [__file__]


def test_a_models_input_warns_too(model_file):
    with pytest.warns(weft.WeftWarning, match="float64"):
        weft.Model(model_file)(np.full((1, 3), 0.1), ones())


def test_exact_values_plain_numbers_and_a_type_that_was_asked_for_do_not_warn():
    exact = np.float64([0, 0.5, 2**40, np.inf, np.nan])
    assert_array_equal(weft.tensor(exact), exact)
    assert_array_equal(weft.tensor([0.1, 1e30]), np.float32([0.1, 1e30]))
    assert_array_equal(weft.tensor(np.float64([0.1]), dtype="f32"), np.float32([0.1]))
    assert_array_equal(ones() * 1e12, np.float32([1e12] * 3))
    assert_array_equal(ones() * np.sqrt(2), np.float32([2**0.5] * 3))
    assert weft.check("tanh", ones(), expect=np.tanh(np.ones(3)))[0]["ok"]


def test_float64_is_not_rounded_on_its_way_to_another_type():
    wide = np.float64([2**24 + 1, -2.9, np.nan, 1e30, -1e30])
    assert_array_equal(weft.tensor(wide, dtype="i32"), [2**24 + 1, -2, 0, 2**31 - 1, -(2**31)])
    assert_array_equal(weft.tensor(wide, dtype="i64"), [2**24 + 1, -2, 0, 2**63 - 1, -(2**63)])
    assert weft.tensor(1e-60, dtype="bool").item() is True
    assert weft.tensor(1 + 2**-11 + 2**-40, dtype="f16").item() == 1 + 2**-10
    x = ones("i32")
    x[0] = 2.0**24 + 1
    assert_array_equal(x, [2**24 + 1, 1, 1])


@pytest.mark.parametrize(
    "call",
    [
        lambda: weft.tensor([1, 300], dtype="i8"),
        lambda: weft.tensor(-1, dtype="u8"),
        lambda: weft.tensor(2**63),
        lambda: operator.setitem(ones("u8"), 0, 256),
        lambda: operator.setitem(ones("i32"), slice(None), [1, 2, 2**31]),
    ],
)
def test_an_int_that_does_not_fit_is_refused(call):
    with pytest.raises(weft.InvalidArgument, match="does not fit"):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: weft.tensor(MASKED),
        lambda: weft.tensor([[MASKED], [MASKED]]),
        lambda: weft.tensor([1.0, np.ma.masked]),
        lambda: weft.sum(MASKED),
        lambda: weft.concat([ones(), MASKED], axis=0),
        lambda: ones() + MASKED,
        lambda: MASKED * ones(),
        lambda: operator.setitem(ones(), ..., MASKED),
        lambda: ones()[np.ma.array(1, mask=True)],
        lambda: weft.reshape(ones(), shape=np.ma.array([1, 3], mask=[1, 0])),
        lambda: weft.check("relu", MASKED),
        lambda: weft.check("relu", ones(), expect=MASKED),
    ],
)
def test_a_masked_array_is_refused(call):
    with pytest.raises(weft.InvalidArgument, match="filled"):
        call()


def test_a_model_refuses_a_masked_array(model_file):
    with pytest.raises(weft.InvalidArgument, match="filled"):
        weft.Model(model_file)(MASKED[None], ones())
