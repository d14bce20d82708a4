#include "conformance/faults/blind_spots.h"

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/base/no_destructor.h"
#include "absl/types/span.h"
#include "base/text/json.h"
#include "conformance/case.h"
#include "conformance/faults/matrix_files.h"

namespace esmark::internal::conformance {

namespace {

const Json& FaultMatrix() {
  static const absl::NoDestructor matrix(
      Json::parse(MatrixFiles().at("matrix.json")));
  return *matrix;
}

}  // namespace

std::vector<std::string> BlindSpots(Precision precision,
                                    absl::Span<const CaseRecord> cases) {
  const auto was_judged = [&](const std::string& pattern) {
    return std::ranges::any_of(cases, [&](const CaseRecord& record) {
      return !record.checks.empty() && record.status != CaseStatus::kWaived &&
             fnmatch(pattern.c_str(), record.id.c_str(), FNM_PATHNAME) == 0;
    });
  };
  std::vector<std::string> unseen;
  for (const auto& entry : FaultMatrix()["faults"].items()) {
    const Json& cells = entry.value();
    const bool seen = std::ranges::any_of(
        cells[Name(precision)]["seen_by"], [&](const Json& id) {
          // The matrix was measured on 8M. Other models have wider budgets, so
          // their cases count only for faults that are large enough to show
          // even in int8.
          const bool gross =
              absl::c_linear_search(cells["int8"]["seen_by"], id);
          return was_judged(
              IdFor(id.get<std::string>(), gross ? "*" : "esm2-8m"));
        });
    if (!seen) unseen.push_back(entry.key());
  }
  return unseen;
}

std::string BudgetsOfMatrix() { return FaultMatrix()["budgets"]; }

double LargestBlindSpot(Precision precision) {
  double largest = 0;
  for (const Json& cells : FaultMatrix()["faults"])
    largest = std::max(largest, cells[Name(precision)].value("size", 0.0));
  return largest;
}

}  // namespace esmark::internal::conformance
