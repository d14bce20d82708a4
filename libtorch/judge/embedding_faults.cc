#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/text/tokenizer.h"
#include "libtorch/judge/model_fault.h"

namespace esmark::internal {
namespace {

using Tensor = at::Tensor;
using Ops = ReferenceOperators;

// Returns the embeddings with token dropout rescaled as if `share` gave each
// sequence's fraction of masks.
Tensor EmbedWithShare(const Ops& ops, const DeviceEmbed& embed,
                      const Batch& batch,
                      absl::FunctionRef<double(int sequence)> share) {
  Tensor x = ops.Embed(embed, batch);
  for (int i = 0; i < batch.sequences(); ++i) {
    x.narrow(0, batch.offsets[i], batch.length(i))
        .mul_((1 - batch.FractionOf(i, kMaskId)) / (1 - share(i)));
  }
  return x;
}

Tensor PaddedShare(const Ops& ops, const DeviceEmbed& embed,
                   const Batch& batch) {
  const int longest = batch.longest();
  return EmbedWithShare(ops, embed, batch, [&](int i) {
    return batch.FractionOf(i, kMaskId) * batch.length(i) / longest;
  });
}

Tensor PackWideShare(const Ops& ops, const DeviceEmbed& embed,
                     const Batch& batch) {
  const auto masks =
      static_cast<double>(std::ranges::count(batch.ids, kMaskId));
  return EmbedWithShare(ops, embed, batch,
                        [&](int /*i*/) { return masks / batch.tokens(); });
}

Tensor IgnoredShare(const Ops& ops, const DeviceEmbed& embed,
                    const Batch& batch) {
  return EmbedWithShare(ops, embed, batch, [](int /*i*/) { return 0.0; });
}

void DropFactor(EmbedSpec& embed) {
  if (embed.dropout) embed.dropout->kept_in_training = 1;
}

void DropDropout(EmbedSpec& embed) { embed.dropout.reset(); }

void ScaleByWidth(EmbedSpec& embed) {
  embed.scale = std::sqrt(embed.table.size(1));
}

}  // namespace

std::vector<ModelFault> EmbeddingFaults() {
  return {
      {.name = "no-rescaling",
       .caught_by = "mask/{model}/rescaling",
       .cause = "token dropout lacks its factor of 0.88",
       .advice = "Scale every sequence's embeddings by 0.88 / (1 - share of "
                 "masks), even if it has no mask.",
       .edit_block = Edit<EmbedSpec, DropFactor>},
      {.name = "no-token-dropout",
       .caught_by = "mask/{model}/many",
       .cause = "token dropout is off, so masks are not zeroed and the factor "
                "of 0.88 is missing",
       .advice = "ESM-2 keeps token dropout on at inference: zero the masks' "
                 "embeddings, and scale by 0.88 / (1 - share of masks).",
       .edit_block = Edit<EmbedSpec, DropDropout>},
      {.name = "padded-dropout-length",
       .caught_by = "mask/{model}/share-in-batch",
       .cause = "token dropout counts the padding in padded batches",
       .advice = "Divide the number of masks by the sequence's own length. "
                 "transformers 4.56 to 5.2 have this fault; 5.3 fixes it.",
       .embed = PaddedShare},
      {.name = "pack-wide-mask-share",
       .caught_by = "mask/{model}/share-in-batch",
       .cause = "token dropout takes the share of masks over the whole batch",
       .advice =
           "Work out the share of masks for each sequence of a packed batch.",
       .embed = PackWideShare},
      {.name = "ignored-mask-share",
       .caught_by = "mask/{model}/one",
       .cause = "token dropout scales by 0.88 whatever the number of masks",
       .advice = "Also divide by 1 - masks / tokens, where tokens include cls "
                 "and eos.",
       .embed = IgnoredShare},
      {.name = "scaled-embeddings",
       .caught_by = "parity/{model}/layers",
       .cause = "embeddings are multiplied by the square root of the width",
       .advice = "ESM-2 has no such factor.",
       .edit_block = Edit<EmbedSpec, ScaleByWidth>},
  };
}

}  // namespace esmark::internal
