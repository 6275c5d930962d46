"""The native library: finding it, and exchanging JSON with it through its C ABI."""

import functools
import json
import os
from collections.abc import Mapping
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

import cffi

from ._errors import InternalError, LibraryError, RequestError

# A test holds these two to native_probe/probe/include/memory_ci_probe.h.
ABI_VERSION = 1
DECLARATIONS = """
    uint32_t memory_ci_probe_abi_version(void);
    char *memory_ci_probe_call(const char *request, size_t length);
    void memory_ci_probe_free(char *response);
"""

_OVERRIDE = "MEMORY_CI_PROBE"

_ffi = cffi.FFI()
_ffi.cdef(DECLARATIONS)


def locate() -> str | Path:
    """The library that `MEMORY_CI_PROBE` names, or else the one installed with this package."""
    if override := os.environ.get(_OVERRIDE):
        return override
    for suffix in EXTENSION_SUFFIXES:
        if (bundled := Path(__file__).with_name(f"_native{suffix}")).is_file():
            return bundled
    raise LibraryError(
        "the probe library that belongs to this package is missing; "
        f"install the package again, or set {_OVERRIDE} to the path of one"
    )


class Library:
    def __init__(self, path: Path) -> None:
        try:
            native: Any = _ffi.dlopen(str(path))
            version = native.memory_ci_probe_abi_version()
            if version != ABI_VERSION:
                raise LibraryError(
                    f"{path} has ABI version {version}, and this package needs {ABI_VERSION}; "
                    "use the library and the package of one release"
                )
            self._call, self._free = native.memory_ci_probe_call, native.memory_ci_probe_free
        except (OSError, AttributeError, ValueError) as error:
            raise LibraryError(f"cannot load {path} as the probe: {error}") from error
        self._native = native  # cffi unloads a library once nothing refers to it.

    def call(self, request: Mapping[str, object]) -> object:
        """The result of one operation. cffi releases the GIL while it runs."""
        data = json.dumps(request).encode()
        with _ffi.gc(self._call(data, len(data)), self._free) as pointer:
            response = json.loads(_ffi.string(pointer))
        if error := response.get("error"):
            raise (RequestError if error["kind"] == "request" else InternalError)(error["message"])
        return response["result"]


@functools.cache
def load(path: Path) -> Library:
    """Loads a library for the life of the process. Given an absolute path, nothing is searched."""
    if not os.path.isfile(path):
        raise LibraryError(f"there is no probe library at {path}")
    return Library(path)
