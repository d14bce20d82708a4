#include "perf/audit.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <numeric>
#include <random>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/cases/evidence.h"
#include "conformance/cases/means.h"

namespace esmark::internal::perf {
namespace {

// The sample grows until it has kMostSampled answers, or until recomputing it
// would take more than kSampleOperations.
constexpr size_t kMostSampled = 16;
constexpr size_t kLeastSampled = 2;
constexpr double kSampleOperations = 100e9;

}  // namespace

absl::StatusOr<conformance::Evidence> Audit::Collect(
    const ModelCost& cost, const conformance::Criteria& criteria,
    conformance::Oracle& oracle) const {
  // Repeated and non-finite answers are cheap to detect, so every answer is
  // checked for them.
  int repeated = 0;
  int not_finite = 0;
  std::map<std::string_view, const TokenIds*> inputs_by_answer;
  for (const auto& [input, mean] : answers_) {
    if (*inputs_by_answer.try_emplace(mean.bytes(), &input).first->second !=
        input)
      ++repeated;
    if (!conformance::AllFinite(mean)) ++not_finite;
  }

  std::vector<size_t> order(answers_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::random_device());
  std::vector<TokenIds> inputs;
  std::vector<Outputs> actual;
  double operations = 0;
  for (const size_t index : absl::MakeSpan(order).subspan(0, kMostSampled)) {
    if (inputs.size() >= kLeastSampled && operations > kSampleOperations) break;
    inputs.push_back(answers_[index].first);
    actual.push_back({{Output::kMean, answers_[index].second}});
    operations += cost.Flops(inputs.back().size());
  }
  const auto agrees = [&](absl::Span<const Outputs> truth) {
    return !criteria.judges_accuracy() ||
           std::ranges::all_of(
               conformance::CheckMeans(
                   conformance::MeanEvidence(inputs, actual, truth), criteria),
               &Check::passed);
  };
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Outputs> truth,
      oracle.RunInFp64UnlessAgreed(inputs, {Output::kMean}, agrees));
  conformance::Evidence evidence =
      conformance::MeanEvidence(inputs, actual, truth);
  evidence["repeated"] = conformance::Scalar(repeated);
  evidence["not_finite"] = conformance::Scalar(not_finite);
  return evidence;
}

std::vector<Check> Audit::Judge(const conformance::Evidence& evidence,
                                const conformance::Criteria& criteria) {
  std::vector<Check> checks = {
      {"answers_not_finite", conformance::ScalarOf(evidence, "not_finite"), 0},
      {"answers_repeated", conformance::ScalarOf(evidence, "repeated"), 0}};
  if (criteria.judges_accuracy())
    std::ranges::move(conformance::CheckMeans(evidence, criteria),
                      std::back_inserter(checks));
  return checks;
}

}  // namespace esmark::internal::perf
