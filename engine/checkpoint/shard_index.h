// The files in which a model's weights may come.

#ifndef ESMARK_ENGINE_CHECKPOINT_SHARD_INDEX_H_
#define ESMARK_ENGINE_CHECKPOINT_SHARD_INDEX_H_

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark {

// In order of preference, which is that of transformers.
inline constexpr std::array<std::string_view, 4> kWeightFiles = {
    "model.safetensors", "model.safetensors.index.json", "pytorch_model.bin",
    "pytorch_model.bin.index.json"};

inline bool IsShardIndex(std::string_view name) {
  return name.ends_with(".index.json");
}

// The names of the tensors in each shard, which is a plain file name.
using ShardIndex = std::map<std::string, std::vector<std::string>>;

absl::StatusOr<ShardIndex> ReadShardIndex(const std::filesystem::path& path);

}  // namespace esmark

#endif  // ESMARK_ENGINE_CHECKPOINT_SHARD_INDEX_H_
