#include "hw/pinning.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/testing.h"
#include "gtest/gtest.h"
#include "hw/cpu_list.h"
#include "hw/topology.h"

namespace esmark::internal {
namespace {

using enum Pinning;

// CPUs 2n and 2n + 1 are siblings, 4 share a cache, and 8 a package.
constexpr char kTwoSockets[] = "pack:2 numa:1 l3:2 core:2 pu:2";

std::string Plan(const SyntheticMachine& machine, Pinning pinning,
                 int threads) {
  return FormatCpus(
      PlanPinning(Must(ReadMachine(machine)).topology, pinning, threads));
}

TEST(PinningTest, OnTwoSockets) {
  EXPECT_EQ(Plan({kTwoSockets}, kCompact, 4), "0-3");
  EXPECT_EQ(Plan({kTwoSockets}, kOnePerCore, 4), "0,2,4,6");
  EXPECT_EQ(Plan({kTwoSockets}, kSpread, 2), "0,8");
  EXPECT_EQ(Plan({kTwoSockets}, kSpread, 4), "0,4,8,12");
  EXPECT_EQ(Plan({kTwoSockets}, kSpread, 10), "0-2,4,6,8-10,12,14");
  EXPECT_EQ(Plan({kTwoSockets}, kOnePerL3, 99), "0,4,8,12");
}

TEST(PinningTest, OnAHybridCpu) {
  const SyntheticMachine hybrid = {.description = "core:6 pu:2",
                                   .fast = ParseCpus("8-11")};
  EXPECT_EQ(Plan(hybrid, kFastCores, 6), "8,10");
  EXPECT_EQ(
      Plan({hybrid.description, ParseCpus("0-3"), hybrid.fast}, kFastCores, 6),
      "0,2");
}

TEST(PinningTest, OnARestrictedMachine) {
  const SyntheticMachine restricted = {kTwoSockets, {1, 2, 3, 15}};
  EXPECT_EQ(Plan(restricted, kCompact, 3), "1-3");
  EXPECT_EQ(Plan(restricted, kSpread, 2), "1,15");
  EXPECT_EQ(Plan(restricted, kOnePerCore, 4), "1-2,15");
}

TEST(PinningTest,
     AnyPlanTakesAllowedCpusOnceAndOnlyCompactSharesACoreNeedlessly) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    SyntheticMachine synthetic = {
        absl::StrFormat("pack:%d numa:%d l3:%d core:%d pu:%d", 1 + random() % 3,
                        1 + random() % 2, 1 + random() % 3, 1 + random() % 4,
                        1 + random() % 2),
        {0}};
    for (int cpu = 0; cpu < 144; ++cpu) {
      if (random() % 3 > 0) synthetic.allowed.insert(cpu);
    }
    const MachineRecord machine = Must(ReadMachine(synthetic));
    const CpuSet allowed = machine.topology.AllowedCpus();
    for (const Pinning pinning :
         {kCompact, kSpread, kOnePerCore, kOnePerL3, kFastCores}) {
      const std::vector<int> order = PinningOrder(machine.topology, pinning);
      const CpuSet all(order.begin(), order.end());
      ASSERT_EQ(all.size(), order.size());
      ASSERT_TRUE(std::ranges::includes(allowed, all));
      ASSERT_TRUE(pinning > kSpread || all == allowed);
      const CpuSet plan =
          PlanPinning(machine.topology, pinning, machine.usable_threads);
      for (const Core& core : machine.topology.cores) {
        ASSERT_TRUE(pinning == kCompact ||
                    std::ranges::count_if(core.cpus, [&](int cpu) {
                      return plan.contains(cpu);
                    }) <= 1);
      }
    }
  }
}

}  // namespace
}  // namespace esmark::internal
