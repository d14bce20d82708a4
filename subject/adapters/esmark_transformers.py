"""Runs transformers' own ESM model, as its users do."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

import torch
import transformers

# isort: split
import esmark_batching
import esmark_checkpoint
import esmark_outputs
import esmark_protocol

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}

# A CPU likes batches that stay in its cache, and an accelerator likes large ones.
_CPU_TUNINGS = (
    {"batching": "single"},
    {"batching": "sorted", "batch_tokens": "1024"},
    {"batching": "sorted"},
)
_ACCELERATOR_TUNINGS = (
    {"batching": "sorted"},
    {"batching": "sorted", "batch_tokens": "32768"},
    {"batching": "padded", "batch_tokens": "32768"},
)


class Runtime:
    """`EsmForMaskedLM` on a PyTorch device."""

    def __init__(self, settings: esmark_protocol.Settings, *, masked: bool) -> None:
        del masked  # Decided for each batch.
        if settings.precision not in _DTYPES:
            raise esmark_protocol.UnsupportedError(
                f"transformers has no {settings.precision}: use {', '.join(_DTYPES)}"
            )
        self._precision = settings.precision
        self._device = _find_device(settings.device)
        self._model = esmark_checkpoint.load_model(settings.model)
        # Not `model.to(dtype)`: that rounds the rotary frequencies, which are buffers.
        for parameter in self._model.parameters():
            parameter.data = parameter.data.to(self._device, _DTYPES[self._precision])
        self._model.to(self._device)

    def describe(self) -> esmark_protocol.Message:
        """Returns this runtime's part of the reply to `load`."""
        on_cpu = self._device.type == "cpu"
        description = {
            "name": "transformers",
            "version": transformers.__version__,
            "supports": ["layers"],
            "software": {},
            "tunings": _CPU_TUNINGS if on_cpu else _ACCELERATOR_TUNINGS,
            "notes": {"precision": self._precision},
        }
        backend = getattr(torch, self._device.type, None)
        if backend is not None and hasattr(backend, "get_device_name"):
            description["device_name"] = backend.get_device_name(self._device)
        return description

    def forward(
        self, batches: Sequence[esmark_batching.Batch], want: Collection[str]
    ) -> Iterator[esmark_outputs.Outputs]:
        """Yields the wanted outputs of each batch, in order."""
        for batch in batches:
            with torch.inference_mode():
                tensors = self._compute(batch, want)
                outputs = {name: tensors[name].cpu().float().numpy() for name in want}
            yield outputs

    def _compute(
        self, batch: esmark_batching.Batch, want: Collection[str]
    ) -> dict[str, torch.Tensor]:
        # Without a mask, attention can take its fastest kernel.
        mask = None
        if batch.has_padding:
            mask = torch.from_numpy(batch.mask).to(self._device)
        result = self._model.esm(
            input_ids=torch.from_numpy(batch.ids).to(self._device),
            attention_mask=mask,
            output_hidden_states="layers" in want,
        )
        hidden = result.last_hidden_state
        tensors = {"hidden": hidden}
        if "logits" in want:
            tensors["logits"] = self._model.lm_head(hidden)
        if "layers" in want:
            tensors["layers"] = torch.stack(result.hidden_states, dim=1)
        if "mean" in want:
            # Pooled on the device, so that only the means are copied back.
            means = [
                hidden[row, 1 : length - 1].float().sum(0) / max(length - 2, 1)
                for row, length in enumerate(batch.lengths)
            ]
            tensors["mean"] = torch.stack(means)
        return tensors


def _find_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except Exception as error:  # Each backend reports its absence in its own way.
        reason = str(error).partition("\n")[0]
        raise esmark_protocol.UnsupportedError(
            f"PyTorch has no device {name!r}: {reason}"
        ) from error
    return device
