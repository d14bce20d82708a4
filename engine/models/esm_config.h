#ifndef ESMARK_ENGINE_MODELS_ESM_CONFIG_H_
#define ESMARK_ENGINE_MODELS_ESM_CONFIG_H_

#include <cstdint>
#include <optional>

#include "engine/models/config_reader.h"
#include "engine/models/description.h"

namespace esmark::internal {

// The fields of config.json that ESM-2, ESM-1b and ESM-1v use.
struct EsmConfig {
  bool rotary() const { return positions == 0; }

  ModelShape shape;
  int heads = 0;
  int inner_width = 0;
  double epsilon = 0;
  double deviation = 0;  // Standard deviation for initialising weights.
  int32_t pad_id = 0;
  std::optional<int32_t> dropout_mask_id;  // Set if token dropout is on.

  double rotary_base = 0;  // ESM-2: RoPE's theta.
  int positions = 0;       // ESM-1b and ESM-1v: learned position embeddings.
  bool has_embedding_norm =
      false;  // ESM-1b: a LayerNorm follows the embeddings.
};

EsmConfig ReadEsmConfig(ConfigReader& reader);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_ESM_CONFIG_H_
