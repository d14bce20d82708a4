// Checks the answers that a subject gave while it was being timed. All answers
// are kept. The sample to check is chosen only after the last one has arrived,
// and checking it is not timed.

#ifndef ESMARK_PERF_AUDIT_H_
#define ESMARK_PERF_AUDIT_H_

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "conformance/case.h"

namespace esmark::internal::perf {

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

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_AUDIT_H_
