#include "engine/checkpoint/file_hash.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "base/files/file.h"
#include "base/process/environment.h"
#include "base/sha256.h"

namespace esmark::internal {
namespace {

// Returns whether the last change is old enough that another write would alter
// the file's timestamps. File systems count time in ticks, some of whole
// seconds, so two writes in quick succession can get the same timestamp.
bool HasSettled(const FileVersion& version) {
  const bool whole_seconds =
      version.changed ==
      absl::FromUnixSeconds(absl::ToUnixSeconds(version.changed));
  return absl::Now() - version.changed >
         (whole_seconds ? absl::Seconds(3) : absl::Milliseconds(50));
}

// An entry is the file's hash, and then a checksum that ties it to one version
// of the file.
std::string CacheEntry(std::string_view hash, const FileVersion& version) {
  return absl::StrCat(
      hash, " ",
      Sha256(absl::StrCat(hash, " ", version.inode, " ", version.bytes, " ",
                          absl::ToUnixNanos(version.modified), " ",
                          absl::ToUnixNanos(version.changed))),
      "\n");
}

}  // namespace

std::string HashFile(const MappedFile& file) {
  Sha256Hasher hasher;
  // Hash and evict one piece at a time. Otherwise the whole file would count as
  // resident memory.
  for (std::string_view rest = file.bytes(); !rest.empty();) {
    const std::string_view piece = rest.substr(0, 8 << 20);
    hasher.Add(piece);
    file.Evict(piece);
    rest.remove_prefix(piece.size());
  }
  return absl::BytesToHexString(hasher.Finish());
}

std::string HashFileWithCache(const MappedFile& file,
                              const std::filesystem::path& cache) {
  std::error_code error;
  const std::filesystem::path entry_path =
      cache / Sha256(std::filesystem::canonical(file.path(), error).native());
  const std::string entry =
      ReadFile(entry_path, /*max_bytes=*/256).value_or("");
  std::string hash = entry.substr(0, entry.find(' '));
  if (entry == CacheEntry(hash, file.version())) return hash;

  const bool settled = HasSettled(file.version());
  hash = HashFile(file);
  if (settled && file.CheckNotRewritten().ok() && CreateFolder(cache).ok())
    WriteFileAtomically(entry_path, CacheEntry(hash, file.version()))
        .IgnoreError();
  return hash;
}

std::optional<std::filesystem::path> DefaultHashCache() {
  if (const auto folder = GetEnv({"ESMARK_CACHE"})) return *folder + "/hashes";
  if (const auto folder = GetEnv({"XDG_CACHE_HOME"}))
    return *folder + "/esmark/hashes";
  if (const auto home = GetEnv({"HOME"}))
    return *home + "/.cache/esmark/hashes";
  return std::nullopt;
}

}  // namespace esmark::internal
