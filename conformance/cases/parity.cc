// Cases that compare a subject's outputs with the goldens.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/consistency.h"
#include "conformance/cases/evidence.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

// The limit for LikenessToPreviousToken(). To exceed it by chance, rounding
// would have to cancel the difference between two tokens along all eight
// directions of a sketch at once.
constexpr double kMostLikeness = 0.95;

// Returns the largest fraction by which the distance between neighbouring
// tokens is smaller in `actual` than in `truth`. It is 1 if a token is a copy
// of the one before it.
double LikenessToPreviousToken(const Array& actual, const Array& truth) {
  if (actual.shape != truth.shape || truth.rows() < 2) return NAN;
  const auto step = [](const Array& sketch, int64_t token) {
    double squares = 0;
    for (int64_t i = 0; i < sketch.columns(); ++i)
      squares += std::pow(sketch.row(token)[i] - sketch.row(token - 1)[i], 2);
    return std::sqrt(squares);
  };
  double likeness = 0;
  for (int64_t token = 1; token < truth.rows(); ++token)
    likeness = std::max(likeness, 1 - step(actual, token) / step(truth, token));
  return likeness;
}

struct Parity {
  std::string id;
  std::string probe;
  std::vector<Output> wanted = {Output::kHidden, Output::kLogits};
  bool whole = false;
  // Whether each sequence is a separate request. In a batch, padding would keep
  // a kernel from seeing the length under test.
  bool one_by_one = false;
  // Whether to also check for faults that occur only at some lengths: a mean
  // that leaves tokens out, and a token that is never written or is written
  // twice.
  bool checks_length_faults = false;

  std::string Key(Output output) const {
    return absl::StrCat(probe, "/", Name(output));
  }

  absl::StatusOr<Evidence> Collect(Session& session) const {
    std::vector<Output> asked = wanted;
    if (checks_length_faults) asked.push_back(Output::kMean);
    return CollectWithTruth(
        session, GetProbe(probe).sequences, asked, one_by_one,
        [this](absl::Span<const Outputs> outputs) {
          Evidence evidence;
          for (const Output output : wanted) {
            evidence[Key(output)] = SketchOf(outputs, output, whole);
          }
          if (checks_length_faults) AddOwnMeans(outputs, evidence);
          return evidence;
        });
  }

  std::vector<Check> Judge(const Evidence& evidence,
                           const Criteria& criteria) const {
    std::vector<Check> checks;
    for (const Output output : wanted) {
      if (output == Output::kLogits && !criteria.judges_logits()) continue;
      const Array& actual = Find(evidence, Key(output));
      const Array& truth = Truth(evidence, criteria, Key(output));
      if (output != Output::kLayers) {
        CheckDistance(actual, truth, criteria, Name(output),
                      wanted.size() == 1 ? "" : Name(output), checks);
        continue;
      }
      for (int layer = 0; layer <= criteria.layers(); ++layer) {
        CheckDistance(LayerOf(actual, layer), LayerOf(truth, layer), criteria,
                      criteria.LayerBudget(layer), absl::StrCat("layer", layer),
                      checks);
      }
    }
    if (checks_length_faults && criteria.edition() >= 4) {
      CheckOwnMeans(evidence, criteria, checks);
      // Check each token's norm too, because in 8 bits even an all-zero token
      // can be within the error budget.
      const Array& actual = Find(evidence, Key(Output::kHidden));
      const Array& truth = Truth(evidence, criteria, Key(Output::kHidden));
      checks.push_back({"hidden/worst_norm", Compare(actual, truth).worst_norm,
                        criteria.Limit("hidden/worst_norm")});
      checks.push_back({"hidden/likeness_to_previous_token",
                        LikenessToPreviousToken(actual, truth), kMostLikeness});
    }
    return checks;
  }
};

Case ParityCase(const Parity& parity) {
  return {.id = parity.id,
          .collect = std::bind_front(&Parity::Collect, parity),
          .judge = std::bind_front(&Parity::Judge, parity),
          .needs = parity.wanted.front() == Output::kLayers
                       ? std::optional(Capability::kLayers)
                       : std::nullopt,
          .heads = parity.wanted == std::vector{Output::kLogits}
                       ? Case::Heads::kLanguageModel
                       : Case::Heads::kAny};
}

// Checks for token dropout's factor of 0.88. The rounding error of int8 is as
// large as the effect of omitting that factor, but has a different direction.
// So this projects the error onto the fault's effect: 0 means that the fault is
// absent, and 1 that it is fully present.
Case Rescaling() {
  Case test =
      ParityCase({"mask/{model}/rescaling", "proteins", {Output::kHidden}});
  test.judge = [](const Evidence& evidence, const Criteria& criteria) {
    const Array& truth = Truth(evidence, criteria, "proteins/hidden");
    const Array& unscaled = Truth(evidence, criteria, "proteins/unscaled");
    const double share =
        ShareOf(Difference(unscaled, truth),
                Difference(Find(evidence, "proteins/hidden"), truth));
    return std::vector<Check>{{"share_of_fault", std::max(share, 0.0), 0.5}};
  };
  // In the larger models, the factor has almost no effect on the last layer.
  test.only_for = {"esm2-8m", "esm2-35m"};
  return test;
}

// Checks the overall norm of the output. Rounding hardly changes the norm, so a
// wrong scale shows here even if the total error is within budget.
Case Gain() {
  Case test =
      ParityCase({"parity/{model}/gain", "proteins", {Output::kHidden}});
  test.judge = [](const Evidence& evidence, const Criteria& criteria) {
    const double gain = Compare(Find(evidence, "proteins/hidden"),
                                Truth(evidence, criteria, "proteins/hidden"))
                            .gain;
    return std::vector<Check>{
        {"change_of_norm", std::abs(gain - 1), criteria.Limit("hidden/gain")}};
  };
  test.first_edition = 4;
  return test;
}

}  // namespace

std::vector<Case> ParityCases() {
  std::vector<Case> cases = {
      ParityCase({"parity/{model}/logits", "proteins", {Output::kLogits}}),
      ParityCase({"parity/{model}/hidden", "proteins", {Output::kHidden}}),
      ParityCase(
          {"parity/{model}/mean", "proteins", {Output::kMean}, /*whole=*/true}),
      ParityCase({"parity/{model}/layers", "proteins", {Output::kLayers}}),
      ParityCase({.id = "parity/{model}/every-element",
                  .probe = "short",
                  .whole = true}),
      ParityCase({"parity/{model}/every-token", "vocabulary"}),
      ParityCase({"mask/{model}/none", "mask-none"}),
      ParityCase({"mask/{model}/one", "mask-one"}),
      ParityCase({"mask/{model}/many", "mask-many"}),
      Rescaling(),
      Gain(),
  };
  for (const int residues :
       {1, 16, 32, 48, 64, 96, 128, 192, 256, 1022, 1023, 2100}) {
    cases.push_back(ParityCase({.id = absl::StrCat("length/{model}/", residues),
                                .probe = absl::StrCat("length-", residues),
                                .one_by_one = true,
                                .checks_length_faults = true}));
  }
  return cases;
}

}  // namespace esmark::internal::conformance
