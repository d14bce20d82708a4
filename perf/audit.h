// A timed run is a checked run. Its answers are kept, and a sample, which is
// chosen only after the last of them, is checked off the clock.

#ifndef ESMARK_PERF_AUDIT_H_
#define ESMARK_PERF_AUDIT_H_

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "conformance/case.h"

namespace esmark {

class Audit {
 public:
  void AddMean(const TokenIds& input, const Array& mean) {
    answers_.emplace_back(input, mean);
  }

  absl::StatusOr<Evidence> Collect(const ModelCost& cost,
                                   const Criteria& criteria,
                                   Oracle& oracle) const;

  static std::vector<Check> Judge(const Evidence& evidence,
                                  const Criteria& criteria);

 private:
  std::vector<std::pair<TokenIds, Array>> answers_;
};

}  // namespace esmark

#endif  // ESMARK_PERF_AUDIT_H_
