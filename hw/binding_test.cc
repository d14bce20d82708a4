// Tests binding on the real machine. Affinity masks are read back from /proc,
// and not through the code under test.

#include "hw/binding.h"

#include <unistd.h>

#include <set>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "absl/time/time.h"
#include "base/process/spawn.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hw/bound_process.h"
#include "hw/process.h"
#include "hw/topology.h"

namespace esmark::internal {
namespace {

std::set<CpuSet> MasksIn(pid_t root) {
  std::set<CpuSet> masks;
  for (const ProcessState& process : ReadProcesses(ProcessTree(root))) {
    for (const ThreadState& thread : process.threads) masks.insert(thread.cpus);
  }
  return masks;
}

class BindingTest : public testing::Test {
 protected:
  void SetUp() override {
    if (all_.size() < 2)
      GTEST_SKIP() << "it takes two CPUs that can be bound to";
  }

  const CpuSet all_ = CpusOfThisThread();
};

TEST_F(BindingTest, OneCpuGivesOneThreadUntilTheScopeEnds) {
  {
    const ScopedCpus restored;
    ABSL_ASSERT_OK(BindThisThread({*all_.rbegin()}));
    EXPECT_THAT(MasksIn(getpid()),
                testing::ElementsAre(CpuSet{*all_.rbegin()}));
    EXPECT_EQ(ReadThisMachine().topology.AllowedCpus(), CpuSet{*all_.rbegin()});
    EXPECT_EQ(UsableThreads(), 1);
  }
  EXPECT_THAT(MasksIn(getpid()), testing::ElementsAre(all_));
}

TEST_F(BindingTest, AChildStartsBoundAndItsWholeTreeMoves) {
  const auto child = Must(StartOn({*all_.begin()}, {"sh", "-c", "cat | cat"}));
  ABSL_ASSERT_OK(child->Exchange("ready", absl::Seconds(30)));
  EXPECT_EQ(ProcessTree(child->pid()).size(), 3);
  EXPECT_THAT(MasksIn(child->pid()),
              testing::ElementsAre(CpuSet{*all_.begin()}));
  ABSL_ASSERT_OK(BindProcessTree(child->pid(), {*all_.rbegin()}));
  EXPECT_THAT(MasksIn(child->pid()),
              testing::ElementsAre(CpuSet{*all_.rbegin()}));
  EXPECT_EQ(CpusOfThisThread(), all_);
}

TEST_F(BindingTest, AMaskThatDidNotTakeIsAnError) {
  const ScopedCpus restored;
  EXPECT_THAT(BindThisThread({*all_.begin(), 9999}),
              FailsWith(absl::StatusCode::kUnavailable, "9999"));
}

}  // namespace
}  // namespace esmark::internal
