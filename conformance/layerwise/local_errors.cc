#include "conformance/layerwise/local_errors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

// At this visibility or above, correct subjects give coefficients within 0.1 of
// zero.
constexpr double kLeastHeadVisibility = 0.15;

// Returns the test protein, which has 250 residues, five of them masked.
const TokenIds& ProteinForLayers() { return GetProbe("proteins").sequences[1]; }

}  // namespace

absl::StatusOr<LocalErrors> LocalErrors::Measure(Session& session) {
  ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
                        session.Run({ProteinForLayers()}, {Output::kLayers}));
  Array& actual = outputs.front().at(Output::kLayers);
  ABSL_ASSIGN_OR_RETURN(TeacherForcing teacher,
                        TeacherForcing::Load(session.launch().model));
  ABSL_ASSIGN_OR_RETURN(Array truth,
                        teacher.Layers(ProteinForLayers(), actual));
  return LocalErrors(session, std::move(teacher), std::move(actual),
                     std::move(truth));
}

Array LocalErrors::Error() const { return Subtract(actual_, truth_); }

absl::StatusOr<Array> LocalErrors::SignatureOf(std::string_view fault) const {
  ABSL_ASSIGN_OR_RETURN(TeacherForcing faulty,
                        TeacherForcing::Load(session_->launch().model, fault));
  ABSL_ASSIGN_OR_RETURN(Array layers,
                        faulty.Layers(ProteinForLayers(), actual_));
  return Subtract(std::move(layers), truth_);
}

absl::StatusOr<Array> LocalErrors::SignatureOf(HeadWiring wiring) {
  ABSL_ASSIGN_OR_RETURN(
      Array layers,
      teacher_.Layers(ProteinForLayers(), actual_, std::move(wiring)));
  return Subtract(std::move(layers), truth_);
}

absl::StatusOr<std::vector<Array>> LocalErrors::DeadHeadSignatures() {
  std::vector<Array> signatures(heads());
  for (int head = 0; head < heads(); ++head) {
    HeadWiring wiring(heads());
    std::iota(wiring.begin(), wiring.end(), 0);
    wiring[head] = kDeadHead;
    ABSL_ASSIGN_OR_RETURN(signatures[head], SignatureOf(std::move(wiring)));
  }
  return signatures;
}

Array Subtract(Array a, const Array& b, double times) {
  std::ranges::transform(
      a.values, b.values, a.values.begin(),
      [=](float x, float y) { return static_cast<float>(x - times * y); });
  return a;
}

std::vector<double> MissingShares(const Array& error,
                                  absl::Span<const Array> dead_heads,
                                  int layer) {
  std::vector<int> all(dead_heads.size());
  std::iota(all.begin(), all.end(), 0);
  const SignatureFit::Solution solution =
      SignatureFit(error, dead_heads, layer, 1).Solve(all);
  if (std::isnan(solution.unexplained))
    return std::vector<double>(all.size(), NAN);
  std::vector<double> shares;
  shares.reserve(all.size());
  for (const Coefficient& fitted : solution.coefficients)
    shares.push_back(fitted.visibility >= kLeastHeadVisibility ? fitted.value
                                                               : 0);
  return shares;
}

Check CheckLocalError(const Array& actual, const Array& truth,
                      const Criteria& criteria, int layer) {
  return {absl::StrCat("layer", layer, "/median_token"),
          Compare(actual, truth).median_token, criteria.LocalLimit(layer)};
}

}  // namespace esmark::internal::conformance
