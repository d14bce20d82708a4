#include "engine/models/published_shapes.h"

#include <array>
#include <string>

#include "absl/types/span.h"
#include "base/text/json.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal {
namespace {

std::string ConfigWithSizes(const PublishedShape& shape, Json config) {
  config.update({{"num_hidden_layers", shape.layers},
                 {"hidden_size", shape.width},
                 {"intermediate_size", shape.inner_width},
                 {"num_attention_heads", shape.heads},
                 {"mask_token_id", kMaskId},
                 {"pad_token_id", kPadId}});
  return DumpJson(config);
}

std::string WriteEsm2Config(const PublishedShape& shape) {
  return ConfigWithSizes(shape, {{"architectures", {"EsmForMaskedLM"}},
                                 {"model_type", "esm"},
                                 {"vocab_size", kVocabulary.size()},
                                 {"position_embedding_type", "rotary"},
                                 {"max_position_embeddings", 1026},
                                 {"emb_layer_norm_before", false},
                                 {"layer_norm_eps", 1e-5},
                                 {"token_dropout", true},
                                 {"attention_probs_dropout_prob", 0.0},
                                 {"hidden_dropout_prob", 0.0}});
}

std::string WriteEsmCConfig(const PublishedShape& shape) {
  return ConfigWithSizes(shape, {{"architectures", {"EsmcForMaskedLM"}},
                                 {"model_type", "esmc"},
                                 {"vocab_size", 64}});
}

constexpr auto kShapes = std::to_array<PublishedShape>({
    {"esm2-8m", "facebook/esm2_t6_8M_UR50D", 6, 320, 20, 1280, WriteEsm2Config},
    {"esm2-35m", "facebook/esm2_t12_35M_UR50D", 12, 480, 20, 1920,
     WriteEsm2Config},
    {"esm2-150m", "facebook/esm2_t30_150M_UR50D", 30, 640, 20, 2560,
     WriteEsm2Config},
    {"esm2-650m", "facebook/esm2_t33_650M_UR50D", 33, 1280, 20, 5120,
     WriteEsm2Config},
    {"esm2-3b", "facebook/esm2_t36_3B_UR50D", 36, 2560, 40, 10240,
     WriteEsm2Config},
    {"esm2-15b", "facebook/esm2_t48_15B_UR50D", 48, 5120, 40, 20480,
     WriteEsm2Config},
    {"esmc-300m", "biohub/ESMC-300M", 30, 960, 15, 2560, WriteEsmCConfig},
    {"esmc-600m", "biohub/ESMC-600M", 36, 1152, 18, 3072, WriteEsmCConfig},
    {"esmc-6b", "biohub/ESMC-6B", 80, 2560, 40, 6912, WriteEsmCConfig},
});

}  // namespace

absl::Span<const PublishedShape> PublishedShapes() { return kShapes; }

}  // namespace esmark::internal
