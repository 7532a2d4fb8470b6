"""The C library, declared by the very header that it was built from."""

import re
from pathlib import Path
from typing import Any

import cffi

_HERE = Path(__file__).parent


def _declarations() -> str:
    header = (_HERE / "goldleaf.h").read_text(encoding="utf-8")
    not_plain_c = r"/\*.*?\*/|^#ifdef __cplusplus.*?^#endif|^#[^\n]*|GOLDLEAF_API"
    return re.sub(not_plain_c, "", header, flags=re.DOTALL | re.MULTILINE)


ffi: Any = cffi.FFI()
ffi.cdef(_declarations())
# Never unloaded: its threads may outlive the interpreter.
lib: Any = ffi.dlopen(str(_HERE / "libgoldleaf.so"), ffi.RTLD_NOW | ffi.RTLD_NODELETE)
