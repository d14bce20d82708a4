#include "engine/checkpoint/shard_index.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/files/file.h"
#include "base/status.h"
#include "base/text/json.h"

namespace esmark::internal {
namespace {

constexpr size_t kMaxIndexBytes = 16 << 20;

// Shard names become parts of paths and URLs, so they must be plain file names.
// The check is on the text and not on the resolved path, because the files in a
// hub cache are symlinks that point out of their folder.
bool IsShardName(std::string_view name, std::string_view extension) {
  return name.ends_with(extension) && std::ranges::all_of(name, [](char c) {
           return absl::ascii_isalnum(c) || absl::StrContains("-_.", c);
         });
}

absl::StatusOr<ShardIndex> ParseShardIndex(std::string_view text,
                                           const std::string& extension) {
  using WeightMap = std::map<std::string, std::string>;
  ABSL_ASSIGN_OR_RETURN(const Json json, ParseJson(text));
  ABSL_ASSIGN_OR_RETURN(const auto shards,
                        ReadJson<WeightMap>(json, [](const Json& index) {
                          return index.at("weight_map").get<WeightMap>();
                        }));
  ShardIndex index;
  for (const auto& [tensor, shard] : shards) {
    if (!IsShardName(shard, extension)) {
      return absl::InvalidArgumentError(
          absl::StrCat("shard ", DumpJson(shard), " is not the name of a ",
                       extension, " file in this folder"));
    }
    index[shard].push_back(tensor);
  }
  if (index.empty()) return absl::InvalidArgumentError("it lists no tensor");
  return index;
}

}  // namespace

absl::StatusOr<ShardIndex> ReadShardIndex(const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxIndexBytes));
  return WithContext(path.string(),
                     ParseShardIndex(text, path.stem().stem().extension()));
}

}  // namespace esmark::internal
