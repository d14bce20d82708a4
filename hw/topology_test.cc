#include "hw/topology.h"

#include <sched.h>

#include <optional>
#include <string>

#include "base/testing.h"
#include "gtest/gtest.h"

namespace esmark {
namespace {

int Budget(const std::string& allowed, std::optional<double> quota) {
  return ThreadBudget(Must(Topology::Synthetic("pack:2 core:4 pu:2", allowed)),
                      quota);
}

TEST(ThreadBudgetTest, CountsCoresInTheMaskNotTheirSiblings) {
  EXPECT_EQ(Budget("0-15", std::nullopt), 8);
  EXPECT_EQ(Budget("0-3", std::nullopt), 2);
  EXPECT_EQ(Budget("0,2,4,15", std::nullopt), 4);
}

TEST(ThreadBudgetTest, RoundsTheQuotaDownButNotToZero) {
  EXPECT_EQ(Budget("0-15", 4.9), 4);
  EXPECT_EQ(Budget("0-15", 0.5), 1);
  EXPECT_EQ(Budget("0-15", 1e12), 8);
}

TEST(ThreadBudgetTest, FollowsTheRealAffinityMask) {
  cpu_set_t original;
  ASSERT_EQ(sched_getaffinity(0, sizeof(original), &original), 0);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
  EXPECT_EQ(Topology::OfThisMachine().allowed_cores, 1);
  EXPECT_EQ(ThreadBudget(), 1);
  ASSERT_EQ(sched_setaffinity(0, sizeof(original), &original), 0);
}

}  // namespace

}  // namespace esmark
