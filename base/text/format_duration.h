#ifndef ESMARK_BASE_TEXT_FORMAT_DURATION_H_
#define ESMARK_BASE_TEXT_FORMAT_DURATION_H_

#include <string>

#include "absl/strings/str_format.h"

namespace esmark {

// Returns a rounded duration, such as "40 s", "3 min" or "2.5 h".
inline std::string RoughDuration(double seconds) {
  if (seconds < 1) return "under 1 s";
  if (seconds < 100) return absl::StrFormat("%.0f s", seconds);
  if (seconds < 100 * 60) return absl::StrFormat("%.0f min", seconds / 60);
  if (seconds < 100 * 3600) return absl::StrFormat("%.1f h", seconds / 3600);
  return absl::StrFormat("%.0f days", seconds / (24 * 3600));
}

}  // namespace esmark

#endif  // ESMARK_BASE_TEXT_FORMAT_DURATION_H_
