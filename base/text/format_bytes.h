#ifndef ESMARK_BASE_TEXT_FORMAT_BYTES_H_
#define ESMARK_BASE_TEXT_FORMAT_BYTES_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/str_format.h"

namespace esmark {

// Returns a size with up to three significant digits, such as "1.5 MiB".
inline std::string FormatBytes(int64_t bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  return absl::StrFormat("%.3g %s", value, kUnits[unit]);
}

}  // namespace esmark

#endif  // ESMARK_BASE_TEXT_FORMAT_BYTES_H_
