from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import stand_ins
import weft
from numpy.testing import assert_array_equal

A, B = np.float32([[1, 2, 3], [4, 5, 6]]), np.float32([10, 20, 30])


def test_a_model_describes_its_ports(model_file):
    model = weft.Model(model_file)
    assert model.inputs[0] == weft.Port("a", "f32", ("batch", 3), None, 0)
    assert [port.name for port in model.outputs] == ["sum", "difference"]


def test_inputs_come_in_order_or_by_name(model_file):
    model = weft.Model(model_file.read_bytes())
    for outputs in [model(A, B), model(b=B, a=weft.tensor(A)), model(B, a=A)]:
        assert_array_equal([output.numpy() for output in outputs], [A + B, A - B])


def test_threads_may_share_a_model(model_file):
    model = weft.Model(model_file)
    with ThreadPoolExecutor(4) as pool:
        sums = list(pool.map(lambda rows: model(np.ones((rows, 3)), B)[0].numpy(), range(1, 40)))
    assert [each.tolist() for each in sums] == [[[11, 21, 31]] * rows for rows in range(1, 40)]


def test_what_does_not_fit_is_named(model_file, tmp_path):
    with pytest.raises(weft.InvalidArgument, match="no input 'c'"):
        weft.Model(model_file)(A, c=B)
    with pytest.raises(weft.InvalidArgument, match="got 1"):
        weft.Model(model_file)(A)
    with pytest.raises(weft.InvalidArgument, match="No such file"):
        weft.Model(tmp_path / "missing.onnx")
    with pytest.raises(weft.Unsupported, match="Det"):
        weft.Model(stand_ins.from_text("det (float[2, 2] x) => (float y) { y = Det(x) }"))
