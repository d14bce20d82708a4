"""Implements the subject protocol, in which each request and reply is a JSON line.

This module needs only the standard library, so that it can still answer when the
packages that an adapter needs are missing.
"""

from __future__ import annotations

import dataclasses
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TextIO

VERSION = 1
# Errors in replies are cut to this length, because model converters put whole graphs in
# their messages. Standard error gets the full text.
_ERROR_LIMIT = 500

Message = dict[str, Any]


class UnsupportedError(Exception):
    """The request is valid, but this subject cannot serve it."""


class BadInputError(ValueError):
    """The user's model is at fault, and not the subject."""


@dataclasses.dataclass(frozen=True)
class Settings:
    """What a `load` request asks for."""

    model: Path
    precision: str
    device: str
    threads: int
    options: Mapping[str, str]

    def choice(self, option: str, allowed: Sequence[str]) -> str:
        """Returns an option's value, which defaults to the first allowed one."""
        value = self.options.get(option, allowed[0])
        if value not in allowed:
            raise UnsupportedError(
                f"option {option} is {value!r}: use {', '.join(allowed)}"
            )
        return value

    def streams(self) -> int:
        """Returns how many batches the `streams` option lets run at once."""
        per_core = self.choice("streams", ("1", "per-core")) == "per-core"
        return self.threads if per_core else 1


class Subject(Protocol):
    """A loaded model."""

    def describe(self) -> Message:
        """Returns the fields of the reply to `load`."""

    def run(self, request: Message) -> Message:
        """Serves a `run` request."""

    def tokenize(self, request: Message) -> Message:
        """Serves a `tokenize` request."""


def require(*packages: str) -> None:
    """Raises UnsupportedError if a package is not installed. Imports none of them."""
    missing = [name for name in packages if importlib.util.find_spec(name) is None]
    if missing:
        raise UnsupportedError(
            f"{sys.executable} lacks {', '.join(missing)}: "
            f"pip install {' '.join(missing)}"
        )


def keep_compiled_code_here() -> None:
    """Puts torch.compile's cache beside this file, so it survives a restart."""
    inductor_cache = Path(__file__).with_name("inductor")
    os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(inductor_cache))


def serve(load: Callable[[Settings], Subject]) -> None:
    """Answers requests until standard input ends.

    Args:
        load: Makes the subject. It must do the heavy imports itself, so that they
            come after standard output is redirected and telemetry is turned off.
    """
    replies = _reserve_standard_output()
    _stay_offline()
    connection = _Connection(load)
    for line in sys.stdin.buffer:
        if line.strip():
            replies.write(json.dumps(connection.answer(line)) + "\n")
            replies.flush()


class _Connection:
    """Turns request lines into replies, whatever goes wrong."""

    def __init__(self, load: Callable[[Settings], Subject]) -> None:
        self._load = load
        self._subject: Subject | None = None

    def answer(self, line: bytes) -> Message:
        request_id = None
        try:
            request = json.loads(line)
            if not isinstance(request, dict):
                raise ValueError("a request must be a JSON object")
            request_id = request.get("id")
            return {"id": request_id, "ok": True, **self._dispatch(request)}
        except UnsupportedError as error:
            return _refusal(request_id, str(error), unsupported=True)
        except BadInputError as error:
            refusal = _refusal(request_id, str(error), unsupported=False)
            return {**refusal, "bad_input": True}
        except Exception as error:
            traceback.print_exc()
            text = f"{type(error).__name__}: {error}"
            return _refusal(request_id, text, unsupported=False)

    def _dispatch(self, request: Message) -> Message:
        op = request.get("op")
        if op == "load":
            if self._subject is not None:
                raise ValueError("a model is already loaded")
            subject = self._load(_read_settings(request))
            reply = {"protocol": VERSION, **subject.describe()}
            self._subject = subject
            return reply
        if op not in ("run", "tokenize"):
            raise UnsupportedError(f"unknown op {op!r}")
        if self._subject is None:
            raise ValueError(f"load must come before {op}")
        if op == "run":
            return self._subject.run(request)
        return self._subject.tokenize(request)


def _refusal(request_id: object, error: str, *, unsupported: bool) -> Message:
    return {
        "id": request_id,
        "ok": False,
        "error": " ".join(error.split())[:_ERROR_LIMIT],
        "unsupported": unsupported,
    }


def _read_settings(request: Message) -> Settings:
    protocol = request.get("protocol", VERSION)
    if protocol != VERSION:
        raise UnsupportedError(f"protocol {protocol!r}: only {VERSION} is spoken")
    threads = int(request.get("threads") or _usable_cpus())
    if threads < 1:
        raise ValueError(f"threads is {threads}: it must be positive")
    return Settings(
        model=Path(request["model"]),
        precision=request.get("precision", "fp32"),
        device=request.get("device", "cpu"),
        threads=threads,
        options=request.get("options") or {},
    )


def _usable_cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _reserve_standard_output() -> TextIO:
    """Returns the reply stream, and sends whatever libraries print to the log."""
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return replies


def _stay_offline() -> None:
    """Turns off downloads and telemetry, which libraries set up on import."""
    os.environ.update(
        HF_HUB_OFFLINE="1",
        HF_HUB_DISABLE_TELEMETRY="1",
        HF_HUB_DISABLE_PROGRESS_BARS="1",
        ORT_DISABLE_TELEMETRY="1",
    )
    # This makes the import fail, and OpenVINO then uses a stub that does nothing.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
