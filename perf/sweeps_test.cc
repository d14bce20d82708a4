#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hw/topology.h"
#include "perf/meters/interference.h"
#include "perf/scenarios/registry.h"
#include "perf/sweep_counters.h"

namespace esmark::internal::perf {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr char kServer[] = "pack:2 numa:1 l3:8 core:8 pu:2";
constexpr ModelCost k8m = {.flops_per_token = 6 * 24 * 320 * 320,
                           .flops_per_pair_of_tokens = 6 * 4 * 320};

std::vector<Workload> On(const SyntheticMachine& synthetic,
                         const std::string& device = "cpu", int devices = 0) {
  const MachineRecord machine = Must(ReadMachine(synthetic));
  return AllWorkloads({machine.topology,
                       {.device = device,
                        .threads = machine.usable_threads,
                        .devices = devices}});
}

std::vector<std::string> Points(const std::vector<Workload>& workloads,
                                const std::string& sweep) {
  std::vector<std::string> points;
  for (const Workload& workload : workloads) {
    if (workload.sweep.sweep.ends_with("/" + sweep))
      points.push_back(workload.sweep.point);
  }
  return points;
}

TEST(SweepsTest, FollowTheMachine) {
  EXPECT_THAT(Points(On({"core:2 pu:1"}), "threads"), ElementsAre("1", "2"));
  EXPECT_THAT(Points(On({kServer}), "threads"),
              ElementsAre("1", "2", "4", "8", "16", "32", "64", "128", "256"));
  EXPECT_THAT(Points(On({.description = kServer, .quota = 6}), "threads"),
              ElementsAre("1", "2", "4", "6"));
  EXPECT_THAT(
      Points(On({kServer}), "engines"),
      ElementsAre("one-thread", "1x128", "2x64", "4x32", "8x16", "16x8"));
  EXPECT_THAT(Points(On({kServer}), "devices"), IsEmpty());
  EXPECT_THAT(Points(On({kServer}, "cuda", 6), "devices"),
              ElementsAre("1", "2", "4", "6"));
  EXPECT_THAT(Points(On({kServer}, "cuda:1", 6), "devices"), IsEmpty());
  EXPECT_THAT(Points(On({kServer}, "cuda", 6), "threads"), IsEmpty());
}

TEST(SweepsTest, LeaveOutWhatNeedsBindingWhereThereIsNone) {
  Topology topology = Must(ReadMachine({"core:4 pu:1"})).topology;
  topology.binds = false;
  const std::vector<Workload> workloads =
      AllWorkloads({topology, {.device = "cpu", .threads = 4}});
  EXPECT_THAT(Points(workloads, "placement"), IsEmpty());
  EXPECT_THAT(Points(workloads, "pipeline"), ElementsAre("healthy"));
  for (const Workload& workload : workloads)
    EXPECT_THAT(workload.deployment.engines, testing::Each(IsEmpty()));
}

TEST(SweepsTest, EveryPointCanRunOnAnyMachine) {
  for (const SyntheticMachine& machine :
       std::vector<SyntheticMachine>{{"core:1 pu:1"},
                                     {"core:3 pu:2"},
                                     {kServer, {1, 2, 3, 77, 200}},
                                     {"pack:2 core:12 pu:1"}}) {
    const std::vector<Workload> workloads = On(machine);
    const MachineRecord record = Must(ReadMachine(machine));
    for (const Workload& workload : workloads) {
      SCOPED_TRACE(machine.description + " " + workload.id);
      EXPECT_EQ(std::ranges::count(workloads, workload.id, &Workload::id), 1);
      EXPECT_TRUE(
          workload.serial.empty() ||
          std::ranges::count(workloads, workload.serial, &Workload::id) == 1);
      CpuSet untaken = record.topology.AllowedCpus();
      for (const CpuSet& engine : workload.deployment.engines) {
        for (const int cpu : engine) EXPECT_EQ(untaken.erase(cpu), 1);
      }
      for (const Workload& form : {workload, Shortened(workload)}) {
        const size_t count = form.proteins(k8m, record.usable_threads).size();
        EXPECT_GT(count, 0);
        EXPECT_EQ(count % std::max<size_t>(form.batch_size,
                                           form.deployment.engines.size()),
                  0);
      }
    }
  }
}

TEST(SweepsTest, AnAcceleratorsRoundsDoNotFollowTheHostsThreads) {
  const std::vector<Workload> small = On({"core:1 pu:1"}, "cuda", 2);
  const std::vector<Workload> large = On({kServer}, "cuda", 2);
  ASSERT_EQ(small.size(), large.size());
  for (size_t i = 0; i < small.size(); ++i) {
    SCOPED_TRACE(small[i].id);
    EXPECT_EQ(small[i].proteins(k8m, 2), large[i].proteins(k8m, 2));
    EXPECT_EQ(small[i].fills_device,
              small[i].proteins(k8m, 2) != small[i].proteins(k8m, 64));
  }
}

TEST(SweepCountersTest, MarkTheFirstBatchSizeNearTheBestThroughput) {
  const auto saturation = [](const std::vector<double>& throughputs) {
    std::vector<PairedRun::Outcome> sweep;
    sweep.reserve(throughputs.size());
    for (const double value : throughputs) {
      sweep.push_back({.workload = {.id = "batch",
                                    .batch_size = 1 << sweep.size(),
                                    .seeks_saturation = true},
                       .benchmark = BenchmarkRecord{.samples = {{value}}}});
    }
    AddSweepCounters(absl::MakeSpan(sweep));
    double sum = 0;
    for (PairedRun::Outcome& point : sweep)
      sum += point.benchmark.value_or(BenchmarkRecord())
                 .counters["saturating_batch_size"];
    return sum;
  };
  EXPECT_EQ(saturation({10, 40, 91, 100, 98}), 4);
  EXPECT_EQ(saturation({10, 40, 89, 100, 98}), 8);
  EXPECT_EQ(saturation({10, 20, 40}), 0);
}

TEST(InterferenceTest, MarkOnlyWhatWasNotMeant) {
  const Disturbance calm = {.running_seconds = 10,
                            .waiting_seconds = 0.1,
                            .cpu_seconds = 10,
                            .stolen_seconds = 0.1};
  const Disturbance rough = {.running_seconds = 6,
                             .waiting_seconds = 2,
                             .throttled_seconds = 4,
                             .cpu_seconds = 10,
                             .stolen_seconds = 1};
  EXPECT_THAT(FindInterference(calm, /*crowded=*/false), IsEmpty());
  EXPECT_THAT(FindInterference(rough, /*crowded=*/false),
              ElementsAre("steal time (10%)", "the CPU quota (40%)",
                          "waiting for a CPU (25%)"));
  EXPECT_THAT(FindInterference(rough, /*crowded=*/true),
              ElementsAre("steal time (10%)"));
  EXPECT_THAT(DisturbanceCounters({}, 1), IsEmpty());
}

TEST(SweepsTest, PlacementsOnTheSameCpusAreTimedOnceUnlessAskedFor) {
  const Topology topology = Must(ReadMachine({"core:4 pu:2"})).topology;
  const auto placements = [&](int edition, const std::string& filter) {
    return Points(
        AllWorkloads({topology,
                      {.filters = {filter}, .device = "cpu", .threads = 4},
                      edition}),
        "placement");
  };
  EXPECT_THAT(placements(4, "*"),
              ElementsAre("one-thread", "compact", "spread", "one-per-l3"));
  EXPECT_THAT(placements(4, "*/fast-cores"), testing::Contains("fast-cores"));
  EXPECT_THAT(placements(3, "*"), testing::SizeIs(6));
}

}  // namespace
}  // namespace esmark::internal::perf
