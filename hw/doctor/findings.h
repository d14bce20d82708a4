// The doctor's checks that need only one reading of a process or of the
// machine. Where there is a `who`, it is how the finding's message refers to
// the process.

#ifndef ESMARK_HW_DOCTOR_FINDINGS_H_
#define ESMARK_HW_DOCTOR_FINDINGS_H_

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "hw/disturbance.h"
#include "result/result.h"

namespace esmark::internal {

// Returns an `openmp-runtimes` finding if the `mapped` files include more than
// one OpenMP runtime.
std::optional<Finding> FindSeveralRuntimes(
    const std::set<std::filesystem::path>& mapped, std::string_view who);

// Returns an `openmp-binding` finding if one of `variables` ("NAME=value")
// makes an OpenMP runtime bind the thread that initializes it.
std::optional<Finding> FindBindingVariables(
    absl::Span<const std::string> variables, std::string_view who);

// Returns the `throttled` and `busy-machine` findings for the interference
// `seen` over an interval. Both are warnings. `own_seconds` is the CPU time
// that the watched processes used themselves.
std::vector<Finding> FindLoad(const Disturbance& seen, double own_seconds);

}  // namespace esmark::internal

#endif  // ESMARK_HW_DOCTOR_FINDINGS_H_
