#include "perf/workload.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <vector>

#include "conformance/corpus.h"

namespace esmark::internal::perf {

std::vector<std::string> MixedRound(const ModelCost& cost, int scale) {
  return ProteinsFromCorpus(CountFor(330e9, cost, kMeanResidues, 6, 32) *
                            ((scale + 1) / 2));
}

std::vector<std::string> ProteinsFromCorpus(int count) {
  constexpr int kCorpusSize = 256;
  std::vector<std::string> proteins;
  for (int left = count; left > 0; left -= kCorpusSize)
    std::ranges::move(conformance::MixedProteins(std::min(left, kCorpusSize)),
                      std::back_inserter(proteins));
  return proteins;
}

void SizeForDevice(Workload& workload) {
  workload.fills_device = true;
  // Version 1 sizes its rounds by the host's threads, so it is not comparable.
  workload.version = 2;
}

int CountFor(double operations, const ModelCost& cost, int residues, int least,
             int most) {
  return static_cast<int>(
      std::clamp<double>(operations / cost.Flops(residues), least, most));
}

Workload Shortened(Workload workload) {
  constexpr size_t kFraction = 16;
  const size_t unit =
      std::max<size_t>(workload.batch_size, workload.deployment.engines.size());
  workload.proteins = [unit, whole = workload.proteins](const ModelCost& cost,
                                                        int scale) {
    std::vector<std::string> all = whole(cost, scale);
    std::ranges::stable_sort(all, {}, &std::string::size);
    std::vector<std::string> some(
        std::max<size_t>(1, all.size() / kFraction / unit) * unit);
    for (size_t i = 0; i < some.size(); ++i)
      some[i] = all[(2 * i + 1) * all.size() / 2 / some.size()];
    return some;
  };
  return workload;
}

}  // namespace esmark::internal::perf
