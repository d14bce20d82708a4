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

namespace esmark::internal {

// Streams the bytes of a plain or gzipped file. It uses neither zlib's gzread()
// nor libarchive, because both silently drop whatever follows the gzip data,
// and neither detects a truncated bgzip file. Errors are InvalidArgument, and
// do not name the file.
class GzipReader {
 public:
  // Opens `path`, or standard input if it is "-".
  static absl::StatusOr<std::unique_ptr<GzipReader>> Open(
      const std::filesystem::path& path);

  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  // Returns the next chunk of bytes, which is valid until the next call. The
  // chunk is empty at the end of the file.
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
  // bgzip writes many gzip members, marks the header of each with the extra
  // subfield "BC", and ends the file with an empty member. These fields detect
  // a file that lacks that last member.
  gz_header header_ = {};
  std::array<Bytef, 2> subfield_ = {};
  bool awaits_empty_member_ = false;
  Buffer input_;
  Buffer output_;
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_FILES_GZIP_READER_H_
