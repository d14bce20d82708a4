// Cases that check that the named hardware really does the work, and that none
// of it is faulty.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/sha256.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/corpus.h"
#include "conformance/golden/sketch.h"
#include "hw/binding.h"
#include "hw/pinning.h"
#include "hw/topology.h"

namespace esmark::internal::conformance {
namespace {

constexpr std::array kMustNotFallBack = {"linear", "attention"};

// Checks that linear layers and attention run on the device. A device that
// hands its work to the CPU would pass every other case.
Case NoCpuFallback() {
  const auto collect = [](Session& session) -> absl::StatusOr<Evidence> {
    ABSL_ASSIGN_OR_RETURN(Subject* const subject, session.subject());
    ABSL_ASSIGN_OR_RETURN(CpuFallbacks fallbacks, subject->FindCpuFallbacks());
    std::set<std::string> all;
    for (const auto& [part, operators] : fallbacks)
      all.insert(operators.begin(), operators.end());
    if (!all.empty()) {
      session.findings().push_back(
          {"cpu-fallback", Severity::kWarning,
           absl::StrCat(all.size(), " operators fall back to the CPU: ",
                        absl::StrJoin(all, ", "), "."),
           "Their results and their time are the CPU's, not the device's."});
    }
    Evidence evidence;
    for (const char* part : kMustNotFallBack)
      evidence[part] = Scalar(static_cast<double>(fallbacks[part].size()));
    return evidence;
  };
  const auto judge = [](const Evidence& evidence,
                        const Criteria& /*criteria*/) {
    std::vector<Check> checks;
    checks.reserve(kMustNotFallBack.size());
    for (const char* part : kMustNotFallBack)
      checks.push_back({absl::StrCat(part, "_operators_on_the_cpu"),
                        ScalarOf(evidence, part), 0});
    return checks;
  };
  return {"device/no-cpu-fallback", collect, judge, Capability::kFallbacks};
}

// Each core runs twice, to distinguish a subject that is never bit-reproducible
// from one core whose results differ from the others'.
constexpr int kPassesOverCores = 2;
constexpr int kUnpinned = -1;
constexpr float kMostCpus = 1 << 16;

absl::StatusOr<Evidence> RunOnEachCore(Session& session) {
  Launch launch = session.launch();
  launch.threads = 1;
  ABSL_ASSIGN_OR_RETURN(const auto subject,
                        session.StartExclusive(std::move(launch)));
  const std::vector<TokenIds> input = TokenizeAll(Fragments(1, 100));
  const std::vector<int> cpus =
      PinningOrder(ReadThisMachine().topology, Pinning::kOnePerCore);

  // `runs` has a row for each run: the CPU, and the index of the run's output
  // in `distinct`.
  Array runs({kPassesOverCores * std::ssize(cpus), 2});
  std::vector<std::string> distinct;
  Evidence evidence;
  double farthest = -1;
  for (int64_t run = 0; run < runs.rows(); ++run) {
    const int cpu = CanBind() ? cpus[run % cpus.size()] : kUnpinned;
    if (cpu != kUnpinned) {
      ABSL_RETURN_IF_ERROR(BindProcessTree(subject->pid(), {cpu}));
    }
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Outputs> outputs,
        subject->Run(input, {Output::kHidden, Output::kLogits}));
    const Outputs& output = outputs.front();
    const std::string bits =
        Sha256(absl::StrCat(output.at(Output::kHidden).bytes(),
                            output.at(Output::kLogits).bytes()));
    if (!absl::c_linear_search(distinct, bits)) distinct.push_back(bits);
    runs.row(run)[0] = static_cast<float>(cpu);
    runs.row(run)[1] =
        static_cast<float>(absl::c_find(distinct, bits) - distinct.begin());

    const Array sketch = SketchOf(outputs, Output::kHidden);
    if (evidence.try_emplace("first", sketch).second)
      session.AddToDigest(output.at(Output::kHidden));
    if (const double distance = Compare(sketch, evidence["first"]).rms;
        !std::isnan(farthest) && !(distance <= farthest)) {
      farthest = distance;
      evidence["farthest"] = sketch;
    }
  }
  evidence["promised"] =
      Scalar(subject->record().Supports(Capability::kSameBits) ? 1 : 0);
  if (std::ssize(distinct) == runs.rows())
    session.findings().push_back(NeverTheSameBits());
  evidence["runs"] = std::move(runs);
  return evidence;
}

std::vector<Check> JudgeCores(const Evidence& evidence,
                              const Criteria& criteria) {
  const Array& runs = Find(evidence, "runs");
  const double promised = ScalarOf(evidence, "promised");
  if (std::isnan(promised) || runs.columns() != 2 ||
      runs.rows() < kPassesOverCores ||
      !std::ranges::all_of(runs.values,
                           [](float x) { return std::abs(x) < kMostCpus; })) {
    return {{"runs", NAN, 0}};
  }
  std::map<float, int> counts;
  for (int64_t run = 0; run < runs.rows(); ++run) ++counts[runs.row(run)[1]];
  const auto [usual, times] = *std::ranges::max_element(
      counts, {}, &std::pair<const float, int>::second);
  std::map<int, int> odd_runs;
  const bool tied =
      std::ranges::count(counts, times, &std::pair<const float, int>::second) >
      1;
  // A subject that never gives the same bits twice is held only to its budget,
  // unless it claims the "same-bits" capability.
  for (int64_t run = 0; (times > 1 || promised != 0) && run < runs.rows();
       ++run) {
    if (tied || runs.row(run)[1] != usual)
      ++odd_runs[static_cast<int>(runs.row(run)[0])];
  }
  std::vector<Check> checks;
  checks.reserve(odd_runs.size());
  for (const auto& [cpu, count] : odd_runs) {
    checks.push_back(
        {absl::StrCat(tied ? "runs_without_a_majority" : "runs_with_other_bits",
                      cpu == kUnpinned ? "" : absl::StrCat("_on_cpu_", cpu)),
         static_cast<double>(count), 0});
  }
  CheckDistance(Find(evidence, "farthest"), Find(evidence, "first"), criteria,
                "invariance/hidden", "", checks);
  return checks;
}

}  // namespace

std::vector<Case> HardwareCases() {
  std::vector<Case> cases = {
      NoCpuFallback(), {"cores/{model}/same-bits", RunOnEachCore, JudgeCores}};
  for (Case& test : cases) test.first_edition = 3;
  return cases;
}

}  // namespace esmark::internal::conformance
