#ifndef ESMARK_BASE_FILES_TEXT_READER_H_
#define ESMARK_BASE_FILES_TEXT_READER_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/gzip_reader.h"

struct archive;

namespace esmark {

// Streams a user's text file, which may be compressed with gzip, bgzip, bzip2,
// xz, zstd or LZ4. A file that is damaged, or that is no text, is
// InvalidArgument. Errors do not name the file.
class TextReader {
 public:
  // "-" is standard input.
  static absl::StatusOr<std::unique_ptr<TextReader>> Open(
      const std::filesystem::path& path);

  // Returns some bytes, which live until the next call, or none at the end.
  absl::StatusOr<std::string_view> Next();

 private:
  explicit TextReader(std::unique_ptr<GzipReader> source);

  // Returns the next bytes for libarchive.
  absl::StatusOr<std::string_view> Supply();
  absl::Status Failure() const;

  const std::unique_ptr<GzipReader> source_;
  absl::Status source_status_;
  int64_t supplied_bytes_ = 0;
  const std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool started_ = false;
  bool ended_ = false;
};

// Returns all that a TextReader gives. More than `max_bytes` is
// InvalidArgument.
absl::StatusOr<std::string> ReadText(const std::filesystem::path& path,
                                     size_t max_bytes);

}  // namespace esmark

#endif  // ESMARK_BASE_FILES_TEXT_READER_H_
