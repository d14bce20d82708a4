#include "report/analysis/host_list.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace esmark::internal::report {
namespace {

constexpr std::array kHeaders = {"host",      "hosts",    "hostname",
                                 "hostnames", "name",     "node",
                                 "nodes",     "nodelist", "nodename"};

bool FitsAHostName(char c) {
  return absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_';
}

std::vector<std::string_view> FieldsOf(std::string_view line) {
  std::vector<std::string_view> fields;
  for (std::string_view field : absl::StrSplit(line.substr(0, line.find('#')),
                                               absl::ByAnyChar(",;\t"))) {
    field = absl::StripAsciiWhitespace(field);
    if (field.size() > 1 && field.starts_with('"') && field.ends_with('"'))
      field = field.substr(1, field.size() - 2);
    if (!field.empty()) fields.push_back(field);
  }
  return fields;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ParseHostList(std::string_view text) {
  absl::ConsumePrefix(&text, "\ufeff");
  const std::string unix_text =
      absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  std::map<int, std::vector<std::string_view>> rows;
  int number = 0;
  for (const std::string_view line : absl::StrSplit(unix_text, '\n')) {
    ++number;
    if (std::vector<std::string_view> fields = FieldsOf(line); !fields.empty())
      rows[number] = std::move(fields);
  }
  std::vector<std::string> hosts;
  for (const auto& [line, fields] : rows) {
    const auto refuse = [&](std::string_view field, std::string_view cause) {
      return absl::InvalidArgumentError(
          absl::StrCat("line ", line, ": \"",
                       absl::CHexEscape(field.substr(0, 60)), "\" ", cause));
    };
    for (const std::string_view field : fields) {
      if (absl::StrContains(field, '['))
        return refuse(field,
                      "is a range; `scontrol show hostnames` expands it");
      if (!std::ranges::all_of(field, FitsAHostName))
        return refuse(field,
                      "is not a host name. Give one to a line, in UTF-8, and "
                      "start a title with #");
    }
    if (fields.size() > 1 && rows.size() > 1)
      return refuse(fields[1], "is a second column. Give one host to a line");
    const bool is_header =
        line == rows.begin()->first && rows.size() > 1 &&
        absl::c_linear_search(kHeaders, absl::AsciiStrToLower(fields.front()));
    if (!is_header) hosts.insert(hosts.end(), fields.begin(), fields.end());
  }
  if (hosts.empty()) return absl::InvalidArgumentError("it names no host");
  return hosts;
}

}  // namespace esmark::internal::report
