#include "hw/cgroup.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace esmark::internal {
namespace {

namespace fs = std::filesystem;

std::optional<double> QuotaOfGroup(const fs::path& folder) {
  double quota = 0;
  double period = 0;
  // A group without a quota has "max" in v2, which fails to parse, and -1 in
  // v1.
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

// Reads a file with a name and a number on each line.
std::map<std::string, double> ReadStatistics(const fs::path& path) {
  std::map<std::string, double> statistics;
  std::ifstream file(path);
  for (std::string name; file >> name;) file >> statistics[name];
  return statistics;
}

std::optional<int64_t> HeadroomOfGroup(const fs::path& folder) {
  // Try the names of v2, then those of v1. The usage includes inactive page
  // cache, which the kernel can reclaim, so that is subtracted.
  for (const auto& [limit_file, used_file, cache] :
       {std::array{"memory.max", "memory.current", "inactive_file"},
        {"memory.limit_in_bytes", "memory.usage_in_bytes",
         "total_inactive_file"}}) {
    int64_t limit = 0;
    int64_t used = 0;
    if (!(std::ifstream(folder / limit_file) >> limit)) continue;
    std::ifstream(folder / used_file) >> used;
    used -= static_cast<int64_t>(ReadStatistics(folder / "memory.stat")[cache]);
    return limit - std::clamp<int64_t>(used, 0, limit);
  }
  return std::nullopt;
}

bool Lists(std::string_view controllers, std::string_view controller) {
  return absl::c_linear_search(absl::StrSplit(controllers, ','), controller);
}

// Returns the path of a process's group in the v1 hierarchy of `controller`, or
// in the v2 hierarchy if `controller` is empty.
std::optional<fs::path> GroupOf(const fs::path& process,
                                std::string_view controller) {
  std::ifstream groups(process / "cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() == 3 && Lists(fields[1], controller)) return fields[2];
  }
  return std::nullopt;
}

// Returns the folders of the groups that can limit a process through
// `controller`. Each folder comes after its ancestors.
std::vector<fs::path> GroupFolders(const CgroupQuery& query,
                                   std::string_view controller) {
  const fs::path process =
      query.root / "proc" / (query.pid == 0 ? "self" : absl::StrCat(query.pid));
  std::vector<fs::path> folders;
  std::ifstream mounts(query.root / "proc/self/mountinfo");
  for (std::string mount; std::getline(mounts, mount);) {
    // ID PARENT DEV TOP POINT ... TYPE SOURCE OPTIONS
    const std::vector<std::string_view> fields = absl::StrSplit(mount, ' ');
    if (fields.size() < 10) continue;
    const std::string_view type = fields[fields.size() - 3];
    const bool v2 = type == "cgroup2";
    if (!v2 && (type != "cgroup" || !Lists(fields.back(), controller)))
      continue;
    const std::optional<fs::path> group =
        GroupOf(process, v2 ? "" : controller);
    if (!group) continue;
    folders.push_back(query.root / fs::path(fields[4]).relative_path());
    // A container often mounts only its own part of the hierarchy.
    for (const fs::path& part : group->lexically_relative(fields[3])) {
      if (part == "..") break;
      if (part != ".") folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

}  // namespace

std::optional<double> CpuQuota(const CgroupQuery& query) {
  std::optional<double> tightest;
  for (const fs::path& folder : GroupFolders(query, "cpu")) {
    const std::optional<double> quota = QuotaOfGroup(folder);
    if (quota && (!tightest || quota < tightest)) tightest = quota;
  }
  return tightest;
}

double ThrottledSeconds(const CgroupQuery& query) {
  // Each group counts only what its own quota has caused.
  double seconds = 0;
  for (const fs::path& folder : GroupFolders(query, "cpu")) {
    std::map<std::string, double> cpu = ReadStatistics(folder / "cpu.stat");
    seconds += cpu["throttled_usec"] / 1e6 + cpu["throttled_time"] / 1e9;
  }
  return seconds;
}

std::optional<int64_t> MemoryHeadroom(const CgroupQuery& query) {
  std::optional<int64_t> least;
  for (const fs::path& folder : GroupFolders(query, "memory")) {
    const std::optional<int64_t> headroom = HeadroomOfGroup(folder);
    if (headroom && (!least || headroom < least)) least = headroom;
  }
  return least;
}

CpuSet CpusetOf(const CgroupQuery& query) {
  std::string innermost;
  for (const fs::path& folder : GroupFolders(query, "cpuset")) {
    for (const char* name :
         {"cpuset.cpus.effective", "cpuset.effective_cpus"}) {
      std::ifstream(folder / name) >> innermost;
    }
  }
  return ParseCpus(innermost);
}

}  // namespace esmark::internal
