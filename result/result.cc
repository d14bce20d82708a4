#include "result/result.h"

#include <array>
#include <string>
#include <string_view>

namespace esmark {

const std::string& PrecisionOf(const Result& result, std::string_view subject) {
  const Settings& settings = result.settings;
  const bool is_peer =
      !result.subjects.empty() && subject != result.subjects.front().label;
  return is_peer && !settings.peer_precision.empty() ? settings.peer_precision
                                                     : settings.precision;
}

std::string_view Name(CaseStatus status) {
  constexpr std::array kNames = {"pass",   "fail",  "skip",
                                 "waived", "crash", "timeout"};
  return kNames[static_cast<int>(status)];
}

std::string_view Name(Verdict verdict) {
  constexpr std::array kNames = {"pass", "fail", "incomplete"};
  return kNames[static_cast<int>(verdict)];
}

}  // namespace esmark
