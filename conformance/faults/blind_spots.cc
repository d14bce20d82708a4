#include "conformance/faults/blind_spots.h"

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "base/json.h"
#include "conformance/case.h"
#include "conformance/faults/matrix_files.h"

namespace esmark {

std::vector<std::string> BlindSpots(Precision precision,
                                    absl::Span<const CaseRecord> cases) {
  const auto was_judged = [&](const Json& id) {
    const std::string pattern = IdFor(id.get<std::string>(), "*");
    return std::ranges::any_of(cases, [&](const CaseRecord& record) {
      return !record.checks.empty() && record.status != CaseStatus::kWaived &&
             fnmatch(pattern.c_str(), record.id.c_str(), FNM_PATHNAME) == 0;
    });
  };
  std::vector<std::string> unseen;
  const Json matrix = Json::parse(MatrixFiles().at("matrix.json"));
  for (const auto& [fault, catchers] : matrix.items()) {
    if (std::ranges::none_of(catchers[Name(precision)], was_judged))
      unseen.push_back(fault);
  }
  return unseen;
}

}  // namespace esmark
