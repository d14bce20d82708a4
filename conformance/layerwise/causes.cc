#include "conformance/layerwise/causes.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "conformance/faults/planting.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

using Causes = std::vector<FaultDescription>;

constexpr size_t kMostFaults = 3;

// The effects of faults are not exactly additive, so they may leave this
// fraction of the error unexplained.
constexpr double kMostLeftByFaults = 0.03;
constexpr double kMostLeftByHeads = 0.25;

// How many of the heads with the largest missing share are tried as the other
// head of a swap.
constexpr size_t kSwapCandidates = 4;

double Norm(const Array& array) {
  return std::sqrt(std::inner_product(array.values.begin(), array.values.end(),
                                      array.values.begin(), 0.0));
}

// Returns whether the residual `rest`, which is the error minus some faults'
// signatures, is within the budget of `layer` or is at most the fraction
// `most_left` of that layer's error.
bool IsExplained(const LocalErrors& local, const Array& rest, int layer,
                 double most_left) {
  const Array truth = LayerOf(local.truth(), layer);
  const Array left = LayerOf(rest, layer);
  return CheckLocalError(Sketch(Subtract(truth, left, -1)), Sketch(truth),
                         local.session().criteria(), layer)
             .passed() ||
         Norm(left) <=
             most_left * Norm(Subtract(LayerOf(local.actual(), layer), truth));
}

// Returns the fault among `candidates` that best explains the error left by the
// faults in `chosen`, with the `rounding` effects fitted alongside. Returns
// nullopt if none fits. All are indices of signatures in `fit`.
std::optional<int> NextFault(const SignatureFit& fit,
                             const SignatureFit& later_layers,
                             absl::Span<const int> candidates,
                             const std::vector<int>& rounding,
                             const std::vector<int>& chosen) {
  std::optional<int> best;
  double least_left = HUGE_VAL;
  for (const int candidate : candidates) {
    std::vector<int> free = rounding;
    free.push_back(candidate);
    const Coefficient fitted = fit.Solve(free, chosen).coefficients.back();
    std::vector<int> fixed = chosen;
    fixed.push_back(candidate);
    const double left = fit.Solve(rounding, fixed).unexplained;
    if (left < least_left &&
        ShowsFault(fitted,
                   later_layers.Solve(free, chosen).coefficients.back())) {
      best = candidate;
      least_left = left;
    }
  }
  return best;
}

// Returns the known faults that explain `error`, and subtracts their signatures
// from it.
absl::StatusOr<Causes> TakeKnownFaults(const LocalErrors& local, Array& error) {
  ABSL_ASSIGN_OR_RETURN(const JudgeModule* judge, LoadJudgeModule());
  Causes known = judge->ModelFaults();
  std::erase_if(known, [](const FaultDescription& fault) {
    return fault.advice.empty();
  });
  std::vector<Array> signatures;
  std::vector<int> candidates;
  for (const FaultDescription& fault : known) {
    candidates.push_back(static_cast<int>(signatures.size()));
    ABSL_ASSIGN_OR_RETURN(signatures.emplace_back(),
                          local.SignatureOf(fault.name));
  }
  std::vector<int> rounding;
  for (const std::string& effect : judge->RoundingEffects()) {
    rounding.push_back(static_cast<int>(signatures.size()));
    ABSL_ASSIGN_OR_RETURN(signatures.emplace_back(), local.SignatureOf(effect));
  }

  const auto layers = static_cast<int>(error.shape[0]);
  const SignatureFit fit(error, signatures, 0, layers);
  const SignatureFit later_layers(error, signatures, 2, layers - 2);
  std::vector<int> chosen;
  Causes causes;
  Array rest = error;
  while (chosen.size() < kMostFaults) {
    const std::optional<int> next =
        NextFault(fit, later_layers, candidates, rounding, chosen);
    if (!next) break;
    std::erase(candidates, *next);
    chosen.push_back(*next);
    causes.push_back(known[*next]);
    rest = Subtract(std::move(rest), signatures[*next]);
  }
  for (int layer = 0; layer < layers; ++layer) {
    if (!IsExplained(local, rest, layer, kMostLeftByFaults)) return Causes();
  }
  error = std::move(rest);
  return causes;
}

constexpr char kHeadAdvice[] =
    "Layers count from 1, and heads from 0. Check how that layer's heads are "
    "split and merged, and that its weights loaded whole.";

absl::StatusOr<Causes> FindFaultyHeads(LocalErrors& local, const Array& error,
                                       absl::Span<const Array> dead_heads,
                                       int layer) {
  const std::vector<double> shares = MissingShares(error, dead_heads, layer);
  if (std::ranges::any_of(shares, [](double x) { return std::isnan(x); }))
    return Causes();
  HeadWiring heads(shares.size());
  std::iota(heads.begin(), heads.end(), 0);
  std::vector<int> suspects = heads;
  std::ranges::sort(suspects, std::greater(),
                    [&](int head) { return shares[head]; });

  Causes causes;
  Array rest = error;
  for (const int head : heads) {
    if (shares[head] <= kMostMissingShare) continue;
    causes.push_back({.name = "dead-head",
                      .cause = absl::StrFormat(
                          "head %d of layer %d gives zeros", head, layer),
                      .advice = kHeadAdvice});
    rest = Subtract(std::move(rest), dead_heads[head]);
  }
  if (causes.empty()) return causes;

  // A swap removes the correct outputs of two heads, so it looks much like two
  // dead heads. Try whether a swap fits better.
  for (const int other : absl::MakeSpan(suspects).subspan(1, kSwapCandidates)) {
    HeadWiring wiring = heads;
    std::swap(wiring[suspects[0]], wiring[other]);
    ABSL_ASSIGN_OR_RETURN(const Array signature,
                          local.SignatureOf(std::move(wiring)));
    Array left = Subtract(error, signature);
    if (Norm(LayerOf(left, layer)) >= Norm(LayerOf(rest, layer))) continue;
    rest = std::move(left);
    causes = {
        {.name = "swapped-heads",
         .cause = absl::StrFormat(
             "the outputs of heads %d and %d of layer %d change places",
             std::min(suspects[0], other), std::max(suspects[0], other), layer),
         .advice = kHeadAdvice}};
  }
  return IsExplained(local, rest, layer, kMostLeftByHeads) ? causes : Causes();
}

}  // namespace

absl::StatusOr<Causes> FindLocalCauses(LocalErrors& local,
                                       bool suspects_heads) {
  Array error = local.Error();
  ABSL_ASSIGN_OR_RETURN(Causes causes, TakeKnownFaults(local, error));
  if (!suspects_heads) return causes;
  ABSL_ASSIGN_OR_RETURN(const std::vector<Array> dead_heads,
                        local.DeadHeadSignatures());
  for (int layer = 1; layer < error.shape[0]; ++layer) {
    ABSL_ASSIGN_OR_RETURN(const Causes heads,
                          FindFaultyHeads(local, error, dead_heads, layer));
    causes.insert(causes.end(), heads.begin(), heads.end());
  }
  return causes;
}

}  // namespace esmark::internal::conformance
