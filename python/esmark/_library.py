"""Calls the engine's shared library, whose functions are in python/c_api.cc."""

from __future__ import annotations

import ctypes
import dataclasses
import functools
import json
import math
import os
import sys
import threading
import time
import warnings
import weakref
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

NATIVE_FOLDER = Path(__file__).with_name("_native")

Floats: TypeAlias = npt.NDArray[np.float32]

_POLL_SECONDS = 0.2
_SECONDS_BEFORE_PROGRESS = 3
_SECONDS_BETWEEN_LINES_OF_A_LOG = 30

_ERRORS: dict[str, type[Exception]] = {
    "INVALID_ARGUMENT": ValueError,
    "UNIMPLEMENTED": ValueError,
    "RESOURCE_EXHAUSTED": MemoryError,
}


@functools.cache
def _library() -> ctypes.CDLL:
    """Loads the library on first use. ctypes releases the GIL during each call."""
    library = ctypes.CDLL(str(NATIVE_FOLDER / "lib/libesmark.so"))
    pointer, text = ctypes.c_void_p, ctypes.c_char_p
    signatures: dict[str, list[Any]] = {
        "EsmarkNewCall": [pointer],
        "EsmarkDeleteCall": [None, pointer],
        "EsmarkCancel": [None, pointer],
        "EsmarkShareDone": [ctypes.c_double, pointer],
        "EsmarkRun": [text, pointer, pointer, text],
        "EsmarkValues": [pointer, pointer],
        "EsmarkTakeEngine": [pointer, pointer],
        "EsmarkDeleteEngine": [None, pointer],
    }
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


class Handle:
    """Owns a C++ object, and deletes it when the handle is garbage collected."""

    def __init__(self, address: int, delete: str) -> None:
        self.address = address
        finalizer = weakref.finalize(self, _delete, delete, address, os.getpid())
        finalizer.atexit = False  # A daemon thread may still be using it.


def _delete(function: str, address: int, owner: int) -> None:
    # A forked child has none of the engine's threads, and cannot wait for them.
    if os.getpid() == owner:
        getattr(_library(), function)(address)


@dataclasses.dataclass(frozen=True)
class Reply:
    """The result of a request."""

    fields: dict[str, Any]
    values: Floats  # The values of all arrays, concatenated.
    engine: Handle | None

    def arrays(self) -> list[Floats]:
        """Returns the arrays, as views of `values`."""
        arrays, start = [], 0
        for shape in self.fields["shapes"]:
            end = start + math.prod(shape)
            arrays.append(self.values[start:end].reshape(shape))
            start = end
        return arrays


class _Progress:
    """Shows the percentage done and the time left, after a call's first seconds."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._next_update = float(_SECONDS_BEFORE_PROGRESS)
        self._line_is_open = False
        self._can_redraw = sys.stderr.isatty() or "ipykernel" in sys.modules

    def update(self, share: float) -> None:
        seconds = time.monotonic() - self._start
        if seconds < self._next_update or not 0 < share < 1:
            return
        text = f"esmark: {share:.0%}, {seconds / share - seconds:.0f} s left"
        if self._can_redraw:
            print(f"\r{text:40}", end="", file=sys.stderr, flush=True)
            self._line_is_open = True
        else:
            print(text, file=sys.stderr)
            self._next_update = seconds + _SECONDS_BETWEEN_LINES_OF_A_LOG

    def close(self) -> None:
        if self._line_is_open:
            print(f"\r{'':40}\r", end="", file=sys.stderr, flush=True)


def _run(call: Handle, engine: Handle | None, request: bytes, progress: bool) -> bytes:
    """Runs the request on a second thread, so that this one can handle Ctrl-C."""
    library = _library()
    replies: list[bytes] = []
    finished = threading.Event()

    def work() -> None:
        try:
            replies.append(
                library.EsmarkRun(call.address, engine and engine.address, request)
            )
        finally:
            finished.set()

    display = _Progress() if progress and sys.stderr is not None else None
    threading.Thread(target=work, name="esmark", daemon=True).start()
    try:
        while not finished.wait(_POLL_SECONDS):
            if display is not None:
                display.update(library.EsmarkShareDone(call.address))
    finally:
        library.EsmarkCancel(call.address)
        finished.wait()
        if display is not None:
            display.close()
    return replies[0]


def ask(engine: Handle | None, request: dict[str, Any], *, progress: bool) -> Reply:
    """Runs a task on `engine`, or loads a model if it is None. Raises on an error."""
    library = _library()
    call = Handle(library.EsmarkNewCall(), "EsmarkDeleteCall")
    fields = json.loads(_run(call, engine, json.dumps(request).encode(), progress))
    if fields["status"] != "OK":
        raise _ERRORS.get(fields["status"], RuntimeError)(fields["error"])
    values = np.empty(sum(map(math.prod, fields["shapes"])), np.float32)
    ctypes.memmove(
        values.ctypes.data, library.EsmarkValues(call.address), values.nbytes
    )
    loaded = library.EsmarkTakeEngine(call.address)
    reply = Reply(
        fields, values, Handle(loaded, "EsmarkDeleteEngine") if loaded else None
    )
    for warning in fields["warnings"]:
        warnings.warn(warning, stacklevel=4)
    return reply
