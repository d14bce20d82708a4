#ifndef ESMARK_ENGINE_MODELS_ACTIVATION_H_
#define ESMARK_ENGINE_MODELS_ACTIVATION_H_

#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/kernels/blocks.h"
#include "engine/models/config_reader.h"

namespace esmark::internal {

// Returns the activation that transformers calls `name`. An unknown name is
// recorded in `reader` as an error in the config field `field`.
inline Activation ActivationNamed(std::string_view name, std::string_view field,
                                  ConfigReader& reader) {
  if (name == "relu") return Activation::kRelu;
  if (name == "silu" || name == "swish") return Activation::kSilu;
  if (name == "gelu_new" || name == "gelu_pytorch_tanh")
    return Activation::kTanhGelu;
  reader.Require(name == "gelu",
                 absl::StrCat(field, " names an unknown activation, \"",
                              absl::CHexEscape(name), "\""));
  return Activation::kGelu;
}

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_ACTIVATION_H_
