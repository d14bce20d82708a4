"""Runs transformers' own ESM model, as its users do."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
import torch
import torch._dynamo.exc
import transformers

# isort: split
import esmark_batching
import esmark_checkpoint
import esmark_outputs
import esmark_protocol

_DTYPES = {
    "fp32": torch.float32,
    "tf32": torch.float32,
    "bf16": torch.bfloat16,
    "fp16": torch.float16,
}

# A CPU is fastest with batches that fit in its cache, and an accelerator with large
# batches.
_CPU_TUNINGS = (
    {"batching": "single"},
    {"batching": "sorted", "batch_tokens": "1024"},
    {"batching": "sorted"},
)
_ACCELERATOR_TUNINGS = (
    {"batching": "sorted", "batch_tokens": "32768"},
    {"batching": "sorted", "batch_tokens": "8192"},
    {"batching": "sorted", "batch_tokens": "32768", "compile": "on"},
)


class Runtime:
    """An ESM model of transformers, on a PyTorch device."""

    _COMPILE_CHOICES: tuple[str, ...] = ("off", "on")  # The first is the default.

    def __init__(self, settings: esmark_protocol.Settings, *, masked: bool) -> None:
        del masked  # Decided for each batch.
        if settings.precision not in _DTYPES:
            raise esmark_protocol.UnsupportedError(
                f"transformers has no {settings.precision}: use {', '.join(_DTYPES)}"
            )
        self._precision = settings.precision
        self._device = _find_device(settings.device)
        if self._precision == "tf32" and self._device.type == "cuda":
            torch.set_float32_matmul_precision("high")
        elif self._precision == "tf32":
            self._precision = "fp32"  # Only CUDA has tf32. The notes report fp32.
        self._model = esmark_checkpoint.load_model(settings.model)
        # Avoid `model.to(dtype)`, which would also round the buffers that hold RoPE's
        # frequencies.
        for parameter in self._model.parameters():
            parameter.data = parameter.data.to(self._device, _DTYPES[self._precision])
        self._model.to(self._device)
        # The error budgets assume fp32 accumulators, which esmark's engine uses too.
        torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
        torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
        self._compile = settings.choice("compile", self._COMPILE_CHOICES)
        if self._compile == "on":
            self._compile_layers(settings)

    def _compile_layers(self, settings: esmark_protocol.Settings) -> None:
        """Compiles for batches of any shape, or refuses if that does not work here."""
        # Past its limit of graphs, torch.compile would quietly run eagerly.
        torch._dynamo.config.recompile_limit = 32
        torch._dynamo.config.fail_on_recompile_limit_hit = True
        padded = dataclasses.replace(settings, options={})
        batcher = esmark_batching.Batcher(padded, self._model.config.pad_token_id)
        # The layers share one graph, which compiles much faster than the whole model.
        for layer in esmark_checkpoint.layers_of(self._model):
            layer.compile(dynamic=True)
        # A single sequence, equal lengths and padding each need their own graph.
        for lengths in [37], [37] * 3, [37, 35, 33]:
            batches = batcher.cut([[0] * length for length in lengths])
            list(self.forward(batches, ["mean"]))

    def describe(self) -> esmark_protocol.Message:
        """Returns this runtime's part of the reply to `load`."""
        on_cpu = self._device.type == "cpu"
        tunings = [
            tuning
            for tuning in (_CPU_TUNINGS if on_cpu else _ACCELERATOR_TUNINGS)
            if "compile" not in tuning or len(self._COMPILE_CHOICES) > 1
        ]
        description = {
            "name": "transformers",
            "version": transformers.__version__,
            "supports": ["layers"],
            "software": {},
            "tunings": tunings,
            "notes": {
                "precision": self._precision,
                "attention": self._model.config._attn_implementation,
                "compile": self._compile,
                "reduced_precision_reduction": "off",
            },
        }
        backend = getattr(torch, self._device.type, None)
        if backend is not None and hasattr(backend, "get_device_name"):
            description["device_name"] = backend.get_device_name(self._device)
        return description

    def forward(
        self, batches: Sequence[esmark_batching.Batch], want: Collection[str]
    ) -> Iterator[esmark_outputs.Outputs]:
        """Yields the wanted outputs of each batch, in order."""
        computed: Iterable[dict[str, torch.Tensor]]
        computed = (self._compute(batch, want) for batch in batches)
        if set(want) == {"mean"}:
            # Means are small, so they stay on the device until the last batch.
            computed = list(computed)
        for tensors in computed:
            yield {
                name: tensor.cpu().float().numpy() for name, tensor in tensors.items()
            }

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _compute(
        self, batch: esmark_batching.Batch, want: Collection[str]
    ) -> dict[str, torch.Tensor]:
        # Without a mask, attention can take its fastest kernel.
        mask = None
        if batch.has_padding:
            mask = self._upload(batch.mask)
        try:
            result = self._model.base_model(
                input_ids=self._upload(batch.ids),
                attention_mask=mask,
                output_hidden_states="layers" in want,
            )
        except (
            torch._dynamo.exc.TorchDynamoException,
            torch._dynamo.exc.FailOnRecompileLimitHit,
        ) as error:
            # torch.compile needs a C++ compiler, and on a GPU Triton too.
            raise esmark_protocol.UnsupportedError(
                f"torch.compile does not work here: {error}"
            ) from error
        hidden = result.last_hidden_state
        tensors = {"hidden": hidden}
        if "logits" in want:
            tensors["logits"] = esmark_checkpoint.head_of(self._model)(hidden)
        if "layers" in want:
            tensors["layers"] = torch.stack(result.hidden_states, dim=1)
        if "mean" in want:
            tensors["mean"] = self._pool(hidden, batch.lengths)
        return {name: tensors[name] for name in want}

    def _pool(self, hidden: torch.Tensor, lengths: Sequence[int]) -> torch.Tensor:
        """Returns the means without cls and eos, in a few kernels for the batch."""
        last = np.array(lengths)[:, None] - 1
        places = np.arange(hidden.shape[1])
        left_out = self._upload((places == 0) | (places >= last))
        counts = self._upload(np.maximum(last - 1, 1).astype(np.float32))
        inner = hidden.masked_fill(left_out[..., None], 0)
        return inner.sum(1, dtype=torch.float32) / counts

    def _upload(self, values: np.ndarray) -> torch.Tensor:
        # Only CUDA is sure to have read `values` by the time a non-blocking copy
        # returns.
        on_cuda = self._device.type == "cuda"
        return torch.from_numpy(values).to(self._device, non_blocking=on_cuda)


class CompiledRuntime(Runtime):
    """A `Runtime` that always uses `torch.compile`."""

    _COMPILE_CHOICES = ("on",)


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
