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

namespace esmark::internal {

// Returns the contents of `path`. A file that cannot be read, or that is longer
// than `max_bytes`, is InvalidArgument.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes = size_t{256} << 20);

// Replaces `path` with `contents`. Readers see either the old file or the new
// one, never a partial write. Unlike WorkFile, this takes no lock, so the last
// of several concurrent writers wins.
absl::Status WriteFileAtomically(const std::filesystem::path& path,
                                 std::string_view contents);

struct FileContents {
  std::filesystem::path path;
  std::string_view contents;
};

// Like WriteFileAtomically(), but for files that belong together. All are
// written to disk first and then renamed into place in order, so a full disk
// leaves every file unchanged.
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

}  // namespace esmark::internal

#endif  // ESMARK_BASE_FILES_FILE_H_
