"""Exports a transformers ESM model, and runs it with ONNX Runtime on the CPU."""

from __future__ import annotations

import concurrent.futures
import functools
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

# isort: split
import esmark_batching
import esmark_checkpoint
import esmark_onnx_export
import esmark_outputs
import esmark_protocol

_TUNINGS = (
    {"batching": "single", "streams": "per-core"},
    {"batching": "single", "streams": "1"},
    {"batching": "sorted", "streams": "1"},
)


class Runtime:
    """Runs the encoder and the LM head as two graphs, so the head can be skipped."""

    def __init__(self, settings: esmark_protocol.Settings, *, masked: bool) -> None:
        if settings.device != "cpu":
            raise esmark_protocol.UnsupportedError(
                f"the ONNX Runtime adapter has no device {settings.device!r}: use cpu"
            )
        if settings.precision not in ("fp32", "int8"):
            raise esmark_protocol.UnsupportedError(
                f"the ONNX Runtime adapter has no {settings.precision}: use fp32, int8"
            )
        # On Windows, the environment variable does not turn off all telemetry.
        onnxruntime.disable_telemetry_events()
        self._precision = settings.precision
        self._masked = masked
        self._streams = settings.streams()
        self._workers = concurrent.futures.ThreadPoolExecutor(self._streams)
        self._threads = settings.threads // self._streams
        self._folder = settings.model
        model = esmark_checkpoint.load_model(settings.model)
        with tempfile.TemporaryDirectory(prefix="esmark-onnx-") as folder:
            head = esmark_onnx_export.export_head(model, Path(folder))
            # The head's threads must not spin while the encoder needs their cores.
            self._head = _open(head, self._threads, spin=False)
        self._encoder = self._open_encoder(model, layers=False)

    @functools.cached_property
    def _encoder_with_layers(self) -> onnxruntime.InferenceSession:
        """Returns a separate graph, since extra outputs would slow the benchmarks."""
        model = esmark_checkpoint.load_model(self._folder)
        return self._open_encoder(model, layers=True)

    def _open_encoder(
        self, model: Any, *, layers: bool
    ) -> onnxruntime.InferenceSession:
        with tempfile.TemporaryDirectory(prefix="esmark-onnx-") as folder:
            graph = esmark_onnx_export.export_encoder(
                model, Path(folder), masked=self._masked, layers=layers
            )
            model.to("meta")  # Frees the weights, which lowers peak memory.
            if self._precision == "int8":
                graph = esmark_onnx_export.quantize(graph, Path(folder))
            return _open(graph, self._threads, spin=True)

    def describe(self) -> esmark_protocol.Message:
        """Returns this runtime's part of the reply to `load`."""
        notes = {"precision": self._precision, "streams": str(self._streams)}
        if self._precision == "int8":
            notes["quantization"] = (
                "the encoder's linear layers: 7-bit weights with a scale per output, "
                "8-bit activations with one scale per batch"
            )
        return {
            "name": "onnxruntime",
            "version": onnxruntime.__version__,
            "supports": ["layers"],
            "software": {
                "onnx": onnx.__version__,
                "onnxruntime": onnxruntime.__version__,
            },
            "tunings": _TUNINGS,
            "notes": notes,
        }

    def forward(
        self, batches: Sequence[esmark_batching.Batch], want: Collection[str]
    ) -> Iterator[esmark_outputs.Outputs]:
        """Yields the wanted outputs of each batch, in order."""
        encoder = self._encoder_with_layers if "layers" in want else self._encoder
        compute = functools.partial(self._compute, encoder, want=want)
        # ONNX Runtime releases the GIL while it runs.
        return self._workers.map(compute, batches)

    def _compute(
        self,
        encoder: onnxruntime.InferenceSession,
        batch: esmark_batching.Batch,
        want: Collection[str],
    ) -> esmark_outputs.Outputs:
        inputs = {"ids": batch.ids}
        if self._masked:
            inputs["mask"] = batch.mask
        encoded = encoder.run(None, inputs)[0]
        return esmark_outputs.from_encoder(encoded, batch, want, self._logits)

    def _logits(self, hidden: np.ndarray) -> np.ndarray:
        return self._head.run(None, {"hidden": hidden})[0]


def _open(graph: Path, threads: int, *, spin: bool) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spin)))
    return onnxruntime.InferenceSession(
        str(graph), options, providers=["CPUExecutionProvider"]
    )
