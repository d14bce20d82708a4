#ifndef ESMARK_BASE_FILES_OUTPUT_FILE_H_
#define ESMARK_BASE_FILES_OUTPUT_FILE_H_

#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/work_file.h"

namespace esmark::internal {

// Returns whether `path` is "-" or another name for standard output.
bool IsStandardOutput(const std::filesystem::path& path);

// Writes to a path that the user named. A regular file is replaced atomically
// by Finish(); if the path is a symbolic link, its target is replaced. A pipe
// or a device is written to directly, and is never replaced.
class OutputStream {
 public:
  static absl::StatusOr<OutputStream> Open(const std::filesystem::path& path);

  absl::Status Append(std::string_view bytes);
  absl::Status Finish();

 private:
  explicit OutputStream(std::filesystem::path path) : path_(std::move(path)) {}

  std::ostream& stream();
  absl::Status StreamStatus();

  std::filesystem::path path_;
  std::optional<WorkFile> draft_;
  std::ofstream device_;
};

// Writes all of `contents` to `path` by the rules of OutputStream.
absl::Status WriteOutput(const std::filesystem::path& path,
                         std::string_view contents);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_FILES_OUTPUT_FILE_H_
