#include "hw/doctor/findings.h"

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hw/doctor/starvation.h"

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Tree = std::vector<ProcessState>;

// Returns children of process 1, with one thread each.
Tree Workers(const std::vector<CpuSet>& masks, bool busy = false) {
  Tree tree;
  for (const CpuSet& mask : masks) {
    const int id = 10 + static_cast<int>(tree.size());
    tree.push_back({id,
                    1,
                    "python",
                    absl::StrCat("python --pipe=", id),
                    {{id, busy, mask}}});
  }
  return tree;
}

std::vector<std::string> Ids(const std::vector<Finding>& findings) {
  std::vector<std::string> ids;
  ids.reserve(findings.size());
  for (const Finding& finding : findings) ids.push_back(finding.id);
  return ids;
}

// Shows each of `phases` to the detector `samples` times, on four CPUs.
std::vector<Finding> Watch(const std::vector<Tree>& phases, double quota = 0,
                           int samples = 5) {
  StarvationDetector detector;
  for (const Tree& tree : phases) {
    for (int sample = 0; sample < samples; ++sample)
      detector.Sample(tree, {{0, 1, 2, 3}, quota});
  }
  return detector.findings();
}

TEST(StarvationTest, WorkersOnFewerCpusThanTheirNumberAndTheCpuset) {
  const std::vector<Finding> findings =
      Watch({Workers({{0, 1}, {0, 1}, {0, 1}})});
  ASSERT_THAT(Ids(findings), ElementsAre("worker-affinity"));
  EXPECT_THAT(findings[0].message,
              HasSubstr("3 workers of process 1 (python; pids 10, 11, 12) "
                        "share CPUs 0-1, though they could have 0-3"));
}

TEST(StarvationTest, WorkersDealtOutOverTheCoresAreHealthyToTheLast) {
  EXPECT_THAT(Watch({Workers({{0}, {1}}, /*busy=*/true)}), IsEmpty());
  EXPECT_THAT(
      Watch({Workers({{0}, {1}, {2}, {3}, {0}, {1}}), Workers({{0}, {0}})}),
      IsEmpty());
}

TEST(StarvationTest, AnIdleHelperDoesNotHideTheWorkers) {
  Tree tree = Workers({{0}, {0}, {0, 1, 2, 3}});
  tree.back().command = "python resource_tracker";
  EXPECT_THAT(Ids(Watch({tree})), ElementsAre("worker-affinity"));
  tree.back().command = tree.front().command;
  tree[0].threads[0].running_seconds = tree[1].threads[0].running_seconds = 1;
  tree[0].threads.push_back({20, /*runnable=*/false, {0, 1, 2, 3}});
  EXPECT_THAT(Ids(Watch({tree})), ElementsAre("worker-affinity"));
}

TEST(StarvationTest, APassingStateIsNoFinding) {
  const Tree crowd = Workers(std::vector(8, CpuSet{0}), /*busy=*/true);
  EXPECT_THAT(Watch({crowd, {}, crowd}, 0, /*samples=*/3), IsEmpty());
  EXPECT_THAT(Ids(Watch({crowd})),
              ElementsAre("worker-affinity", "oversubscription"));
}

TEST(StarvationTest, BusyThreadsCountAgainstTheirMaskAndTheQuota) {
  Tree tree = Workers({{0}}, /*busy=*/true);
  EXPECT_THAT(Watch({tree}, /*quota=*/0.5), IsEmpty());
  tree[0].threads.push_back({20, /*runnable=*/false, {0}});
  EXPECT_THAT(Watch({tree}), IsEmpty());
  tree[0].threads[1].runnable = true;
  EXPECT_THAT(Ids(Watch({tree})), ElementsAre("worker-affinity"));
  tree[0].threads[1].cpus = {1};
  EXPECT_THAT(Watch({tree}, /*quota=*/2), IsEmpty());
  EXPECT_THAT(Watch({tree}, /*quota=*/1.5).at(0).message,
              HasSubstr("on a quota of 1.5 CPUs"));
}

TEST(OpenMpTest, CountsRuntimesAndNotTheirTools) {
  const auto severity = [](const std::set<std::filesystem::path>& files) {
    const auto finding = FindSeveralRuntimes(files, "It");
    return finding ? std::optional(finding->severity) : std::nullopt;
  };
  EXPECT_EQ(severity({"/a/libomp.so", "/a/libomptarget.so", "/a/libompd.so"}),
            std::nullopt);
  EXPECT_EQ(severity({"/a/libgomp.so.1", "/b/libgomp-a34b3233.so.1"}),
            Severity::kWarning);
  EXPECT_EQ(severity({"/a/libomp.so.5", "/b/libiomp5.so"}), Severity::kError);
}

TEST(OpenMpTest, KnowsWhichVariablesBind) {
  for (const std::string binds :
       {"OMP_PROC_BIND=TRUE", "OMP_PLACES=cores", "GOMP_CPU_AFFINITY=0-1",
        "KMP_AFFINITY=granularity=fine,compact,1,0"}) {
    EXPECT_THAT(FindBindingVariables({binds}, "It").value_or(Finding()).message,
                HasSubstr(binds));
  }
  for (const std::string harmless :
       {"OMP_PROC_BIND=False", "OMP_PLACES=", "KMP_AFFINITY=none",
        "KMP_AFFINITY=reset,compact", "OMP_NUM_THREADS=2"}) {
    EXPECT_FALSE(FindBindingVariables({harmless}, "It")) << harmless;
  }
  EXPECT_FALSE(
      FindBindingVariables({"OMP_PLACES=cores", "OMP_PROC_BIND=false"}, "It"));
}

TEST(LoadTest, OnlyOthersMakeAMachineBusyAndThatIsAWarning) {
  const Disturbance busy = {.cpu_seconds = 10, .busy_seconds = 9};
  EXPECT_THAT(FindLoad(busy, /*own_seconds=*/8), IsEmpty());
  EXPECT_THAT(FindLoad(busy, /*own_seconds=*/1),
              ElementsAre(testing::FieldsAre("busy-machine", Severity::kWarning,
                                             HasSubstr("80%"), testing::_)));
  EXPECT_THAT(
      Ids(FindLoad(
          {.throttled_seconds = 2, .cpu_seconds = 10, .stolen_seconds = 1}, 5)),
      ElementsAre("throttled", "busy-machine"));
}

}  // namespace
}  // namespace esmark::internal
