#include "base/text/printable.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/text/json.h"

namespace esmark::internal {

std::string Printable(std::string_view text) {
  std::string valid = absl::StrReplaceAll(
      Json::parse(DumpJson(text)).get<std::string>(),
      {{"\ufffe", "\ufffd"}, {"\uffff", "\ufffd"}, {"\u009b", " "}});
  std::ranges::replace_if(valid, absl::ascii_iscntrl, ' ');
  return valid;
}

std::string ShortenToWords(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  size_t end = text.rfind(' ', bytes);
  if (end == text.npos) end = text.find(' ');
  if (end == text.npos) return std::string(text);
  return std::string(text.substr(0, end)) + " ...";
}

}  // namespace esmark::internal
