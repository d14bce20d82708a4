#include "qualify/plan.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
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
#include "absl/types/span.h"
#include "base/sha256.h"
#include "conformance/cases/own_proteins.h"
#include "conformance/cases/predictions.h"
#include "conformance/cases/quality.h"
#include "conformance/golden/family_golden.h"
#include "conformance/registry.h"
#include "engine/hub/pins.h"
#include "perf/scenarios/registry.h"
#include "perf/soak.h"
#include "qualify/level_files.h"

namespace esmark::internal::qualify {
namespace {

// Results of editions 1 to 3 have no edition field, so they are recognised by
// these suite digests.
constexpr std::array<std::string_view, 3> kEarlierSuites = {
    "089fea002b648826", "d9682141d743eae2", "a363e4f81afa98ee"};

absl::StatusOr<std::vector<std::string>> ListOf(std::string_view level) {
  if (!absl::c_linear_search(kLevels, level)) {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown level \"", level, "\""));
  }
  std::vector<std::string> ids;
  for (const std::string_view each : kLevels) {
    for (const std::string_view line :
         absl::StrSplit(LevelFiles().at(absl::StrCat(each, ".txt")), '\n')) {
      if (!line.empty() && absl::ascii_isalpha(line.front()))
        ids.emplace_back(line);
    }
    if (each == level) break;
  }
  return ids;
}

// Returns the id of the case that measures accuracy on the model's task.
const char* AccuracyCaseOf(const Settings& settings) {
  return settings.classifier ? conformance::kPredictionsCase
                             : conformance::kQualityCase;
}

std::vector<std::string> BenchList(const Result& run,
                                   absl::Span<const perf::Workload> workloads) {
  std::vector<std::string> lines;
  // A gate has to be quick, so it includes the sweeps only on request.
  if (run.settings.gate && run.settings.filters.empty()) {
    for (const perf::Workload& workload : workloads) {
      if (workload.gated_by_default) lines.push_back(workload.id);
    }
    return lines;
  }
  lines = {"*"};
  const auto is_asked_for = [&](std::string_view prefix) {
    return std::ranges::any_of(
        run.settings.filters,
        [&](const std::string& filter) { return filter.starts_with(prefix); });
  };
  // The accuracy case runs only on request, because it needs logits, which a
  // subject that is only timed need not provide.
  if ((is_asked_for("quality") || is_asked_for("predictions")) &&
      !run.settings.open)
    lines.emplace_back(AccuracyCaseOf(run.settings));
  // Add other models only for an explicit "scaling/" filter, so that a chance
  // match does not download them.
  if (is_asked_for("scaling/")) {
    for (const char* model : {"esm2-8m", "esm2-35m", "esm2-150m", "esm2-650m"})
      lines.push_back(absl::StrCat("scaling/", model, "/size*"));
  }
  return lines;
}

Step StepOf(const conformance::Case& test, const std::string& model) {
  return {conformance::IdFor(test.id, model), model,
          std::make_shared<conformance::Case>(test)};
}

// Returns the steps for one line of a list, which is a case's id or a glob over
// `workloads`. The line either names a pinned ESM-2 model, or uses the model
// that the user chose.
absl::StatusOr<std::vector<Step>> StepsFor(
    std::string line, const Settings& settings,
    absl::Span<const perf::Workload> workloads) {
  std::string model = settings.model;
  for (const ModelPin& pin : ModelPins()) {
    if (conformance::FitsSuites(pin.name) &&
        absl::StrReplaceAll({{pin.name, conformance::kModelInId}}, &line) > 0)
      model = settings.random_weights ? WithRandomWeights(pin.name) : pin.name;
  }
  std::vector<Step> steps;
  if (const conformance::Case* test = conformance::FindCase(line))
    steps.push_back(StepOf(*test, model));
  for (const perf::Workload& workload : workloads) {
    if (fnmatch(line.c_str(), workload.id.c_str(), 0) == 0)
      steps.push_back({conformance::IdFor(workload.id, model), model, nullptr,
                       std::make_shared<perf::Workload>(workload),
                       workload.uses_own_proteins});
  }
  if (steps.empty() && !line.ends_with('*'))
    return absl::InternalError("a level lists an unknown id: " + line);
  return steps;
}

bool IsSelected(const Step& step, const Settings& settings) {
  const auto matches = [&](const std::string& glob) {
    return step.Matches(glob);
  };
  return (settings.filters.empty() ||
          std::ranges::any_of(settings.filters, matches)) &&
         std::ranges::none_of(settings.exclusions, matches);
}

}  // namespace

std::string Step::CaseId() const {
  return test != nullptr ? id : absl::StrCat(kAuditPrefix, id);
}

bool Step::Matches(const std::string& glob) const {
  return fnmatch(glob.c_str(), id.c_str(), 0) == 0 ||
         fnmatch(glob.c_str(), CaseId().c_str(), 0) == 0;
}

absl::StatusOr<std::vector<Step>> Plan(
    const Result& run,
    const std::shared_ptr<const conformance::ProteinSample>& own_proteins) {
  const std::string& command = run.command;
  const Settings& settings = run.settings;
  const std::vector<perf::Workload> workloads = perf::AllWorkloads(
      {run.machine.topology, settings, EditionOf(run), own_proteins});
  std::vector<std::string> lines;
  if (command == "bench") {
    lines = BenchList(run, workloads);
  } else if (command == "qualify" || command == "conform") {
    ABSL_ASSIGN_OR_RETURN(lines, ListOf(settings.level));
  } else {
    return absl::InvalidArgumentError(
        absl::StrCat("unknown command \"", command, "\""));
  }

  std::vector<Step> listed;
  if (command == "conform" && !settings.fasta.empty())
    listed
        .emplace_back(
            StepOf(conformance::OwnProteinsCase(own_proteins), settings.model))
        .uses_own_proteins = true;
  for (const std::string& line : lines) {
    ABSL_ASSIGN_OR_RETURN(std::vector<Step> more,
                          StepsFor(line, settings, workloads));
    std::ranges::move(more, std::back_inserter(listed));
  }

  std::vector<Step> steps;
  std::vector<std::string> models;
  for (Step& step : listed) {
    const bool applies =
        step.test != nullptr
            ? step.test->AppliesTo(step.model, settings.classifier &&
                                                   step.model == settings.model)
            : command != "conform" && conformance::FitsSuites(step.model);
    // `qualify` ignores filters: it covers the whole level, whatever a bundle's
    // settings say.
    if (!applies || !step.IsIn(EditionOf(run)) ||
        (command != "qualify" && !IsSelected(step, settings)) ||
        std::ranges::count(steps, step.id, &Step::id) > 0)
      continue;
    models.push_back(step.model);
    steps.push_back(std::move(step));
  }
  std::ranges::stable_sort(steps, {}, [&](const Step& step) {
    return std::pair(std::ranges::find(models, step.model),
                     step.test == nullptr);
  });

  // Whatever the filter, `bench --open` reports accuracy beside speed.
  if (const conformance::Case* quality =
          conformance::FindCase(AccuracyCaseOf(settings));
      settings.open && !steps.empty() &&
      quality->AppliesTo(settings.model, settings.classifier)) {
    steps.push_back(StepOf(*quality, settings.model));
  }
  if (settings.soak_seconds > 0) {
    if (!conformance::FitsSuites(settings.model))
      return absl::InvalidArgumentError("a soak needs an ESM-2 or ESM C model");
    steps
        .emplace_back(
            StepOf(perf::SoakCase(settings.soak_seconds), settings.model))
        .is_soak = true;
  }
  return steps;
}

int EditionOf(const Result& run) {
  if (run.edition != 0) return run.edition;
  const auto* found = absl::c_find(kEarlierSuites, run.suite);
  if (found == kEarlierSuites.end()) return kEdition;
  return 1 + static_cast<int>(found - kEarlierSuites.begin());
}

std::string SuiteDigest() {
  std::string all =
      conformance::GoldensDigest() + conformance::FamilyGoldensDigest();
  for (const auto& [name, contents] : LevelFiles()) all += contents;
  return Sha256(all).substr(0, 16);
}

}  // namespace esmark::internal::qualify
