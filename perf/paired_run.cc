#include "perf/paired_run.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/process/interrupt.h"
#include "conformance/cases/means.h"
#include "perf/meters/interference.h"
#include "result/statistics.h"
#include "result/verdict.h"

namespace esmark::internal::perf {
namespace {

// Returns the CPU ceiling for `trial`. Returns null if a share of the CPU's
// peak would be meaningless, or if the engine has no kernels for that
// precision.
std::unique_ptr<Ceiling> CeilingFor(const Trial& trial,
                                    const std::string& isa) {
  const Launch& launch = trial.launch();
  const Deployment& deployment = trial.workload().deployment;
  if (!trial.scenario().traits().keeps_subject_busy ||
      !launch.format().precision() || deployment.crowded ||
      launch.device != "cpu" || launch.options.contains("device_map") ||
      launch.options.contains("model_parallel"))
    return nullptr;
  CpuSet cpus;
  for (const CpuSet& own : deployment.engines)
    cpus.insert(own.begin(), own.end());
  return Ceiling::Create(
             launch.precision, isa,
             launch.threads * static_cast<int>(deployment.engines.size()), cpus)
      .value_or(nullptr);
}

// Returns the peak operations per second of the trial's accelerators. Returns
// zero if that was not measured, or if a share of it would be meaningless.
double DeviceCeilingFor(const Trial& trial,
                        absl::Span<const DeviceCeiling> ceilings) {
  const Workload& workload = trial.workload();
  const auto* found = std::ranges::find(ceilings, trial.launch().format(),
                                        &DeviceCeiling::precision);
  if (!trial.scenario().traits().keeps_subject_busy || found == ceilings.end())
    return 0;
  return found->matmul_operations *
         static_cast<double>(workload.deployment.engines.size());
}

}  // namespace

std::vector<double> PairedRun::Participant::Rates() const {
  std::vector<double> rates;
  rates.reserve(trial.rounds().size());
  for (const Round& round : trial.rounds())
    rates.push_back(round.operations / round.seconds);
  return rates;
}

int PairedRun::Participant::RoundsLeft(int asked) const {
  return status.ok() ? trial.scenario().RoundsLeft(trial.rounds(), asked) : 0;
}

PairedRun::PairedRun(absl::Span<const Workload> workloads,
                     absl::Span<const Launch> launches, const Options& options)
    : workloads_(workloads.begin(), workloads.end()),
      gpus_(options.gpus),
      other_gpu_processes_(gpus_ != nullptr ? gpus_->CountOtherProcesses()
                                            : 0) {
  for (const Workload& workload : workloads_) {
    // The first subject that starts successfully sets the round size for all.
    std::optional<int> scale;
    for (const Launch& launch : launches) {
      Participant& participant = participants_.emplace_back(
          Trial(workload, launch, options.seed, options.esmark));
      if (options.with_ceiling)
        participant.ceiling = CeilingFor(participant.trial, options.isa);
      participant.device_ceiling =
          DeviceCeilingFor(participant.trial, options.device_ceilings);
      participant.status = CheckInterrupt();
      if (participant.status.ok())
        participant.status =
            participant.trial.Prepare(options.search_tunings, scale);
      if (participant.status.ok()) scale = participant.trial.scale();
    }
  }
}

absl::StatusOr<double> PairedRun::RunRound(int asked) {
  // The participants take turns at going first.
  for (size_t turn = 0; turn < participants_.size(); ++turn) {
    Participant& participant =
        participants_[(rounds_ + turn) % participants_.size()];
    if (participant.RoundsLeft(asked) <= 0) continue;
    Ceiling* const ceiling = participant.ceiling.get();
    const double before = ceiling != nullptr ? ceiling->Measure() : 0;
    const GpuActivity gpus_before = ReadGpus();
    const double joules_before = ReadJoules();
    participant.status = participant.trial.RunRound();
    participant.joules += ReadJoules() - joules_before;
    participant.gpu_activity.Add(gpus_before, ReadGpus());
    // Take the higher reading. Noise can only lower a ceiling, which would make
    // the subject's share look too high.
    if (participant.status.ok() && ceiling != nullptr)
      participant.ceilings.push_back(std::max(before, ceiling->Measure()));
  }
  ++rounds_;
  ABSL_RETURN_IF_ERROR(participants_.front().status);
  return participants_.front().trial.rounds().back().seconds;
}

int PairedRun::RoundsLeft(int asked) const {
  int most = 0;
  for (const Participant& participant : participants_)
    most = std::max(most, participant.RoundsLeft(asked));
  return most;
}

void PairedRun::RestartProcesses() {
  ++refreshes_;
  // Rotate the order, because the first to start may get better-placed memory.
  for (size_t turn = 0; turn < participants_.size(); ++turn) {
    Participant& participant =
        participants_[(refreshes_ + turn) % participants_.size()];
    if (participant.status.ok())
      participant.status = participant.trial.RestartProcesses();
  }
}

GpuActivity PairedRun::ReadGpus() const {
  return gpus_ != nullptr ? gpus_->ReadActivity() : GpuActivity();
}

double PairedRun::ReadJoules() const {
  return energy_ != nullptr ? energy_->ReadJoules() : NAN;
}

BenchmarkRecord PairedRun::Record(const Participant& participant) const {
  const std::vector<Round>& rounds = participant.trial.rounds();
  BenchmarkRecord record = participant.trial.Record();
  double seconds = 0;
  double tokens = 0;
  for (const Round& round : rounds) {
    seconds += round.seconds;
    tokens += round.tokens;
  }
  if (participant.trial.scenario().traits().keeps_subject_busy)
    AddEnergy(participant.joules, seconds, tokens, record);
  AddGpuActivity(participant.gpu_activity, seconds, other_gpu_processes_,
                 record);
  if (const std::vector<double> ceilings =
          participant.device_ceiling > 0
              ? std::vector(rounds.size(), participant.device_ceiling)
              : participant.ceilings;
      !ceilings.empty()) {
    record.counters["share_of_ceiling"] =
        MedianRatio(participant.Rates(), ceilings);
    record.counters["ceiling_gflops"] = Median(ceilings) / 1e9;
  }
  return record;
}

std::vector<PairedRun::Outcome> PairedRun::Finish() {
  const Launch& first = participants_.front().trial.launch();
  conformance::Oracle oracle(first.model, conformance::CriteriaOf(first));
  std::vector<Outcome> outcomes;
  for (Participant& participant : participants_) {
    const Workload& workload = participant.trial.workload();
    Outcome& outcome = outcomes.emplace_back();
    outcome.workload = workload;
    outcome.rates = participant.Rates();
    outcome.cpu_ceilings = participant.ceilings;
    outcome.subject = participant.trial.subject();
    outcome.audit = {
        .id = absl::StrCat(kAuditPrefix,
                           conformance::IdFor(workload.id, first.model.name)),
        .subject = participant.trial.launch().program.label,
        // A subject that never started has not declared its capabilities, so
        // the case counts as required.
        .required =
            outcome.subject.label.empty() ||
            conformance::IsRequired(NeedsOf(workload), outcome.subject)};
    const conformance::Criteria criteria =
        conformance::CriteriaOf(participant.trial.launch());
    // This happens in a gate, which stops at once if the other subject fails to
    // start.
    if (participant.trial.rounds().empty())
      participant.status.Update(absl::UnavailableError("no round was timed"));
    absl::StatusOr<conformance::Evidence> evidence =
        participant.status.ok() ? participant.trial.Finish(criteria, oracle)
                                : participant.status;
    if (!evidence.ok()) {
      RecordError(evidence.status(), outcome.audit);
      continue;
    }
    outcome.evidence = *std::move(evidence);
    RecordChecks(participant.trial.scenario().Judge(outcome.evidence, criteria),
                 outcome.audit);
    if (outcome.audit.failed()) continue;
    outcome.benchmark = Record(participant);
    if (const double error = conformance::WorstMeanError(outcome.evidence);
        !criteria.judges_accuracy() && !std::isnan(error))
      outcome.benchmark->counters["embedding_error"] = error;
  }
  return outcomes;
}

}  // namespace esmark::internal::perf
