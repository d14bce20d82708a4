#ifndef ESMARK_BASE_FILES_LINE_READER_H_
#define ESMARK_BASE_FILES_LINE_READER_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/files/text_reader.h"

namespace esmark::internal {

// Streams the lines of a text file, which may be compressed (see TextReader). A
// line ends in LF, CRLF or CR. Errors are InvalidArgument, and do not name the
// file.
class LineReader {
 public:
  // The limit is high because NCBI concatenates the titles of identical
  // proteins into one FASTA header, which can reach several megabytes.
  static constexpr size_t kMaxLineBytes = 64 << 20;

  // Opens `path`, or standard input if it is "-".
  static absl::StatusOr<LineReader> Open(const std::filesystem::path& path);

  // Reads the next line into `line`, which is valid until the next call.
  // Returns false at the end of the file.
  absl::StatusOr<bool> Next(std::string_view& line);

  // Returns the number of the line last read, counting from 1.
  int64_t line_number() const { return line_number_; }

 private:
  explicit LineReader(std::unique_ptr<TextReader> file)
      : file_(std::move(file)) {}

  std::unique_ptr<TextReader> file_;
  std::string_view unread_;
  std::string line_;
  bool after_return_ = false;
  int64_t line_number_ = 0;
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_FILES_LINE_READER_H_
