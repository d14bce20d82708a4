#include "perf/trial.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/stopwatch.h"
#include "conformance/corpus.h"
#include "perf/busy_neighbours.h"
#include "perf/interference.h"

namespace esmark {
namespace {

using enum Workload::Kind;

// Long enough that carrying the ids as JSON is a small part of a round.
constexpr double kTokenizerSeconds = 0.3;
constexpr double kMaxPasses = 1e5;

constexpr size_t kLeastBatchTokens = 16384;

// A round that fills a device is long enough that its start and its last,
// partial batch count for little. All answers are kept, so it has a limit too.
constexpr double kFilledRoundSeconds = 0.5;
constexpr size_t kMostProteinsPerEngine = 4096;
constexpr int kFirstScale = 2;
constexpr int kLastScale = 1 << 14;

}  // namespace

Trial::Trial(const Workload& workload, Launch launch, uint32_t seed,
             std::filesystem::path esmark)
    : workload_(workload),
      launch_(Deployed(std::move(launch), workload.deployment)),
      seed_(seed),
      esmark_(std::move(esmark)) {
  SetScale(workload.fills_device ? kFirstScale : launch_.threads);
  // So that a subject's own batching leaves the workload's batches whole.
  if (workload.batch_size > 1) {
    launch_.options["batch_tokens"] = absl::StrCat(
        std::max(kLeastBatchTokens,
                 workload.batch_size * Tokenize(proteins_.front()).size()));
  }
}

void Trial::SetScale(int scale) {
  scale_ = scale;
  proteins_ = workload_.proteins(launch_.model.description.cost, scale);
}

absl::Status Trial::GrowRounds() {
  const size_t most =
      kMostProteinsPerEngine * workload_.deployment.engines.size();
  // A new size may be slow at first, so it takes two long rounds to stop.
  for (int long_rounds = 0;
       long_rounds < 2 && proteins_.size() < most && scale_ < kLastScale;) {
    ABSL_ASSIGN_OR_RETURN(const Round round, Time(--warm_ups_));
    if (round.seconds >= kFilledRoundSeconds) {
      ++long_rounds;
      continue;
    }
    long_rounds = 0;
    const size_t size = proteins_.size();
    while (proteins_.size() == size && scale_ < kLastScale)
      SetScale(2 * scale_);
  }
  return absl::OkStatus();
}

absl::Status Trial::Restart() {
  ABSL_RETURN_IF_ERROR(workers_.Start(launch_, workload_.deployment));
  record_ = workers_.first().record();
  return absl::OkStatus();
}

absl::Status Trial::Refresh() {
  ++process_;
  if (workload_.kind == kStartUp) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(Restart());
  return Time(--warm_ups_).status();
}

absl::Status Trial::Prepare(bool search, std::optional<int> scale) {
  ABSL_RETURN_IF_ERROR(Restart());
  if (!IsRequired(workload_.needs(), record_)) {
    return absl::UnimplementedError(
        "the subject does not support \"tokenize\"");
  }
  if (workload_.fills_device && scale) {
    SetScale(*scale);
  } else if (workload_.fills_device) {
    ABSL_RETURN_IF_ERROR(GrowRounds());
  }
  if (std::vector<Labels> tunings = workers_.first().tunings();
      workload_.tuned && !tunings.empty()) {
    if (!search) tunings.resize(1);
    ABSL_RETURN_IF_ERROR(Tune(tunings));
  }
  if (workload_.kind == kPipeline) {
    ABSL_ASSIGN_OR_RETURN(
        pipeline_,
        Pipeline::Start(esmark_, workload_.deployment, proteins_, seed_));
  }
  // The tokenizer's number of passes takes a few rounds to settle.
  for (int i = 0; i < (workload_.kind == kTokenizer ? 3 : 1); ++i) {
    ABSL_RETURN_IF_ERROR(Time(--warm_ups_).status());
  }
  totals_ = {};
  return absl::OkStatus();
}

absl::Status Trial::Tune(const std::vector<Labels>& tunings) {
  const Labels plain = launch_.options;
  const auto adopt = [&](const Labels& tuning) {
    launch_.options = plain;
    launch_.options.insert(tuning.begin(), tuning.end());
    return Restart();
  };
  std::pair<double, size_t> best = {HUGE_VAL, 0};
  for (size_t i = 0; tunings.size() > 1 && i < tunings.size(); ++i) {
    // One that does not work here is passed over.
    if (!adopt(tunings[i]).ok()) continue;
    // The first is its warm-up, and noise only ever slows the others.
    for (int attempt = 0; attempt < 3; ++attempt) {
      const absl::StatusOr<Round> round = Time(--warm_ups_);
      if (!round.ok()) break;
      best = std::min(best, {round->seconds, i});
    }
  }
  return adopt(tunings[best.second]);
}

absl::StatusOr<Trial::Round> Trial::RunRound() { return Time(rounds_++); }

absl::StatusOr<Trial::Round> Trial::Time(int round) {
  std::seed_seq seeds = {seed_, static_cast<uint32_t>(round)};
  std::mt19937 random(seeds);
  std::vector<std::string> texts = proteins_;
  for (std::string& text : texts) text = Mutate(std::move(text), random);

  Round timed = {.process = process_};
  if (workload_.kind == kStartUp) {
    ABSL_RETURN_IF_ERROR(Restart());
    timed = {.seconds = workers_.first().seconds(), .process = round};
  }
  std::vector<pid_t> pids = workers_.Processes();
  if (pipeline_ != nullptr)
    std::ranges::copy(pipeline_->Processes(), std::back_inserter(pids));
  Disturbance before = Disturbance::Read(pids);
  // The threads of a new process have lived through nothing but this round.
  if (workload_.kind == kStartUp)
    before.running_seconds = before.waiting_seconds = before.preemptions = 0;
  {
    const BusyNeighbours neighbours(workload_.deployment.busy_neighbours);
    ABSL_RETURN_IF_ERROR(
        workload_.kind == kTokenizer  ? TimeTokenizer(texts, timed)
        : workload_.kind == kPipeline ? TimePipeline(random, timed)
                                      : TimeModel(texts, timed));
  }
  totals_.disturbance.Add(before, Disturbance::Read(pids));
  totals_.seconds += timed.seconds;
  totals_.peak_memory_bytes =
      std::max(totals_.peak_memory_bytes, workers_.PeakMemoryBytes());
  totals_.peak_device_bytes =
      std::max(totals_.peak_device_bytes, workers_.first().peak_device_bytes());
  return timed;
}

absl::Status Trial::TimeModel(absl::Span<const std::string> texts,
                              Round& round) {
  const size_t batch_size =
      workload_.batch_size > 0 ? workload_.batch_size : texts.size();
  double tokens = 0;
  for (size_t first = 0; first < texts.size(); first += batch_size) {
    const absl::Span<const std::string> batch =
        texts.subspan(first, batch_size);
    const std::vector<TokenIds> sequences = TokenizeAll(batch);
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Outputs> outputs,
        workers_.Embed(sequences, workload_.as_text
                                      ? batch
                                      : absl::Span<const std::string>()));
    round.seconds += workers_.seconds();
    round.requests.push_back(workers_.seconds());
    for (const auto& [stage, seconds] : workers_.first().stage_seconds()) {
      totals_.stage_seconds[stage] += seconds;
    }
    for (size_t i = 0; i < sequences.size(); ++i) {
      totals_.audit.AddMean(sequences[i], outputs[i].at(Output::kMean));
      tokens += static_cast<double>(sequences[i].size());
      round.operations +=
          launch_.model.description.cost.Flops(sequences[i].size());
    }
    round.operations =
        std::max(round.operations - workers_.SkippedOperations(), 0.0);
  }
  round.value = workload_.kind == kThroughput
                    ? tokens / round.seconds
                    : round.seconds / static_cast<double>(texts.size());
  return absl::OkStatus();
}

absl::Status Trial::TimePipeline(std::mt19937& random, Round& round) {
  const auto embed = [&](const TokenIds& ids) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> outputs,
                          workers_.Embed({ids}));
    totals_.audit.AddMean(ids, outputs.front().at(Output::kMean));
    return absl::OkStatus();
  };
  const Stopwatch clock;
  ABSL_ASSIGN_OR_RETURN(
      const double residues,
      pipeline_->Run(launch_.model.description.cost, random(), embed));
  round.seconds = clock.seconds();
  round.value = residues / round.seconds;
  loader_cpus_ = static_cast<int>(pipeline_->Cpus().size());
  return absl::OkStatus();
}

absl::Status Trial::TimeTokenizer(absl::Span<const std::string> texts,
                                  Round& round) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<TokenIds> ids,
                        workers_.first().Tokenize(texts, passes_));
  round.seconds = workers_.first().seconds();
  for (size_t i = 0; i < texts.size(); ++i) {
    totals_.audit.AddTokens(texts[i], ids[i]);
    round.value +=
        static_cast<double>(texts[i].size()) * passes_ / round.seconds;
  }
  if (rounds_ == 0) {
    passes_ = static_cast<int>(std::clamp(
        passes_ * kTokenizerSeconds / round.seconds, 1.0, kMaxPasses));
  }
  return absl::OkStatus();
}

absl::StatusOr<Evidence> Trial::Finish(const Standard& standard,
                                       Oracle& oracle) {
  workers_ = {};
  pipeline_.reset();
  return totals_.audit.Collect(launch_.model.description.cost, standard,
                               oracle);
}

std::map<std::string, double> Trial::Counters() const {
  std::map<std::string, double> counters =
      DisturbanceCounters(totals_.disturbance, totals_.seconds);
  if (totals_.peak_memory_bytes > 0)
    counters["peak_memory_bytes"] = totals_.peak_memory_bytes;
  if (totals_.peak_device_bytes > 0)
    counters["peak_device_bytes"] = totals_.peak_device_bytes;
  if (workload_.fills_device)
    counters["sequences_per_round"] = static_cast<double>(proteins_.size());
  if (loader_cpus_ > 0) counters["loader_cpus"] = loader_cpus_;
  for (const char* stage : {"tokenizer", "attention", "feed_forward"}) {
    if (const auto found = totals_.stage_seconds.find(stage);
        found != totals_.stage_seconds.end()) {
      counters[absl::StrCat("time_in_", stage)] =
          found->second / totals_.seconds;
    }
  }
  return counters;
}

std::vector<std::string> Trial::SpoiledBy() const {
  return FindInterference(totals_.disturbance, workload_.deployment.crowded);
}

}  // namespace esmark
