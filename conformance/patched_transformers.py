"""Runs the transformers adapter with faults patched into transformers' own code.

Usage: patched_transformers.py ADAPTER PATCH...
"""

from __future__ import annotations

import importlib
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from transformers.models.esm import modeling_esm


def _tanh_gelu(x: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.gelu(x, approximate="tanh")


def _norms(model: Any) -> list[Any]:
    return [each for each in model.modules() if isinstance(each, torch.nn.LayerNorm)]


def _use_tiny_epsilon(model: Any) -> None:
    for norm in _norms(model):
        norm.eps = 1e-12


def _use_unbiased_variance(model: Any) -> None:
    def normalize(norm: Any, inputs: Any, _output: Any) -> torch.Tensor:
        x = inputs[0].float()
        variance, mean = torch.var_mean(x, dim=-1, keepdim=True)
        scaled = (x - mean) * (variance + norm.eps).rsqrt()
        return (scaled * norm.weight + norm.bias).to(inputs[0].dtype)

    for norm in _norms(model):
        norm.register_forward_hook(normalize)


def _recompute_inv_freq(model: Any) -> None:
    rotary = model.esm.rotary_embeddings
    rotary.inv_freq, _ = rotary.compute_default_rope_parameters(model.config)


def _hide_mask_from_embeddings(model: Any) -> None:
    model.esm.embeddings.register_forward_pre_hook(
        lambda _, args, kwargs: (args, kwargs | {"attention_mask": None}),
        with_kwargs=True,
    )


def _scale_output(module: Any, factor: float) -> None:
    module.register_forward_hook(lambda _, _inputs, output: output * factor)


def _layer(model: Any, number: int) -> Any:
    return model.esm.encoder.layer[number - 1]


def _use_tanh_gelu_once(model: Any) -> None:
    block = _layer(model, 3).intermediate
    block.forward = lambda x: _tanh_gelu(block.dense(x))


_PATCHES: dict[str, Callable[[Any], object]] = {
    "tanh-gelu": lambda _: setattr(modeling_esm, "gelu", _tanh_gelu),
    "tiny-epsilon": _use_tiny_epsilon,
    "unbiased-variance": _use_unbiased_variance,
    "recomputed-inv-freq": _recompute_inv_freq,
    "no-rescaling": lambda model: _scale_output(model.esm.embeddings, 1 / 0.88),
    "padded-dropout-length": _hide_mask_from_embeddings,
    # The diagnosis has no signature for these. Each name ends in the number of the
    # layer where the fault first shows.
    "weak-output-in-2": lambda model: _scale_output(
        _layer(model, 2).output.dense, 0.99
    ),
    "lost-bias-in-4": lambda model: _layer(model, 4).output.dense.bias.data.zero_(),
    "tanh-gelu-only-in-3": _use_tanh_gelu_once,
}


def main() -> None:
    adapter, *patches = sys.argv[1:]
    sys.path.insert(0, str(Path(adapter).parent))
    checkpoint: Any = importlib.import_module("esmark_checkpoint")
    load_sound_model = checkpoint.load_model

    def load_model(folder: Path) -> Any:
        model = load_sound_model(folder)
        for patch in patches:
            _PATCHES[patch](model)
        return model

    checkpoint.load_model = load_model
    runpy.run_path(adapter, run_name="__main__")


if __name__ == "__main__":
    main()
