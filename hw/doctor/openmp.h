// The ways in which OpenMP takes cores away. `who` names a process in the
// message.

#ifndef ESMARK_HW_DOCTOR_OPENMP_H_
#define ESMARK_HW_DOCTOR_OPENMP_H_

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark {

// `openmp-runtimes`, if `mapped` holds more than one.
std::optional<Finding> FindSeveralRuntimes(
    const std::set<std::filesystem::path>& mapped, std::string_view who);

// `openmp-binding`, if one of `variables` ("NAME=value") makes a runtime bind
// the thread that starts it.
std::optional<Finding> FindBindingVariables(
    absl::Span<const std::string> variables, std::string_view who);

}  // namespace esmark

#endif  // ESMARK_HW_DOCTOR_OPENMP_H_
