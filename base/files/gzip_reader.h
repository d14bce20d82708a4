#ifndef ESMARK_BASE_FILES_GZIP_READER_H_
#define ESMARK_BASE_FILES_GZIP_READER_H_

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "zlib.h"

namespace esmark {

// Streams the bytes of a plain or gzipped file. zlib's own gzread() and
// libarchive would drop whatever follows the gzip data without a word, and
// neither knows when a file of bgzip is cut short. Errors are InvalidArgument,
// and do not name the file.
class GzipReader {
 public:
  // "-" is standard input.
  static absl::StatusOr<std::unique_ptr<GzipReader>> Open(
      const std::filesystem::path& path);

  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  // Returns some bytes, which live until the next call, or none at the end.
  absl::StatusOr<std::string_view> Next();

 private:
  using Buffer = std::array<Bytef, 1 << 16>;

  explicit GzipReader(std::FILE* file);

  absl::Status Refill();
  void StartMember();

  std::FILE* const file_;
  z_stream stream_ = {};
  std::optional<bool> gzipped_;
  bool within_member_ = false;
  // bgzip writes many members, names itself in each, and ends with an empty
  // one.
  gz_header header_ = {};
  std::array<Bytef, 2> subfield_ = {};
  bool awaits_empty_member_ = false;
  Buffer input_;
  Buffer output_;
};

}  // namespace esmark

#endif  // ESMARK_BASE_FILES_GZIP_READER_H_
