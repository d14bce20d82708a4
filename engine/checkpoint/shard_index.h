// The names that a model's weight files may have, and the index that lists the
// shards of a checkpoint.

#ifndef ESMARK_ENGINE_CHECKPOINT_SHARD_INDEX_H_
#define ESMARK_ENGINE_CHECKPOINT_SHARD_INDEX_H_

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark::internal {

// These are in the order in which transformers prefers them.
inline constexpr std::array<std::string_view, 4> kWeightFiles = {
    "model.safetensors", "model.safetensors.index.json", "pytorch_model.bin",
    "pytorch_model.bin.index.json"};

inline bool IsShardIndex(std::string_view name) {
  return name.ends_with(".index.json");
}

// Maps each shard's file name, which has no folder part, to the sorted names of
// its tensors.
using ShardIndex = std::map<std::string, std::vector<std::string>>;

absl::StatusOr<ShardIndex> ReadShardIndex(const std::filesystem::path& path);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_CHECKPOINT_SHARD_INDEX_H_
