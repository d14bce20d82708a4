#include "subject/protocol/load_options.h"

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace esmark::internal {

Labels LoadOptionsOf(const EngineOptions& options) {
  Labels labels = {
      {"device_map", options.device_map},
      {"max_memory", options.max_memory},
      {"model_parallel", options.model_parallel ? "true" : ""},
      {"init_missing",
       options.init_missing ? absl::StrCat(*options.init_missing) : ""},
      {"architecture", options.architecture},
      {"labels", options.labels != 0 ? absl::StrCat(options.labels) : ""}};
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  return labels;
}

absl::Status ApplyLoadOptions(const Labels& labels, EngineOptions& options) {
  for (const auto& [name, value] : labels) {
    bool read = true;
    if (name == "device_map") options.device_map = value;
    if (name == "max_memory") options.max_memory = value;
    if (name == "model_parallel")
      read = absl::SimpleAtob(value, &options.model_parallel);
    if (name == "init_missing")
      read = absl::SimpleAtoi(value, &options.init_missing.emplace());
    if (name == "architecture") options.architecture = value;
    if (name == "labels") read = absl::SimpleAtoi(value, &options.labels);
    if (!read)
      return absl::InvalidArgumentError(
          absl::StrCat("option ", name, " cannot be \"", value, "\""));
  }
  return absl::OkStatus();
}

}  // namespace esmark::internal
