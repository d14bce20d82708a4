// Reads the config.json in a model's folder.

#ifndef ESMARK_ENGINE_LOAD_CONFIG_H_
#define ESMARK_ENGINE_LOAD_CONFIG_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/files/file.h"
#include "base/status.h"
#include "engine/models/model_classes.h"

namespace esmark::internal {

inline absl::StatusOr<std::string> ReadConfig(
    const std::filesystem::path& folder) {
  return ReadFile(folder / "config.json", 16 << 20);
}

// Calls PlanModel() on the config.json in `folder`.
inline absl::StatusOr<ModelPlan> ReadPlan(const std::filesystem::path& folder,
                                          std::string_view architecture = "",
                                          int labels = 0) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadConfig(folder));
  return WithContext((folder / "config.json").string(),
                     PlanModel(text, architecture, labels));
}

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_CONFIG_H_
