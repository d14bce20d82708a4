#include "qualify/plan.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/sha256.h"
#include "conformance/golden/family_golden.h"
#include "conformance/registry.h"
#include "engine/hub/pins.h"
#include "perf/audit.h"
#include "qualify/level_files.h"

namespace esmark {
namespace {

// The digests of released suites, from edition 1 on. A list only ever grows,
// under headings such as "[edition 2]", so that a stored bundle can still be
// verified.
constexpr std::array<std::string_view, 1> kEarlierSuites = {"089fea002b648826"};

absl::StatusOr<std::vector<std::string>> ListOf(std::string_view level,
                                                std::string_view suite) {
  if (!absl::c_linear_search(kLevels, level)) {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown level \"", level, "\""));
  }
  const auto edition =
      1 + (absl::c_find(kEarlierSuites, suite) - kEarlierSuites.begin());
  const std::string too_new = absl::StrCat("[edition ", edition + 1, "]");
  std::vector<std::string> ids;
  for (const std::string_view each : kLevels) {
    for (const std::string_view line :
         absl::StrSplit(LevelFiles().at(absl::StrCat(each, ".txt")), '\n')) {
      if (line.starts_with('[') && line >= too_new) break;
      if (!line.empty() && absl::ascii_isalpha(line.front()))
        ids.emplace_back(line);
    }
    if (each == level) break;
  }
  return ids;
}

// A line names a pinned ESM-2 model, or leaves the choice to the user.
absl::StatusOr<Step> StepFor(std::string line,
                             const std::string& chosen_model) {
  std::string model = chosen_model;
  for (const ModelPin& pin : ModelPins()) {
    if (IsEsm2(pin.name) &&
        absl::StrReplaceAll({{pin.name, kModelInId}}, &line) > 0)
      model = pin.name;
  }
  Step step = {IdFor(line, model), model, FindCase(line), FindWorkload(line)};
  if (step.test == nullptr && step.workload == nullptr) {
    return absl::InternalError("a level lists an unknown id: " + step.id);
  }
  return step;
}

bool Matches(const Step& step, const std::string& filter) {
  return filter.empty() || fnmatch(filter.c_str(), step.id.c_str(), 0) == 0 ||
         fnmatch(filter.c_str(), step.CaseId().c_str(), 0) == 0;
}

}  // namespace

std::string Step::CaseId() const {
  return test != nullptr ? id : absl::StrCat(kAuditPrefix, id);
}

absl::StatusOr<std::vector<Step>> Plan(std::string_view command,
                                       const Settings& settings,
                                       std::string_view suite) {
  std::vector<std::string> lines;
  if (command == "bench") {
    for (const Workload& workload : AllWorkloads())
      lines.push_back(workload.id);
  } else if (command == "qualify" || command == "conform") {
    ABSL_ASSIGN_OR_RETURN(lines, ListOf(settings.level, suite));
  } else {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown command \"", command, "\""));
  }
  std::vector<Step> steps;
  std::vector<std::string> models;
  for (const std::string& line : lines) {
    ABSL_ASSIGN_OR_RETURN(Step step, StepFor(line, settings.model));
    const bool applies = step.test != nullptr
                             ? step.test->AppliesTo(step.model)
                             : command != "conform" && IsEsm2(step.model);
    // A qualification is of the whole level, whatever a bundle's settings say.
    if (!applies || (command != "qualify" && !Matches(step, settings.filter)) ||
        std::ranges::count(steps, step.id, &Step::id) > 0) {
      continue;
    }
    models.push_back(step.model);
    steps.push_back(std::move(step));
  }
  std::ranges::stable_sort(steps, {}, [&](const Step& step) {
    return std::pair(std::ranges::find(models, step.model),
                     step.test == nullptr);
  });
  return steps;
}

bool IsEarlierSuite(std::string_view suite) {
  return absl::c_linear_search(kEarlierSuites, suite);
}

std::string SuiteDigest() {
  std::string all = GoldensDigest() + FamilyGoldensDigest();
  for (const auto& [name, contents] : LevelFiles()) all += contents;
  return Sha256(all).substr(0, 16);
}

}  // namespace esmark
