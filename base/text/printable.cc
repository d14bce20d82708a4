#include "base/text/printable.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/text/json.h"

namespace esmark {

std::string Printable(std::string_view text) {
  std::string valid = absl::StrReplaceAll(
      Json::parse(DumpJson(text)).get<std::string>(),
      {{"\ufffe", "\ufffd"}, {"\uffff", "\ufffd"}, {"\u009b", " "}});
  std::ranges::replace_if(valid, absl::ascii_iscntrl, ' ');
  return valid;
}

}  // namespace esmark
