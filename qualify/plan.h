// What a run must do: the checked-in lists of qualify/levels, made concrete.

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

namespace esmark::qualify {

// Each includes those before it.
inline constexpr std::array<std::string_view, 3> kLevels = {"quick", "standard",
                                                            "full"};

// A case or a workload, for one model.
struct Step {
  // The id of the case record that it leaves.
  std::string CaseId() const;

  // Whether `glob` matches that id or its own.
  bool Matches(const std::string& glob) const;

  std::optional<Capability> needs() const {
    return test != nullptr ? test->needs : perf::NeedsOf(*workload);
  }

  bool IsIn(int edition) const {
    return test != nullptr ? test->IsIn(edition)
                           : workload->first_edition <= edition;
  }

  std::string id;
  std::string model;  // Its name.
  std::shared_ptr<const conformance::Case> test;
  std::shared_ptr<const perf::Workload> workload;
  bool uses_own_proteins = false;
  bool is_soak = false;
};

// Removes from `steps` those at the front for which `belongs` holds, and
// returns them.
inline absl::Span<const Step> TakeWhile(
    absl::Span<const Step>& steps,
    absl::FunctionRef<bool(const Step&)> belongs) {
  const auto taken =
      steps.first(std::ranges::find_if_not(steps, belongs) - steps.begin());
  steps.remove_prefix(taken.size());
  return taken;
}

// Returns the steps of `run`, from its command, settings and machine. Those of
// one model are adjacent, but for a soak, which comes last. They are those of
// the run's own edition. To be run, and not only judged, those of
// `settings.fasta` need its `own_proteins`.
absl::StatusOr<std::vector<Step>> Plan(
    const Result& run,
    const std::shared_ptr<const conformance::ProteinSample>& own_proteins =
        nullptr);

// The edition that `run` states. Without one, it is that of the release whose
// suite it names, or else the present one.
int EditionOf(const Result& run);

// A hash of the lists, the goldens and the budgets.
std::string SuiteDigest();

}  // namespace esmark::qualify

#endif  // ESMARK_QUALIFY_PLAN_H_
