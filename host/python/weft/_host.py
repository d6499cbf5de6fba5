"""Arrays on the host: NumPy's and torch's, and the layouts that their strides say."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgument

Array = NDArray[Any]

# As the command reads such files.
STAND_INS = {
    "float64": "float32",
    "bfloat16": "float32",
    "int16": "int32",
    "uint16": "int32",
    "uint32": "int64",
    "uint64": "int64",
}


def as_array(data: Any) -> Array:
    """With no copy, unless Weft lacks its type."""
    torch = sys.modules.get("torch")
    if torch and isinstance(data, torch.Tensor):
        if data.device.type != "cpu":
            raise InvalidArgument(f"the torch tensor is on {data.device}; give its .cpu()")
        data = (data.float() if data.dtype == torch.bfloat16 else data).numpy(force=True)
    array = np.asarray(data)
    if array.dtype.name == "uint64" and array.max(initial=0) > np.iinfo(np.int64).max:
        raise InvalidArgument(f"{array.max()} does not fit i64, the widest type")
    if array.dtype.kind not in "biuf":
        raise InvalidArgument(f"a tensor holds floats, integers or bools, not {array.dtype}")
    return array.astype(STAND_INS.get(array.dtype.name, array.dtype.name), copy=False)


def in_memory_order(array: Array) -> tuple[Array, str]:
    """Dense bytes and their layout. Only an array that lies as neither is copied."""
    if not array.flags.c_contiguous and array.ndim > 2:
        moved = np.moveaxis(array, 1, -1)
        if moved.flags.c_contiguous:
            return moved, "nhwc"
    return np.asarray(array, order="C"), "nchw"


def empty(shape: tuple[int, ...], dtype: str, channels_last: bool) -> Array:
    if not channels_last:
        return np.empty(shape, dtype)
    return np.moveaxis(np.empty((shape[0], *shape[2:], shape[1]), dtype), -1, 1)
