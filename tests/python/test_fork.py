"""Each case is a program of its own, since this process has used OpenCL already."""

import subprocess
import sys

import pytest

PROGRAM = """
import os, signal, sys
import numpy as np, weft

def fails(call):
    try:
        call()
    except weft.DeviceError as error:
        return "spawn" in str(error)

A = np.ones((1, 3), np.float32)
{before}
if os.fork() == 0:
    signal.alarm(60)
    {child}
    sys.exit(0)
assert os.wait()[1] == 0
assert weft.sum(A).item() == 3
"""

# The locks are held, as they would be by another thread in the middle of a call.
USED = """
x, model = weft.tensor(A), weft.Model(sys.argv[1])
model(x, x[0])
model._running.own().acquire()
x.context._writing.own().acquire()
"""
CALLS = """[
    x.numpy, x.context.finish, weft.Context, lambda: weft.tensor(A), lambda: x + 1, lambda: x[0],
    lambda: weft.neg(x, out=x), lambda: model(x, x), lambda: weft.Model(sys.argv[1])]"""


@pytest.mark.parametrize(
    ("before", "child"),
    [("", "assert weft.sum(A).item() == 3"), (USED, f"assert all(map(fails, {CALLS})); del x")],
    ids=["before the first context", "after it"],
)
def test_a_forked_child_works_or_says_to_spawn(before, child, model_file):
    program = PROGRAM.format(before=before, child=child)
    subprocess.run([sys.executable, "-c", program, model_file], check=True, timeout=120)
