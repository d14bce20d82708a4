#ifndef ESMARK_ENGINE_MODELS_ESM_CONFIG_H_
#define ESMARK_ENGINE_MODELS_ESM_CONFIG_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"

namespace esmark {

// The sizes of a model's outputs.
struct ModelShape {
  int layers = 0;
  int width = 0;
  int vocabulary = 0;
};

struct EsmConfig {
  ModelShape shape;
  int heads = 0;
  int inner_width = 0;
  double epsilon = 0;
  double rotary_base = 0;
  std::optional<int32_t> dropout_mask_id;  // Set if token dropout is on.
};

// Parses transformers' config.json. Any model but ESM-2 is InvalidArgument.
absl::StatusOr<EsmConfig> ParseEsmConfig(std::string_view text);

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_ESM_CONFIG_H_
