// Expands the checked-in lists in qualify/levels into the steps of a run.

#ifndef ESMARK_QUALIFY_PLAN_H_
#define ESMARK_QUALIFY_PLAN_H_

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/case.h"
#include "perf/scenario.h"
#include "perf/workload.h"
#include "result/result.h"

namespace esmark::internal::qualify {

// Each level includes those before it.
inline constexpr std::array<std::string_view, 3> kLevels = {"quick", "standard",
                                                            "full"};

// A case or a workload, for one model.
struct Step {
  // Returns the id of the case record that this step produces.
  std::string CaseId() const;

  // Returns whether `glob` matches `id` or CaseId().
  bool Matches(const std::string& glob) const;

  std::optional<Capability> needs() const {
    return test != nullptr ? test->needs : perf::NeedsOf(*workload);
  }

  bool IsIn(int edition) const {
    return test != nullptr ? test->IsIn(edition)
                           : workload->first_edition <= edition;
  }

  std::string id;
  std::string model;  // The model's name.
  std::shared_ptr<const conformance::Case> test;
  std::shared_ptr<const perf::Workload> workload;
  bool uses_own_proteins = false;
  bool is_soak = false;
};

// Removes the leading steps for which `belongs` is true, and returns them.
inline absl::Span<const Step> TakeWhile(
    absl::Span<const Step>& steps,
    absl::FunctionRef<bool(const Step&)> belongs) {
  const auto taken =
      steps.first(std::ranges::find_if_not(steps, belongs) - steps.begin());
  steps.remove_prefix(taken.size());
  return taken;
}

// Returns the steps of `run`, given its command, settings, machine and edition.
// Steps on the same model are adjacent, except that a soak comes last. Steps
// that use `settings.fasta` need `own_proteins` to be run, but not to be
// judged. Returns InvalidArgument for an unknown command or level, or for a
// soak on an unsuitable model.
absl::StatusOr<std::vector<Step>> Plan(
    const Result& run,
    const std::shared_ptr<const conformance::ProteinSample>& own_proteins =
        nullptr);

// Returns the edition that `run` states. If it states none, returns the earlier
// edition that has its suite digest, or else the current edition.
int EditionOf(const Result& run);

// Returns a hash of the level lists, the goldens and the budgets.
std::string SuiteDigest();

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_PLAN_H_
