#include "qualify/gate.h"

#include "absl/status/status.h"
#include "base/stopwatch.h"

namespace esmark {
namespace {

// A pair of processes is one observation. This balances the noise of its rounds
// against the cost of starting it.
constexpr double kSecondsPerPair = 1.3;

}  // namespace

void SampleUntilDecided(PairedRun& run, const ChangeRule& rule,
                        double seconds) {
  const Stopwatch clock;
  const auto both_run = [&] {
    return run.status(0).ok() && run.status(1).ok();
  };
  // Where one side lacks an optional feature there is nothing to compare, but
  // the other's answers must still be checked.
  if (absl::IsUnimplemented(run.status(0)) ||
      absl::IsUnimplemented(run.status(1)))
    run.RunRound().IgnoreError();
  for (int pairs = 1; both_run(); ++pairs) {
    // Two at a time, so that each goes first equally often. Errors are in the
    // outcomes.
    for (const Stopwatch pair;
         both_run() && pair.seconds() < kSecondsPerPair;) {
      run.RunRound().IgnoreError();
      run.RunRound().IgnoreError();
    }
    const Change change = ComparePaired(run.Standing(1), run.Standing(0), rule);
    if (change.answer != Answer::kInconclusive ||
        clock.seconds() * (pairs + 1) / pairs > seconds)
      return;
    run.Refresh();
  }
}

}  // namespace esmark
