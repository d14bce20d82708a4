// What a run must do: the checked-in lists of qualify/levels, made concrete.

#ifndef ESMARK_QUALIFY_PLAN_H_
#define ESMARK_QUALIFY_PLAN_H_

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "conformance/case.h"
#include "perf/workload.h"
#include "result/result.h"

namespace esmark {

// Each includes those before it.
inline constexpr std::array<std::string_view, 3> kLevels = {"quick", "standard",
                                                            "full"};

// A case or a workload, for one model.
struct Step {
  // The id of the case record that it leaves.
  std::string CaseId() const;

  std::string_view needs() const {
    return test != nullptr ? test->needs : workload->needs();
  }

  std::string id;
  std::string model;  // Its name.
  const Case* test = nullptr;
  const Workload* workload = nullptr;
};

// Returns the steps of `command` ("qualify", "conform" or "bench") under the
// level, model name and filter of `settings`. Those of one model are adjacent.
// If `suite` is the digest of an earlier release, the lists are that release's.
absl::StatusOr<std::vector<Step>> Plan(std::string_view command,
                                       const Settings& settings,
                                       std::string_view suite = "");

bool IsEarlierSuite(std::string_view suite);

// A hash of the lists, the goldens and the budgets.
std::string SuiteDigest();

}  // namespace esmark

#endif  // ESMARK_QUALIFY_PLAN_H_
