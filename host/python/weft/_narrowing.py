"""Converts float64 to one of Weft's types, and warns if that loses information."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._errors import warn

# The least loss that gets a warning, from the strictest setting to the laxest. "rounding": any
# change. "units": an error of a half or more, as in a count or a timestamp. "underflow": a number
# becomes 0. "overflow": a number becomes infinite.
Loss = Literal["rounding", "units", "underflow", "overflow"]
LARGEST_COUNT = 2.0**53


def to_integers(wide: NDArray[Any], dtype: str) -> NDArray[Any]:
    """Converts as the device does: it truncates and saturates, and NaN gives 0."""
    limits = np.iinfo(dtype)
    is_above = wide >= float(limits.max + 1)
    within = np.where(is_above | np.isnan(wide), 0, np.maximum(wide, float(limits.min)))
    return np.where(is_above, np.array(limits.max, dtype), within.astype(dtype))


def lost_places(wide: NDArray[Any], narrow: NDArray[Any], loss: Loss) -> NDArray[Any]:
    if loss == "rounding":
        return np.asarray((narrow != wide) & ~np.isnan(wide))
    lost = np.isinf(narrow) & np.isfinite(wide)
    if loss != "overflow":
        lost |= (narrow == 0) & (wide != 0)
    if loss == "units":
        lost |= (abs(wide - narrow) >= 0.5) & (abs(wide) <= LARGEST_COUNT)
    return np.asarray(lost)


def narrowed(wide: NDArray[Any], dtype: str, loss: Loss) -> NDArray[Any]:
    """Converts straight to `dtype`, since going through float32 would round twice."""
    if np.dtype(dtype).kind in "iu":
        return to_integers(wide, dtype)
    with np.errstate(all="ignore"):
        narrow = wide.astype(dtype)
        lost = np.False_ if dtype == "bool" else lost_places(wide, narrow, loss)
    if lost.any():
        # The text names no value, so that Python shows it only once for each line of a program.
        is_infinite = np.isinf(narrow[lost]).any()
        what = "become infinite" if is_infinite else "lose digits"
        mend = "scale them down" if is_infinite else "to accept that, make them float32 first"
        warn(f"Weft has no float64, and some values {what} as {dtype}; {mend}")
    return narrow


def narrowed_number(number: float, loss: Literal["units", "underflow"]) -> NDArray[Any]:
    """Converts one number to float32. This is frequent, so the safe range skips the checks."""
    if number == 0 or 2.0**-126 <= abs(number) < 2.0**23:
        return np.array(number, np.float32)
    return narrowed(np.array(number, np.float64), "float32", loss)
