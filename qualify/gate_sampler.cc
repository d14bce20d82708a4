#include "qualify/gate_sampler.h"

#include <cstddef>
#include <functional>
#include <utility>

#include "absl/status/status.h"
#include "base/stopwatch.h"
#include "report/analysis/gate.h"

namespace esmark::internal::qualify {
namespace {

class PairedRunSampler final : public report::GateSampler {
 public:
  PairedRunSampler(perf::PairedRun& run,
                   std::function<void(double seconds)> on_round)
      : run_(run), on_round_(std::move(on_round)) {}

  bool RunRound() override {
    on_round_(Seconds());
    run_.RunRound().IgnoreError();
    return run_.status(0).ok() && run_.status(1).ok();
  }

  void RestartProcesses() override { run_.RestartProcesses(); }
  BenchmarkRecord Base() const override { return run_.RecordsSoFar(1); }
  BenchmarkRecord Fresh() const override { return run_.RecordsSoFar(0); }
  double Seconds() const override { return clock_.seconds(); }

 private:
  perf::PairedRun& run_;
  const std::function<void(double seconds)> on_round_;
  const Stopwatch clock_;
};

}  // namespace

void RunGate(perf::PairedRun& run, const report::ChangeRule& rule,
             double seconds,
             const std::function<void(double share)>& on_round) {
  // Where one side lacks an optional feature there is nothing to compare, but
  // the other's answers must still be checked. That takes one round.
  for (const size_t side : {0, 1}) {
    if (!run.status(side).ok() && !absl::IsUnimplemented(run.status(side)))
      return;
  }
  PairedRunSampler sampler(run,
                           [&](double passed) { on_round(passed / seconds); });
  report::SampleUntilDecided(sampler, rule, seconds);
}

}  // namespace esmark::internal::qualify
