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

namespace esmark::internal {

// Streams a user's text file, which may be compressed with gzip, bgzip, bzip2,
// xz, zstd or LZ4. A file that is damaged, or is in a known non-text format
// such as PDF, gives InvalidArgument. Errors do not name the file.
class TextReader {
 public:
  // Opens `path`, or standard input if it is "-".
  static absl::StatusOr<std::unique_ptr<TextReader>> Open(
      const std::filesystem::path& path);

  // Returns the next chunk of text, which is valid until the next call. The
  // chunk is empty at the end of the file.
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

// Returns the whole decompressed text of `path`, read with a TextReader.
// Returns InvalidArgument if the text is longer than `max_bytes`.
absl::StatusOr<std::string> ReadText(const std::filesystem::path& path,
                                     size_t max_bytes);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_FILES_TEXT_READER_H_
