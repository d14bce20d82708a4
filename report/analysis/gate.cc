#include "report/analysis/gate.h"

namespace esmark::internal::report {

Change SampleUntilDecided(GateSampler& sampler, const ChangeRule& rule,
                          double seconds) {
  // A pair of processes is one observation. This duration balances the noise of
  // its rounds against the cost of starting it.
  constexpr double kSecondsPerPair = 1.3;
  for (int pairs = 1;; ++pairs) {
    // An even number of rounds lets each go first equally often.
    const double start = sampler.Seconds();
    for (int round = 0;
         round % 2 == 1 || sampler.Seconds() - start < kSecondsPerPair;
         ++round) {
      if (!sampler.RunRound()) return {};
    }
    const Change change = ComparePaired(sampler.Base(), sampler.Fresh(), rule);
    if (change.answer != Answer::kInconclusive ||
        sampler.Seconds() * (pairs + 1) / pairs > seconds)
      return change;
    sampler.RestartProcesses();
  }
}

}  // namespace esmark::internal::report
