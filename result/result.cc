#include "result/result.h"

#include <array>
#include <string_view>

namespace esmark {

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
