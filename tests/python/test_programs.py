import threading

import numpy as np
import pytest
import weft
from numpy.testing import assert_array_equal

A, B = np.float32([[1, 2, 3], [4, 5, 6]]), np.float32([10, 20, 30])


def run_in(context, model_file):
    total, difference = weft.Model(model_file, context=context)(A, B)
    assert_array_equal([total.numpy(), difference.numpy()], [A + B, A - B])
    return context.statistics().compilations


def test_exported_programs_spare_every_compilation(model_file, tmp_path):
    first = weft.Context(cache_directory="")
    count = run_in(first, model_file)
    assert count > 0
    path = tmp_path / "programs"
    path.write_bytes(first.export_programs())
    for programs in [path.read_bytes(), path, str(path)]:
        context = weft.Context(cache_directory="")
        assert context.import_programs(programs) == count
        assert run_in(context, model_file) == 0
    with pytest.raises(weft.InvalidArgument, match="cut short"):
        first.import_programs(path.read_bytes()[:-1])


def test_progress_comes_on_the_calling_thread(model_file):
    calls = []
    context = weft.Context(
        compile_threads=2,
        on_progress=lambda done, total: calls.append((done, total, threading.get_ident())),
    )
    run_in(context, model_file)
    assert (calls[0][:2], calls[-1][:2]) == ((0, 2), (2, 2))
    assert {thread for _, _, thread in calls} == {threading.get_ident()}


def test_bad_options_are_refused():
    with pytest.raises(weft.InvalidArgument, match="compile_threads"):
        weft.Context(compile_threads=0)
    with pytest.raises(TypeError, match="on_progress"):
        weft.Context(on_progress=True)
