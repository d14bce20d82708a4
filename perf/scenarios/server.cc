// Finds the highest rate of Poisson arrivals whose tail latency stays within a
// bound, like MLPerf's Server scenario. A request is one protein, and each
// round tries one rate.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "conformance/corpus.h"
#include "perf/scenario.h"
#include "perf/scenarios/registry.h"
#include "perf/serving/peak_search.h"
#include "perf/serving/request_queue.h"
#include "result/statistics.h"

namespace esmark::internal::perf {
namespace {

// The same limit as in Text Embeddings Inference, a common encoder server.
constexpr int64_t kQueueBatchTokens = 16384;

// A fixed seed gives every round of every run the same bursts of arrivals, so
// that only the subject varies.
constexpr uint32_t kScheduleSeed = 1;

// The work per round for every two threads. With ESM-2 8M, it comes to the 400
// requests that p95 needs.
constexpr double kOperationsAtEachRate = 2.62e12;
constexpr int kThreadsLikeAnAccelerator = 512;
constexpr int kLeastArrivals = 100;
constexpr int kMostArrivals = 4096;

// A warm-up serves 1/kWarmUpFraction of the proteins.
constexpr size_t kWarmUpFraction = 6;
constexpr int kUsualSearchRounds = 7;

absl::StatusOr<std::vector<double>> ServeAt(absl::Span<const std::string> texts,
                                            absl::Span<const double> times,
                                            Harness& harness, Round& round) {
  std::vector<Arrival> arrivals;
  arrivals.reserve(texts.size());
  for (size_t i = 0; i < texts.size(); ++i)
    arrivals.push_back({times[i], std::ssize(texts[i]) + 2});
  RealQueueClock clock;
  return RunQueue(arrivals, kQueueBatchTokens, clock,
                  [&](size_t first, size_t count) {
                    return harness.Embed(texts.subspan(first, count), round);
                  });
}

class ServerScenario final : public Scenario {
 public:
  ServerScenario(double bound,
                 std::shared_ptr<const conformance::ProteinSample> own_proteins)
      : bound_(bound), own_proteins_(std::move(own_proteins)) {}

  Traits traits() const override { return {.unit = "requests/s"}; }

  absl::Status Prepare(Harness& harness) override {
    tail_ = Tail::SupportedBy(static_cast<int>(harness.proteins.size()));
    // This is an extra warm-up: the first requests to a new process are too
    // slow to show its capacity.
    return MeasureCapacity(harness).status();
  }

  absl::StatusOr<Round> RunRound(Harness& harness) override {
    if (harness.warming_up) return MeasureCapacity(harness);
    const double rate = search_.NextRate().value_or(0);
    const std::vector<std::string> texts = harness.Mutants();
    Round round = {.value = rate};
    ABSL_ASSIGN_OR_RETURN(
        std::vector<double> latencies,
        ServeAt(texts, PoissonTimes(texts.size(), rate, kScheduleSeed), harness,
                round));
    const double tail = tail_.Of(latencies);
    search_.Add({rate, Median(latencies), tail, tail <= bound_},
                /*could_be_hiccup=*/Median(latencies) <= bound_);
    // The subject may be faster on small batches than it was on the backlog.
    search_.RaiseCapacity(static_cast<double>(texts.size()) / round.seconds);
    if (tail <= bound_) latencies_at_peak_ = std::move(latencies);
    return round;
  }

  int RoundsLeft(absl::Span<const Round> done, int /*asked*/) const override {
    return search_.NextRate()
               ? std::max(1, Scenario::RoundsLeft(done, kUsualSearchRounds))
               : 0;
  }

  void Describe(absl::Span<const Round> /*rounds*/,
                BenchmarkRecord& record) const override {
    record.samples = {{.value = search_.peak()}};
    record.requests = latencies_at_peak_;
    record.load_curve = search_.Curve();
    record.conditions = absl::StrCat(
        "p", tail_.percentile, " within ",
        absl::FormatDuration(absl::Seconds(bound_)),
        own_proteins_ != nullptr ? ", " + own_proteins_->Condition() : "");
    record.counters["tail_percentile"] = tail_.percentile;
    record.counters["capacity"] = search_.capacity();
  }

 private:
  // Estimates the capacity by serving some proteins that are all queued at
  // once, and extrapolating the time to all of them.
  absl::StatusOr<Round> MeasureCapacity(Harness& harness) {
    const std::vector<std::string> all = harness.Mutants();
    const absl::Span<const std::string> some =
        absl::MakeSpan(all).first(all.size() / kWarmUpFraction);
    const auto operations = [&](absl::Span<const std::string> texts) {
      double sum = 0;
      for (const std::string& text : texts)
        sum += harness.launch.model.description.cost.Flops(text.size() + 2);
      return sum;
    };
    Round round;
    ABSL_RETURN_IF_ERROR(
        ServeAt(some, std::vector<double>(some.size()), harness, round)
            .status());
    const double seconds_for_all =
        round.seconds * operations(all) / operations(some);
    search_.RaiseCapacity(static_cast<double>(all.size()) / seconds_for_all);
    return round;
  }

  const double bound_;
  const std::shared_ptr<const conformance::ProteinSample> own_proteins_;
  Tail tail_;
  PeakSearch search_;
  std::vector<double> latencies_at_peak_;
};

std::vector<std::string> ArrivingProteins(const conformance::ProteinSample* own,
                                          const ModelCost& cost, int threads) {
  const double operations =
      kOperationsAtEachRate * std::max(1.0, threads / 2.0);
  if (own != nullptr)
    return own->PickResidues(
        own->CountFor(operations, cost, kLeastArrivals, kMostArrivals));
  const std::vector<std::string> corpus = ProteinsFromCorpus(
      CountFor(operations, cost, kMeanResidues, kLeastArrivals, kMostArrivals));
  std::vector<std::string> shuffled;
  for (const size_t index : conformance::ShuffledIndices(corpus.size()))
    shuffled.push_back(corpus[index]);
  return shuffled;
}

}  // namespace

std::vector<Workload> ServerWorkloads(const WorkloadContext& context) {
  // Gates skip this: a search takes minutes for one sample, and they need many.
  if (context.settings.gate) return {};
  const auto own = context.own_proteins;
  const bool on_cpu = context.on_cpu();
  return {
      {.id = "server/{model}/peak",
       .new_scenario =
           ScenarioFactory<ServerScenario>(context.settings.latency_bound, own),
       .proteins =
           [own, on_cpu](const ModelCost& cost, int threads) {
             return ArrivingProteins(
                 own.get(), cost, on_cpu ? threads : kThreadsLikeAnAccelerator);
           },
       .tuned = true,
       .uses_own_proteins = true,
       .first_edition = 4}};
}

}  // namespace esmark::internal::perf
