#include "base/files/line_reader.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace esmark::internal {

absl::StatusOr<LineReader> LineReader::Open(const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<TextReader> file,
                        TextReader::Open(path));
  return LineReader(std::move(file));
}

absl::StatusOr<bool> LineReader::Next(std::string_view& line) {
  line_.clear();
  while (true) {
    if (unread_.empty()) {
      ABSL_ASSIGN_OR_RETURN(unread_, file_->Next());
      if (unread_.empty() && line_.empty()) return false;
      if (unread_.empty()) break;
    }
    if (std::exchange(after_return_, false) &&
        absl::ConsumePrefix(&unread_, "\n"))
      continue;
    const auto end = std::ranges::find_if(
        unread_, [](char c) { return c == '\n' || c == '\r'; });
    line_.append(unread_.begin(), end);
    unread_ = {end, unread_.end()};
    if (line_.size() > kMaxLineBytes) {
      return absl::InvalidArgumentError(absl::StrCat(
          "line ", line_number_ + 1, " is longer than the limit of ",
          kMaxLineBytes, " bytes"));
    }
    if (unread_.empty()) continue;
    after_return_ = unread_.front() == '\r';
    unread_.remove_prefix(1);
    break;
  }
  ++line_number_;
  line = line_;
  return true;
}

}  // namespace esmark::internal
