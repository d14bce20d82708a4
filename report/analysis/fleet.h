// Which of many machines stand out.

#ifndef ESMARK_REPORT_ANALYSIS_FLEET_H_
#define ESMARK_REPORT_ANALYSIS_FLEET_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "report/analysis/change.h"
#include "result/result.h"

namespace esmark::report {

// With fewer, a group's median is no baseline.
inline constexpr size_t kLeastNodesForSpeed = 3;

struct FleetOptions {
  std::vector<std::string> expected;  // Hosts.
  std::vector<Result> baseline;  // A node is held to those with its precision
                                 // and kind of device.
  double threshold = kDefaultThreshold;
  bool strict = false;  // Whether an inconclusive comparison with the baseline
                        // is incomplete.
};

struct Fleet {
  struct Group {
    std::string name;
    size_t nodes = 0;
  };
  struct Outlier {
    std::string node;  // Its host, and its device if that is no CPU.
    // "failed", "incomplete", "slow", "other-bits", "configuration" or
    // "silent".
    std::string kind;
    std::string evidence;
  };

  // Any outlier fails it, but for one that is incomplete.
  Verdict verdict = Verdict::kIncomplete;
  std::vector<Group> groups;
  std::vector<Outlier> outliers;  // By node.
  bool has_baseline = false;
  std::vector<std::string> inconclusive;  // Of a group against the baseline.
};

Fleet SurveyFleet(absl::Span<const Result> results,
                  const FleetOptions& options);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_FLEET_H_
