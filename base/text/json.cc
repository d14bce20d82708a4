#include "base/text/json.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace esmark::internal {
namespace {

// Copying, comparing and printing JSON recurse, so depth must be bounded.
constexpr int kMaxDepth = 64;

bool IsTooDeep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size() && depth <= kMaxDepth; ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++i;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return depth > kMaxDepth;
}

}  // namespace

absl::StatusOr<Json> ParseJson(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    return absl::InvalidArgumentError("it is UTF-16; save it as UTF-8");
  if (IsTooDeep(text)) {
    return absl::InvalidArgumentError(
        absl::StrCat("JSON is nested more than ", kMaxDepth, " deep"));
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& exception) {
    return JsonError(exception);
  }
}

absl::StatusOr<JsonMembers> ParseJsonMembers(std::string_view text) {
  const absl::StatusOr<Json> whole = ParseJson(text);
  if (!whole.ok()) {
    const bool python = absl::StrContains(text, '\'');
    return absl::InvalidArgumentError(absl::StrCat(
        python ? "JSON needs double quotes; " : "", whole.status().message()));
  }
  if (!whole->is_object() ||
      std::ranges::any_of(*whole, &Json::is_structured)) {
    return absl::InvalidArgumentError(
        "it must be a JSON object of texts and numbers");
  }
  JsonMembers members;
  std::ignore = Json::parse(
      text, [&](int /*depth*/, Json::parse_event_t event, const Json& item) {
        if (event == Json::parse_event_t::key)
          members.emplace_back(item.get<std::string>(), "");
        if (event == Json::parse_event_t::value)
          members.back().second = TextOf(item);
        return true;
      });
  return members;
}

std::string TextOf(const Json& json) {
  return json.is_string() ? json.get<std::string>() : DumpJson(json);
}

std::string DumpJson(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false,
                   Json::error_handler_t::replace);
}

absl::Status JsonError(const Json::exception& exception) {
  // The text starts with "[json.exception.<id>] ", and may quote a long input.
  const std::string_view text = exception.what();
  return absl::InvalidArgumentError(text.substr(text.find("] ") + 2, 200));
}

}  // namespace esmark::internal
