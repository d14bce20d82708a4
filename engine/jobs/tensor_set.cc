#include "engine/jobs/tensor_set.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/text/json.h"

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

std::optional<std::string> FirstDifference(const Metadata& old,
                                           const Metadata& now) {
  const auto value_in = [](const Metadata& metadata, const std::string& name) {
    const auto found = metadata.find(name);
    return found == metadata.end() ? "not set" : found->second;
  };
  // A name tells more than the hashes that differ with it.
  std::vector<std::string> names = {"content", "model"};
  for (const Metadata* each : {&old, &now}) {
    for (const auto& [name, value] : *each) names.push_back(name);
  }
  // A model is its weights, wherever they lie.
  if (old.contains("weights_sha256") &&
      value_in(old, "weights_sha256") == value_in(now, "weights_sha256")) {
    std::erase(names, "model");
    std::erase(names, "revision");
  }
  for (const std::string& name : names) {
    if (value_in(old, name) == value_in(now, name)) continue;
    if (std::string_view hashed = name; absl::ConsumeSuffix(&hashed, "_sha256"))
      return absl::StrCat("the ", hashed, " changed");
    return absl::StrCat(name, " changed from ", value_in(old, name), " to ",
                        value_in(now, name));
  }
  return std::nullopt;
}

}  // namespace esmark
