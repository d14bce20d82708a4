#include "qualify/runner.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/process/interrupt.h"
#include "base/terminal/progress.h"
#include "conformance/diagnosis.h"
#include "hw/machine.h"
#include "perf/meters/device_ceiling.h"
#include "perf/paired_run.h"
#include "perf/sweep_counters.h"
#include "qualify/gate_sampler.h"
#include "result/verdict.h"

namespace esmark::internal::qualify {

namespace {

// Returns how many engines may run at once for the points of a sweep. Zero
// means that each point runs alone.
size_t EnginesThatFit(const Model& model, const Settings& settings) {
  // An accelerator may admit only one process, or have room for only one model.
  if (MayUseAccelerator(settings)) return 0;
  // Allow four bytes per weight, 256 MiB per process, and a margin of 50%.
  const double bytes =
      1.5 *
      (4 * static_cast<double>(model.description.cost.parameters) + 0x1p28);
  return static_cast<size_t>(
      static_cast<double>(
          AvailableMemoryBytes().value_or(DescribeMachine().memory_bytes / 2)) /
      bytes);
}

// Removes and returns the first of `steps`, with as many further points of its
// sweep as fit within a total of `engines` processes.
absl::Span<const Step> TakeSweep(absl::Span<const Step>& steps,
                                 size_t engines) {
  const Step& first = steps.front();
  size_t needed = 0;
  return TakeWhile(steps, [&](const Step& step) {
    needed += step.workload->deployment.engines.size();
    return &step == &first ||
           (!first.workload->sweep.sweep.empty() &&
            step.workload->sweep.sweep == first.workload->sweep.sweep &&
            needed <= engines);
  });
}

void CountOutcome(const CaseRecord& record, Progress& progress) {
  if (record.status != CaseStatus::kSkip)
    progress.CountOutcome(record.failed());
}

}  // namespace

std::string Runner::LogName(size_t subject) {
  return subject == 0 ? "subject.log" : absl::StrCat("peer-", subject, ".log");
}

Launch Runner::LaunchOf(size_t subject, const Model& model) const {
  Launch launch = MakeLaunch(programs_[subject], model, request_.options);
  launch.log = logs_ / LogName(subject);
  const NumberFormat& format =
      PrecisionOf(bundle_.result, programs_[subject].label);
  launch.precision = format.precision().value_or(Precision::kFp32);
  if (bundle_.result.settings.open) launch.open_format = format;
  return launch;
}

absl::Status Runner::BadInput(const absl::Status& status) const {
  // Once there are records, keep going: losing them would be worse than a wrong
  // exit code.
  if (absl::IsInvalidArgument(status) && !under_way_ &&
      bundle_.result.cases.empty())
    return status;
  return absl::OkStatus();
}

void Runner::MarkUnderWay() {
  under_way_ = true;
  request_.on_under_way();
}

void Runner::Add(const CaseRecord& record,
                 const conformance::Evidence& evidence) {
  bundle_.result.cases.push_back(record);
  bundle_.AddEvidence(record, evidence);
}

absl::Status Runner::Run(absl::Span<const Step> steps, const Model& model) {
  start_failure_ = absl::OkStatus();
  while (!steps.empty()) {
    const auto alike =
        TakeWhile(steps, [first = steps.front()](const Step& step) {
          return (step.test == nullptr) == (first.test == nullptr) &&
                 step.is_soak == first.is_soak;
        });
    if (alike.front().is_soak && request_.await_other_devices)
      request_.await_other_devices();
    if (!start_failure_.ok()) {
      Skip(alike, start_failure_);
    } else {
      ABSL_RETURN_IF_ERROR(alike.front().test != nullptr
                               ? RunCases(alike, model)
                               : RunWorkloads(alike, model));
    }
  }
  return absl::OkStatus();
}

Progress Runner::StartProgress(std::string_view stage, size_t steps) const {
  const bool shared = request_.await_other_devices != nullptr;
  return {shared ? absl::StrCat(request_.options.engine.device, ": ", stage)
                 : std::string(stage),
          static_cast<int>(steps), /*lines_only=*/shared};
}

void Runner::Skip(absl::Span<const Step> steps, const absl::Status& cause) {
  for (const Step& step : steps) {
    for (const Program& program : programs_) {
      CaseRecord record = {
          .id = step.CaseId(), .subject = program.label, .required = true};
      RecordError(absl::UnavailableError(cause.message()), record);
      Add(record, {});
    }
  }
}

absl::Status Runner::RunCases(absl::Span<const Step> steps,
                              const Model& model) {
  // Only `bench --open` runs cases on more than one subject.
  for (size_t index = 0; index < programs_.size(); ++index) {
    ABSL_RETURN_IF_ERROR(RunCasesOn(index, steps, model));
  }
  return absl::OkStatus();
}

absl::Status Runner::RunCasesOn(size_t index, absl::Span<const Step> steps,
                                const Model& model) {
  conformance::Session session(LaunchOf(index, model),
                               bundle_.result.settings.seed);
  const absl::StatusOr<Subject*> subject = session.subject();
  ABSL_RETURN_IF_ERROR(BadInput(subject.status()));
  MarkUnderWay();
  if (subject.ok()) {
    bundle_.result.subjects[index] = (*subject)->record();
    gpus_.WatchDevicesOf((*subject)->record());
  }

  Progress progress = StartProgress(
      steps.front().is_soak ? "soak" : "conformance", steps.size());
  conformance::JudgedCases judged;
  for (const Step& step : steps) {
    if (subject.ok() && CheckInterrupt().ok()) progress.Step(step.id);
    conformance::Evidence evidence;
    const CaseRecord record =
        conformance::RunCase(*step.test, session, evidence);
    Add(record, evidence);
    CountOutcome(record, progress);
    if (!evidence.empty())
      judged[step.test->id] = {record.failed(), std::move(evidence)};
  }
  AddDiagnosis(session, judged);
  if (index == 0) start_failure_ = session.start_status();
  std::ranges::move(session.findings(),
                    std::back_inserter(bundle_.result.findings));
  return absl::OkStatus();
}

void Runner::AddDiagnosis(conformance::Session& session,
                          const conformance::JudgedCases& judged) {
  Result& result = bundle_.result;
  // A fault belongs to the subject, so it needs to be diagnosed only once, and
  // the first model is the quickest for that.
  const bool any_failed = std::ranges::any_of(
      judged, [](const auto& each) { return each.second.failed; });
  const bool is_first = !std::exchange(diagnosed_, true);
  if (explained_failure_ || !(is_first || any_failed)) return;
  conformance::Diagnosis diagnosis = conformance::Diagnose(session, judged);
  explained_failure_ = std::ranges::count(diagnosis.findings, Severity::kError,
                                          &Finding::severity) > 0;
  std::ranges::move(diagnosis.findings, std::back_inserter(result.findings));
  if (diagnosis.map) result.error_maps.push_back(*std::move(diagnosis.map));
}

void Runner::RunRounds(perf::PairedRun& run, Progress& progress) const {
  int done = 0;
  if (request_.gate) {
    return RunGate(run, {request_.threshold, workloads_}, request_.gate_seconds,
                   [&](double share) {
                     progress.Within(share, absl::StrCat("round ", ++done));
                   });
  }
  for (int left = 0; (left = run.RoundsLeft(request_.rounds)) > 0; ++done) {
    progress.Within(static_cast<double>(done) / (done + left),
                    absl::StrCat("round ", done + 1, "/", done + left));
    // Errors are reported in the run's outcomes.
    run.RunRound(request_.rounds).IgnoreError();
  }
}

absl::StatusOr<std::vector<perf::PairedRun::Outcome>> Runner::TimeTogether(
    absl::Span<const Step> steps, const Model& model, Progress& progress) {
  std::vector<Launch> launches;
  launches.reserve(programs_.size());
  for (size_t i = 0; i < programs_.size(); ++i)
    launches.push_back(LaunchOf(i, model));
  std::vector<perf::Workload> workloads;
  if (CheckInterrupt().ok()) {
    const int count = static_cast<int>(steps.size());
    progress.Step(count == 1 ? steps.front().id
                             : absl::StrCat(steps.front().id, " and ",
                                            count - 1, " more"),
                  count);
  }
  for (const Step& step : steps) {
    workloads.push_back(request_.gate ? perf::Shortened(*step.workload)
                                      : *step.workload);
  }
  perf::PairedRun run(workloads, launches,
                      {.seed = bundle_.result.settings.seed,
                       .isa = request_.options.engine.isa,
                       .search_tunings = request_.search_tunings,
                       .esmark = request_.esmark,
                       .with_ceiling = !request_.gate,
                       .device_ceilings = bundle_.result.device_ceilings,
                       .gpus = &gpus_.monitor()});
  for (size_t i = 0; i < launches.size(); ++i) {
    ABSL_RETURN_IF_ERROR(BadInput(run.status(i)));
    gpus_.WatchDevicesOf(run.subject(i));
  }
  MarkUnderWay();
  // The meter is created this late because only a running subject can report
  // which GPUs its device map uses.
  if (energy_ == nullptr) {
    energy_ = std::make_unique<perf::EnergyMeter>(
        RaplCounter::Open(), gpus_.monitor(), bundle_.result.settings.device);
    bundle_.result.energy = energy_->record();
  }
  run.MeterEnergy(*energy_);
  RunRounds(run, progress);
  return run.Finish();
}

void Runner::MeasureDeviceCeilings() {
  Result& result = bundle_.result;
  if (std::exchange(measured_device_, true) || request_.gate ||
      result.settings.device == "cpu")
    return;
  for (const Program& program : programs_) {
    const NumberFormat& precision = PrecisionOf(result, program.label);
    const std::optional<Precision> known = precision.precision();
    if (!known || std::ranges::count(result.device_ceilings, precision,
                                     &DeviceCeiling::precision) > 0)
      continue;
    SubjectOptions options = request_.options;
    options.engine.precision = *known;
    const absl::StatusOr<DeviceCeiling> ceiling =
        perf::MeasureDeviceCeiling(options, request_.esmark);
    if (!ceiling.ok()) {
      result.findings.push_back(
          {"no-ceiling", Severity::kWarning,
           absl::StrCat("The device's ceiling could not be measured: ",
                        ceiling.status().message()),
           "Its throughput is given without a share of the ceiling."});
      return;
    }
    result.device_ceilings.push_back(*ceiling);
  }
}

absl::Status Runner::RunWorkloads(absl::Span<const Step> steps,
                                  const Model& model) {
  Result& result = bundle_.result;
  MeasureDeviceCeilings();
  Progress progress = StartProgress("benchmarks", steps.size());
  while (!steps.empty()) {
    std::vector<perf::PairedRun::Outcome> outcomes;
    for (auto sweep = TakeSweep(steps, request_.gate ? 0 : SIZE_MAX);
         !sweep.empty();) {
      const size_t engines =
          EnginesThatFit(model, result.settings) / programs_.size();
      ABSL_ASSIGN_OR_RETURN(
          std::vector<perf::PairedRun::Outcome> more,
          TimeTogether(TakeSweep(sweep, engines), model, progress));
      for (const perf::PairedRun::Outcome& outcome : more)
        CountOutcome(outcome.audit, progress);
      std::ranges::move(more, std::back_inserter(outcomes));
    }
    perf::AddSweepCounters(absl::MakeSpan(outcomes));
    for (size_t i = 0; i < outcomes.size(); ++i) {
      const perf::PairedRun::Outcome& outcome = outcomes[i];
      SubjectRecord& known = result.subjects[i % programs_.size()];
      if (known.name.empty() && !outcome.subject.label.empty())
        known = outcome.subject;
      Add(outcome.audit, outcome.evidence);
      if (outcome.benchmark) result.benchmarks.push_back(*outcome.benchmark);
    }
  }
  return absl::OkStatus();
}

}  // namespace esmark::internal::qualify
