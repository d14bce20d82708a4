// Finds the machines of a fleet that stand out from the others.

#ifndef ESMARK_REPORT_ANALYSIS_FLEET_H_
#define ESMARK_REPORT_ANALYSIS_FLEET_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "report/analysis/change.h"
#include "result/result.h"

namespace esmark::internal::report {

// With fewer nodes, a group's median is too unreliable to compare speeds with.
inline constexpr size_t kLeastNodesForSpeed = 3;

struct FleetOptions {
  std::vector<std::string> expected;  // Hosts that should have a result.
  // A node is compared with the baseline results that have its precision and
  // kind of device.
  std::vector<Result> baseline;
  double threshold = kDefaultThreshold;
  // Whether an inconclusive comparison with the baseline makes the verdict
  // incomplete.
  bool strict = false;
};

struct Fleet {
  struct Group {
    std::string name;
    size_t nodes = 0;
  };
  struct Outlier {
    std::string node;  // The host, and the device unless it is the CPU.
    // "failed", "incomplete", "slow", "other-bits", "configuration" or
    // "silent".
    std::string kind;
    std::string evidence;
  };

  // Any outlier makes this a failure, except one of the kind "incomplete".
  Verdict verdict = Verdict::kIncomplete;
  std::vector<Group> groups;
  std::vector<Outlier> outliers;  // Sorted by node.
  bool has_baseline = false;
  // The comparisons of a group with the baseline that were inconclusive.
  std::vector<std::string> inconclusive;
};

Fleet SurveyFleet(absl::Span<const Result> results,
                  const FleetOptions& options);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_FLEET_H_
