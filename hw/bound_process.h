#ifndef ESMARK_HW_BOUND_PROCESS_H_
#define ESMARK_HW_BOUND_PROCESS_H_

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/process/subprocess.h"
#include "hw/binding.h"

namespace esmark::internal {

// Starts a process as Subprocess::Start() does, but bound to `cpus` from its
// first instruction. If `cpus` is empty, it inherits the caller's affinity.
inline absl::StatusOr<std::unique_ptr<Subprocess>> StartOn(
    const CpuSet& cpus, std::vector<std::string> command,
    const std::filesystem::path& log = {},
    std::vector<std::string> variables = {}) {
  const ScopedCpus restored;
  if (!cpus.empty()) {
    ABSL_RETURN_IF_ERROR(BindThisThread(cpus));
  }
  return Subprocess::Start(std::move(command), log, std::move(variables));
}

}  // namespace esmark::internal

#endif  // ESMARK_HW_BOUND_PROCESS_H_
