// The safetensors format: a length, a JSON header, and the tensors' bytes.

#ifndef ESMARK_ENGINE_CHECKPOINT_SAFETENSORS_H_
#define ESMARK_ENGINE_CHECKPOINT_SAFETENSORS_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/array.h"

namespace esmark {

struct TensorView {
  std::string dtype;  // As the format spells it, such as "F32".
  std::vector<int64_t> shape;
  std::string_view bytes;  // Not necessarily aligned.
};

using TensorViews = std::map<std::string, TensorView>;

// Returns views into `file`. Anything but a whole and consistent file is
// InvalidArgument.
absl::StatusOr<TensorViews> ParseSafetensors(std::string_view file);

// For files that hold fp32 tensors alone.
absl::StatusOr<Arrays> DecodeArrays(std::string_view file);
absl::StatusOr<Arrays> ReadArrays(const std::filesystem::path& path);
std::string EncodeArrays(const Arrays& arrays);

}  // namespace esmark

#endif  // ESMARK_ENGINE_CHECKPOINT_SAFETENSORS_H_
