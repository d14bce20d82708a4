#include <cmath>
#include <cstdint>
#include <vector>

#include "ATen/ops/arange.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/constant_pad_nd.h"
#include "ATen/ops/pow.h"
#include "ATen/ops/scaled_dot_product_attention.h"
#include "ATen/ops/tensor.h"
#include "absl/functional/function_ref.h"
#include "engine/text/tokenizer.h"
#include "libtorch/judge/model_fault.h"

namespace esmark::internal {
namespace {

using Tensor = at::Tensor;
using Ops = ReferenceOperators;

Tensor RecomputedInvFreq(const Ops& ops, const Tensor& x,
                         const Tensor& inv_freq, const Batch& batch) {
  const int64_t pairs = inv_freq.numel();
  return ops.Rotate(x, at::pow(1e4, at::arange(pairs, at::kFloat).div(-pairs)),
                    batch);
}

Tensor InvFreqInBf16(const Ops& ops, const Tensor& x, const Tensor& inv_freq,
                     const Batch& batch) {
  return ops.Rotate(x, inv_freq.to(at::kBFloat16).to(at::kFloat), batch);
}

Tensor Interleaved(const Ops& ops, const Tensor& x, const Tensor& inv_freq,
                   const Batch& batch) {
  const Tensor halves = x.unflatten(2, {-1, 2}).transpose(2, 3).flatten(2);
  return ops.Rotate(halves, inv_freq, batch)
      .unflatten(2, {2, -1})
      .transpose(2, 3)
      .flatten(2);
}

// Returns attention in which `choose` picks the keys and values of each
// sequence.
Tensor AttendTo(
    const Tensor& query, const Tensor& key, const Tensor& value,
    const Batch& batch,
    absl::FunctionRef<Tensor(const Tensor& own, int sequence)> choose) {
  std::vector<Tensor> outputs;
  for (int i = 0; i < batch.sequences(); ++i) {
    const auto own = [&](const Tensor& x) {
      return x.narrow(0, batch.offsets[i], batch.length(i));
    };
    const auto by_head = [](const Tensor& x) {
      return x.transpose(0, 1).unsqueeze(0);
    };
    outputs.push_back(at::scaled_dot_product_attention(
                          by_head(own(query)), by_head(choose(own(key), i)),
                          by_head(choose(own(value), i)), {}, 0, false, 1)[0]
                          .transpose(0, 1));
  }
  return at::cat(outputs);
}

Tensor ToPadding(const Ops& /*ops*/, const Tensor& query, const Tensor& key,
                 const Tensor& value, const Batch& batch) {
  const int longest = batch.longest();
  return AttendTo(query, key, value, batch, [&](const Tensor& own, int i) {
    return at::constant_pad_nd(own, {0, 0, 0, 0, 0, longest - batch.length(i)});
  });
}

Tensor SkippingPadIds(const Ops& /*ops*/, const Tensor& query,
                      const Tensor& key, const Tensor& value,
                      const Batch& batch) {
  return AttendTo(query, key, value, batch, [&](const Tensor& own, int i) {
    const Tensor ids =
        at::tensor(batch.ids).narrow(0, batch.offsets[i], batch.length(i));
    return own.index_select(0, ids.ne(kPadId).nonzero().flatten());
  });
}

Tensor DroppingTheTail(const Ops& /*ops*/, const Tensor& query,
                       const Tensor& key, const Tensor& value,
                       const Batch& batch) {
  return AttendTo(query, key, value, batch, [&](const Tensor& own, int i) {
    const int length = batch.length(i);
    return own.narrow(0, 0,
                      length > 1 && length % 64 == 1 ? length - 1 : length);
  });
}

Tensor AcrossSequences(const Ops& ops, const Tensor& query, const Tensor& key,
                       const Tensor& value, const Batch& batch) {
  Batch joined;
  joined.Add(batch.ids);
  return ops.Attend(query, key, value, joined);
}

Tensor MergingHeadsWrongly(const Ops& ops, const Tensor& query,
                           const Tensor& key, const Tensor& value,
                           const Batch& batch) {
  Tensor out = ops.Attend(query, key, value, batch);
  for (int i = 0; i < batch.sequences(); ++i) {
    const Tensor own = out.narrow(0, batch.offsets[i], batch.length(i));
    own.copy_(
        own.transpose(0, 1).clone(at::MemoryFormat::Contiguous).view_as(own));
  }
  return out;
}

Tensor OverflowingWhenLong(const Ops& ops, const Tensor& query,
                           const Tensor& key, const Tensor& value,
                           const Batch& batch) {
  Tensor out = ops.Attend(query, key, value, batch);
  for (int i = 0; i < batch.sequences(); ++i) {
    if (batch.length(i) > 2048) out[batch.offsets[i]].fill_(NAN);
  }
  return out;
}

void ScaleTwice(AttentionSpec& attention) {
  attention.scale *= attention.scale;
}
void DropScale(AttentionSpec& attention) { attention.scale = 1; }
// Calls `edit` with a view of the output weight as [outputs, heads, head size].
void EditOutputWeight(AttentionSpec& attention,
                      absl::FunctionRef<void(const Tensor&)> edit) {
  const Tensor weight = ViewOf(attention.output.weight).clone();
  edit(weight.unflatten(1, {attention.heads, -1}));
  attention.output.weight = HostTensor(ToArray(weight));
}

void ZeroOneHead(AttentionSpec& attention) {
  EditOutputWeight(attention,
                   [](const Tensor& heads) { heads.select(1, 7).zero_(); });
}

void SwapTwoHeads(AttentionSpec& attention) {
  EditOutputWeight(attention, [](const Tensor& heads) {
    const Tensor pair = heads.slice(1, 4, 14, /*step=*/9);
    pair.copy_(pair.flip(1));
  });
}

void DropKeyBias(AttentionSpec& attention) { attention.key.bias.reset(); }

}  // namespace

std::vector<ModelFault> AttentionFaults() {
  return {
      {.name = "recomputed-inv-freq",
       .caught_by = "length/{model}/1022",
       .cause = "rotary's inv_freq is recomputed instead of loaded",
       .advice = "Load inv_freq from the checkpoint: ESM-2 was trained with "
                 "values rounded to fp16.",
       .rotate = RecomputedInvFreq},
      {.name = "bf16-inv-freq",
       .caught_by = "length/{model}/2100",
       .cause = "rotary's inv_freq is rounded to bf16",
       .advice = "Keep inv_freq in fp32 when casting the model.",
       .rotate = InvFreqInBf16},
      {.name = "interleaved-rotary",
       .caught_by = "task/{model}/mutational-scan",
       .cause = "rotary pairs adjacent features",
       .advice = "Pair feature i of a head with feature i + size / 2.",
       .rotate = Interleaved},
      {.name = "no-rotary",
       .caught_by = "task/{model}/masked-accuracy",
       .cause = "rotary positions are not applied",
       .advice =
           "Honour position_embedding_type, and turn both queries and keys.",
       .positions = [](const Tensor& sound) { return sound.mul(0); }},
      {.name = "bf16-positions",
       .caught_by = "length/{model}/1022",
       .cause = "positions are counted in bf16, which is exact only to 256",
       .advice = "Work out rotary's angles in fp32, and round only their "
                 "cosines and sines.",
       .positions =
           [](const Tensor& sound) {
             return sound.to(at::kBFloat16).to(at::kDouble);
           }},
      {.name = "short-position-table",
       .caught_by = "length/{model}/1023",
       .cause = "the rotary table ends at 1,024 positions",
       .positions = [](const Tensor& sound) { return sound.clamp_max(1023); }},
      {.name = "double-score-scale",
       .caught_by = "parity/{model}/hidden",
       .cause = "attention's scores are scaled twice",
       .advice = "Queries are already scaled by 1 / sqrt(head size); give "
                 "attention a scale of 1.",
       .edit_block = Edit<AttentionSpec, ScaleTwice>},
      {.name = "no-score-scale",
       .caught_by = "parity/{model}/hidden",
       .cause = "attention's scores are not scaled",
       .advice = "Scale queries by 1 / sqrt(head size).",
       .edit_block = Edit<AttentionSpec, DropScale>},
      {.name = "no-key-bias",
       .caught_by = "parity/{model}/hidden",
       .cause = "the keys have no bias",
       .advice = "Under rotary positions the keys' bias does not cancel in "
                 "softmax; add it.",
       .edit_block = Edit<AttentionSpec, DropKeyBias>},
      {.name = "wrongly-merged-heads",
       .caught_by = "parity/{model}/every-element",
       .cause = "heads are merged on the wrong axis",
       .advice = "Transpose [heads, tokens, size] to [tokens, heads, size] "
                 "before flattening it.",
       .attend = MergingHeadsWrongly},
      {.name = "dead-head",
       .caught_by = "layers/{model}/heads",
       .cause = "head 7 of layer 3 gives zeros",
       .edit_block = Edit<AttentionSpec, ZeroOneHead>,
       .only_in_layer = 3},
      {.name = "swapped-heads",
       .caught_by = "layers/{model}/heads",
       .cause = "the outputs of heads 4 and 13 of layer 5 change places",
       .edit_block = Edit<AttentionSpec, SwapTwoHeads>,
       .only_in_layer = 5},
      {.name = "attention-across-sequences",
       .caught_by = "invariance/{model}/batch-size",
       .cause = "attention crosses the sequences of a packed batch",
       .attend = AcrossSequences},
      {.name = "attention-to-padding",
       .caught_by = "invariance/{model}/batch-mates",
       .cause = "padding is not masked in attention",
       .attend = ToPadding},
      {.name = "padding-from-ids",
       .caught_by = "parity/{model}/pad-token",
       .cause = "id 1 is taken for padding",
       .attend = SkippingPadIds},
      {.name = "dropped-tail-key",
       .caught_by = "length/{model}/64",
       .cause = "a last tile of one key is skipped",
       .attend = DroppingTheTail},
      {.name = "nan-when-long",
       .caught_by = "length/{model}/2100",
       .cause = "softmax overflows past 2,048 tokens",
       .attend = OverflowingWhenLong},
  };
}

}  // namespace esmark::internal
