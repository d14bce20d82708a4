#ifndef ESMARK_ENGINE_LOAD_CONFIG_H_
#define ESMARK_ENGINE_LOAD_CONFIG_H_

#include <filesystem>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/file.h"
#include "base/status.h"
#include "engine/models/esm_config.h"

namespace esmark {

// Reads the config.json of a model's folder.
inline absl::StatusOr<EsmConfig> ReadConfig(
    const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "config.json";
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, 16 << 20));
  return WithContext(path.string(), ParseEsmConfig(text));
}

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_CONFIG_H_
