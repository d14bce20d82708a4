#include "engine/load/adapter_config.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/text/json.h"
#include "engine/models/config_reader.h"

namespace esmark::internal {
namespace {

// The values of init_lora_weights that leave the base model unchanged. Others,
// such as PiSSA, modify the base weights too, and PEFT does not save that
// change.
constexpr std::array kPlainInitialisations = {"gaussian", "eva", "orthogonal"};

constexpr std::array kFieldsThatPreventMerging = {
    "layer_replication",       "target_parameters", "trainable_token_indices",
    "alora_invocation_tokens", "use_qalora",        "use_bdlora"};

// Each new variant of LoRA adds a field called NAME_config. Only the variants
// listed here can still be merged as plain LoRA.
constexpr std::array kHarmlessVariants = {"eva_config", "megatron_config"};

// For any pattern, RE2's time is proportional to the sizes of the text and of
// the compiled pattern. These limits bound the compiled size and the number of
// patterns.
constexpr int kMostPatternBytes = 1 << 16;
constexpr size_t kMostPatterns = 4096;

absl::Status CheckCanBeMerged(const Json& json) {
  const auto refuse = [](std::string_view field, const Json& value) {
    return absl::InvalidArgumentError(
        absl::StrCat(field, " is ", DumpJson(value).substr(0, 100),
                     ", which esmark cannot merge. Save the model after PEFT's "
                     "merge_and_unload() instead"));
  };
  if (const Json type = json.value("peft_type", Json()); type != "LORA")
    return refuse("peft_type", type);
  for (const auto& [field, value] : json.items()) {
    if (value.empty() || value == false) continue;
    const bool is_variant = field.ends_with("_config") &&
                            !absl::c_linear_search(kHarmlessVariants, field);
    const bool changes_base =
        field == "init_lora_weights" && value != true &&
        !absl::c_linear_search(kPlainInitialisations, value);
    if (is_variant || changes_base ||
        absl::c_linear_search(kFieldsThatPreventMerging, field))
      return refuse(field, value);
  }
  return absl::OkStatus();
}

// `text` is known to be a JSON object.
absl::Status ReadAlphaPatterns(std::string_view text, AdapterConfig& config) {
  const auto patterns = nlohmann::ordered_json::parse(
      text, nullptr, /*allow_exceptions=*/false)["alpha_pattern"];
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(kMostPatternBytes);
  for (const auto& [pattern, alpha] : patterns.items()) {
    if (!patterns.is_object() || !alpha.is_number() ||
        patterns.size() > kMostPatterns)
      return absl::InvalidArgumentError(
          "alpha_pattern must give a number for each of up to 4,096 patterns");
    auto compiled = std::make_unique<RE2>(
        absl::StrCat(R"((?:.*\.)?(?:)", pattern, ")"), options);
    if (!compiled->ok()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "alpha_pattern has ", pattern.substr(0, 100),
          ", which is no regular expression that esmark reads. Save the model "
          "after PEFT's merge_and_unload() instead"));
    }
    config.alpha_patterns.emplace_back(std::move(compiled),
                                       alpha.get<double>());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<AdapterConfig> AdapterConfig::Parse(std::string_view text) {
  ABSL_ASSIGN_OR_RETURN(const Json json, ParseJson(text));
  if (!json.is_object())
    return absl::InvalidArgumentError("it is no JSON object");
  ABSL_RETURN_IF_ERROR(CheckCanBeMerged(json));
  ConfigReader reader(json);
  AdapterConfig config = {
      .base_model = reader.Text("base_model_name_or_path", ""),
      .revision = reader.Text("revision", ""),
      .task = reader.Text("task_type", ""),
      .alpha = reader.Number("lora_alpha", 8),
      .rank_stabilized = reader.Flag("use_rslora", false),
      .dora = reader.Flag("use_dora", false)};
  ABSL_RETURN_IF_ERROR(reader.status());
  ABSL_RETURN_IF_ERROR(ReadAlphaPatterns(text, config));
  return config;
}

double AdapterConfig::Scale(const std::string& module, int rank) const {
  const auto match =
      std::ranges::find_if(alpha_patterns, [&](const auto& pattern) {
        return RE2::FullMatch(module, *pattern.first);
      });
  return (match == alpha_patterns.end() ? alpha : match->second) /
         (rank_stabilized ? std::sqrt(rank) : rank);
}

}  // namespace esmark::internal
