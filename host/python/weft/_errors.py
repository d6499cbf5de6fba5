"""An exception for each of the library's statuses."""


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


BY_STATUS = {1: InvalidArgument, 2: Unsupported, 3: OutOfMemory, 4: DeviceError}
