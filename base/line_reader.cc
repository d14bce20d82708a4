#include "base/line_reader.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/interrupt.h"

namespace esmark {

absl::StatusOr<LineReader> LineReader::Open(const std::filesystem::path& path) {
  gzFile file = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb")
                            : gzopen(path.c_str(), "rbe");
  if (file == nullptr)
    return absl::InvalidArgumentError(
        absl::StrCat("cannot read it: ", std::strerror(errno)));
  return LineReader(file);
}

absl::StatusOr<bool> LineReader::Next(std::string_view& line) {
  line_.clear();
  while (true) {
    if (next_ == chunk_.size()) {
      ABSL_ASSIGN_OR_RETURN(const bool more, Refill());
      if (!more && line_.empty()) return false;
      if (!more) break;
    }
    if (std::exchange(after_return_, false) && chunk_[next_] == '\n') {
      ++next_;
      continue;
    }
    const auto begin = chunk_.begin() + static_cast<ptrdiff_t>(next_);
    const auto end = std::find_if(
        begin, chunk_.end(), [](char c) { return c == '\n' || c == '\r'; });
    line_.append(begin, end);
    next_ = end - chunk_.begin();
    if (line_.size() > kMaxLineBytes) {
      return absl::InvalidArgumentError(absl::StrCat(
          "line ", line_number_ + 1, " is longer than the limit of ",
          kMaxLineBytes, " bytes"));
    }
    if (end == chunk_.end()) continue;
    after_return_ = chunk_[next_++] == '\r';
    break;
  }
  ++line_number_;
  line = line_;
  return true;
}

absl::StatusOr<bool> LineReader::Refill() {
  chunk_.resize(1 << 16);
  const int count = gzread(file_.get(), chunk_.data(), chunk_.size());
  const std::string system_cause = std::strerror(errno);
  chunk_.resize(std::max(count, 0));
  next_ = 0;
  ABSL_RETURN_IF_ERROR(CheckInterrupt());
  // A gzip file that ends too soon is an error that only gzerror() tells.
  int error = Z_OK;
  gzerror(file_.get(), &error);
  if (error == Z_OK) return count > 0;
  return absl::InvalidArgumentError(
      error == Z_ERRNO ? "cannot read it: " + system_cause
                       : "its gzip data is damaged or cut short");
}

}  // namespace esmark
