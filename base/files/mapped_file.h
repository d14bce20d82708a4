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

namespace esmark {

// What changes when a file is written to or replaced.
struct FileVersion {
  uint64_t inode = 0;
  int64_t bytes = 0;
  absl::Time modified;
  absl::Time changed;  // Unlike `modified`, no program can set it.
};

// Returns nothing if there is no such file.
std::optional<FileVersion> CurrentVersionOf(const std::filesystem::path& path);

inline bool HaveSameContents(const FileVersion& a, const FileVersion& b) {
  return a.inode == b.inode && a.bytes == b.bytes && a.modified == b.modified;
}

// A regular file, mapped read-only.
class MappedFile {
 public:
  // What reading does after another program has truncated the file.
  enum class IfTruncated {
    kCrash,      // With SIGBUS.
    kReadZeros,  // The caller must then call CheckNotRewritten() afterwards.
  };

  // Anything but a readable regular file is InvalidArgument.
  static absl::StatusOr<std::shared_ptr<const MappedFile>> Open(
      const std::filesystem::path& path,
      IfTruncated if_truncated = IfTruncated::kCrash);

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // Both are as they were when it was opened.
  const std::filesystem::path& path() const { return path_; }
  const FileVersion& version() const { return version_; }

  // InvalidArgument if bytes() may no longer be what was opened. Replacing the
  // file with a new one does no harm.
  absl::Status CheckNotRewritten() const;

  // Stops counting `part` of bytes() as this process's memory. It stays
  // readable.
  void Evict(std::string_view part) const;

 private:
  MappedFile(std::filesystem::path path, FileVersion version,
             std::string_view bytes)
      : path_(std::move(path)), version_(version), bytes_(bytes) {}

  std::filesystem::path path_;
  FileVersion version_;
  std::string_view bytes_;
};

}  // namespace esmark

#endif  // ESMARK_BASE_FILES_MAPPED_FILE_H_
