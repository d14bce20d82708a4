#include "perf/soak.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/stopwatch.h"
#include "conformance/cases/evidence.h"
#include "conformance/corpus.h"
#include "conformance/golden/sketch.h"
#include "perf/audit.h"
#include "perf/workload.h"
#include "result/statistics.h"

namespace esmark::internal::perf {
namespace {

constexpr std::array kWanted = {Output::kLogits, Output::kMean};
// Even the shortest soak has two requests in each quarter.
constexpr int kLeastRequests = 8;
constexpr double kRequestSeconds = 1;
constexpr double kMostProteins = 4096;
constexpr size_t kKeptAnswers = 16;
// The limit allows for shared machines, which slow down by 10% at times.
constexpr double kMostDecay = 0.15;

// Accumulates the differences between pairs of outputs for the same input.
class RepeatedOutputs {
 public:
  // `measured` is the output on which the distance within a pair is computed.
  explicit RepeatedOutputs(Output measured) : measured_(measured) {}

  void Add(const Outputs& one, const Outputs& other) {
    ++count_;
    const bool same = std::ranges::all_of(kWanted, [&](Output output) {
      return one.at(output).bytes() == other.at(output).bytes();
    });
    unequal_ += same ? 0 : 1;
    const double distance =
        conformance::Compare(conformance::WholeSketch(other.at(measured_)),
                             conformance::WholeSketch(one.at(measured_)))
            .rms;
    if (!std::isnan(farthest_) && !(distance <= farthest_))
      farthest_ = distance;
  }

  conformance::Evidence evidence() const {
    return {{"twins", conformance::Scalar(count_)},
            {"unequal_twins", conformance::Scalar(unequal_)},
            {"farthest_twin", conformance::Scalar(farthest_)}};
  }

 private:
  const Output measured_;
  double count_ = 0;
  double unequal_ = 0;
  double farthest_ = 0;
};

bool MostlyUnequal(const conformance::Evidence& evidence) {
  return conformance::ScalarOf(evidence, "unequal_twins") >
         conformance::ScalarOf(evidence, "twins") / 2;
}

absl::StatusOr<conformance::Evidence> Soak(conformance::Session& session,
                                           double seconds) {
  ABSL_ASSIGN_OR_RETURN(Subject* const subject, session.subject());
  const ModelCost& cost = session.launch().model.description.cost;
  const std::vector<std::string> mix =
      MixedRound(cost, session.launch().threads);
  // The first request is a warm-up. The second shows how much work is needed to
  // keep a fast device busy between the pauses for checking.
  for (int i = 0; i < 2; ++i) {
    ABSL_RETURN_IF_ERROR(subject->Run(TokenizeAll(mix), kWanted).status());
  }
  const double wanted = std::min(kRequestSeconds, seconds / kLeastRequests) /
                        subject->seconds() * static_cast<double>(mix.size());
  std::vector<std::string> proteins = mix;
  while (static_cast<double>(proteins.size() + mix.size()) <=
         std::min(wanted, kMostProteins))
    proteins.insert(proteins.end(), mix.begin(), mix.end());

  std::mt19937 random(session.seed());
  // A classifier's logits may be near zero, where relative errors are large.
  RepeatedOutputs twins(session.criteria().judges_logits() ? Output::kLogits
                                                           : Output::kMean);
  std::vector<float> request_seconds;
  std::vector<std::pair<TokenIds, Array>> kept;
  const Stopwatch clock;
  for (size_t batch = 0;
       clock.seconds() < seconds || request_seconds.size() < kLeastRequests;
       ++batch) {
    std::vector<TokenIds> inputs;
    inputs.reserve(proteins.size());
    for (const std::string& protein : proteins)
      inputs.push_back(Tokenize(conformance::Mutate(protein, random)));
    std::array<std::vector<Outputs>, 2> answers;
    for (std::vector<Outputs>& answer : answers) {
      ABSL_ASSIGN_OR_RETURN(answer, subject->Run(inputs, kWanted));
      request_seconds.push_back(static_cast<float>(subject->seconds()));
    }
    for (size_t i = 0; i < inputs.size(); ++i)
      twins.Add(answers[0][i], answers[1][i]);
    // Reservoir sampling: the sample has a fixed size, and every batch is
    // equally likely to be in it.
    const size_t slot = batch < kKeptAnswers ? batch : random() % (batch + 1);
    const size_t chosen = random() % inputs.size();
    kept.resize(std::min(kKeptAnswers, batch + 1));
    if (slot < kept.size())
      kept[slot] = {inputs[chosen], answers[0][chosen].at(Output::kMean)};
  }

  conformance::Evidence evidence = twins.evidence();
  evidence["promised"] = conformance::Scalar(
      subject->record().Supports(Capability::kSameBits) ? 1 : 0);
  if (MostlyUnequal(evidence))
    session.findings().push_back(conformance::NeverTheSameBits());
  evidence["seconds"] = conformance::Scalar(clock.seconds());
  (evidence["request_seconds"] = Array({std::ssize(request_seconds)})).values =
      request_seconds;
  Audit audit;
  for (const auto& [input, mean] : kept) audit.AddMean(input, mean);
  ABSL_ASSIGN_OR_RETURN(
      conformance::Evidence audited,
      audit.Collect(cost, session.criteria(), session.oracle()));
  evidence.merge(audited);
  return evidence;
}

// Returns the share of throughput lost between the median request of the first
// quarter and the fast requests (10th percentile) of the last. Temporary
// interference leaves some requests fast, but overheating or a leak does not.
double Decay(const Array& request_seconds) {
  const std::vector<float>& all = request_seconds.values;
  if (all.size() < kLeastRequests ||
      !std::ranges::all_of(all, [](float x) { return x > 0; }))
    return NAN;
  const ptrdiff_t quarter = std::ssize(all) / 4;
  return 1 - Median({all.begin(), all.begin() + quarter}) /
                 Quantile({all.end() - quarter, all.end()}, 0.1);
}

std::vector<Check> Judge(const conformance::Evidence& evidence,
                         const conformance::Criteria& criteria,
                         double seconds) {
  // A subject that is nondeterministic, and does not claim otherwise, only has
  // to stay within its budget.
  const bool never_repeats = MostlyUnequal(evidence) &&
                             conformance::ScalarOf(evidence, "promised") == 0;
  std::vector<Check> checks = Audit::Judge(evidence, criteria);
  checks.insert(
      checks.end(),
      {{"outputs_with_other_bits",
        never_repeats ? 0 : conformance::ScalarOf(evidence, "unequal_twins"),
        0},
       {"too_few_twins",
        conformance::ScalarOf(evidence, "twins") >= kLeastRequests ? 0.0 : 1.0,
        0},
       {"farthest_twin", conformance::ScalarOf(evidence, "farthest_twin"),
        criteria.Limit(criteria.judges_logits()
                           ? "invariance/logits/worst_sequence"
                           : "invariance/mean/worst_token")},
       {"throughput_decay",
        Decay(conformance::Find(evidence, "request_seconds")), kMostDecay},
       {"ended_early",
        conformance::ScalarOf(evidence, "seconds") >=
                static_cast<float>(seconds)
            ? 0.0
            : 1.0,
        0}});
  return checks;
}

}  // namespace

conformance::Case SoakCase(double seconds) {
  return {"soak/{model}/full-load",
          [seconds](conformance::Session& session) {
            return Soak(session, seconds);
          },
          [seconds](const conformance::Evidence& evidence,
                    const conformance::Criteria& criteria) {
            return Judge(evidence, criteria, seconds);
          }};
}

}  // namespace esmark::internal::perf
