#ifndef ESMARK_ENGINE_MODELS_ESM_CONFIG_H_
#define ESMARK_ENGINE_MODELS_ESM_CONFIG_H_

#include <cstdint>
#include <optional>

#include "engine/models/config_reader.h"
#include "engine/models/description.h"

namespace esmark {

struct EsmConfig {
  bool rotary() const { return positions == 0; }

  ModelShape shape;
  int heads = 0;
  int inner_width = 0;
  double epsilon = 0;
  double deviation = 0;  // Of fresh weights.
  int32_t pad_id = 0;
  std::optional<int32_t> dropout_mask_id;  // Set if token dropout is on.

  double rotary_base = 0;   // ESM-2.
  int positions = 0;        // ESM-1b and ESM-1v: the rows of a learned table.
  bool norm_first = false;  // ESM-1b: the embeddings are normed.
};

EsmConfig ReadEsmConfig(ConfigReader& reader);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_ESM_CONFIG_H_
