#include "conformance/cases/means.h"

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "conformance/cases/evidence.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

// The budget for a mean was measured on proteins of at least this many tokens.
// In a shorter protein, errors hardly cancel, so its mean gets the budget of a
// single token.
constexpr size_t kLeastTokensOfProtein = 16;

double WorstOf(const Evidence& evidence, const std::string& prefix) {
  return Compare(Find(evidence, prefix + "actual"),
                 Find(evidence, prefix + "truth"))
      .worst_token;
}

}  // namespace

Evidence MeanEvidence(absl::Span<const TokenIds> inputs,
                      absl::Span<const Outputs> actual,
                      absl::Span<const Outputs> truth) {
  Evidence evidence;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string prefix =
        inputs[i].size() < kLeastTokensOfProtein ? "short/" : "";
    evidence[prefix + "actual"].Append(
        WholeSketch(actual[i].at(Output::kMean)));
    evidence[prefix + "truth"].Append(WholeSketch(truth[i].at(Output::kMean)));
  }
  return evidence;
}

double WorstMeanError(const Evidence& evidence) {
  return std::fmax(WorstOf(evidence, ""), WorstOf(evidence, "short/"));
}

std::vector<Check> CheckMeans(const Evidence& evidence,
                              const Criteria& criteria) {
  const bool has_short = evidence.contains("short/actual");
  std::vector<Check> checks;
  if (!has_short || evidence.contains("actual"))
    checks.push_back({"worst_mean", WorstOf(evidence, ""),
                      criteria.Limit("fresh/worst_mean")});
  if (has_short)
    checks.push_back({"worst_short_mean", WorstOf(evidence, "short/"),
                      criteria.Limit("hidden/worst_token")});
  return checks;
}

}  // namespace esmark::internal::conformance
