import pytest
import stand_ins


@pytest.fixture
def model_file(tmp_path):
    path = tmp_path / "two outputs.onnx"
    path.write_bytes(stand_ins.sum_and_difference())
    return path
