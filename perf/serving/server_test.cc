// The queue and the search of the server scenario, on a simulated clock.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "base/testing.h"
#include "conformance/corpus.h"
#include "conformance/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "perf/harness.h"
#include "perf/serving/peak_search.h"
#include "perf/serving/request_queue.h"
#include "result/statistics.h"

namespace esmark::internal::perf {
namespace {

using ::testing::ElementsAre;

struct SimulatedClock final : QueueClock {
  double Now() override { return now; }
  void WaitUntil(double time) override { now = time; }

  double now = 0;
};

std::vector<Arrival> PoissonArrivals(size_t count, double rate) {
  std::vector<Arrival> arrivals;
  for (const double due : PoissonTimes(count, rate, /*seed=*/7))
    arrivals.push_back({due, 1});
  return arrivals;
}

// `service` gives the seconds of a batch, from its first arrival and its size.
std::vector<double> Simulate(
    absl::Span<const Arrival> arrivals, int64_t batch_tokens,
    absl::FunctionRef<double(size_t, size_t)> service) {
  SimulatedClock clock;
  return Must(
      RunQueue(arrivals, batch_tokens, clock, [&](size_t first, size_t count) {
        clock.now += service(first, count);
        return absl::OkStatus();
      }));
}

// The Pollaczek-Khinchine formula, with a service time of 1.
TEST(QueueTest, MatchesTheMeanLatencyOfAnMD1Queue) {
  for (const double load : {0.2, 0.5, 0.8}) {
    const double expected = 1 + load / (2 * (1 - load));
    EXPECT_NEAR(Mean(Simulate(PoissonArrivals(200'000, load), 1,
                              [](size_t, size_t) { return 1.0; })),
                expected, 0.03 * expected);
  }
}

// In an M/M/1 queue, latency is exponential, and its rate is the service rate
// minus the arrival rate.
TEST(QueueTest, MatchesThePercentilesOfAnMM1Queue) {
  std::mt19937 random;
  const std::vector<double> latencies =
      Simulate(PoissonArrivals(200'000, 0.6), 1, [&](size_t, size_t) {
        return std::exponential_distribution(1.0)(random);
      });
  for (const double share : {0.5, 0.95}) {
    const double expected = -std::log(1 - share) / (1 - 0.6);
    EXPECT_NEAR(Quantile(latencies, share), expected, 0.04 * expected);
  }
}

// On a busy server, a request then waits for half a batch and runs for a whole
// one.
TEST(QueueTest, MatchesABulkServerWhoseBatchesTakeEqualTimes) {
  EXPECT_NEAR(Mean(Simulate(PoissonArrivals(50'000, 20), 1000,
                            [](size_t, size_t) { return 1.0; })),
              1.5, 0.01);
}

TEST(QueueTest, BatchesWhatIsDueUpToTheBudget) {
  std::vector<size_t> sizes;
  const std::vector<double> latencies =
      Simulate({{0, 4}, {0, 6}, {0, 1}, {0, 30}, {2.5, 1}, {9, 1}, {9.5, 1}},
               10, [&](size_t, size_t count) {
                 sizes.push_back(count);
                 return 1.0;
               });
  EXPECT_THAT(sizes, ElementsAre(2, 1, 1, 1, 1, 1));
  EXPECT_THAT(latencies, ElementsAre(1, 1, 2, 3, 1.5, 1, 1.5));
}

// The subject stalls for a second when it gets its third request to run.
TEST(QueueTest, AStallOfARealSubjectShowsInEveryRequestThatWasDueDuringIt) {
  const Workload workload;
  Harness harness = {
      workload,
      conformance::LaunchOn8m(
          {"/bin/sh", "-c",
           R"(n=0; while read -r line; do [ $n = 3 ] && sleep 1; n=$((n + 1)); echo "$line"; done | ./esmark serve)"})};
  ASSERT_TRUE(harness.Restart().ok());
  const std::vector<Arrival> arrivals = PoissonArrivals(60, 20);
  const std::vector<std::string> texts = conformance::Fragments(60, 10);
  RealQueueClock clock;
  Round round;
  double stall_ends = 0;
  const std::vector<double> latencies =
      Must(RunQueue(arrivals, 1000, clock, [&](size_t first, size_t count) {
        if (round.requests.size() == 2) stall_ends = clock.Now() + 1;
        return harness.Embed(absl::MakeSpan(texts).subspan(first, count),
                             round);
      }));
  int due_in_stall = 0;
  for (size_t i = 0; i < arrivals.size(); ++i) {
    const double wait = stall_ends - arrivals[i].due;
    if (wait <= 0 || wait > 1) continue;
    ++due_in_stall;
    EXPECT_GE(latencies[i], wait) << i;
  }
  EXPECT_GE(due_in_stall, 10);
}

TEST(TailTest, IsTheHighestPercentileThatTheRequestsSupport) {
  EXPECT_THAT(Tail::SupportedBy(100), testing::FieldsAre(90, 3));
  EXPECT_EQ(Tail::SupportedBy(397).percentile, 90);
  EXPECT_THAT(Tail::SupportedBy(398), testing::FieldsAre(95, 10));
  EXPECT_THAT(Tail::SupportedBy(2010), testing::FieldsAre(99, 10));
  EXPECT_EQ((Tail{90, 2}.Of({1, 9, 3, 7, 5})), 5);
}

// The try numbered `unlucky` fails, whatever its rate.
double SearchFor(double peak, int unlucky) {
  PeakSearch search(/*capacity=*/100);
  int tries = 0;
  while (const std::optional<double> rate = search.NextRate()) {
    const bool passes = tries++ != unlucky && *rate <= peak;
    search.Add({.rate = *rate,
                .tail_seconds = passes ? 1.0 : 2.0,
                .within_bound = passes},
               /*could_be_hiccup=*/true);
  }
  EXPECT_LE(tries, peak >= 75 ? 9 : 18);
  return search.peak();
}

TEST(PeakSearchTest, EndsWithinFivePercentDespiteOneUnluckyTry) {
  for (int peak = 4; peak <= 100; ++peak) {
    for (int unlucky = -1; unlucky < 6; ++unlucky) {
      EXPECT_THAT(SearchFor(peak, unlucky),
                  testing::AllOf(testing::Le(peak), testing::Ge(peak / 1.05)))
          << unlucky;
    }
  }
  EXPECT_EQ(SearchFor(0, -1), 0);
  EXPECT_LT(SearchFor(1000, -1), 100);
}

}  // namespace

}  // namespace esmark::internal::perf
