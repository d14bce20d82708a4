// Cases that check each layer on the subject's own input to it, so that errors
// do not accumulate across layers.

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/golden/sketch.h"
#include "conformance/layerwise/local_errors.h"

namespace esmark::internal::conformance {
namespace {

Array SketchOfLayers(const Array& layers) {
  return SketchOf({Outputs{{Output::kLayers, layers}}}, Output::kLayers);
}

absl::StatusOr<Evidence> CollectLocalErrors(Session& session) {
  ABSL_ASSIGN_OR_RETURN(const LocalErrors local, LocalErrors::Measure(session));
  return Evidence{{"actual", SketchOfLayers(local.actual())},
                  {"truth", SketchOfLayers(local.truth())}};
}

std::vector<Check> JudgeLocalErrors(const Evidence& evidence,
                                    const Criteria& criteria) {
  std::vector<Check> checks;
  for (int layer = 0; layer <= criteria.layers(); ++layer) {
    checks.push_back(CheckLocalError(LayerOf(Find(evidence, "actual"), layer),
                                     LayerOf(Find(evidence, "truth"), layer),
                                     criteria, layer));
  }
  return checks;
}

// Measures how much of each attention head's output is missing. Heads need
// their own case because, in 8 bits, a dead head can add less error than
// rounding does.
absl::StatusOr<Evidence> CollectHeads(Session& session) {
  ABSL_ASSIGN_OR_RETURN(LocalErrors local, LocalErrors::Measure(session));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Array> dead_heads,
                        local.DeadHeadSignatures());
  const Array error = local.Error();
  Array shares({session.criteria().layers(), local.heads()});
  for (int row = 0; row < shares.rows(); ++row)
    std::ranges::copy(MissingShares(error, dead_heads, row + 1),
                      shares.row(row).begin());
  return Evidence{{"missing_shares", shares}};
}

std::vector<Check> JudgeHeads(const Evidence& evidence,
                              const Criteria& criteria) {
  const Array& shares = Find(evidence, "missing_shares");
  if (shares.rows() != criteria.layers() || !AllFinite(shares))
    return {{"missing_share", NAN, kMostMissingShare}};
  std::vector<Check> checks;
  for (int row = 0; row < shares.rows(); ++row) {
    const absl::Span<const float> heads = shares.row(row);
    const auto* worst = std::ranges::max_element(heads);
    checks.push_back({absl::StrFormat("layer%d/head%d/missing_share", row + 1,
                                      worst - heads.begin()),
                      std::max(*worst, 0.0F), kMostMissingShare});
  }
  return checks;
}

}  // namespace

std::vector<Case> LayerCases() {
  std::vector<Case> cases = {
      {"layers/{model}/local-error", CollectLocalErrors, JudgeLocalErrors,
       Capability::kLayers},
      {"layers/{model}/heads", CollectHeads, JudgeHeads, Capability::kLayers}};
  for (Case& test : cases) test.first_edition = 4;
  return cases;
}

}  // namespace esmark::internal::conformance
