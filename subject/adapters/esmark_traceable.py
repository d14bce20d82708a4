"""A transformers ESM model in a form that exporters can trace."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator

import torch
import transformers
from transformers.models.esm import modeling_esm

# isort: split
import esmark_protocol


class Encoder(torch.nn.Module):  # type: ignore[misc]
    """Maps ids, and a mask if there is padding, to the last hidden state.

    With `layers` it returns every hidden state, as [batch, layers + 1, tokens, hidden].

    It calls the model's submodules directly. `EsmModel.forward` is unsuitable: it
    branches on the mask's values, which a trace freezes, and it expands the mask to
    tokens x tokens.
    """

    def __init__(self, model: transformers.PreTrainedModel, *, layers: bool) -> None:
        super().__init__()
        if not hasattr(model, "esm"):
            raise esmark_protocol.UnsupportedError("this adapter exports only ESM-2")
        self._keeps_layers = layers
        self.esm = model.esm
        self.eval()

    def forward(
        self, ids: torch.Tensor, mask: torch.Tensor | None = None
    ) -> torch.Tensor:
        """Returns [batch, tokens, hidden], given two [batch, tokens] tensors."""
        stream = self.esm.embeddings(input_ids=ids, attention_mask=mask)
        arguments = {}
        if mask is not None:
            # This bias is finite in every precision, yet negative enough that padding
            # gets no attention.
            arguments["attention_mask"] = (mask[:, None, None, :] - 1).float() * 3e4
        # In older transformers, each layer has a rotary module of its own.
        rotary = getattr(self.esm, "rotary_embeddings", None)
        if rotary is not None:
            positions = torch.arange(ids.shape[1]).unsqueeze(0)
            arguments["position_embeddings"] = rotary(stream, positions)
        if not self._keeps_layers:
            return self.esm.encoder(stream, **arguments).last_hidden_state
        states = []
        for layer in self.esm.encoder.layer:
            states.append(stream)
            output = layer(stream, **arguments)
            stream = output[0] if isinstance(output, tuple) else output
        states.append(self.esm.encoder.emb_layer_norm_after(stream))
        return torch.stack(states, dim=1)


def encoder_example(*, masked: bool) -> dict[str, torch.Tensor]:
    """Returns inputs to trace an `Encoder` with, by name and in order."""
    inputs = {"ids": torch.tensor([[0, 20, 32, 11, 2], [0, 20, 2, 1, 1]])}
    if masked:
        inputs["mask"] = torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
    return inputs


def head_example(model: transformers.PreTrainedModel) -> dict[str, torch.Tensor]:
    """Returns the input to trace the model's head with."""
    return {"hidden": torch.zeros(2, 5, model.config.hidden_size)}


@contextlib.contextmanager
def tracing() -> Iterator[None]:
    """Sets transformers up for a trace, which must be made inside this context."""
    original = modeling_esm.rotate_half
    modeling_esm.rotate_half = _rotate_half
    try:
        with torch.no_grad(), warnings.catch_warnings():
            warnings.simplefilter("ignore", torch.jit.TracerWarning)
            warnings.simplefilter("ignore", DeprecationWarning)
            warnings.simplefilter("ignore", FutureWarning)
            yield
    finally:
        modeling_esm.rotate_half = original


def _rotate_half(x: torch.Tensor) -> torch.Tensor:
    """Matches transformers' version, whose negation hides RoPE from OpenVINO."""
    half = int(x.shape[-1]) // 2
    return torch.cat((x[..., half:] * -1.0, x[..., :half]), dim=-1)
