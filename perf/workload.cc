#include "perf/workload.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/strings/str_cat.h"
#include "conformance/corpus.h"
#include "subject/model.h"

namespace esmark {
namespace {

using enum Workload::Kind;

constexpr int kCorpusSize = 256;
constexpr int kBatchResidues = 250;

Workload BatchWorkload(int size) {
  return {.id = absl::StrCat("batch/{model}/", size),
          .kind = kThroughput,
          .proteins =
              [size](const ModelCost& cost, int /*scale*/) {
                const int wanted = CountFor(90e9, cost, kBatchResidues, 2, 20);
                return Fragments((wanted + size - 1) / size * size,
                                 kBatchResidues);
              },
          .batch_size = size,
          .as_text = true};
}

Workload Latency(int residues) {
  return {.id = absl::StrCat("latency/{model}/", residues),
          .kind = kLatency,
          .proteins =
              [residues](const ModelCost& cost, int /*scale*/) {
                return Fragments(CountFor(25e9, cost, residues, 1, 30),
                                 residues);
              },
          .batch_size = 1,
          .tuned = true};
}

}  // namespace

std::vector<std::string> MixedRound(const ModelCost& cost, int scale) {
  const int count =
      CountFor(330e9, cost, kMeanResidues, 6, 32) * ((scale + 1) / 2);
  std::vector<std::string> proteins;
  while (std::ssize(proteins) < count) {
    const int more =
        std::min(kCorpusSize, count - static_cast<int>(proteins.size()));
    std::ranges::move(MixedProteins(more), std::back_inserter(proteins));
  }
  return proteins;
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
  workload.least_requests = 0;
  return workload;
}

std::string_view Workload::unit() const {
  if (kind == kThroughput) return "tokens/s";
  return higher_is_better() ? "residues/s" : "s";
}

const std::vector<Workload>& FixedWorkloads() {
  static const absl::NoDestructor all(std::vector<Workload>{
      {.id = "throughput/{model}/mixed",
       .kind = kThroughput,
       .proteins = MixedRound,
       .tuned = true},
      {"tokenizer/mixed", kTokenizer,
       [](const ModelCost&, int) { return MixedProteins(64); }},
      {"load/{model}/first-output", kStartUp,
       [](const ModelCost&, int) { return Fragments(1, 50); }},
      BatchWorkload(1),
      BatchWorkload(2),
      BatchWorkload(10),
      BatchWorkload(20),
      BatchWorkload(50),
      Latency(50),
      Latency(4000),
  });
  return *all;
}

}  // namespace esmark
