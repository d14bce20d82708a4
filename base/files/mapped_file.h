#ifndef ESMARK_BASE_FILES_MAPPED_FILE_H_
#define ESMARK_BASE_FILES_MAPPED_FILE_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace esmark::internal {

// The metadata that changes when a file is written to or replaced.
struct FileVersion {
  uint64_t inode = 0;
  int64_t bytes = 0;
  absl::Time modified;
  absl::Time changed;  // The ctime. Unlike the mtime, no program can set it.
};

// Returns the version of the file at `path`, or nullopt if there is none.
std::optional<FileVersion> CurrentVersionOf(const std::filesystem::path& path);

inline bool IsSameVersion(const FileVersion& a, const FileVersion& b) {
  return a.inode == b.inode && a.bytes == b.bytes && a.modified == b.modified;
}

// A regular file, mapped read-only.
class MappedFile {
 public:
  // What a read does after another program has truncated the file.
  enum class IfTruncated {
    kCrash,      // With SIGBUS.
    kReadZeros,  // The caller must then call CheckNotRewritten() afterwards.
  };

  // Maps `path`. Returns InvalidArgument unless it is a readable regular file.
  static absl::StatusOr<std::shared_ptr<const MappedFile>> Open(
      const std::filesystem::path& path,
      IfTruncated if_truncated = IfTruncated::kCrash);

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // Return the path and the version that the file had when it was opened.
  const std::filesystem::path& path() const { return path_; }
  const FileVersion& version() const { return version_; }

  // Returns InvalidArgument if the file was modified in place after it was
  // opened, so that bytes() may have changed. Replacing the file with a new one
  // is harmless, because the mapping keeps the old one.
  absl::Status CheckNotRewritten() const;

  // Drops `part` of bytes() from this process's resident memory. It stays
  // readable, and is paged in again on demand.
  void Evict(std::string_view part) const;

 private:
  MappedFile(std::filesystem::path path, FileVersion version,
             std::string_view bytes)
      : path_(std::move(path)), version_(version), bytes_(bytes) {}

  std::filesystem::path path_;
  FileVersion version_;
  std::string_view bytes_;
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_FILES_MAPPED_FILE_H_
