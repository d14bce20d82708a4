#include "hw/cgroup.h"

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"

namespace esmark {
namespace {

namespace fs = std::filesystem;

std::optional<double> QuotaOfGroup(const fs::path& folder) {
  double quota = 0;
  double period = 0;
  // No limit is "max" in v2, which fails to parse, and -1 in v1.
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

bool ListsCpu(std::string_view controllers) {
  return absl::c_linear_search(absl::StrSplit(controllers, ','), "cpu");
}

// Returns the path of our group in the v2 hierarchy, or in v1's for the CPU.
std::optional<fs::path> OurGroup(const fs::path& root, bool v2) {
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() == 3 && (v2 ? fields[1].empty() : ListsCpu(fields[1]))) {
      return fields[2];
    }
  }
  return std::nullopt;
}

// Returns the folders of our group and its ancestors under the mount that a
// line of mountinfo describes: "ID PARENT DEV TOP POINT ... TYPE SOURCE
// OPTIONS".
std::vector<fs::path> GroupFolders(const fs::path& root,
                                   std::string_view mount) {
  const std::vector<std::string_view> fields = absl::StrSplit(mount, ' ');
  if (fields.size() < 10) return {};
  const std::string_view type = fields[fields.size() - 3];
  const bool v2 = type == "cgroup2";
  if (!v2 && (type != "cgroup" || !ListsCpu(fields.back()))) return {};
  const std::optional<fs::path> group = OurGroup(root, v2);
  if (!group) return {};

  std::vector<fs::path> folders = {root / fs::path(fields[4]).relative_path()};
  // A container often mounts only its own part of the hierarchy.
  for (const fs::path& part : group->lexically_relative(fields[3])) {
    if (part == "..") break;
    folders.push_back(folders.back() / part);
  }
  return folders;
}

}  // namespace

std::optional<double> CpuQuota(const fs::path& root) {
  std::optional<double> tightest;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string mount; std::getline(mounts, mount);) {
    for (const fs::path& folder : GroupFolders(root, mount)) {
      const std::optional<double> quota = QuotaOfGroup(folder);
      if (quota && (!tightest || quota < tightest)) tightest = quota;
    }
  }
  return tightest;
}

}  // namespace esmark
