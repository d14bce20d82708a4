"""Converts a transformers ESM model in memory, and runs it with OpenVINO."""

from __future__ import annotations

import collections
import functools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import openvino
import torch

# isort: split
import esmark_batching
import esmark_checkpoint
import esmark_outputs
import esmark_protocol
import esmark_traceable

_TYPE_NAMES = {"fp32": "f32", "bf16": "bf16", "fp16": "f16"}

_TUNINGS = (
    {"batching": "single", "streams": "per-core"},
    {"batching": "sorted", "batch_tokens": "1024", "streams": "per-core"},
    {"batching": "single", "streams": "1"},
    {"batching": "sorted", "streams": "1"},
)


class Runtime:
    """Runs the encoder and the LM head as two graphs, so the head can be skipped."""

    def __init__(self, settings: esmark_protocol.Settings, *, masked: bool) -> None:
        self._core = openvino.Core()
        self._device = _find_device(self._core, settings.device)
        self._precision = settings.precision
        self._masked = masked
        self._properties = _properties(self._core, self._device, settings)
        self._folder = settings.model
        model = esmark_checkpoint.load_model(settings.model)
        self._encoder = self._compile_encoder(model, layers=False)
        head = _convert(
            esmark_checkpoint.head_of(model), esmark_traceable.head_example(model)
        )
        self._head = self._core.compile_model(head, self._device, self._properties)
        self._streams = self._encoder.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")

    @functools.cached_property
    def _encoder_with_layers(self) -> openvino.CompiledModel:
        """Returns a separate graph, since extra outputs would slow the benchmarks."""
        model = esmark_checkpoint.load_model(self._folder)
        return self._compile_encoder(model, layers=True)

    def _compile_encoder(self, model: Any, *, layers: bool) -> openvino.CompiledModel:
        graph = _convert(
            esmark_traceable.Encoder(model, layers=layers),
            esmark_traceable.encoder_example(masked=self._masked),
        )
        return self._core.compile_model(graph, self._device, self._properties)

    def describe(self) -> esmark_protocol.Message:
        """Returns this runtime's part of the reply to `load`."""
        return {
            "name": "openvino",
            "version": openvino.__version__.partition("-")[0],
            "supports": ["layers"],
            "software": {"openvino": openvino.__version__},
            "device_name": self._core.get_property(
                self._device, "FULL_DEVICE_NAME"
            ).strip(),
            "tunings": _TUNINGS,
            "notes": self._notes(),
        }

    def forward(
        self, batches: Sequence[esmark_batching.Batch], want: Collection[str]
    ) -> Iterator[esmark_outputs.Outputs]:
        """Yields the wanted outputs of each batch, in order."""
        encoder = self._encoder_with_layers if "layers" in want else self._encoder
        for index, encoded in enumerate(self._encode(encoder, batches)):
            batch = batches[index]
            yield esmark_outputs.from_encoder(encoded, batch, want, self._logits)

    def _encode(
        self, encoder: openvino.CompiledModel, batches: Sequence[esmark_batching.Batch]
    ) -> Iterator[np.ndarray]:
        queue: collections.deque[openvino.InferRequest] = collections.deque()
        for batch in batches:
            request = encoder.create_infer_request()
            request.start_async([batch.ids, batch.mask] if self._masked else batch.ids)
            queue.append(request)
            # Spare requests keep every stream fed while we wait for the oldest.
            if len(queue) > 2 * self._streams:
                yield _result(queue.popleft())
        while queue:
            yield _result(queue.popleft())

    def _logits(self, hidden: np.ndarray) -> np.ndarray:
        return self._head(hidden)[0]

    def _notes(self) -> dict[str, str]:
        """Returns the settings in effect, since OpenVINO silently overrides ours."""
        compiled = self._encoder.get_property("INFERENCE_PRECISION_HINT")
        names = {theirs: ours for ours, theirs in _TYPE_NAMES.items()}
        actual = names.get(compiled.get_type_name(), compiled.get_type_name())
        notes = {"precision": actual, "streams": str(self._streams)}
        if actual != self._precision:
            notes["fallback"] = (
                f"this device has no {self._precision}, so OpenVINO runs in {actual}"
            )
        if self._device == "CPU":
            notes["threads"] = str(self._encoder.get_property("INFERENCE_NUM_THREADS"))
        return notes


def _find_device(core: openvino.Core, name: str) -> str:
    device = name.upper().replace(":", ".")
    # Listing the devices starts every driver, which a CPU run can do without.
    if device != "CPU" and device not in core.available_devices:
        raise esmark_protocol.UnsupportedError(
            f"OpenVINO has no device {name!r}: use {', '.join(core.available_devices)}"
        )
    return device


def _properties(
    core: openvino.Core, device: str, settings: esmark_protocol.Settings
) -> dict[str, object]:
    precision = settings.precision
    native = precision.upper() in core.get_property(device, "OPTIMIZATION_CAPABILITIES")
    # A CPU without bf16 takes the hint and runs in fp32, which the notes then say.
    falls_back = device == "CPU" and precision == "bf16"
    if precision not in _TYPE_NAMES or not (native or falls_back):
        raise esmark_protocol.UnsupportedError(
            f"the OpenVINO adapter has no {precision} on this {device}"
        )
    properties: dict[str, object] = {
        # By default, OpenVINO picks a 16-bit type on any device that supports one.
        "INFERENCE_PRECISION_HINT": _TYPE_NAMES[precision],
        "NUM_STREAMS": str(settings.streams()),
    }
    if device == "CPU":
        properties["INFERENCE_NUM_THREADS"] = settings.threads
        # Otherwise the thread count is capped at the number of physical cores.
        properties["ENABLE_HYPER_THREADING"] = True
    return properties


def _convert(
    module: torch.nn.Module, example: Mapping[str, torch.Tensor]
) -> openvino.Model:
    """Converts a module whose inputs start with dynamic batch and token axes."""
    inputs = tuple(example.values())
    shapes = [openvino.PartialShape([-1, -1, *x.shape[2:]]) for x in inputs]
    with esmark_traceable.tracing():
        # The check would trace a second time, and in older transformers that trace
        # would see the RoPE table that the first one cached.
        traced = torch.jit.trace(module, inputs, check_trace=False)
        return openvino.convert_model(traced, example_input=inputs, input=shapes)


def _result(request: openvino.InferRequest) -> np.ndarray:
    request.wait()
    return request.get_output_tensor().data.copy()
