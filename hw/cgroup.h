#ifndef ESMARK_HW_CGROUP_H_
#define ESMARK_HW_CGROUP_H_

#include <filesystem>
#include <optional>

namespace esmark {

// Returns the tightest CPU quota on this process, in CPUs, if there is one. It
// reads cgroup v1 and v2, and every ancestor group. `root` is for tests.
std::optional<double> CpuQuota(const std::filesystem::path& root = "/");

}  // namespace esmark

#endif  // ESMARK_HW_CGROUP_H_
