"""Arrays on the host: NumPy's and torch's, and the layouts that their strides say."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidArgument
from ._narrowing import Loss, narrowed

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


def refuse_masks(data: object) -> None:
    """NumPy drops a mask without a word, also that of an array in a list."""
    if isinstance(data, list | tuple):
        if not {int, float, bool}.issuperset(map(type, data)):
            for each in data:
                refuse_masks(each)
        return
    if type(data) in (np.ndarray, int, float):
        return
    for module, name in (("numpy.ma", "MaskedArray"), ("torch.masked", "MaskedTensor")):
        if isinstance(data, getattr(sys.modules.get(module), name, ())):
            raise InvalidArgument(
                "a tensor has no mask, so a masked array's hidden values would count; "
                "give NumPy's .filled(value), or torch's .to_tensor(value)"
            )


def plain_array(data: Any) -> Array:
    """In the type that it has, with no copy."""
    refuse_masks(data)
    torch = sys.modules.get("torch")
    if torch and isinstance(data, torch.Tensor):
        if data.device.type != "cpu":
            raise InvalidArgument(f"the torch tensor is on {data.device}; give its .cpu()")
        data = (data.float() if data.dtype == torch.bfloat16 else data).numpy(force=True)
    array = np.asanyarray(data)
    refuse_masks(array)  # which an object's __array__ may have given
    if array.dtype.kind not in "biuf":
        raise InvalidArgument(
            f"a tensor holds floats, bools or integers of up to 64 bits, not {array.dtype}"
        )
    return np.asarray(array)


def check_range(integers: Array, dtype: str, name: str) -> None:
    limits = np.iinfo(dtype)
    for number in (int(integers.min(initial=0)), int(integers.max(initial=0))):
        if not limits.min <= number <= limits.max:
            raise InvalidArgument(f"{number} does not fit {name}")


def as_array(data: Any, wanted: str | None = None, loss: Loss | None = None) -> Array:
    """With no copy, unless Weft lacks its type. `wanted` is the type that it is on its way to."""
    array = plain_array(data)
    is_literal = isinstance(data, int | float | list | tuple)
    if array.dtype.name == "float64":
        # Python's numbers are float64 by no one's choice, so their rounding is no news.
        usual: Loss = "overflow" if wanted else "units" if is_literal else "rounding"
        return narrowed(array, wanted or "float32", loss or usual)
    if array.dtype.name == "uint64":
        check_range(array, "int64", "i64, the widest type")
    if is_literal and wanted and array.dtype.kind in "iu" and np.dtype(wanted).kind in "iu":
        check_range(array, wanted, f"{wanted}, the tensor's type")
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
