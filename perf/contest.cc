#include "perf/contest.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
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
#include "perf/spoilers.h"
#include "result/statistics.h"
#include "result/verdict.h"

namespace esmark {
namespace {

// A percentile is given only if so many requests were slower.
constexpr double kLeastBeyondPercentile = 10;

// Null where a share of the CPU's arithmetic means nothing, or the engine has
// no such arithmetic.
std::unique_ptr<Ceiling> CeilingFor(const Trial& trial,
                                    const std::string& isa) {
  const Launch& launch = trial.launch();
  const Staffing& staffing = trial.workload().staffing;
  if (trial.workload().kind != Workload::Kind::kThroughput ||
      !launch.format().precision() || staffing.crowded ||
      launch.device != "cpu" || launch.options.contains("device_map") ||
      launch.options.contains("model_parallel"))
    return nullptr;
  CpuSet cpus;
  for (const CpuSet& own : staffing.engines)
    cpus.insert(own.begin(), own.end());
  return Ceiling::Create(
             launch.precision, isa,
             launch.threads * static_cast<int>(staffing.engines.size()), cpus)
      .value_or(nullptr);
}

// Zero if none was measured, or a share of it means nothing.
double DeviceCeilingFor(const Trial& trial,
                        absl::Span<const DeviceCeiling> ceilings) {
  const Workload& workload = trial.workload();
  const auto* found = std::ranges::find(ceilings, trial.launch().format(),
                                        &DeviceCeiling::precision);
  if (workload.kind != Workload::Kind::kThroughput || found == ceilings.end())
    return 0;
  return found->matmul_operations *
         static_cast<double>(workload.staffing.engines.size());
}

}  // namespace

std::vector<double> Contest::Entrant::Rates() const {
  std::vector<double> rates;
  rates.reserve(rounds.size());
  for (const Trial::Round& round : rounds)
    rates.push_back(round.operations / round.seconds);
  return rates;
}

std::vector<double> Contest::Entrant::Requests() const {
  std::vector<double> requests;
  for (const Trial::Round& round : rounds)
    requests.insert(requests.end(), round.requests.begin(),
                    round.requests.end());
  return requests;
}

Contest::Contest(absl::Span<const Workload> workloads,
                 absl::Span<const Launch> launches, const Options& options)
    : workloads_(workloads.begin(), workloads.end()),
      gpus_(options.gpus),
      other_gpu_processes_(gpus_ != nullptr ? gpus_->CountOtherProcesses()
                                            : 0) {
  for (const Workload& workload : workloads_) {
    // All subjects get the rounds of the first one that works.
    std::optional<int> scale;
    for (const Launch& launch : launches) {
      Entrant& entrant = entrants_.emplace_back(
          Trial(workload, launch, options.seed, options.esmark));
      if (options.with_ceiling)
        entrant.ceiling = CeilingFor(entrant.trial, options.isa);
      entrant.device_ceiling =
          DeviceCeilingFor(entrant.trial, options.device_ceilings);
      entrant.status = CheckInterrupt();
      if (entrant.status.ok())
        entrant.status = entrant.trial.Prepare(options.search_tunings, scale);
      if (entrant.status.ok()) scale = entrant.trial.scale();
    }
  }
}

absl::StatusOr<double> Contest::RunRound() {
  // Each takes its turn at going first.
  for (size_t turn = 0; turn < entrants_.size(); ++turn) {
    Entrant& entrant = entrants_[(rounds_ + turn) % entrants_.size()];
    if (!entrant.status.ok()) continue;
    const double before = entrant.ceiling ? entrant.ceiling->Measure() : 0;
    const GpuActivity gpus_before = ReadGpus();
    const absl::StatusOr<Trial::Round> round = entrant.trial.RunRound();
    entrant.gpu_activity.Add(gpus_before, ReadGpus());
    entrant.status = round.status();
    if (!round.ok()) continue;
    entrant.rounds.push_back(*round);
    // A hiccup can only lower a ceiling, and would flatter the subject.
    if (entrant.ceiling)
      entrant.ceilings.push_back(std::max(before, entrant.ceiling->Measure()));
  }
  ++rounds_;
  ABSL_RETURN_IF_ERROR(entrants_.front().status);
  return entrants_.front().rounds.back().seconds;
}

bool Contest::NeedsMoreRequests() const {
  return std::ranges::any_of(entrants_, [](const Entrant& entrant) {
    return entrant.status.ok() && std::ssize(entrant.Requests()) <
                                      entrant.trial.workload().least_requests;
  });
}

void Contest::Refresh() {
  ++refreshes_;
  // The first to start may get the better memory.
  for (size_t turn = 0; turn < entrants_.size(); ++turn) {
    Entrant& entrant = entrants_[(refreshes_ + turn) % entrants_.size()];
    if (entrant.status.ok()) entrant.status = entrant.trial.Refresh();
  }
}

GpuActivity Contest::ReadGpus() const {
  return gpus_ != nullptr ? gpus_->ReadActivity() : GpuActivity();
}

BenchmarkRecord Contest::Record(const Entrant& entrant) const {
  const Launch& launch = entrant.trial.launch();
  const Workload& workload = entrant.trial.workload();
  BenchmarkRecord record = {
      .id = IdFor(workload.id, launch.model.name),
      .version = workload.version,
      .subject = launch.program.label,
      .unit = std::string(workload.unit()),
      .better = workload.higher_is_better() ? "higher" : "lower",
      .counters = entrant.trial.Counters(),
      .options = launch.options,
      .spoiled_by = entrant.trial.SpoiledBy()};
  double seconds = 0;
  for (const Trial::Round& round : entrant.rounds) seconds += round.seconds;
  AddGpuActivity(entrant.gpu_activity, seconds, other_gpu_processes_, record);
  for (int i = 0; i < std::ssize(entrant.rounds); ++i)
    record.samples.push_back(
        {entrant.rounds[i].value, i, entrant.rounds[i].process});
  if (const std::vector<double> ceilings =
          entrant.device_ceiling > 0
              ? std::vector(entrant.rounds.size(), entrant.device_ceiling)
              : entrant.ceilings;
      !ceilings.empty()) {
    record.counters["share_of_ceiling"] =
        MedianRatio(entrant.Rates(), ceilings);
    record.counters["ceiling_gflops"] = Median(ceilings) / 1e9;
  }
  if (workload.kind == Workload::Kind::kLatency)
    record.requests = entrant.Requests();
  for (const int percent : {50, 90, 99}) {
    if (static_cast<double>(record.requests.size()) * (100 - percent) / 100 >=
        kLeastBeyondPercentile) {
      record.counters[absl::StrCat("p", percent, "_seconds")] =
          Quantile(record.requests, percent / 100.0);
    }
  }
  return record;
}

std::vector<Contest::Outcome> Contest::Finish() {
  const Launch& first = entrants_.front().trial.launch();
  Oracle oracle(first.model, StandardOf(first));
  std::vector<Outcome> outcomes;
  for (Entrant& entrant : entrants_) {
    const Workload& workload = entrant.trial.workload();
    Outcome& outcome = outcomes.emplace_back();
    outcome.workload = workload;
    outcome.rates = entrant.Rates();
    outcome.cpu_ceilings = entrant.ceilings;
    outcome.subject = entrant.trial.subject();
    outcome.audit = {
        .id = absl::StrCat(kAuditPrefix, IdFor(workload.id, first.model.name)),
        .subject = entrant.trial.launch().program.label,
        // One that never started has not said what it lacks.
        .required = outcome.subject.label.empty() ||
                    IsRequired(workload.needs(), outcome.subject)};
    const Standard standard = StandardOf(entrant.trial.launch());
    // A gate stops at once if the other subject fails to start.
    if (entrant.rounds.empty())
      entrant.status.Update(absl::UnavailableError("no round was timed"));
    absl::StatusOr<Evidence> evidence =
        entrant.status.ok() ? entrant.trial.Finish(standard, oracle)
                            : entrant.status;
    if (!evidence.ok()) {
      RecordError(evidence.status(), outcome.audit);
      continue;
    }
    outcome.evidence = *std::move(evidence);
    RecordChecks(Audit::Judge(workload, outcome.evidence, standard),
                 outcome.audit);
    if (outcome.audit.failed()) continue;
    outcome.benchmark = Record(entrant);
    if (const double error = Audit::WorstError(outcome.evidence);
        !standard.judges_accuracy() && !std::isnan(error))
      outcome.benchmark->counters["embedding_error"] = error;
  }
  return outcomes;
}

}  // namespace esmark
