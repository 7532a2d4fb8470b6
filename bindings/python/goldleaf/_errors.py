"""One exception for each way in which the library fails."""

from ._native import lib


class Error(Exception):
    """The base of goldleaf's exceptions."""


class ArgumentError(Error, ValueError):
    """An argument was refused, and nothing was written."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device has too little memory."""


class DeviceError(Error, RuntimeError):
    """A device or an instruction set is absent, or has failed."""


class SpillError(Error, OSError):
    """The spill file cannot be made, written or read."""


class ProofError(Error):
    """An opening is not valid."""


BY_STATUS: dict[int, type[Error]] = {
    lib.GOLDLEAF_ERROR_ARGUMENT: ArgumentError,
    lib.GOLDLEAF_ERROR_MEMORY: OutOfMemoryError,
    lib.GOLDLEAF_ERROR_DEVICE: DeviceError,
    lib.GOLDLEAF_ERROR_IO: SpillError,
    lib.GOLDLEAF_ERROR_PROOF: ProofError,
}
