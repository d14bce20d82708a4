#include "qualify/run.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/civil_time.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/process/interrupt.h"
#include "base/process/log.h"
#include "base/status.h"
#include "base/stopwatch.h"
#include "conformance/waivers.h"
#include "engine/hub/pins.h"
#include "engine/module/loader.h"
#include "hw/doctor/doctor.h"
#include "hw/machine.h"
#include "qualify/caveats.h"
#include "qualify/labels.h"
#include "qualify/quality.h"
#include "qualify/runner.h"
#include "report/analysis/speed.h"
#include "result/hardware_cases.h"
#include "result/verdict.h"
#include "subject/client/shortage.h"
#include "subject/devices.h"
#include "subject/protocol/load_options.h"
#include "subject/random_weights.h"

namespace esmark::internal::qualify {
namespace {

constexpr size_t kMaxWaiverBytes = 1 << 20;

Settings SettingsOf(const RunRequest& request, const std::string& model) {
  const EngineOptions& engine = request.options.engine;
  return {
      .level = request.level,
      .filters = request.filters,
      .exclusions = request.exclusions,
      .model = model,
      .random_weights = request.options.random_weights,
      .precision =
          request.open_format.empty() ? engine.precision : request.open_format,
      .peer_precisions = request.peer_precisions,
      .device = engine.device,
      .load_options = LoadOptionsOf(engine),
      .backend = IsOurEngine(request.options.subject) ? engine.backend : "",
      .isa = engine.isa,
      .threads = MakeLaunch({}, {}, request.options).threads,
      .seed = std::random_device()(),
      .devices = request.command == "conform" ? 0 : CountDevicesLike(engine),
      .soak_seconds = request.soak_seconds,
      .gate = request.gate,
      .threshold =
          request.gate || !request.baseline.empty() ? request.threshold : 0,
      .strict = request.strict,
      .unseen_accelerators = request.unseen_accelerators,
      .open = !request.open_format.empty(),
      .fasta = request.own_proteins != nullptr ? request.own_proteins->record()
                                               : ProteinFileRecord(),
      .latency_bound = request.latency_bound};
}

// Returns the name that the model has in ids, or nothing if the name depends on
// its weights.
absl::StatusOr<std::optional<std::string>> KnownName(
    const SubjectOptions& options) {
  if (options.random_weights) {
    ABSL_ASSIGN_OR_RETURN(const PublishedShape shape,
                          FindPublishedShape(options.model));
    return RandomName(shape);
  }
  const ModelPin* pin =
      options.engine.adapter.empty() ? FindPin(options.model) : nullptr;
  return pin != nullptr ? std::optional(pin->name) : std::nullopt;
}

absl::StatusOr<std::vector<Waiver>> ReadWaivers(const std::string& path) {
  if (path.empty()) return std::vector<Waiver>();
  ABSL_ASSIGN_OR_RETURN(const std::string text,
                        ReadFile(path, kMaxWaiverBytes));
  return WithContext(path, conformance::ParseWaivers(text));
}

absl::StatusOr<std::vector<Program>> FindPrograms(const RunRequest& request) {
  std::vector<std::string> subjects = request.peers;
  subjects.insert(subjects.begin(), request.options.subject);
  std::vector<Program> programs;
  for (const std::string& subject : subjects) {
    ABSL_ASSIGN_OR_RETURN(
        Program program, FindProgram(subject, request.options, request.esmark));
    programs.push_back(std::move(program));
  }
  return programs;
}

// Returns the error with which a run would reject the flags, as far as that can
// be known without starting a subject.
absl::Status CheckFlags(const RunRequest& request) {
  const EngineOptions& engine = request.options.engine;
  for (const absl::Status& status :
       {FindPrograms(request).status(), ReadWaivers(request.waivers).status(),

        // Another subject may know devices that LibTorch does not.
        IsOurEngine(request.options.subject) ||
                NamesSeveralDevices(engine.device)
            ? ListDevices(engine).status()
            : absl::OkStatus()}) {
    // A run can be listed even if this machine lacks something that it needs.
    if (!status.ok() && !absl::IsUnavailable(status) &&
        !absl::IsUnimplemented(status))
      return status;
  }
  return absl::OkStatus();
}

// A mistyped filter would otherwise go unnoticed beside one that matches.
void WarnOfUnusedFilters(absl::Span<const Step> steps, Result& result) {
  for (const std::string& filter : result.settings.filters) {
    if (steps.empty() || std::ranges::any_of(steps, [&](const Step& step) {
          return step.Matches(filter);
        }))
      continue;
    result.findings.push_back(
        {"filter-unused", Severity::kWarning,
         absl::StrCat("The filter ", filter, " selected nothing."),
         "A filter is a glob over the ids that --list prints."});
  }
}

// Opens the model, after checking that threads can be started. If OpenMP cannot
// start a thread, it ends the whole process with the exit code of a failed
// verdict.
absl::StatusOr<Model> OpenModelToRun(const SubjectOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckInterrupt());
  ABSL_RETURN_IF_ERROR(
      CheckCanStartThreads(MakeLaunch({}, {}, options).threads));
  return OpenModelToTest(options);
}

absl::Status RunSteps(absl::Span<const Step> steps, SubjectOptions options,
                      const absl::StatusOr<Model>& chosen, Runner& runner,
                      Result& result) {
  while (!steps.empty()) {
    const std::string& name = steps.front().model;
    const auto own =
        TakeWhile(steps, [&](const Step& step) { return step.model == name; });
    absl::StatusOr<Model> model = chosen;
    if (name != result.settings.model) {
      options.model = name;
      options.engine.adapter.clear();
      model = OpenModelToRun(options);
    }
    if (!model.ok()) {
      runner.Skip(own, model.status());
      continue;
    }
    if (std::ranges::count(result.models, model->name, &ModelRecord::name) == 0)
      result.models.push_back(conformance::RecordOf(*model));
    ABSL_RETURN_IF_ERROR(runner.Run(own, *model));
    ABSL_RETURN_IF_ERROR(model->CheckUnchanged());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ListRun(const RunRequest& request) {
  ABSL_RETURN_IF_ERROR(CheckFlags(request));
  ABSL_ASSIGN_OR_RETURN(const std::optional<std::string> name,
                        KnownName(request.options));
  Result run = {.command = request.command,
                .machine = DescribeMachine(),
                .settings = SettingsOf(request, name.value_or(""))};
  if (!name) {
    ABSL_ASSIGN_OR_RETURN(const Model model, OpenModelToTest(request.options));
    run.settings.model = model.name;
    run.settings.classifier =
        !conformance::RecordOf(model).problem_type.empty();
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<Step> steps, Plan(run));
  std::vector<std::string> ids;
  ids.reserve(steps.size());
  for (const Step& step : steps) ids.push_back(step.id);
  return ids;
}

absl::StatusOr<Bundle> Run(const RunRequest& request) {
  const absl::Time start = absl::Now();
  const Stopwatch stopwatch;
  Bundle bundle;
  Result& result = bundle.result = {
      .command = request.command,
      .started =
          absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", start, absl::UTCTimeZone()),
      .esmark_commit = request.esmark_commit,
      .suite = SuiteDigest(),
      .edition = kEdition,
      .commit = request.commit,
      .testbed = request.testbed,
      .machine = DescribeMachine(),
      .software = {{"system", OperatingSystem()}, {"compiler", __VERSION__}}};
  // Record LibTorch's version only if it really loads.
  if (LoadLibTorch().ok()) result.software["libtorch"] = LibTorchVersion();
  ABSL_ASSIGN_OR_RETURN(result.waivers, ReadWaivers(request.waivers));
  ABSL_ASSIGN_OR_RETURN(std::vector<Program> programs, FindPrograms(request));
  std::vector<std::string> program_names;
  for (Program& program : programs) {
    program_names.push_back(program.label);
    program.label = absl::StrCat(program_names.size());
    result.subjects.push_back(
        {.label = program.label, .program = program_names.back()});
  }

  ABSL_ASSIGN_OR_RETURN(const std::optional<std::string> known_name,
                        KnownName(request.options));
  const absl::StatusOr<Model> model = OpenModelToRun(request.options);
  if (!model.ok() && !absl::IsUnavailable(model.status()) &&
      !absl::IsCancelled(model.status()))
    return model.status();
  result.settings = SettingsOf(
      request, model.ok() ? model->name
                          : known_name.value_or(absl::StrReplaceAll(
                                request.options.model, {{"/", "-"}})));
  result.settings.classifier =
      model.ok() && !conformance::RecordOf(*model).problem_type.empty();
  ABSL_ASSIGN_OR_RETURN(const std::vector<Step> steps,
                        Plan(result, request.own_proteins));
  if (request.own_proteins != nullptr &&
      std::ranges::none_of(steps, &Step::uses_own_proteins)) {
    return absl::InvalidArgumentError(
        "nothing that is selected uses --fasta. That takes a model like ESM-2, "
        "and a filter that includes '*/custom'");
  }
  WarnOfUnusedFilters(steps, result);
  if (!request.baseline.empty()) {
    ABSL_RETURN_IF_ERROR(report::AdoptBaseline(request.baseline, result));
    const auto is_planned = [&](const std::string& id) {
      return std::ranges::count(steps, id, &Step::id) > 0;
    };
    if (!report::CanJudge(result.baseline.benchmarks, result.settings.model,
                          is_planned))
      return absl::InvalidArgumentError(absl::StrCat(
          request.baseline, " has none of this run's benchmarks of ",
          result.settings.model));
  }
  if (request.command != "conform")
    std::ranges::move(ExamineMachine().findings,
                      std::back_inserter(result.findings));

  ABSL_ASSIGN_OR_RETURN(const TempFolder logs, TempFolder::Create());
  const auto workloads = std::ranges::count_if(
      steps, [](const Step& step) { return step.workload != nullptr; });
  GpuWatch gpus;
  ABSL_RETURN_IF_ERROR(gpus.Start(result, steps));
  Runner runner(request, programs, logs.path(), static_cast<int>(workloads),
                gpus, bundle);
  ABSL_RETURN_IF_ERROR(RunSteps(steps, request.options, model, runner, result));
  for (size_t i = 0; i < programs.size(); ++i) {
    bundle.logs[Runner::LogName(i)] =
        ReadTail(logs.path() / Runner::LogName(i), kKeptLogBytes);
  }

  LabelSubjects(request, program_names, result);
  gpus.Finish(result);
  std::ranges::move(HardwareCasesOf(result), std::back_inserter(result.cases));
  std::ranges::move(report::JudgeSpeed(result),
                    std::back_inserter(result.cases));
  const absl::CivilDay today = absl::ToCivilDay(start, absl::UTCTimeZone());
  std::ranges::move(conformance::ApplyWaivers(result.waivers, today,
                                              absl::MakeSpan(result.cases)),
                    std::back_inserter(result.findings));
  result.quality = DeriveQuality(bundle);
  result.predictions = DerivePredictions(bundle);
  result.verdict = DeriveVerdict(result.cases);
  DeriveCaveats(result);
  result.seconds = stopwatch.seconds();
  return bundle;
}

}  // namespace esmark::internal::qualify
