#include "qualify/gate.h"

#include "absl/status/status.h"
#include "base/stopwatch.h"

namespace esmark {
namespace {

// A pair of processes is one observation. This balances the noise of its rounds
// against the cost of starting it.
constexpr double kSecondsPerPair = 1.3;

}  // namespace

void SampleUntilDecided(Contest& contest, const ChangeRule& rule,
                        double seconds) {
  const Stopwatch clock;
  const auto both_run = [&] {
    return contest.status(0).ok() && contest.status(1).ok();
  };
  // Where one side lacks an optional feature there is nothing to compare, but
  // the other's answers must still be checked.
  if (absl::IsUnimplemented(contest.status(0)) ||
      absl::IsUnimplemented(contest.status(1)))
    contest.RunRound().IgnoreError();
  for (int pairs = 1; both_run(); ++pairs) {
    // Two at a time, so that each goes first equally often. Errors are in the
    // outcomes.
    for (const Stopwatch pair;
         both_run() && pair.seconds() < kSecondsPerPair;) {
      contest.RunRound().IgnoreError();
      contest.RunRound().IgnoreError();
    }
    const Change change =
        ComparePaired(contest.Standing(1), contest.Standing(0), rule);
    if (change.answer != Answer::kInconclusive ||
        clock.seconds() * (pairs + 1) / pairs > seconds)
      return;
    contest.Refresh();
  }
}

}  // namespace esmark
