"""Runs transformers' ESM: in fp64 for the truth, and honestly in each precision."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import torch
from probes import Probe
from sketch import sketch
from transformers import EsmForMaskedLM, EsmTokenizer

Sketches = dict[str, torch.Tensor]
_Rounding = Callable[[torch.Tensor], torch.Tensor]

_HALVES = {"fp16": torch.float16, "bf16": torch.bfloat16}


def _round_to_int8(rows: torch.Tensor) -> torch.Tensor:
    step = rows.abs().amax(dim=-1, keepdim=True).clamp(min=1e-30) / 127
    return (rows / step).round() * step


def _multiply_in_fp32(body: torch.nn.Module, dtype: Any, operand: _Rounding) -> None:
    """Makes linear layers round their operands, sum in fp32, and return `dtype`.

    That is what hardware does. Spelled out, it is quick on any CPU.
    """
    for layer in body.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight = torch.nn.Parameter(operand(layer.weight.float()))
            layer.float()
            layer.register_forward_pre_hook(lambda _, x: operand(x[0].float()))
            layer.register_forward_hook(lambda _, _x, y: y.to(dtype))


@contextlib.contextmanager
def load(
    folder: Path, precision: str, model_class: Any = EsmForMaskedLM
) -> Iterator[Any]:
    """Yields the model of `folder`, which computes in `precision` meanwhile."""
    model = model_class.from_pretrained(folder, dtype=torch.float32)
    model.eval().requires_grad_(False)
    attend = torch.nn.functional.scaled_dot_product_attention

    def attend_in_fp32(*qkv: torch.Tensor, **options: Any) -> torch.Tensor:
        mask = options.get("attn_mask")
        if mask is not None and mask.is_floating_point():
            options["attn_mask"] = mask.float()
        return attend(*(x.float() for x in qkv), **options).to(qkv[0].dtype)

    with contextlib.ExitStack() as patches:
        if precision == "fp64":
            model.double()
            # Rotary and token dropout call float(), which would round the truth.
            patch = mock.patch.object(torch.Tensor, "float", torch.Tensor.double)
            patches.enter_context(patch)
        elif precision in _HALVES:
            # A rounded inv_freq is a fault, and would widen the budget threefold.
            exact = {m: m.inv_freq for m in model.modules() if hasattr(m, "inv_freq")}
            model.to(_HALVES[precision])
            for rotary, inv_freq in exact.items():
                rotary.inv_freq = inv_freq
            _multiply_in_fp32(model, _HALVES[precision], lambda x: x)
            name = "torch.nn.functional.scaled_dot_product_attention"
            patches.enter_context(mock.patch(name, attend_in_fp32))
        elif precision == "int8":
            table = model.get_input_embeddings().weight
            table.copy_(_round_to_int8(table))
            _multiply_in_fp32(model, torch.float32, _round_to_int8)
        yield model


def _run_probe(model: EsmForMaskedLM, tokenizer: Any, probe: Probe) -> Sketches:
    parts: dict[str, list[torch.Tensor]] = {name: [] for name in probe.outputs}
    # Only sequences of one length share a call, so nothing is ever padded.
    for _, equals in itertools.groupby(tokenizer(probe.texts).input_ids, len):
        ids = torch.tensor(list(equals))
        result = model(ids, output_hidden_states=True)
        hidden = result.hidden_states[-1]
        outputs = {
            "hidden": hidden.flatten(0, 1),
            "logits": result.logits.flatten(0, 1),
            "mean": hidden[:, 1:-1].double().mean(dim=1),
            "layers": torch.stack(result.hidden_states).flatten(1, 2),
            "masked": result.logits[ids == tokenizer.mask_token_id],
        }
        for name, part in parts.items():
            part.append(sketch(outputs[name], whole=probe.whole or name == "mean"))
    return {name: torch.cat(part, dim=-2) for name, part in parts.items()}


def run(folder: Path, precision: str, probes: dict[str, Probe]) -> Sketches:
    """Returns the sketches of every probe's outputs, named PROBE/OUTPUT."""
    tokenizer = EsmTokenizer(str(folder / "vocab.txt"))
    with load(folder, precision) as model, torch.inference_mode():
        return {
            f"{name}/{output}": rows
            for name, probe in probes.items()
            for output, rows in _run_probe(model, tokenizer, probe).items()
        }


def run_without_rescaling(folder: Path, probe: Probe) -> torch.Tensor:
    """Returns the hidden sketch of a model that lacks token dropout's 0.88."""
    tokenizer = EsmTokenizer(str(folder / "vocab.txt"))
    with load(folder, "fp32") as model, torch.inference_mode():
        model.esm.embeddings.register_forward_hook(lambda _, _x, y: y / 0.88)
        return _run_probe(model, tokenizer, probe)["hidden"]
