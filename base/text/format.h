// Formats sizes, durations, counts and lists for messages.

#ifndef ESMARK_BASE_TEXT_FORMAT_H_
#define ESMARK_BASE_TEXT_FORMAT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"

namespace esmark::internal {

// Returns a size with up to three significant digits, such as "1.5 MiB".
inline std::string FormatBytes(int64_t bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  return absl::StrFormat("%.3g %s", value, kUnits[unit]);
}

// Returns a rounded duration, such as "40 s", "3 min" or "2.5 h".
inline std::string RoughDuration(double seconds) {
  if (seconds < 1) return "under 1 s";
  if (seconds < 100) return absl::StrFormat("%.0f s", seconds);
  if (seconds < 100 * 60) return absl::StrFormat("%.0f min", seconds / 60);
  if (seconds < 100 * 3600) return absl::StrFormat("%.1f h", seconds / 3600);
  return absl::StrFormat("%.0f days", seconds / (24 * 3600));
}

// Returns text such as "1 case" or "3 cases".
inline std::string Counted(size_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

// Returns a short list, such as "a, b, c and 12 more".
inline std::string FirstFew(absl::Span<const std::string> names) {
  constexpr size_t kMost = 3;
  std::string first = absl::StrJoin(names.subspan(0, kMost), ", ");
  if (names.size() <= kMost) return first;
  return absl::StrCat(first, " and ", names.size() - kMost, " more");
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TEXT_FORMAT_H_
