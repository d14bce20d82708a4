#include "hw/cgroup.h"

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status_matchers.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

TempFolder RootWith(const std::map<std::string, std::string>& files) {
  TempFolder root = Must(TempFolder::Create());
  for (const auto& [name, contents] : files) {
    ABSL_EXPECT_OK(CreateFolder((root.path() / name).parent_path()));
    ABSL_EXPECT_OK(WriteFileAtomically(root.path() / name, contents));
  }
  return root;
}

std::optional<double> QuotaWith(
    const std::map<std::string, std::string>& files) {
  return CpuQuota({.root = RootWith(files).path()});
}

constexpr char kV2Mount[] =
    "30 2 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n";

TEST(CpuQuotaTest, TakesTheTightestAncestorInV2) {
  EXPECT_EQ(QuotaWith({{"proc/self/mountinfo", kV2Mount},
                       {"proc/self/cgroup", "0::/a/b/c\n"},
                       {"cg/a/cpu.max", "400000 100000\n"},
                       {"cg/a/b/cpu.max", "600000 100000\n"},
                       {"cg/a/b/c/cpu.max", "max 100000\n"},
                       {"cg/other/cpu.max", "100000 100000\n"}}),
            4);
}

TEST(CpuQuotaTest, ReadsAContainersPartOfV1) {
  EXPECT_EQ(
      QuotaWith({{"proc/self/mountinfo",
                  "31 2 0:27 /pod /cg rw - cgroup cgroup rw,cpu,cpuacct\n"},
                 {"proc/self/cgroup", "3:cpuset:/x\n2:cpu,cpuacct:/pod/job\n"},
                 {"cg/cpu.cfs_quota_us", "-1\n"},
                 {"cg/cpu.cfs_period_us", "100000\n"},
                 {"cg/job/cpu.cfs_quota_us", "150000\n"},
                 {"cg/job/cpu.cfs_period_us", "100000\n"}}),
      1.5);
}

TEST(CgroupTest, ReadsAnotherProcesssCpusetAndThrottling) {
  const TempFolder v2 =
      RootWith({{"proc/self/mountinfo", kV2Mount},
                {"proc/7/cgroup", "0::/a/b/c\n"},
                {"cg/cpuset.cpus.effective", "0-63\n"},
                {"cg/a/b/cpuset.cpus.effective", "2-3\n"},
                {"cg/a/cpu.stat", "nr_throttled 9\nthrottled_usec 2500000\n"}});
  EXPECT_EQ(CpusetOf({7, v2.path()}), (CpuSet{2, 3}));
  EXPECT_EQ(ThrottledSeconds({7, v2.path()}), 2.5);
  const TempFolder v1 =
      RootWith({{"proc/self/mountinfo",
                 "31 2 0:27 / /a rw - cgroup cgroup rw,cpu\n32 2 0:28 / /b rw "
                 "- cgroup cgroup rw,cpuset\n"},
                {"proc/7/cgroup", "3:cpuset:/x\n2:cpu:/y\n"},
                {"b/x/cpuset.effective_cpus", "5\n"},
                {"a/y/cpu.stat", "throttled_time 500000000\n"}});
  EXPECT_EQ(CpusetOf({7, v1.path()}), CpuSet{5});
  EXPECT_EQ(ThrottledSeconds({7, v1.path()}), 0.5);
}

TEST(CgroupTest, CountsEachGroupsThrottlingOnce) {
  for (const auto& [group, seconds] :
       {std::pair("0::/\n", 9), {"0::/a\n", 10}}) {
    const TempFolder root =
        RootWith({{"proc/self/mountinfo", kV2Mount},
                  {"proc/self/cgroup", group},
                  {"cg/cpu.stat", "throttled_usec 9000000\n"},
                  {"cg/a/cpu.stat", "throttled_usec 1000000\n"}});
    EXPECT_EQ(ThrottledSeconds({.root = root.path()}), seconds);
  }
}

TEST(MemoryHeadroomTest, IsWhatTheTightestGroupHasLeft) {
  const TempFolder v2 =
      RootWith({{"proc/self/mountinfo", kV2Mount},
                {"proc/self/cgroup", "0::/job/step\n"},
                {"cg/job/memory.max", "1000\n"},
                {"cg/job/memory.current", "900\n"},
                {"cg/job/memory.stat", "anon 600\ninactive_file 300\n"},
                {"cg/job/step/memory.max", "max\n"}});
  EXPECT_EQ(MemoryHeadroom({.root = v2.path()}), 400);
  const TempFolder v1 =
      RootWith({{"proc/self/mountinfo",
                 "31 2 0:27 / /cg rw - cgroup cgroup rw,memory\n"},
                {"proc/self/cgroup", "4:memory:/job\n"},
                {"cg/memory.limit_in_bytes", "9223372036854771712\n"},
                {"cg/job/memory.limit_in_bytes", "1000\n"},
                {"cg/job/memory.usage_in_bytes", "250\n"}});
  EXPECT_EQ(MemoryHeadroom({.root = v1.path()}), 750);
  EXPECT_EQ(MemoryHeadroom({.root = RootWith({}).path()}), std::nullopt);
}

TEST(CpuQuotaTest, IsAbsentWithoutALimit) {
  EXPECT_EQ(QuotaWith({}), std::nullopt);
  EXPECT_EQ(QuotaWith({{"proc/self/mountinfo", kV2Mount},
                       {"proc/self/cgroup", "0::/\n"},
                       {"cg/cpu.max", "max 100000\n"}}),
            std::nullopt);
}

}  // namespace

}  // namespace esmark::internal
