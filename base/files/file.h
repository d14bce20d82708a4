// Reading and writing whole files.

#ifndef ESMARK_BASE_FILES_FILE_H_
#define ESMARK_BASE_FILES_FILE_H_

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace esmark {

// Returns the contents of `path`. A file that cannot be read, or that is longer
// than `max_bytes`, is InvalidArgument.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes = size_t{256} << 20);

// Replaces `path` with `contents`. Readers see the old file or the new one,
// never a part. Unlike a WorkFile it takes no lock: of several writers, the
// last one wins.
absl::Status WriteFileAtomically(const std::filesystem::path& path,
                                 std::string_view contents);

struct FileContents {
  std::filesystem::path path;
  std::string_view contents;
};

// The same for files that belong together. They are replaced in order, once all
// are on the disk, so a full disk changes none.
absl::Status WriteFilesTogether(absl::Span<const FileContents> files);

// Creates `path` and its parents, unless they exist.
absl::Status CreateFolder(const std::filesystem::path& path);

// A fresh private folder, removed with its contents on destruction.
class TempFolder {
 public:
  static absl::StatusOr<TempFolder> Create();

  TempFolder(TempFolder&& other) noexcept
      : path_(std::exchange(other.path_, {})) {}
  ~TempFolder();

  // An absolute path.
  const std::filesystem::path& path() const { return path_; }

 private:
  explicit TempFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace esmark

#endif  // ESMARK_BASE_FILES_FILE_H_
