#include "conformance/faults/blind_spots.h"

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "base/json.h"
#include "conformance/case.h"
#include "conformance/faults/matrix_files.h"

namespace esmark {

std::vector<std::string> BlindSpots(Precision precision,
                                    absl::Span<const CaseRecord> cases) {
  const auto any_judged = [&](const Json& ids, std::string_view model) {
    return std::ranges::any_of(ids, [&](const Json& id) {
      const std::string pattern = IdFor(id.get<std::string>(), model);
      return std::ranges::any_of(cases, [&](const CaseRecord& record) {
        return !record.checks.empty() && record.status != CaseStatus::kWaived &&
               fnmatch(pattern.c_str(), record.id.c_str(), FNM_PATHNAME) == 0;
      });
    });
  };
  std::vector<std::string> unseen;
  const Json matrix = Json::parse(MatrixFiles().at("matrix.json"));
  for (const auto& [fault, catchers] : matrix.items()) {
    // The matrix is 8M's. Other models have wider budgets, so their cases count
    // only for faults that are gross enough to show even in int8.
    if (!any_judged(catchers[Name(precision)], "esm2-8m") &&
        !any_judged(catchers["int8"], "*"))
      unseen.push_back(fault);
  }
  return unseen;
}

}  // namespace esmark
