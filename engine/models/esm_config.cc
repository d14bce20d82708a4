#include "engine/models/esm_config.h"

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/status.h"

namespace esmark {
namespace {

// Far above ESM-2 15B, and low enough that no product of two sizes overflows.
constexpr int kMaxSize = 1 << 15;

// transformers writes null for what is not set.
template <typename T>
absl::StatusOr<T> Field(const Json& json, const char* name, T fallback) {
  if (!json.contains(name) || json[name].is_null()) return fallback;
  return WithContext(name, FromJson<T>(json[name]));
}

absl::StatusOr<int> Size(const Json& json, const char* name) {
  if (!json.contains(name) || !json[name].is_number_integer() ||
      json[name] < 1 || json[name] > kMaxSize) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, " must be a whole number from 1 to ", kMaxSize));
  }
  return json[name].get<int>();
}

absl::Status Require(const Json& json, const char* name, const Json& wanted,
                     const Json& fallback) {
  ABSL_ASSIGN_OR_RETURN(const Json actual, Field(json, name, fallback));
  if (actual == wanted) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(name, " is ", DumpJson(actual),
                   ", but esmark runs ESM-2, which has ", DumpJson(wanted)));
}

}  // namespace

absl::StatusOr<EsmConfig> ParseEsmConfig(std::string_view text) {
  ABSL_ASSIGN_OR_RETURN(const Json json, ParseJson(text));
  // The fallbacks are those of transformers, which are not ESM-2's values.
  ABSL_RETURN_IF_ERROR(Require(json, "model_type", "esm", nullptr));
  ABSL_RETURN_IF_ERROR(
      Require(json, "position_embedding_type", "rotary", "absolute"));
  ABSL_RETURN_IF_ERROR(Require(json, "emb_layer_norm_before", false, false));
  ABSL_RETURN_IF_ERROR(Require(json, "is_decoder", false, false));

  EsmConfig config;
  ABSL_ASSIGN_OR_RETURN(config.shape.layers, Size(json, "num_hidden_layers"));
  ABSL_ASSIGN_OR_RETURN(config.shape.width, Size(json, "hidden_size"));
  ABSL_ASSIGN_OR_RETURN(config.shape.vocabulary, Size(json, "vocab_size"));
  ABSL_ASSIGN_OR_RETURN(config.heads, Size(json, "num_attention_heads"));
  ABSL_ASSIGN_OR_RETURN(config.inner_width, Size(json, "intermediate_size"));
  ABSL_ASSIGN_OR_RETURN(config.epsilon, Field(json, "layer_norm_eps", 1e-12));
  ABSL_ASSIGN_OR_RETURN(config.rotary_base, Field(json, "rope_theta", 1e4));
  ABSL_ASSIGN_OR_RETURN(const bool dropout,
                        Field(json, "token_dropout", false));
  if (dropout) {
    ABSL_ASSIGN_OR_RETURN(config.dropout_mask_id, Size(json, "mask_token_id"));
  }
  if (config.shape.width % (2 * config.heads) != 0) {
    return absl::InvalidArgumentError(
        "hidden_size must be an even multiple of num_attention_heads");
  }
  if (config.epsilon < 0 || config.rotary_base <= 0) {
    return absl::InvalidArgumentError(
        "layer_norm_eps and rope_theta must be positive");
  }
  return config;
}

}  // namespace esmark
