// Detects OpenMP setups that keep a process from using its cores. In both
// functions, `who` is how the finding's message refers to the process.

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

// Returns an `openmp-runtimes` finding if the `mapped` files include more than
// one OpenMP runtime.
std::optional<Finding> FindSeveralRuntimes(
    const std::set<std::filesystem::path>& mapped, std::string_view who);

// Returns an `openmp-binding` finding if one of `variables` ("NAME=value")
// makes an OpenMP runtime bind the thread that initializes it.
std::optional<Finding> FindBindingVariables(
    absl::Span<const std::string> variables, std::string_view who);

}  // namespace esmark

#endif  // ESMARK_HW_DOCTOR_OPENMP_H_
