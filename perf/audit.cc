#include "perf/audit.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/cases/evidence.h"
#include "conformance/golden/sketch.h"

namespace esmark {
namespace {

// The sample grows until it is this large, or has cost this much.
constexpr size_t kMostSampled = 16;
constexpr size_t kLeastSampled = 2;
constexpr double kSampleOperations = 100e9;

Check CheckMeans(const Array& actual, const Array& truth,
                 const Standard& standard) {
  return {"worst_mean", Compare(actual, truth).worst_token,
          standard.Limit("fresh/worst_mean")};
}

}  // namespace

absl::StatusOr<Evidence> Audit::Collect(const ModelCost& cost,
                                        const Standard& standard,
                                        Oracle& oracle) const {
  // Two faults can be seen in every answer, for nothing.
  int repeated = 0;
  int not_finite = 0;
  std::map<std::string_view, const TokenIds*> inputs_by_answer;
  for (const auto& [input, mean] : answers_) {
    if (*inputs_by_answer.try_emplace(mean.bytes(), &input).first->second !=
        input)
      ++repeated;
    if (!AllFinite(mean)) ++not_finite;
  }

  std::vector<size_t> order(answers_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::random_device());
  std::vector<TokenIds> inputs;
  Array actual;
  double operations = 0;
  for (const size_t index : absl::MakeSpan(order).subspan(0, kMostSampled)) {
    if (inputs.size() >= kLeastSampled && operations > kSampleOperations) break;
    inputs.push_back(answers_[index].first);
    actual.Append(WholeSketch(answers_[index].second));
    operations += cost.Flops(inputs.back().size());
  }
  const auto agrees = [&](absl::Span<const Outputs> truth) {
    return !standard.judges_accuracy() ||
           CheckMeans(actual, SketchOf(truth, Output::kMean, /*whole=*/true),
                      standard)
               .passed();
  };
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> truth,
                        oracle.Arbitrate(inputs, {Output::kMean}, agrees));
  return Evidence{{"actual", actual},
                  {"truth", SketchOf(truth, Output::kMean, /*whole=*/true)},
                  {"repeated", Scalar(repeated)},
                  {"not_finite", Scalar(not_finite)}};
}

double Audit::WorstError(const Evidence& evidence) {
  return Compare(Find(evidence, "actual"), Find(evidence, "truth")).worst_token;
}

std::vector<Check> Audit::Judge(const Evidence& evidence,
                                const Standard& standard) {
  std::vector<Check> checks = {
      {"answers_not_finite", ScalarOf(evidence, "not_finite"), 0},
      {"answers_repeated", ScalarOf(evidence, "repeated"), 0}};
  if (standard.judges_accuracy())
    checks.push_back(CheckMeans(Find(evidence, "actual"),
                                Find(evidence, "truth"), standard));
  return checks;
}

}  // namespace esmark
