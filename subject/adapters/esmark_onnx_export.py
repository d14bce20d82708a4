"""Writes a transformers ESM model as ONNX files for ONNX Runtime.

Weights over protobuf's limit of 2 GB go to files beside the graph, so each graph is
given a folder of its own.
"""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers

# isort: split
import esmark_checkpoint
import esmark_traceable

_OPSET = 17
_ATTENTION = "aten::scaled_dot_product_attention"


def export_encoder(
    model: transformers.PreTrainedModel, scratch: Path, *, masked: bool, layers: bool
) -> Path:
    """Writes the encoder under `scratch`, and returns the graph's file."""
    heads = model.config.num_attention_heads

    def attention(graph: Any, q: Any, k: Any, v: Any, bias: Any, *_: Any) -> Any:
        return _fused_attention(graph, [q, k, v], bias if masked else None, heads)

    torch.onnx.register_custom_op_symbolic(_ATTENTION, attention, _OPSET)
    try:
        example = esmark_traceable.encoder_example(masked=masked)
        return _export(esmark_traceable.Encoder(model, layers=layers), example, scratch)
    finally:
        torch.onnx.unregister_custom_op_symbolic(_ATTENTION, _OPSET)


def export_head(model: transformers.PreTrainedModel, scratch: Path) -> Path:
    """Writes the LM head under `scratch`, and returns the graph's file."""
    return _export(
        esmark_checkpoint.head_of(model), esmark_traceable.head_example(model), scratch
    )


def quantize(source: Path, scratch: Path) -> Path:
    """Writes a copy of a graph with int8 linear layers, and returns its file."""
    from onnxruntime import quantization  # Slow to import, and only int8 needs it.

    target = _new_file(scratch)
    quantization.quantize_dynamic(
        source,
        target,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        # Use 7-bit weights. Without VNNI, sums of full 8-bit products saturate and ruin
        # the output.
        reduce_range=True,
        use_external_data_format=True,
        # ONNX's type inference stops at the fused attention.
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    return target


def _new_file(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch)) / "model.onnx"


def _export(
    module: torch.nn.Module, example: Mapping[str, torch.Tensor], scratch: Path
) -> Path:
    target = _new_file(scratch)
    with esmark_traceable.tracing():
        torch.onnx.export(
            module,
            tuple(example.values()),
            str(target),  # It writes external data only if the path is a str.
            input_names=list(example),
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in example},
            opset_version=_OPSET,
            dynamo=False,  # The tracer needs no further package.
        )
    return target


def _fused_attention(graph: Any, qkv: list[Any], bias: Any, heads: int) -> Any:
    """Emits ONNX Runtime's fused attention, since its optimizer misses the pattern."""

    def reshape(x: Any, *shape: int) -> Any:
        target = graph.op("Constant", value_t=torch.tensor(shape))
        return graph.op("Reshape", x, target)

    def swap_heads_and_tokens(x: Any) -> Any:
        return graph.op("Transpose", x, perm_i=[0, 2, 1, 3])

    inputs = [reshape(swap_heads_and_tokens(x), 0, 0, -1) for x in qkv]
    if bias is not None:
        zero = graph.op("Constant", value_t=torch.tensor(0.0))
        keep = graph.op("Equal", reshape(bias, 0, -1), zero)
        absent = graph.op("prim::Constant").setType(torch.OptionalType.ofTensor())
        inputs += [absent, graph.op("Cast", keep, to_i=onnx.TensorProto.INT32)]
    # ESM has already scaled the query.
    output = graph.op(
        "com.microsoft::MultiHeadAttention", *inputs, num_heads_i=heads, scale_f=1.0
    )
    output.setType(inputs[0].type())
    return swap_heads_and_tokens(reshape(output, 0, 0, heads, -1))
