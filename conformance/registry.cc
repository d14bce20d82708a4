#include "conformance/registry.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "conformance/cases/cases.h"

namespace esmark::internal::conformance {

const std::vector<Case>& AllCases() {
  static const absl::NoDestructor all([] {
    std::vector<Case> all;
    for (const auto theme :
         {ParityCases, SignatureCases, LayerCases, ConsistencyCases,
          PublishedCases, TokenizerCases, InvarianceCases, OperatorCases,
          TaskCases, QualityCases, PredictionCases, FamilyCases, LoadingCases,
          HardwareCases}) {
      std::ranges::move(theme(), std::back_inserter(all));
    }
    return all;
  }());
  return *all;
}

const Case* FindCase(std::string_view id) {
  const auto found = std::ranges::find(AllCases(), id, &Case::id);
  return found == AllCases().end() ? nullptr : &*found;
}

}  // namespace esmark::internal::conformance
