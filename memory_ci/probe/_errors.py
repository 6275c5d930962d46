"""Why a call gave no result. A rejected proposal or a failed check is a result, not an error."""


class ProbeError(Exception):
    """The probe could not answer, so nothing was verified or admitted."""


class LibraryError(ProbeError):
    """The native library is missing, cannot be loaded, or does not fit this package."""


class RequestError(ProbeError):
    """An argument is wrong, or names something that cannot be opened. `syn` would exit 2."""


class InternalError(ProbeError):
    """Reading failed part-way, or the library has a defect. `syn` would exit 4."""
