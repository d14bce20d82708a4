// A timed run is a checked run. Its answers are kept, and a sample, which is
// chosen only after the last of them, is checked off the clock.

#ifndef ESMARK_PERF_AUDIT_H_
#define ESMARK_PERF_AUDIT_H_

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "conformance/case.h"

namespace esmark::perf {

class Audit {
 public:
  void AddMean(const TokenIds& input, const Array& mean) {
    answers_.emplace_back(input, mean);
  }

  absl::StatusOr<conformance::Evidence> Collect(
      const ModelCost& cost, const conformance::Criteria& criteria,
      conformance::Oracle& oracle) const;

  static std::vector<Check> Judge(const conformance::Evidence& evidence,
                                  const conformance::Criteria& criteria);

 private:
  std::vector<std::pair<TokenIds, Array>> answers_;
};

}  // namespace esmark::perf

#endif  // ESMARK_PERF_AUDIT_H_
