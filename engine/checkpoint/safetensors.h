// The safetensors format: a length, a JSON header, and the tensors' bytes.

#ifndef ESMARK_ENGINE_CHECKPOINT_SAFETENSORS_H_
#define ESMARK_ENGINE_CHECKPOINT_SAFETENSORS_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/array.h"
#include "engine/checkpoint/tensor_view.h"

namespace esmark::internal {

// The format's own limit.
inline constexpr uint64_t kMaxSafetensorsHeaderBytes = 100'000'000;

// Returns views into `file`, and fills `metadata` unless it is null. Returns
// InvalidArgument if the file is truncated or inconsistent.
absl::StatusOr<TensorViews> ParseSafetensors(
    std::string_view file,
    std::map<std::string, std::string>* metadata = nullptr);

// Returns the start of a file whose tensors have the names, dtypes and shapes
// of `views`. Their bytes must follow it, in the order of their names.
std::string EncodeSafetensorsHeader(const TensorViews& views);

// These three functions read and write files that hold only fp32 tensors.
absl::StatusOr<Arrays> DecodeArrays(std::string_view file);
absl::StatusOr<Arrays> ReadArrays(const std::filesystem::path& path);
std::string EncodeArrays(const Arrays& arrays);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_CHECKPOINT_SAFETENSORS_H_
