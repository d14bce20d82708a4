// What cgroups, v1 or v2, allow a process.

#ifndef ESMARK_HW_CGROUP_H_
#define ESMARK_HW_CGROUP_H_

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>

#include "hw/cpu_list.h"

namespace esmark {

struct CgroupQuery {
  pid_t pid = 0;                     // Zero is this process.
  std::filesystem::path root = "/";  // For tests.
};

// The tightest quota of its group and every ancestor, in CPUs, if there is one.
std::optional<double> CpuQuota(const CgroupQuery& query = {});

// For how long a quota has held its group back so far, summed over the CPUs.
double ThrottledSeconds(const CgroupQuery& query = {});

// The bytes that it may still take before it meets a limit, if there is one.
std::optional<int64_t> MemoryHeadroom(const CgroupQuery& query = {});

// The CPUs to which it could widen its mask. Empty if no cgroup says.
CpuSet CpusetOf(const CgroupQuery& query = {});

}  // namespace esmark

#endif  // ESMARK_HW_CGROUP_H_
