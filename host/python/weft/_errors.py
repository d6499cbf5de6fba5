"""An exception for each of the library's statuses, and Weft's warning."""

import inspect
import warnings


class Error(Exception):
    """Weft refused a call, or could not carry it out."""


class InvalidArgument(Error, ValueError):
    """The call or a file is wrong."""


class Unsupported(Error, NotImplementedError):
    """The call is right, but past what Weft, the variant or the device can do."""


class OutOfMemory(Error, MemoryError):
    """On the host or the device, or past the context's limit."""


class DeviceError(Error, RuntimeError):
    """There is no device, or the driver or the system failed."""


class WeftWarning(UserWarning):
    """Something went wrong and was survived, such as a cache that can't be written."""


def warn(message: str) -> None:
    """At the line of the program that called Weft, however deep in the package this is."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, WeftWarning, stacklevel=level)


BY_STATUS = {1: InvalidArgument, 2: Unsupported, 3: OutOfMemory, 4: DeviceError}
