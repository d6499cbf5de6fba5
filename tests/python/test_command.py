import subprocess
import sys

import numpy as np
import pytest
import weft

X = np.linspace(-3, 3, 120, dtype=np.float32).reshape(2, 5, 3, 4)


def test_a_check_compares_with_the_reference_and_a_peer():
    records = weft.check("leaky_relu", X, slope=0.5, expect=np.maximum(X, X / 2))
    assert [record["ok"] for record in records] == [True, True]


def test_a_check_takes_what_the_op_takes(tmp_path):
    row, integers = np.float32([[1, 2]]), np.int32([1, 2])
    np.save(tmp_path / "y.npy", row + 2)
    for records in [
        weft.check("add", row, 2, expect=tmp_path / "y.npy"),
        weft.check("add", integers, 2, expect=integers + 2),
        weft.check("linear", row, row, None, expect=[[5.0]]),
        weft.check("concat", [row, row], axis=1, expect=np.hstack([row, row])),
    ]:
        assert [record["ok"] for record in records] == [True, True]


def test_a_mismatch_is_a_record():
    reference, peer = weft.check("relu", X, expect=X)
    assert (reference["ok"], peer["ok"], peer["wrong_elements"]) == (True, False, 60)


def test_a_case_keeps_its_tensors_layouts_and_the_results_keywords():
    x = weft.tensor(X, "nchw8c", "u8", scale=0.5, zero_point=7)
    (record,) = weft.check("mean", x, axes=(2, 3), keepdims=True, dtype="f16", then="relu")
    assert record["case"].endswith(":nchw8c:scale=0.5:zero=7 axes=2,3 keepdims=1 to=f16 then=relu")
    assert record["ok"]


def test_a_model_is_a_case_too(model_file):
    a, b = np.float32([[1, 2, 3]]), np.float32([1, 1, 1])
    records = weft.check(model_file, a, b=b, expect=[a + b, a - b])
    assert [record["ok"] for record in records] == [True] * 3


def test_an_expected_result_of_another_shape_is_an_exception(model_file):
    a, b = np.float32([[1, 2, 3]]), np.float32([1, 1, 1])
    with pytest.raises(weft.InvalidArgument, match="is 1x3, but"):
        weft.check("relu", a, expect=a.T)
    with pytest.raises(weft.InvalidArgument, match="is 1x3, but"):
        weft.check(model_file, a, b=b, expect=[a + b, (a - b).T])


def test_a_benchmark_counts_bytes():
    record = weft.bench("relu", "2x5x3x4:nhwc", runs=2)
    assert (record["bytes"], record["layout"]) == (2 * X.nbytes, "nhwc")


def test_a_sweep_has_a_trial_for_each_value(tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_TUNING_DB", str(tmp_path / "tunings.sqlite"))
    record = weft.tune("relu", "4096", profile="tiny", variant="general", knobs={"group": [16, 32]})
    assert {16, 32} <= {trial["knobs"].get("group") for trial in record["searches"][0]["trials"]}


def test_bad_input_is_an_exception():
    with pytest.raises(weft.InvalidArgument, match="factor"):
        weft.bench("pixel_shuffle", X)


def test_one_device_is_chosen():
    chosen = [device["name"] for device in weft.devices() if device["chosen"]]
    assert chosen == [weft.default_context().device]


def test_the_package_carries_the_command():
    printed = subprocess.check_output([sys.executable, "-m", "weft", "--version"], text=True)
    assert printed == f"weft {weft.__version__}\n"
