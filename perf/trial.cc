#include "perf/trial.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "perf/contention/busy_neighbours.h"
#include "perf/meters/interference.h"

namespace esmark::internal::perf {
namespace {

constexpr size_t kLeastBatchTokens = 16384;

// A round that fills a device must be long enough that its ramp-up and its
// last, partial batch matter little. Its size is also capped, because all
// answers are kept.
constexpr double kFilledRoundSeconds = 0.5;
constexpr size_t kMostProteinsPerEngine = 4096;
constexpr int kFirstScale = 2;
constexpr int kLastScale = 1 << 14;

}  // namespace

Trial::Trial(const Workload& workload, Launch launch, uint32_t seed,
             std::filesystem::path esmark)
    : harness_{workload, Deployed(std::move(launch), workload.deployment),
               std::move(esmark)},
      scenario_(workload.new_scenario()),
      seed_(seed) {
  SetScale(workload.fills_device ? kFirstScale : harness_.launch.threads);
  // Raise the subject's batch limit, so that it does not split our batches.
  if (workload.batch_size > 1) {
    harness_.launch.options["batch_tokens"] = absl::StrCat(std::max(
        kLeastBatchTokens,
        workload.batch_size * Tokenize(harness_.proteins.front()).size()));
  }
}

void Trial::SetScale(int scale) {
  scale_ = scale;
  harness_.proteins =
      workload().proteins(launch().model.description.cost, scale);
}

absl::Status Trial::GrowRounds() {
  const std::vector<std::string>& proteins = harness_.proteins;
  const size_t most =
      kMostProteinsPerEngine * workload().deployment.engines.size();
  // The first round at a new size may be slow, so stop only after two long
  // rounds in a row.
  for (int long_rounds = 0;
       long_rounds < 2 && proteins.size() < most && scale_ < kLastScale;) {
    ABSL_ASSIGN_OR_RETURN(const Round round, WarmUp());
    if (round.seconds >= kFilledRoundSeconds) {
      ++long_rounds;
      continue;
    }
    long_rounds = 0;
    const size_t size = proteins.size();
    while (proteins.size() == size && scale_ < kLastScale) SetScale(2 * scale_);
  }
  return absl::OkStatus();
}

absl::Status Trial::Restart() {
  ABSL_RETURN_IF_ERROR(harness_.Restart());
  subject_ = harness_.workers.first().record();
  return absl::OkStatus();
}

absl::Status Trial::RestartProcesses() {
  ABSL_RETURN_IF_ERROR(Restart());
  return WarmUp().status();
}

absl::Status Trial::Prepare(bool search, std::optional<int> scale) {
  ABSL_RETURN_IF_ERROR(Restart());
  if (const std::optional<Capability> needs = NeedsOf(workload());
      needs && !subject_.Supports(*needs)) {
    return absl::UnimplementedError(
        absl::StrCat("the subject does not support \"", Name(*needs), "\""));
  }
  if (workload().fills_device && scale) {
    SetScale(*scale);
  } else if (workload().fills_device) {
    ABSL_RETURN_IF_ERROR(GrowRounds());
  }
  if (std::vector<Labels> tunings = harness_.workers.first().tunings();
      workload().tuned && !tunings.empty()) {
    if (!search) tunings.resize(1);
    ABSL_RETURN_IF_ERROR(Tune(tunings));
  }
  ABSL_RETURN_IF_ERROR(scenario_->Prepare(harness_));
  ABSL_RETURN_IF_ERROR(WarmUp().status());
  harness_.warming_up = false;
  harness_.audit = {};
  harness_.stage_seconds.clear();
  totals_ = {};
  return absl::OkStatus();
}

absl::Status Trial::Tune(const std::vector<Labels>& tunings) {
  const Labels plain = launch().options;
  const auto adopt = [&](const Labels& tuning) {
    harness_.launch.options = plain;
    harness_.launch.options.insert(tuning.begin(), tuning.end());
    return Restart();
  };
  std::pair<double, size_t> best = {HUGE_VAL, 0};
  for (size_t i = 0; tunings.size() > 1 && i < tunings.size(); ++i) {
    // Skip a tuning that does not work on this machine.
    if (!adopt(tunings[i]).ok()) continue;
    // Take the best of three: the first is a warm-up, and noise only adds time.
    for (int attempt = 0; attempt < 3; ++attempt) {
      const absl::StatusOr<Round> round = WarmUp();
      if (!round.ok()) break;
      best = std::min(best, {round->seconds, i});
    }
  }
  return adopt(tunings[best.second]);
}

absl::Status Trial::RunRound() {
  ABSL_ASSIGN_OR_RETURN(Round round, Time(static_cast<int>(rounds_.size())));
  if (rounds_.empty()) first_timed_start_ = harness_.starts;
  round.process = harness_.starts - first_timed_start_;
  rounds_.push_back(std::move(round));
  return absl::OkStatus();
}

std::vector<pid_t> Trial::Processes() const {
  std::vector<pid_t> pids = harness_.workers.Processes();
  std::ranges::copy(scenario_->Helpers(), std::back_inserter(pids));
  return pids;
}

absl::StatusOr<Round> Trial::Time(int round) {
  std::seed_seq seeds = {seed_, static_cast<uint32_t>(round)};
  harness_.random.seed(seeds);
  const int starts = harness_.starts;
  std::vector<pid_t> pids = Processes();
  Disturbance before = Disturbance::Read(pids);
  Round timed;
  {
    const BusyNeighbours neighbours(workload().deployment.busy_neighbours);
    ABSL_ASSIGN_OR_RETURN(timed, scenario_->RunRound(harness_));
  }
  if (harness_.starts != starts) {
    // The round restarted the subject. The new threads' counters cover only
    // this round, so their baseline is zero.
    pids = Processes();
    before.running_seconds = before.waiting_seconds = before.preemptions = 0;
  }
  totals_.disturbance.Add(before, Disturbance::Read(pids));
  totals_.seconds += timed.seconds;
  const WorkerGroup& workers = harness_.workers;
  totals_.peak_memory_bytes =
      std::max(totals_.peak_memory_bytes, workers.PeakMemoryBytes());
  totals_.peak_device_bytes =
      std::max(totals_.peak_device_bytes, workers.first().peak_device_bytes());
  return timed;
}

absl::StatusOr<conformance::Evidence> Trial::Finish(
    const conformance::Criteria& criteria, conformance::Oracle& oracle) {
  harness_.workers = {};
  return scenario_->Collect(harness_, criteria, oracle);
}

BenchmarkRecord Trial::Record() const {
  const std::string& model = launch().model.name;
  const Scenario::Traits traits = scenario_->traits();
  BenchmarkRecord record = {
      .id = conformance::IdFor(workload().id, model),
      .version = workload().version,
      .subject = launch().program.label,
      .unit = std::string(traits.unit),
      .better = traits.higher_is_better ? "higher" : "lower",
      .counters = DisturbanceCounters(totals_.disturbance, totals_.seconds),
      .options = launch().options,
      .spoiled_by =
          FindInterference(totals_.disturbance, workload().deployment.crowded),
      .sweep = workload().sweep};
  for (std::string* text :
       {&record.sweep.sweep, &record.sweep.title, &record.sweep.point})
    *text = conformance::IdFor(*text, model);
  for (int i = 0; i < std::ssize(rounds_); ++i)
    record.samples.push_back({rounds_[i].value, i, rounds_[i].process});

  std::map<std::string, double>& counters = record.counters;
  if (totals_.peak_memory_bytes > 0)
    counters["peak_memory_bytes"] = totals_.peak_memory_bytes;
  if (totals_.peak_device_bytes > 0)
    counters["peak_device_bytes"] = totals_.peak_device_bytes;
  if (workload().fills_device)
    counters["sequences_per_round"] =
        static_cast<double>(harness_.proteins.size());
  for (const char* stage : {"tokenizer", "attention", "feed_forward"}) {
    if (harness_.stage_seconds.contains(stage))
      counters[absl::StrCat("time_in_", stage)] =
          harness_.stage_seconds.at(stage) / totals_.seconds;
  }
  scenario_->Describe(rounds_, record);
  return record;
}

}  // namespace esmark::internal::perf
