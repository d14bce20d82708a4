// Reads the CPU and memory limits that cgroups, v1 or v2, put on a process.

#ifndef ESMARK_HW_CGROUP_H_
#define ESMARK_HW_CGROUP_H_

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>

#include "hw/cpu_list.h"

namespace esmark::internal {

struct CgroupQuery {
  pid_t pid = 0;                     // Zero means this process.
  std::filesystem::path root = "/";  // For tests.
};

// Returns the tightest CPU quota of the process's cgroup and its ancestors, as
// a number of CPUs, or nullopt if none has a quota.
std::optional<double> CpuQuota(const CgroupQuery& query = {});

// Returns how long CPU quotas have throttled the process's cgroup so far,
// summed over the CPUs.
double ThrottledSeconds(const CgroupQuery& query = {});

// Returns how many more bytes the process can use before it reaches a cgroup's
// memory limit, or nullopt if there is no limit.
std::optional<int64_t> MemoryHeadroom(const CgroupQuery& query = {});

// Returns the process's cpuset: the CPUs to which it could widen its affinity
// mask. The result is empty if no cgroup defines one.
CpuSet CpusetOf(const CgroupQuery& query = {});

}  // namespace esmark::internal

#endif  // ESMARK_HW_CGROUP_H_
