#include "engine/jobs/tensor_set.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/json.h"

namespace esmark {
namespace {

bool StartsWithEscape(std::string_view text) {
  return text.size() >= 3 && text[0] == '%' && absl::ascii_isxdigit(text[1]) &&
         absl::ascii_isxdigit(text[2]);
}

}  // namespace

std::string EncodeName(std::string_view id, std::string_view forbidden,
                       std::string_view reserved) {
  const bool is_text = std::ranges::all_of(id, absl::ascii_isascii) ||
                       !absl::StrContains(DumpJson(id), "\ufffd");
  std::string name;
  for (size_t i = 0; i < id.size(); ++i) {
    const char c = id[i];
    if (id == reserved || absl::StrContains(forbidden, c) ||
        absl::ascii_iscntrl(c) || StartsWithEscape(id.substr(i)) ||
        (!is_text && !absl::ascii_isascii(c))) {
      absl::StrAppendFormat(&name, "%%%02X", static_cast<uint8_t>(c));
    } else {
      name += c;
    }
  }
  return name;
}

std::string DecodeName(std::string_view name) {
  std::string id;
  while (!name.empty()) {
    int byte = 0;
    const bool escaped =
        StartsWithEscape(name) && absl::SimpleHexAtoi(name.substr(1, 2), &byte);
    id += escaped ? static_cast<char>(byte) : name.front();
    name.remove_prefix(escaped ? 3 : 1);
  }
  return id;
}

TensorSet SetOf(Metadata metadata, std::vector<StoredTensor> tensors) {
  std::ranges::sort(tensors, {}, &StoredTensor::id);
  const auto all =
      std::make_shared<const std::vector<StoredTensor>>(std::move(tensors));
  return {.metadata = std::move(metadata),
          .size = all->size(),
          .id = [all](size_t i) -> std::string_view { return (*all)[i].id; },
          .shape = [all](size_t i) { return (*all)[i].shape; },
          .bytes = [all](size_t i) { return (*all)[i].bytes(); }};
}

}  // namespace esmark
